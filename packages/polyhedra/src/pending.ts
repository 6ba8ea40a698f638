import type { Affine, Variable } from "./affine.ts";
import type { IntegerSet } from "./integer-set.ts";
import { type Polyhedron, pending } from "./polyhedron.ts";

export interface OptimumPiece {
  readonly where: Polyhedron;
  readonly values: readonly Affine[];
}
/** The pieces are disjoint, and cover the parameter values for which the set has a point. */
export type ParametricOptimum =
  { readonly kind: "bounded"; readonly pieces: readonly OptimumPiece[] } | { readonly kind: "unbounded" };
export function parametricMinimum(set: IntegerSet | Polyhedron, variables: readonly Variable[]): ParametricOptimum {
  return pending(set, variables);
}
export function parametricMaximum(set: IntegerSet | Polyhedron, variables: readonly Variable[]): ParametricOptimum {
  return pending(set, variables);
}
export function nonNegativeForms(
  polyhedron: Polyhedron,
  coefficientNames: ReadonlyMap<Variable, Variable>,
  constantName: Variable,
): Polyhedron {
  return pending(polyhedron, coefficientNames, constantName);
}
export function parseAffine(text: string): Affine {
  return pending(text);
}
export function parseConditions(text: string): IntegerSet {
  return pending(text);
}
