/** Imperfect nests with no purpose: any mix of loops, conditions, subscripts and scalars. */
import { affine } from "../affine.ts";
import type { Random } from "../random.ts";
import {
  assign,
  binary,
  branch,
  type Cell,
  type Condition,
  cell,
  compare,
  constant,
  type Expression,
  loop,
  root,
  type Statement,
  scalar,
  sizeNames,
  update,
} from "../syntax.ts";

const counterNames = ["i", "j", "k", "l"];

interface Shaped {
  readonly name: string;
  readonly rank: number;
}

/** What a statement may use at its place in the nest. */
interface Scope {
  readonly random: Random;
  readonly written: readonly Shaped[];
  /** An array that is there several times is read more often. */
  readonly read: readonly Shaped[];
  readonly counters: readonly string[];
  readonly scalars: readonly string[];
}

export function arbitrary(random: Random): Statement[] {
  const arrays = ["A", "B", "C", "D"]
    .slice(0, random.integer(2, 4))
    .map((name) => ({ name, rank: random.pick([1, 2, 2, 2, 2, 3]) }));
  // Where all arrays are read and written at random, the dependences seldom allow any other order.
  const inputs = random.chance(0.75) ? arrays.slice(-(arrays.length >> 1)) : [];
  const written = arrays.filter((array) => !inputs.includes(array));
  const read = [...written, ...inputs.flatMap((array) => Array<Shaped>(8).fill(array))];
  const scope = { random, written, read, counters: [], scalars: random.maybe(0.3, () => "carried") };
  return [
    anyLoop(scope, random.pick([2, 2, 2, 3, 3, 4])),
    ...random.maybe(0.3, () => anyLoop(scope, random.pick([1, 2, 2]))),
  ];
}

/** A loop that holds at least one path of `depth` loops, itself included. */
function anyLoop(outer: Scope, depth: number): Statement {
  const { random, counters } = outer;
  const counter = counterNames[counters.length];
  const size = random.pick(sizeNames);
  let [lower, upper] = [
    random.pick(["0", "0", "0", "1", "2"]),
    random.pick([size, size, size, size, `${size} - 1`, `${size} + 1`, "5", "37"]),
  ];
  if (counters.length > 0 && random.chance(0.3)) {
    const other = random.pick(counters);
    [lower, upper] = random.pick([
      [lower, other],
      [lower, `${other} + 1`],
      [other, upper],
      [`${other} + 1`, upper],
      [other, `${other} + 6`],
      [lower, `${size} - ${other}`],
    ]);
  }
  const step = random.chance(0.75) ? 1 : random.pick([-1, -1, 2, 3, -2]);
  return loop(counter, lower, upper, loopBody({ ...outer, counters: [...counters, counter] }, depth - 1), step);
}

function loopBody(scope: Scope, depth: number): Statement[] {
  const { random } = scope;
  const defined = random.maybe(0.3, () => scalar(`${scope.counters.at(-1)}_value`));
  const inner = { ...scope, scalars: [...scope.scalars, ...defined.map(({ name }) => name)] };
  const work =
    depth === 0
      ? random.several(1, 2, () => anyAssignment(inner))
      : random.shuffle([
          anyLoop(inner, depth),
          ...random.maybe(0.2, () => anyLoop(inner, 1)),
          ...random.maybe(0.3, () => anyAssignment(inner)),
        ]);
  return [
    ...defined.map((target) => assign(target, anyExpression(scope, 1))),
    ...work.map((statement) => maybeConditional(inner, statement)),
    ...defined.map((value) => update(anyCell(scope, scope.written), "add", value)),
  ];
}

function maybeConditional(scope: Scope, statement: Statement): Statement {
  const { random } = scope;
  if (!random.chance(0.15)) return statement;
  const onData = statement.kind === "assignment" && random.chance(0.2);
  const condition: Condition = onData
    ? { kind: "data", relation: "<", left: anyCell(scope, scope.read), right: anyLeaf(scope) }
    : affineCondition(scope);
  return branch(
    condition,
    [statement],
    random.maybe(0.3, () => anyAssignment(scope)),
  );
}

function affineCondition({ random, counters }: Scope): Condition {
  const [first, second = random.pick(sizeNames)] = random.shuffle(counters);
  if (random.chance(0.2))
    return {
      kind: "multiple",
      value: affine(random.pick([first, `${first} + ${second}`])),
      modulus: random.pick([2, 3]),
    };
  const difference = random.pick([
    `${first} - ${second}`,
    `${first} - ${second} + 2`,
    `${first} - 3`,
    "n - m", // LLVM unswitches on it
    `2*${first} - ${second}`,
    `${first} + ${second} - n`,
  ]);
  return compare(difference, random.pick(["<", "<", ">=", ">=", "==", "!="]));
}

function anyAssignment(scope: Scope): Statement {
  const { random, scalars } = scope;
  const target =
    scalars.length > 0 && random.chance(0.35) ? scalar(random.pick(scalars)) : anyCell(scope, scope.written);
  const value = anyExpression(scope, 2);
  if (random.chance(0.4)) return assign(target, value);
  return update(target, random.pick(["add", "add", "subtract", "max"]), binary("multiply", constant(1), value));
}

function anyExpression(scope: Scope, depth: number): Expression {
  const { random } = scope;
  if (depth === 0 || random.chance(0.2)) return anyLeaf(scope);
  if (random.chance(0.04)) return root(anyExpression(scope, depth - 1));
  const operator = random.pick([
    "add",
    "add",
    "subtract",
    "subtract",
    "multiply",
    "multiply",
    "divide",
    "min",
    "max",
  ] as const);
  return binary(operator, anyExpression(scope, depth - 1), anyExpression(scope, depth - 1));
}

function anyLeaf(scope: Scope): Expression {
  const { random, scalars, counters } = scope;
  if (scalars.length > 0 && random.chance(0.2)) return scalar(random.pick(scalars));
  if (random.chance(0.8)) return anyCell(scope, scope.read);
  return random.chance(0.7) ? constant(random.integer(1, 9)) : { kind: "index", value: affine(random.pick(counters)) };
}

function anyCell({ random, counters }: Scope, arrays: readonly Shaped[]): Cell {
  const { name, rank } = random.pick(arrays);
  const order = random.shuffle(counters);
  const subscript = (dimension: number): string => {
    const counter = order.at(dimension);
    if (counter === undefined) return random.pick(["0", "1", order[0]]);
    if (random.chance(0.6)) return counter;
    const [near, other] = [`${counter} + ${random.integer(-2, 2)}`, random.pick(counters)];
    return random.pick([
      near,
      near,
      near,
      `2*${near}`,
      `${counter} + ${other}`,
      `${counter} - ${other}`,
      `${random.pick(sizeNames)} - 1 - ${counter}`,
      "0",
    ]);
  };
  return cell(name, ...random.shuffle(Array.from({ length: rank }, (_, dimension) => subscript(dimension))));
}
