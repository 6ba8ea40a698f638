/** Makes a failing nest smaller while it keeps failing. Arrays are sized afresh for each candidate, so all are valid. */
import { substitute } from "./affine.ts";
import { type ArrayStyle, holdsIntegers, type Nest } from "./nest.ts";
import { mapAffines } from "./rewrite.ts";
import { arraysOf, type Branch, constant, type Expression, isRegular, type Loop, type Statement } from "./syntax.ts";

type Simplifier = (nest: Nest) => Nest[];

/** The steps that save the most come first. */
const simplifiers: readonly Simplifier[] = [
  (nest) => (nest.calls.length > 1 ? halves(nest.calls).map((calls) => ({ ...nest, calls })) : []),
  (nest) => (nest.relay ? [{ ...nest, relay: undefined }] : []),
  smallerStructures,
  (nest) => simplerBodies(nest.body, simplerValue).map((body) => ({ ...nest, body })),
  smallerStructures,
  plainerDeclarations,
  smallerSizes,
];

export async function shrink(
  start: Nest,
  stillFails: (nest: Nest) => Promise<boolean>,
  mostAttempts: number,
): Promise<Nest> {
  let [best, attempts] = [start, 0];
  for (const simplify of simplifiers) {
    // After a success the candidates before it are taken to fail as they did, which keeps the search linear.
    for (let position = 0; attempts < mostAttempts; attempts++) {
      const candidate = simplify(best).filter(({ body }) => arraysOf(body).size > 0)[position];
      if (candidate === undefined) break;
      if (!(await stillFails(candidate))) position++;
      else [best, position] = [candidate, simplify === simplifiers[0] ? 0 : position];
    }
  }
  return best;
}

function smallerStructures(nest: Nest): Nest[] {
  return simplerBodies(nest.body, simplerStructure).map((body) => ({ ...nest, body }));
}

export function halves<T>(items: readonly T[]): T[][] {
  const middle = Math.floor(items.length / 2);
  return [items.slice(0, middle), items.slice(middle)];
}

/** Every body that results from replacing one statement, at any depth, by one of its `replacements`. */
function simplerBodies(
  body: readonly Statement[],
  replacements: (statement: Statement) => (readonly Statement[])[],
): Statement[][] {
  const withSimplerChild = (statement: Statement): Statement[] => {
    if (statement.kind === "assignment") return [];
    const inBody = simplerBodies(statement.body, replacements).map((inner) => withBody(statement, inner));
    if (statement.kind === "loop") return inBody;
    return [
      ...inBody,
      ...simplerBodies(statement.otherwise, replacements).map((otherwise) => ({ ...statement, otherwise })),
    ];
  };
  return body.flatMap((statement, at) =>
    [...replacements(statement), ...withSimplerChild(statement).map((changed) => [changed])].map((replacement) =>
      body.toSpliced(at, 1, ...replacement),
    ),
  );
}

/** The new body may read cells of a local array that it no longer sets. */
function withBody(statement: Loop | Branch, body: readonly Statement[]): Statement {
  if (statement.kind === "branch" || !statement.local) return { ...statement, body };
  return { ...statement, body, local: { ...statement.local, isCleared: true } };
}

function simplerStructure(statement: Statement): (readonly Statement[])[] {
  if (statement.kind === "assignment") return [[]];
  if (statement.kind === "branch") return [[], statement.body];
  const { counter, lower, step, body } = statement;
  const firstIteration = body.map((inner) => mapAffines(inner, (value) => substitute(value, counter, lower)));
  const isPlain = step === 1 && isRegular(statement);
  return [
    [],
    firstIteration,
    ...(isPlain
      ? []
      : [[{ ...statement, step: 1, limit: undefined, ragged: undefined, lagsBy: undefined, isCollapsed: false }]]),
  ];
}

function simplerValue(statement: Statement): Statement[][] {
  return statement.kind === "assignment"
    ? subexpressions(statement.value).map((value) => [{ ...statement, value }])
    : [];
}

/** The expression with one operation replaced by one of its operands. */
function subexpressions(expression: Expression): Expression[] {
  if (expression.kind === "root") return [expression.operand];
  if (expression.kind === "lookup") return [constant(1)];
  if (expression.kind !== "binary") return [];
  return [
    expression.left,
    expression.right,
    ...subexpressions(expression.left).map((left) => ({ ...expression, left })),
    ...subexpressions(expression.right).map((right) => ({ ...expression, right })),
  ];
}

function plainerDeclarations(nest: Nest): Nest[] {
  const plainStyle = (array: string): ArrayStyle => ({
    element: holdsIntegers(array) ? nest.styles[array].element : nest.arithmetic,
    layout: "fixed",
    hasLeadingDimensions: false,
  });
  const changes: Partial<Nest>[] = [
    { liveOuts: [] },
    ...nest.habits.map((habit) => ({ habits: nest.habits.filter((other) => other !== habit) })),
    { counterType: "long" },
    { styles: Object.fromEntries(Object.keys(nest.styles).map((array) => [array, plainStyle(array)])) },
  ];
  return changes
    .map((change) => ({ ...nest, ...change }))
    .filter((changed) => JSON.stringify(changed) !== JSON.stringify(nest));
}

function smallerSizes(nest: Nest): Nest[] {
  return nest.calls.flatMap((call, at) =>
    Object.entries(call.sizes)
      .filter(([, size]) => size > 2)
      .map(([name, size]) => ({
        ...nest,
        calls: nest.calls.with(at, { ...call, sizes: { ...call.sizes, [name]: size >> 1 } }),
      })),
  );
}
