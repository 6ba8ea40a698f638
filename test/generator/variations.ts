/** Changes that suit a nest of any shape. Each is made at random, and they combine. */
import { type Affine, affine, coefficientOf, scale, substitute, sum, variable } from "./affine.ts";
import { withCheck, withScatter } from "./effects.ts";
import type { Random } from "./random.ts";
import { mapAffines, mapExpression, mapStatements } from "./rewrite.ts";
import { cellOver, hasLocalArray, isLoop, replaceOne } from "./sites.ts";
import { withCollapse, withLag, withRaggedLoop, withShifts } from "./steering.ts";
import {
  type Assignment,
  allStatements,
  assign,
  binary,
  branch,
  type Cell,
  type Condition,
  cell,
  constant,
  type Expression,
  type Loop,
  leavesOf,
  roles,
  type Statement,
  sizeNames,
  tableLength,
  writtenArrays,
} from "./syntax.ts";

type Variation = (random: Random, body: readonly Statement[]) => readonly Statement[];

/** An assignment inside at least one loop. */
interface Site {
  readonly random: Random;
  readonly assignment: Assignment;
  readonly around: readonly Loop[];
}

const variations: readonly (readonly [Variation, probability: number])[] = [
  [atOneSite(decaying), 0.12],
  [atOneSite(weighted), 0.15],
  [atOneSite(withProducts), 0.15],
  [atOneSite(withLookup), 0.05],
  [atOneSite(withRisk), 0.15],
  [withInexactConstants, 0.5],
  [withSkips, 0.12],
  [withLimit, 0.04],
  [withWorkspace, 0.1],
  [withNeighbours, 0.1],
  [withShifts, 0.08],
  [withRaggedLoop, 0.1],
  [withLag, 0.06],
  [withCollapse, 0.08],
  [withConstantSize, 0.12],
  [withScatter, 0.1],
  [withCheck, 0.04],
];

export function varied(random: Random, start: readonly Statement[]): readonly Statement[] {
  return variations.reduce(
    (body, [vary, probability]) => (random.chance(probability) ? vary(random, body) : body),
    start,
  );
}

function atOneSite(change: (site: Site) => Statement): Variation {
  const computes = (statement: Statement, around: readonly Loop[]): statement is Assignment =>
    statement.kind === "assignment" && statement.value.kind === "binary" && around.length > 0;
  return (random, body) =>
    replaceOne(random, body, computes, (assignment, around) => change({ random, assignment, around }));
}

/** None is a binary fraction, so a product of two shows how often it was rounded. */
function inexact(random: Random): Expression {
  return constant(8 * random.pick([0.1, 0.2, 0.3, 0.35, 0.6, 0.7, 0.9, 1 / 3]));
}

function index(value: Affine): Expression {
  return { kind: "index", value };
}

/** Something that the assignment reads or writes anyway. */
function anyOperand({ random, assignment }: Site): Expression {
  const leaves = leavesOf(assignment.value).filter((leaf) => leaf.kind !== "constant");
  return random.pick(leaves.length > 0 ? leaves : [assignment.target]);
}

/** Changes the last term of a sum, or else the whole value. */
function withTerm(assignment: Assignment, change: (term: Expression) => Expression): Assignment {
  const { value } = assignment;
  const isSum = value.kind === "binary" && (value.operator === "add" || value.operator === "subtract");
  return { ...assignment, value: isSum ? { ...value, right: change(value.right) } : change(value) };
}

/** `s = 0.7 * s + x` for `s = s + x`: with a constant start, the first product is one of constants. */
function decaying({ random, assignment }: Site): Statement {
  const { value } = assignment;
  if (value.kind !== "binary") return assignment;
  return { ...assignment, value: { ...value, left: binary("multiply", inexact(random), value.left) } };
}

/** A factor such as `0.1 * j + 0.3`, which is constant in each copy of an unrolled loop. */
function weighted({ random, assignment, around }: Site): Statement {
  const slope = binary("multiply", index(variable(random.pick(around).counter)), inexact(random));
  const weight = binary(random.pick(["add", "subtract"]), slope, inexact(random));
  return withTerm(assignment, (term) => binary("multiply", term, weight));
}

/** In a sum of several products, a compiler that contracts has a choice. */
function withProducts(site: Site): Statement {
  const { random, assignment } = site;
  const products = random.several(1, 2, () =>
    binary("multiply", anyOperand(site), random.chance(0.6) ? anyOperand(site) : inexact(random)),
  );
  const value = products.reduce(
    (total, product) =>
      random.chance(0.3) ? binary("add", product, total) : binary(random.pick(["add", "subtract"]), total, product),
    assignment.value,
  );
  return { ...assignment, value };
}

function withLookup({ random, assignment, around }: Site): Statement {
  const table: Cell = { ...cell(roles.table, "0"), folds: [{ kind: "remainder", modulus: tableLength }] };
  const key = cellOver(random, roles.keys, around);
  return withTerm(assignment, (term) => binary("multiply", term, { kind: "lookup", table, key }));
}

