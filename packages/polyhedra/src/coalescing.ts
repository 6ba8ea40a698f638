/**
 * Rewrites a union with fewer pieces. The envelope of two pieces consists of the inequalities of each that hold on the
 * other (Bemporad, Fukuda and Torrisi, 2001). It contains both, so it replaces them if it has no further integer point.
 */
import type { Affine } from "./affine.ts";
import { atLeast, type Constraint, equal, lessThan, nonNegativeSides } from "./constraint.ts";
import { isCovered } from "./difference.ts";
import { abs } from "./integers.ts";
import { Polyhedron } from "./polyhedron.ts";

export function coalesce(pieces: readonly Polyhedron[]): Polyhedron[] {
  const result: Polyhedron[] = [];
  for (const piece of pieces) {
    if (piece.isEmpty()) continue;
    // Redundant constraints stay until the end: one of them may be a side of the union.
    let current = piece.withExplicitEqualities();
    let position = result.length;
    for (let index = result.length - 1; index >= 0; index--) {
      const fused = fuse(result[index], current);
      if (fused === undefined) continue;
      result.splice(index, 1);
      current = fused;
      position = Math.min(position, index);
      index = result.length;
    }
    result.splice(position, 0, current);
  }
  const lean = result.map((piece) => piece.withoutRedundancy());
  if (lean.length <= 2) return lean;
  // Three or more pieces can tile a polyhedron although no two of them do.
  const whole = envelope(result);
  return isCovered(whole, lean) ? [whole.withExplicitEqualities().withoutRedundancy()] : lean;
}

/** The inequalities of the pieces that hold on all of them. */
export function envelope(pieces: readonly Polyhedron[]): Polyhedron {
  const distinct = new Map(pieces.flatMap(inequalities).map((side) => [side.expression.key, side]));
  return Polyhedron.of(pieces.reduce((valid, piece) => classify(valid, piece).valid, [...distinct.values()]));
}

function inequalities({ constraints }: Polyhedron): Constraint[] {
  return constraints.flatMap(nonNegativeSides).map((expression) => ({ kind: "nonNegative", expression }));
}

/** Separates the inequalities that hold on a piece from those that cut into it. */
function classify(sides: readonly Constraint[], piece: Polyhedron): { valid: Constraint[]; cutting: Constraint[] } {
  const holds = piece.impliesEach(sides);
  return { valid: sides.filter((_, i) => holds[i]), cutting: sides.filter((_, i) => !holds[i]) };
}

/** One polyhedron with exactly the points of two, if it finds one. */
function fuse(a: Polyhedron, b: Polyhedron): Polyhedron | undefined {
  const ofA = classify(inequalities(a), b);
  if (ofA.cutting.length === 0) return a;
  const ofB = classify(inequalities(b), a);
  if (ofB.cutting.length === 0) return b;
  const isExact = (candidate: Polyhedron): boolean =>
    ofA.cutting.every(({ expression }) => {
      const outside = candidate.and(lessThan(expression, 0n));
      return ofB.cutting.every((side) => outside.implies(side));
    });
  const both = Polyhedron.of([...ofA.valid, ...ofB.valid]);
  if (isExact(both)) return both.withExplicitEqualities();
  const wrapped = both.and(...tiltedSides(a, b, ofB.cutting), ...tiltedSides(b, a, ofA.cutting));
  return wrapped !== both && isExact(wrapped) ? wrapped.withExplicitEqualities() : undefined;
}

/**
 * If `flat` lies in the hyperplane h = 0 just outside a side h ≥ 1 of `other`, each of its inequalities e ≥ 0 may be
 * tilted to e + λh ≥ 0. The least λ that suits the layer h = 1 is tried: {i = 0, j ≤ 5} and {i = 1, j ≤ 6} give
 * j ≤ 5 + i. A λ beyond the coefficients already present would make the result harder to use than the two pieces.
 */
function tiltedSides(flat: Polyhedron, other: Polyhedron, separating: readonly Constraint[]): Constraint[] {
  if (!flat.constraints.some(({ kind }) => kind === "zero")) return [];
  const height = separating.map(({ expression }) => expression.plus(1n)).find((h) => flat.implies(equal(h, 0n)));
  if (height === undefined) return [];
  const layer = other.and(equal(height, 1n));
  const terms = [...flat.constraints, ...other.constraints].flatMap(({ expression }) => expression.terms);
  const tilt = (side: Affine): Constraint[] => {
    const least = layer.minimum(side);
    if (least.kind !== "bounded" || terms.every(({ coefficient }) => abs(coefficient) < abs(least.value))) return [];
    return [atLeast(side.plusMultiple(height, -least.value), 0n)];
  };
  return classify(flat.constraints.flatMap(nonNegativeSides).flatMap(tilt), other).valid;
}
