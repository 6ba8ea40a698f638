/** The loops and statements of a generated nest, with short ways to build and to walk them. */
import { type Affine, affine, scale, sum } from "./affine.ts";

/** Brings a subscript into 0 … size - 1 by clamping or, like a pivot's row, by an opaque choice; or one that is not negative into 0 … modulus - 1. */
export type Fold =
  /** Adds 1 to it where the cell is above a half. */
  | { readonly kind: "neighbour"; readonly by: Cell }
  /** Adds the cell's two low bits. */
  | { readonly kind: "shifted"; readonly by: Cell }
  /** Takes away the `lag` of the loop whose counter it is. */
  | { readonly kind: "lagging" }
  | { readonly kind: "clamp" | "pivot"; readonly size: string }
  | { readonly kind: "remainder"; readonly modulus: number };

export interface Cell {
  readonly kind: "cell";
  readonly array: string;
  readonly subscripts: readonly Affine[];
  readonly folds?: readonly (Fold | undefined)[];
}

export interface Scalar {
  readonly kind: "scalar";
  readonly name: string;
}

/**
 * Every operation is defined for all operands, in floating-point and in unsigned arithmetic. `divide` keeps its
 * divisor away from zero; `quotient` does so only in integers, and may raise a flag.
 */
export type BinaryOperator = "add" | "subtract" | "multiply" | "divide" | "quotient" | "min" | "max";

export type Expression =
  | Cell
  | Scalar
  /** `eighths / 8` in floating point, `eighths` rounded up in integers. */
  | { readonly kind: "constant"; readonly eighths: number }
  | { readonly kind: "index"; readonly value: Affine }
  /** Unless it `isBare`, the operand's sign is dropped. */
  | { readonly kind: "root"; readonly operand: Expression; readonly isBare?: boolean }
  /** The low bits of the key take the place of the table's subscript. */
  | { readonly kind: "lookup"; readonly table: Cell; readonly key: Cell }
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    };

export type Condition =
  /** `difference ⋈ 0` */
  | { readonly kind: "affine"; readonly difference: Affine; readonly relation: "<" | ">=" | "==" | "!=" }
  | { readonly kind: "multiple"; readonly value: Affine; readonly modulus: number }
  | { readonly kind: "data"; readonly relation: "<" | "!="; readonly left: Expression; readonly right: Expression };

/** Visits lower ≤ counter < upper: upwards from `lower`, or with a negative step downwards from `upper - 1`. */
export interface Loop {
  readonly kind: "loop";
  readonly counter: string;
  readonly lower: Affine;
  readonly upper: Affine;
  readonly step: number;
  /** A second upper bound, in memory that the nest may overwrite. Only an upward loop has one. */
  readonly limit?: Cell;
  /** The two low bits of these cells shorten the range at its start and its end, as the rows of a sparse matrix do. */
  readonly ragged?: { readonly start?: Cell; readonly end: Cell };
  /** The variable `lag` starts at 0, and gains this cell's low bit after each iteration. */
  readonly lagsBy?: Cell;
  /** It shares one index with the one loop that it holds, and that index leaves out a few points at each end. */
  readonly isCollapsed?: boolean;
  /** The width of a tile, in a loop that has been cut for printing. */
  readonly mostTrips?: number;
  /** Arrays of one rank whose pointers move round by one place after each iteration. */
  readonly rotated?: readonly string[];
  /** An array of rank 1 that each iteration declares for itself. Unless it `isCleared`, no cell is read before it is set. */
  readonly local?: { readonly array: string; readonly isCleared: boolean };
  readonly body: readonly Statement[];
}

export interface Branch {
  readonly kind: "branch";
  readonly condition: Condition;
  readonly body: readonly Statement[];
  readonly otherwise: readonly Statement[];
  /** The program stops unless the condition holds, and there is no `otherwise`. */
  readonly isCheck?: boolean;
}

export interface Assignment {
  readonly kind: "assignment";
  readonly target: Cell | Scalar;
  readonly value: Expression;
}

export type Statement = Loop | Branch | Assignment;

export const sizeNames: readonly string[] = ["n", "m", "p"];
export const tableLength = 16;
/** The arrays that have one job: only conditions read the first, and the next two hold integers. */
export const roles = {
  condition: "M",
  keys: "K",
  limit: "N",
  table: "L",
  workspace: "W",
  wind: "Q",
  bins: "H",
} as const;

export const cell = (array: string, ...subscripts: string[]): Cell => ({
  kind: "cell",
  array,
  subscripts: subscripts.map(affine),
});
export const scalar = (name: string): Scalar => ({ kind: "scalar", name });
export const constant = (eighths: number): Expression => ({ kind: "constant", eighths });
export const root = (operand: Expression): Expression => ({ kind: "root", operand });

export function binary(operator: BinaryOperator, first: Expression, ...others: Expression[]): Expression {
  return others.reduce((left, right) => ({ kind: "binary", operator, left, right }), first);
}

export function assign(target: Cell | Scalar, value: Expression): Assignment {
  return { kind: "assignment", target, value };
}

/** `target = target ∘ value` */
export function update(target: Cell | Scalar, operator: BinaryOperator, value: Expression): Assignment {
  return assign(target, binary(operator, target, value));
}