/** An operation that would raise a flag just outside the instances that run: past a bound, or under a false condition. */
function withRisk(site: Site): Statement {
  const { random, assignment, around } = site;
  const dividedBy = (divisor: Expression): Assignment =>
    withTerm(assignment, (term) => binary("quotient", term, divisor));
  const times = (factor: Expression): Assignment => withTerm(assignment, (term) => binary("multiply", term, factor));
  const rootOf = (operand: Expression): Expression => ({ kind: "root", operand, isBare: true });
  const [own, other] = random.shuffle(around);
  const toEnd = index(sum([own.upper, scale(variable(own.counter), -1)]));
  const difference = affine(`${own.counter} - ${other?.counter ?? 3}`);
  const [operand, zero] = [anyOperand(site), constant(0)];
  const under = (condition: Condition, statement: Statement): Statement => branch(condition, [statement]);
  return random.pick([
    dividedBy(toEnd),
    times(rootOf(toEnd)),
    dividedBy(operand),
    under({ kind: "affine", difference, relation: random.pick(["!=", "<"]) }, dividedBy(index(difference))),
    under({ kind: "affine", difference, relation: ">=" }, times(rootOf(index(difference)))),
    under({ kind: "data", relation: "!=", left: operand, right: zero }, dividedBy(operand)),
    under({ kind: "data", relation: "<", left: zero, right: operand }, times(rootOf(operand))),
    under(
      { kind: "data", relation: "<", left: operand, right: constant(64) },
      times(binary("multiply", operand, operand)),
    ),
  ]);
}

function withInexactConstants(random: Random, body: readonly Statement[]): Statement[] {
  const replace = (part: Expression): Expression =>
    part.kind === "constant" && part.eighths < 8 && random.chance(0.7) ? inexact(random) : part;
  return mapStatements(body, (statement) =>
    statement.kind === "assignment" ? { ...statement, value: mapExpression(statement.value, replace) } : statement,
  );
}

/** A condition, on an array that nothing else reads, around an innermost loop or a statement. Positive data meet it. */
function withSkips(random: Random, body: readonly Statement[]): readonly Statement[] {
  const kind = random.pick(["loop", "loop", "loop", "assignment"]);
  // A cell of a local array must be set before it is read.
  if (hasLocalArray(body)) return body;
  const suits = (statement: Statement, around: readonly Loop[]): statement is Statement =>
    statement.kind === kind && around.length > 0 && allStatements([statement]).findLastIndex(isLoop) <= 0;
  return replaceOne(random, body, suits, (statement, around) => {
    const tested = cellOver(random, roles.condition, around);
    const condition = random.pick<Condition>([
      { kind: "data", relation: "<", left: constant(0), right: tested },
      { kind: "data", relation: "<", left: constant(1), right: tested },
      { kind: "data", relation: "<", left: tested, right: constant(8) },
      { kind: "data", relation: "!=", left: tested, right: constant(0) },
    ]);
    return branch(condition, [statement]);
  });
}

function withLimit(random: Random, body: readonly Statement[]): readonly Statement[] {
  if (hasLocalArray(body)) return body;
  const isUpward = (statement: Statement): statement is Loop => isLoop(statement) && statement.step > 0;
  return replaceOne(random, body, isUpward, (loop) => ({ ...loop, limit: cell(roles.limit, "0") }));
}

/** A last nest that copies results, scaled, to an array that nothing reads. It invites fusion with their producer. */
function withWorkspace(random: Random, body: readonly Statement[]): readonly Statement[] {
  const copies: Statement[] = [];
  if (hasLocalArray(body) || writtenArrays(body).size === 0) return body;
  mapStatements(body, (statement, around) => {
    if (statement.kind !== "assignment" || statement.target.kind !== "cell") return statement;
    const { target } = statement;
    const copy = assign({ ...target, array: roles.workspace }, binary("multiply", target, inexact(random)));
    const needed = [...target.subscripts];
    const nest = around.reduceRight<Statement>((inner, { counter, lower, upper, step }) => {
      if (needed.every((value) => coefficientOf(value, counter) === 0)) return inner;
      needed.push(lower, upper);
      return { kind: "loop", counter, lower, upper, step, body: [inner] };
    }, copy);
    copies.push(nest);
    return statement;
  });
  return [...body, random.pick(copies)];
}

/** Data choose between two neighbouring cells, in some of one assignment's accesses. */
function withNeighbours(random: Random, body: readonly Statement[]): readonly Statement[] {
  if (hasLocalArray(body)) return body;
  return atOneSite(({ assignment, around }) => {
    const plainCells = leavesOf(assignment.value).filter((leaf): leaf is Cell => leaf.kind === "cell" && !leaf.folds);
    const wind = cellOver(random, roles.wind, around);
    const deciders = random.several(1, 2, () => random.pick([wind, ...plainCells]));
    const chosen = <Part extends Expression>(part: Part, probability: number): Part => {
      if (part.kind !== "cell" || part.folds || !random.chance(probability)) return part;
      const dimension = random.integer(0, part.subscripts.length - 1);
      const fold = { kind: "neighbour", by: random.pick(deciders) } as const;
      return { ...part, folds: part.subscripts.map((_, at) => (at === dimension ? fold : undefined)) };
    };
    return assign(
      chosen(assignment.target, 0.1),
      mapExpression(assignment.value, (part) => chosen(part, 0.6)),
    );
  })(random, body);
}

/** LLVM or Hedron may then unroll the loops of that length. */
function withConstantSize(random: Random, body: readonly Statement[]): Statement[] {
  const [size, length] = [random.pick(sizeNames), affine(`${random.pick([3, 4, 6, 8, 12, 12, 16, 20])}`)];
  return body.map((statement) => mapAffines(statement, (value) => substitute(value, size, length)));
}
