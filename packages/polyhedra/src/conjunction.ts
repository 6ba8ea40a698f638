/** The syntactic normal form of a list of constraints. Nothing here calls a solver. */
import type { Affine } from "./affine.ts";
import { spend } from "./budget.ts";
import type { Constraint } from "./constraint.ts";

/**
 * Adds constraints to a list in normal form; `undefined` if a contradiction shows. In normal form each constraint is
 * tightened, and each direction has one equality, or at most one bound on either side.
 */
export function conjoin(normal: readonly Constraint[], added: readonly Constraint[]): Constraint[] | undefined {
  const result = normal.slice();
  for (let i = 0; i < added.length; i++) {
    spend(1 + (result.length >> 5));
    const tight = tighten(added[i]);
    if (tight === false || (tight !== true && !insert(result, tight))) return undefined;
  }
  return result;
}

/**
 * An equivalent constraint with coprime coefficients, or its truth value if it is constant. Since (a/g)·x is an integer,
 * a·x + c ≥ 0 becomes (a/g)·x + ⌊c/g⌋ ≥ 0: 2x - 3 ≥ 0 is x - 2 ≥ 0. An equality starts with a positive coefficient.
 */
function tighten(constraint: Constraint): Constraint | boolean {
  const { kind } = constraint;
  let { expression } = constraint;
  if (expression.isConstant) return kind === "zero" ? expression.constant === 0n : expression.constant >= 0n;
  const divisor = expression.content();
  if (divisor !== 1n) {
    if (kind === "zero" && expression.constant % divisor !== 0n) return false;
    expression = expression.floorDiv(divisor);
  }
  if (kind === "zero") {
    if (expression.terms[0].coefficient < 0n) expression = expression.negated();
  } else if (expression.terms[expression.terms.length - 1].atom.kind === "floor") {
    const linear = withoutLoneFloor(expression);
    if (linear !== undefined) return tighten({ kind, expression: linear });
  }
  return expression === constraint.expression ? constraint : { kind, expression };
}

/** e + ⌊x/d⌋ ≥ 0 is d·e + x ≥ 0, and e - ⌊x/d⌋ ≥ 0 is d·e - x + d - 1 ≥ 0. Applied where e has no floors. */
function withoutLoneFloor(expression: Affine): Affine | undefined {
  const { terms } = expression;
  const index = terms.findIndex((term) => term.atom.kind === "floor");
  if (index < 0 || index !== terms.length - 1) return undefined;
  const { atom, coefficient } = terms[index];
  if (atom.kind !== "floor" || (coefficient !== 1n && coefficient !== -1n)) return undefined;
  const scaled = expression.without(atom.key).times(atom.denominator);
  return coefficient === 1n ? scaled.plus(atom.numerator) : scaled.minus(atom.numerator).plus(atom.denominator - 1n);
}

/** 1 if two expressions differ in their constants alone, -1 if their sum is constant, and 0 otherwise. */
function orientation({ terms: first }: Affine, { terms: second }: Affine): number {
  if (first.length !== second.length) return 0;
  for (let i = 0; i < first.length; i++) if (first[i].atom.key !== second[i].atom.key) return 0;
  const same = first[0].coefficient === second[0].coefficient;
  for (let i = 0; i < first.length; i++) {
    if (first[i].coefficient !== (same ? second[i].coefficient : -second[i].coefficient)) return 0;
  }
  return same ? 1 : -1;
}

/** The value of `expression` where `parallel`, whose orientation to it is `sign`, is zero. */
function valueAtZeroOf(parallel: Affine, expression: Affine, sign: number): bigint {
  return sign > 0 ? expression.constant - parallel.constant : expression.constant + parallel.constant;
}

/** Adds a tightened constraint in place; false on a contradiction. */
function insert(list: Constraint[], constraint: Constraint): boolean {
  const { kind, expression } = constraint;
  let superseded: number[] | undefined;
  let result = constraint;
  const { length } = expression.terms;
  const lastKey = expression.terms[length - 1].atom.key;
  for (let i = 0; i < list.length; i++) {
    const other = list[i];
    const { terms } = other.expression;
    if (terms.length !== length || terms[length - 1].atom.key !== lastKey) continue;
    const sign = orientation(expression, other.expression);
    if (sign === 0) continue;
    const gap = valueAtZeroOf(other.expression, expression, sign);
    if (other.kind === "zero") return kind === "zero" ? gap === 0n : gap >= 0n;
    if (kind === "zero") {
      if (sign > 0 ? gap > 0n : gap < 0n) return false;
    } else if (sign > 0) {
      if (gap >= 0n) return true;
    } else {
      if (gap < 0n) return false;
      if (gap > 0n) continue;
      result = { kind: "zero", expression: expression.terms[0].coefficient > 0n ? expression : other.expression };
    }
    superseded = [...(superseded ?? []), i];
  }
  list[superseded?.[0] ?? list.length] = result;
  if (superseded?.length === 2) list.splice(superseded[1], 1);
  return true;
}

/** Whether one constraint of a list in normal form, by itself, implies `constraint`. */
export function plainlyImplies(list: readonly Constraint[], constraint: Constraint): boolean {
  const tight = tighten(constraint);
  if (typeof tight === "boolean") return tight;
  const { kind, expression } = tight;
  return list.some((other) => {
    const sign = orientation(expression, other.expression);
    if (sign === 0) return false;
    const gap = valueAtZeroOf(other.expression, expression, sign);
    if (kind === "zero") return other.kind === "zero" && gap === 0n;
    return gap >= 0n && (sign > 0 || other.kind === "zero");
  });
}
