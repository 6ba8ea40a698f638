import { Affine, type Operand, type Point } from "./affine.ts";

/** `expression = 0` or `expression ≥ 0`. */
export interface Constraint {
  readonly kind: "zero" | "nonNegative";
  readonly expression: Affine;
}

export function equal(a: Operand, b: Operand): Constraint {
  return { kind: "zero", expression: Affine.from(a).minus(b) };
}

/** a ≥ b */
export function atLeast(a: Operand, b: Operand): Constraint {
  return { kind: "nonNegative", expression: Affine.from(a).minus(b) };
}

/** a ≤ b */
export function atMost(a: Operand, b: Operand): Constraint {
  return atLeast(b, a);
}

/** a > b */
export function greaterThan(a: Operand, b: Operand): Constraint {
  return { kind: "nonNegative", expression: Affine.from(a).minus(b).minus(1n) };
}

/** a < b */
export function lessThan(a: Operand, b: Operand): Constraint {
  return greaterThan(b, a);
}

/** Disjoint constraints, one of which holds exactly where the given one fails. */
export function negations({ kind, expression }: Constraint): Constraint[] {
  return kind === "zero" ? [lessThan(expression, 0n), greaterThan(expression, 0n)] : [lessThan(expression, 0n)];
}

/** The expressions that are all non-negative exactly where the constraint holds. */
export function nonNegativeSides({ kind, expression }: Constraint): Affine[] {
  return kind === "zero" ? [expression, expression.negated()] : [expression];
}

export function holdsAt({ kind, expression }: Constraint, point: Point): boolean {
  const value = expression.evaluate(point);
  return kind === "zero" ? value === 0n : value >= 0n;
}

/** In isl's notation, with no negative term on either side: `n >= i + 1`. */
export function constraintText({ kind, expression }: Constraint): string {
  const positive = expression.terms.filter((term) => term.coefficient > 0n);
  const left = Affine.ofTerms(positive, expression.constant > 0n ? expression.constant : 0n);
  const right = left.minus(expression);
  if (kind === "zero") return `${left} = ${right}`;
  return left.isConstant ? `${right} <= ${left}` : `${left} >= ${right}`;
}
