import "./elimination-methods.ts";

export { Affine, type Atom, type FloorAtom, type Operand, type Point, type Term, type Variable } from "./affine.ts";
export { type Bounds, boundsOn } from "./bounds.ts";
export { BudgetExceeded, spend, stepsSpent, withBudget, withinSteps } from "./budget.ts";
export {
  atLeast,
  atMost,
  type Constraint,
  constraintText,
  equal,
  greaterThan,
  lessThan,
  negations,
  nonNegativeSides,
} from "./constraint.ts";
export { nonNegativeForms } from "./farkas.ts";
export { IntegerSet } from "./integer-set.ts";
export { abs, ceilDiv, floorDiv, gcd, lcm } from "./integers.ts";
export { type HermiteForm, hermiteNormalForm, type Matrix, nullSpace, rank } from "./matrix.ts";
export { parseAffine, parseConditions } from "./notation/formula-parser.ts";
export { NotationError } from "./notation/tokens.ts";
export type { Optimum } from "./optimum.ts";
export { type OptimumPiece, type ParametricOptimum, parametricMaximum, parametricMinimum } from "./parametric.ts";
export { Polyhedron } from "./polyhedron.ts";
export { Relation } from "./tuples/relation.ts";
export type { Tuple } from "./tuples/tuple-table.ts";
export { UnionSet } from "./tuples/union-set.ts";
