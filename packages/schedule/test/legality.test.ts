import { parseAffine } from "@hedron/polyhedra";
import { affineFormula, parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { checkSchedule, dependencesOf, normalize } from "../src/index.ts";

const leaf = { kind: "leaf", statement: "S" };
const row = (text) => new Map([["S", parseAffine(text)]]);
const band = (members, child = leaf) => ({
  kind: "band",
  permutable: false,
  members: members.map((member) => (typeof member === "string" ? { values: row(member) } : member)),
  child,
});
const jam = (text, size, lanes, child) => ({ kind: "jam", dimensions: [{ values: row(text), size }], lanes, child });
const nest = (body) => parseScop(`for (i = 0; i < n; i++) for (j = 0; j < n; j++) S: ${body}`);
const faults = (scop, tree) => checkSchedule({ scop, tree }).join("; ");

const diagonal = nest("A[i][j] = A[i - 1][j + 1];");

test("dependences have their kinds", () => {
  const kinds = (body) => [...new Set(dependencesOf(nest(body)).map(({ kind }) => kind))].sort();
  expect(kinds("A[i][j] = A[i - 1][j];")).toEqual(["flow"]);
  expect(kinds("A[i][j] = A[i + 1][j];")).toEqual(["anti"]);
  expect(kinds("x[i] = A[i][j];")).toEqual(["output"]);
  expect(kinds("A[2 * i][j] = A[2 * i + 1][0];")).toEqual([]);
});

test("an interchange is refused until the loop is skewed", () => {
  expect(faults(diagonal, band(["i1", "i0"]))).toBe("the flow dependence from S to S on A is reversed");
  expect(faults(diagonal, band(["i0 + i1", "i0"]))).toBe("");
});

test("tiles are checked like any other loop", () => {
  expect(faults(diagonal, band(["floor(i0/4)", "floor(i1/4)", "i0", "i1"]))).toMatch(/is reversed/);
  expect(faults(diagonal, band(["floor(i0/4)", "floor((i0 + i1)/4)", "i0", "i1"]))).toBe("");
});

test("a wavefront of tiles is refused unless each of its rows runs forward", () => {
  const wavefronts = (across, marks = {}) =>
    band([
      { values: row(`floor(i0/4) + floor((${across})/4)`), tile: { values: row(across), size: 4 }, ...marks },
      { values: row("floor(i0/4)"), tile: { values: row("i0"), size: 4 }, independent: true },
      "i0",
      "i1",
    ]);
  expect(faults(diagonal, wavefronts("i0 + i1"))).toBe("");
  expect(faults(diagonal, wavefronts("i0 + i1", { independent: true }))).toMatch(/marked independent/);
  expect(faults(diagonal, wavefronts("i1"))).toMatch(/is reversed/);
  // The tiles that a loop claims to run over prove nothing.
  expect(faults(diagonal, wavefronts("i1", { tile: { values: row("i0 + i1"), size: 4 } }))).toMatch(/is reversed/);
  expect(faults(nest("A[i][j] = A[i][j - 1];"), band([...wavefronts("i1").members.slice(0, 3), "-i1"]))).toMatch(
    /is reversed/,
  );
});

test("so is a wavefront of three rows, in bands of one loop", () => {
  const cube = (body) =>
    parseScop(`for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++) S: ${body}`);
  const over = (sum, own, independent) => ({ values: row(sum), tile: { values: row(own), size: 4 }, independent });
  const tree = [
    over("floor(i0/4) + floor(i1/4) + floor(i2/4)", "i1", false),
    over("floor(i0/4) + floor(i2/4)", "i2", true),
    over("floor(i0/4)", "i0", false),
  ].reduceRight((child, loop) => band([loop], child), band(["i0", "i1", "i2"]));
  expect(faults(cube("A[i][j][k] = A[i - 1][j][k] + A[i][j - 1][k] + A[i][j][k - 1];"), tree)).toBe("");
  for (const read of ["A[i - 1][j + 1][k]", "A[i - 1][j][k + 1]", "A[i][j - 1][k + 1]"])
    expect(faults(cube(`A[i][j][k] = ${read};`), tree), read).toMatch(/is reversed/);
});

test("a loop that carries a dependence is not independent", () => {
  expect(faults(diagonal, band([{ values: row("i0"), independent: true }, "i1"]))).toMatch(/marked independent/);
  expect(faults(diagonal, band(["i0", { values: row("i1"), independent: true }]))).toBe("");
});

test("dependent points may be unrolled, but not put in lanes", () => {
  const scop = nest("A[i][j] = A[i - 1][j];");
  expect(faults(scop, band(["floor(i0/4)"], jam("i0", 4, 1, band(["i1"]))))).toBe("");
  expect(faults(scop, band(["floor(i0/4)"], jam("i0", 4, 4, band(["i1"]))))).toMatch(/lanes of a vector/);
});

test("a held cell stays the same and is read by nothing else", () => {
  const held = band(["i0", { values: row("i1"), holdsWrite: true }]);
  expect(faults(nest("x[i] += A[i][j];"), held)).toBe("");
  expect(faults(nest("x[i] += x[j];"), held)).toMatch(/held in a register/);
  expect(faults(nest("x[j] += A[i][j];"), held)).toMatch(/not one fixed cell/);
});

test("a packed copy is neither stale nor too small", () => {
  const packed = (scop, extent) => {
    const layout = [{ index: parseAffine("i1"), extent: affineFormula(parseAffine(extent)) }];
    const read = scop.statements[0].value.access;
    return faults(scop, band(["i0"], { kind: "pack", statement: "S", read, layout, child: band(["i1"]) }));
  };
  expect(packed(diagonal, "n")).toBe("");
  expect(packed(diagonal, "n - 1")).toMatch(/does not fit/);
  expect(packed(nest("A[i][j] = A[i][j - 1];"), "n")).toMatch(/made too early/);
});

test("the cell of a reduction cannot be read from a packed copy", () => {
  const scop = normalize(parseScop("int y[n], x[n]; for (i = 0; i < n; i++) for (j = 0; j < n; j++) S: y[i] += x[j];"));
  const [{ write, reduction }] = scop.statements;
  expect(reduction).toBe("add");
  const layout = [{ index: parseAffine("0"), extent: affineFormula(parseAffine("1")) }];
  const pack = { kind: "pack", statement: "S", read: write, layout, child: band(["i1"]) };
  expect(faults(scop, band(["i0"], pack))).toMatch(/made too early/);
});

test("a schedule must run every statement once", () => {
  expect(faults(diagonal, { kind: "sequence", children: [leaf, leaf] })).toMatch(/the schedule runs S, S/);
});

test("rows of a buffer may serve in rotation only if each is done with before its place is taken", () => {
  const parsed = parseScop(`for (i = 2; i < n; i++) for (j = 0; j < n; j++) S: T[i][j] = T[i - 2][j] + T[i - 1][j];`);
  const storage = { kind: "temporary", type: parsed.statements[0].value.type };
  const scop = { ...parsed, assumptions: [], arrays: parsed.arrays.map((array) => ({ ...array, storage })) };
  const rotating = (rows, child) => {
    const dimension = (index, extent) => ({ index: parseAffine(index), extent: affineFormula(parseAffine(extent)) });
    return { kind: "local", array: "T", layout: [dimension(`a0 mod ${rows}`, `${rows}`), dimension("a1", "n")], child };
  };
  expect(faults(scop, rotating(3, band(["i0", "i1"])))).toBe("");
  expect(faults(scop, rotating(2, band(["i0", "i1"])))).toMatch(/does not fit/);
  expect(faults(scop, rotating(3, band(["i1", "i0"])))).toMatch(/does not fit/);
});
