import fc from "fast-check";

const counters = ["i", "j", "k"];

function subscript(depth) {
  const name = fc.constantFrom(...counters.slice(0, depth));
  return fc.oneof(
    { weight: 8, arbitrary: name },
    { weight: 2, arbitrary: fc.tuple(name, fc.constantFrom("+ 1", "- 1", "+ 2")).map((parts) => parts.join(" ")) },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom("n - ", "2 * ", "i + "), name).map((parts) => parts.join("")) },
  );
}

function cell(depth, matrices, vectors) {
  const matrix = fc
    .tuple(fc.constantFrom(...matrices), subscript(depth), subscript(depth))
    .map(([a, r, c]) => `${a}[${r}][${c}]`);
  const vector = fc.tuple(fc.constantFrom(...vectors), subscript(depth)).map(([a, r]) => `${a}[${r}]`);
  return fc.oneof({ weight: 3, arbitrary: matrix }, { weight: 1, arbitrary: vector });
}

/** Mostly none. An equality leaves the statement fewer dimensions than it has loops. */
function condition(depth) {
  const name = fc.constantFrom(...counters.slice(0, depth));
  const relation = fc.constantFrom("==", "== 1 +", "== 1 + 3 *", "== n -", "<=", "<= 2 +", ">= m -");
  const test = fc.tuple(name, relation, name).filter(([left, , right]) => left !== right);
  const guard = test.map((parts) => `if (${parts.join(" ")}) `);
  return depth < 2 ? fc.constant("") : fc.oneof({ weight: 4, arbitrary: fc.constant("") }, guard);
}

function assignment(depth) {
  const read = cell(depth, ["A", "B", "C", "D"], ["x", "y"]);
  return fc
    .tuple(condition(depth), cell(depth, ["A", "B"], ["x"]), fc.constantFrom("+=", "+=", "="), read, read)
    .map(([guard, write, operator, a, b]) => `${guard}${write} ${operator} ${a} * ${b};`);
}

function loop(depth) {
  const outer = counters.slice(0, depth);
  const lower = fc.constantFrom("0", "0", "0", "1", ...outer.map((name) => `${name} + 1`));
  const upper = fc.constantFrom("n", "n", "m", ...outer);
  const item =
    depth === 2
      ? assignment(3)
      : fc.oneof({ weight: 1, arbitrary: assignment(depth + 1) }, { weight: 2, arbitrary: loop(depth + 1) });
  const name = counters[depth];
  return fc
    .tuple(lower, upper, fc.array(item, { minLength: 1, maxLength: depth === 2 ? 1 : 2 }))
    .map(([first, end, body]) => `for (${name} = ${first}; ${name} < ${end}; ${name}++) { ${body.join(" ")} }`);
}

/** A statement of a long body. Most write an array of their own, down its columns, so that many bodies can be reordered. */
function columnAssignment(depth, index) {
  const own = `W${index}[${counters[depth - 1]}][${counters[depth - 2]}]${depth > 2 ? "[i]" : ""}`;
  return fc.oneof(
    { weight: 10, arbitrary: fc.constant(`${own} += C[${counters[depth - 1]}][i];`) },
    { weight: 1, arbitrary: assignment(depth) },
  );
}

/** A nest whose innermost loop has too many statements to be distributed, perhaps with another statement beside it. */
export const randomLongBodies = fc.constantFrom(2, 3).chain((depth) => {
  const body = fc.tuple(...Array.from({ length: 26 }, (_, index) => columnAssignment(depth, index)));
  const beside = fc.oneof(fc.constant(""), assignment(1));
  return fc.tuple(body, beside, fc.constantFrom("0", "i")).map(([statements, other, first]) => {
    const inner = counters.slice(1, depth).map((name) => `for (${name} = ${first}; ${name} < m; ${name}++)`);
    return `for (i = 0; i < n; i++) { ${other} ${inner.join(" ")} { ${statements.join(" ")} } }`;
  });
});

/** The text of one or two imperfect nests, up to three deep, over the parameters n and m. */
export const randomNests = fc.array(loop(0), { minLength: 1, maxLength: 2 }).map((nests) => nests.join("\n"));
