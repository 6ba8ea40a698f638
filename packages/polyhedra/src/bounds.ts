import { Affine, type Variable } from "./affine.ts";
import { type Constraint, nonNegativeSides } from "./constraint.ts";

export interface Bounds {
  readonly lower: readonly Affine[];
  readonly upper: readonly Affine[];
}

/**
 * The bounds on one variable, in terms of the others: av + e ≥ 0 is v ≥ ⌈-e/a⌉ for a > 0, and v ≤ ⌊e/-a⌋ for a < 0.
 * Constraints that have the variable in a floor are left out.
 */
export function boundsOn(constraints: readonly Constraint[], variable: Variable): Bounds {
  const lower: Affine[] = [];
  const upper: Affine[] = [];
  for (const side of constraints.flatMap(nonNegativeSides)) {
    const slope = side.coefficient(variable);
    if (slope === 0n) continue;
    const rest = side.plusMultiple(Affine.variable(variable), -slope);
    if (rest.mentions(variable)) continue;
    if (slope > 0n) lower.push(rest.negated().ceilDiv(slope));
    else upper.push(rest.floorDiv(-slope));
  }
  return { lower, upper };
}