export function loop(
  counter: string,
  lower: string,
  upper: string,
  body: readonly Statement[],
  step: number = 1,
): Loop {
  return { kind: "loop", counter, lower: affine(lower), upper: affine(upper), step, body };
}

export function isAboveHalf(tested: Cell): Condition {
  return { kind: "data", relation: "<", left: constant(4), right: tested };
}

export function compare(difference: string, relation: "<" | ">=" | "==" | "!="): Condition {
  return { kind: "affine", difference: affine(difference), relation };
}

export function branch(condition: Condition, body: readonly Statement[], otherwise: readonly Statement[] = []): Branch {
  return { kind: "branch", condition, body, otherwise };
}

export function leavesOf(expression: Expression): Expression[] {
  if (expression.kind === "root") return leavesOf(expression.operand);
  if (expression.kind === "lookup") return [expression.table, expression.key];
  if (expression.kind === "cell")
    return [expression, ...(expression.folds ?? []).flatMap((fold) => (fold && "by" in fold ? fold.by : []))];
  return expression.kind === "binary" ? [expression.left, expression.right].flatMap(leavesOf) : [expression];
}

function steeringOf({ limit, ragged, lagsBy }: Loop): Cell[] {
  return [limit, ragged?.start, ragged?.end, lagsBy].filter((each) => each !== undefined);
}

/** Whether it just counts from one affine bound to the other. */
export function isRegular(loop: Loop): boolean {
  return steeringOf(loop).length === 0 && !loop.isCollapsed;
}

/** The loop that a collapsed one holds. Shrinking may have left none that fits. */
export function collapsedWith({ isCollapsed, body: [inner, ...others] }: Loop): Loop | undefined {
  return isCollapsed &&
    inner?.kind === "loop" &&
    others.length === 0 &&
    inner.step === 1 &&
    isRegular(inner) &&
    !inner.rotated
    ? inner
    : undefined;
}

/** The cells, scalars and constants that a statement names itself, without those of its body. */
export function ownLeaves(statement: Statement): Expression[] {
  if (statement.kind === "assignment") return [statement.target, statement.value].flatMap(leavesOf);
  if (statement.kind === "loop") return steeringOf(statement);
  if (statement.condition.kind !== "data") return [];
  return [statement.condition.left, statement.condition.right].flatMap(leavesOf);
}

export function childrenOf(statement: Statement): readonly Statement[] {
  if (statement.kind === "assignment") return [];
  return statement.kind === "loop" ? statement.body : [...statement.body, ...statement.otherwise];
}

export function allStatements(body: readonly Statement[]): Statement[] {
  return body.flatMap((statement) => [statement, ...allStatements(childrenOf(statement))]);
}

/** The most loops that lie one inside the other. */
export function depthOf(body: readonly Statement[]): number {
  return Math.max(0, ...body.map((statement) => Number(statement.kind === "loop") + depthOf(childrenOf(statement))));
}

/** The arrays in use, in alphabetical order, with their ranks. */
export function arraysOf(body: readonly Statement[]): Map<string, number> {
  const cells = allStatements(body)
    .flatMap(ownLeaves)
    .filter((leaf) => leaf.kind === "cell");
  return new Map(cells.map(({ array, subscripts }): [string, number] => [array, subscripts.length]).sort());
}

export function writtenArrays(body: readonly Statement[]): Set<string> {
  const targets = allStatements(body).flatMap((each) => (each.kind === "assignment" ? [each.target] : []));
  return new Set(targets.flatMap((target) => (target.kind === "cell" ? [target.array] : [])));
}

export function readArrays(body: readonly Statement[]): Set<string> {
  const reads = allStatements(body).flatMap((each) => ownLeaves(each).slice(each.kind === "assignment" ? 1 : 0));
  return new Set(reads.flatMap((leaf) => (leaf.kind === "cell" ? [leaf.array] : [])));
}

export function isLocal(body: readonly Statement[], array: string): boolean {
  return allStatements(body).some((each) => each.kind === "loop" && each.local?.array === array);
}

/** The arrays that must have the same type and shape as this one, itself included, in alphabetical order. */
export function peersOf(body: readonly Statement[], array: string): string[] {
  const rings = allStatements(body).map((statement) => (statement.kind === "loop" && statement.rotated) || []);
  const ring = rings.find((arrays) => arrays.includes(array)) ?? [array];
  return [...arraysOf(body).keys()].filter((name) => ring.includes(name));
}

export function scalarsOf(body: readonly Statement[]): string[] {
  const scalars = allStatements(body)
    .flatMap(ownLeaves)
    .filter((leaf) => leaf.kind === "scalar");
  return [...new Set(scalars.map(({ name }) => name))].sort();
}

export function lengthOf({ lower, upper }: Loop): Affine {
  return sum([upper, scale(lower, -1)]);
}

/** Whether some loop has the variable `lag`, or some subscript names it. */
export function usesLag(body: readonly Statement[]): boolean {
  const lags = (leaf: Expression): boolean =>
    leaf.kind === "cell" && !!leaf.folds?.some((fold) => fold?.kind === "lagging");
  return allStatements(body).some((each) => (each.kind === "loop" && each.lagsBy) || ownLeaves(each).some(lags));
}
