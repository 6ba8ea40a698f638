/** Elimination of variables, after Fourier and Motzkin: pair each lower bound L ≤ ax with each upper bound bx ≤ U. */
import type { Affine, Variable } from "./affine.ts";
import { spend } from "./budget.ts";
import { coalesce } from "./coalescing.ts";
import { atLeast, type Constraint } from "./constraint.ts";
import { easiestEquality, type Linearized, linearize, solveEqualities } from "./existentials.ts";
import { abs } from "./integers.ts";
import { solveParametric } from "./parametric-simplex.ts";
import { Polyhedron } from "./polyhedron.ts";

/** The constraints of a polyhedron that has no equality on `name`, by how they bound it. */
interface Bounds {
  readonly name: Variable;
  readonly lowers: readonly Affine[];
  readonly uppers: readonly Affine[];
  readonly others: readonly Constraint[];
}

/** A polyhedron without `variables` that contains the projection. */
export function shadow(source: Polyhedron, variables: readonly Variable[]): Polyhedron {
  let { polyhedron, unknowns } = linearize(source, variables);
  for (;;) {
    const equality = easiestEquality(polyhedron, unknowns);
    if (equality !== undefined) {
      polyhedron = cancelled(polyhedron, equality, unknowns);
      continue;
    }
    const [bounds] = cheapestFirst({ polyhedron, unknowns });
    if (bounds === undefined) return polyhedron;
    polyhedron = pruned(paired(bounds, realShadow), polyhedron);
    unknowns = unknowns.filter((name) => name !== bounds.name);
  }
}

/** Cancels one unknown of an equality from all constraints, which forgets any condition of divisibility. */
function cancelled(polyhedron: Polyhedron, equality: Affine, unknowns: readonly Variable[]): Polyhedron {
  const { atom, coefficient } = equality.terms
    .filter((term) => unknowns.includes(term.atom.key))
    .reduce((least, term) => (abs(term.coefficient) < abs(least.coefficient) ? term : least));
  return Polyhedron.of(
    polyhedron.constraints.map((constraint) => {
      const own = constraint.expression.coefficient(atom.key);
      if (own === 0n) return constraint;
      const scaled = constraint.expression.times(abs(coefficient));
      return { kind: constraint.kind, expression: scaled.plusMultiple(equality, coefficient > 0n ? -own : own) };
    }),
  );
}

/** Non-empty polyhedra without `variables` whose union is the projection of the integer points. */
export function project(source: Polyhedron, variables: readonly Variable[]): readonly Polyhedron[] {
  if (source.isEmpty()) return [];
  let problem = linearize(source, variables);
  for (;;) {
    problem = solveEqualities(problem);
    const { polyhedron, unknowns } = problem;
    const candidates = cheapestFirst(problem);
    if (candidates.length === 0) return [polyhedron.withoutRedundancy()];
    const exact = eliminateOneExactly(candidates, unknowns);
    if (exact !== undefined) {
      problem = { polyhedron: pruned(exact, polyhedron), unknowns };
      continue;
    }
    const simpler = polyhedron.withExplicitEqualities().withoutRedundancy();
    problem = { polyhedron: simpler, unknowns: candidates.map(({ name }) => name) };
    if (simpler !== polyhedron) continue;
    const leaves = solveParametric(problem);
    return coalesce([...new Set(leaves.map(({ where }) => where))]);
  }
}

/** Tries ways to eliminate a single unknown, from the one with the simplest result on. */
function eliminateOneExactly(candidates: readonly Bounds[], unknowns: readonly Variable[]): Polyhedron | undefined {
  const allPairs = (
    { name, lowers, uppers }: Bounds,
    holds: (lower: Affine, upper: Affine, name: Variable) => boolean,
  ): boolean => lowers.every((lower) => uppers.every((upper) => holds(lower, upper, name)));
  const plain = candidates.find((bounds) => allPairs(bounds, isRealShadowExact));
  if (plain !== undefined) return paired(plain, realShadow);

  for (const bounds of candidates) {
    const real = paired(bounds, realShadow);
    if (real.isSubsetOf(paired(bounds, darkShadow))) return real;
  }

  // Rounding a bound is exact, but must not move another unknown into a floor.
  const isRoundable = (bound: Affine, name: Variable): boolean =>
    unknowns.every((unknown) => bound.coefficient(unknown) % bound.coefficient(name) === 0n);
  const roundable = candidates.find((bounds) =>
    allPairs(
      bounds,
      (lower, upper, name) =>
        isRealShadowExact(lower, upper, name) || isRoundable(lower, name) || isRoundable(upper, name),
    ),
  );
  if (roundable === undefined) return undefined;
  return paired(roundable, (lower, upper, name) => {
    if (isRealShadowExact(lower, upper, name)) return realShadow(lower, upper, name);
    return isRoundable(lower, name)
      ? realShadow(rounded(lower, name), upper, name)
      : realShadow(lower, rounded(upper, name), name);
  });
}

/** The bound ±ax + f ≥ 0 as ±x + ⌊f/a⌋ ≥ 0. */
function rounded(bound: Affine, name: Variable): Affine {
  return bound.floorDiv(abs(bound.coefficient(name)));
}

/** aU - bL, which is non-negative exactly if a rational x lies between the bounds. */
function realShadow(lower: Affine, upper: Affine, name: Variable): Affine {
  return lower.times(-upper.coefficient(name)).plusMultiple(upper, lower.coefficient(name));
}

/** aU - bL - (a - 1)(b - 1). Where it is non-negative, an integer x lies between the bounds (Pugh, 1991). */
function darkShadow(lower: Affine, upper: Affine, name: Variable): Affine {
  return realShadow(lower, upper, name).minus((lower.coefficient(name) - 1n) * (-upper.coefficient(name) - 1n));
}

function isRealShadowExact(lower: Affine, upper: Affine, name: Variable): boolean {
  if (lower.coefficient(name) === 1n || upper.coefficient(name) === -1n) return true;
  const dark = darkShadow(lower, upper, name);
  return dark.isConstant && dark.constant >= 0n;
}

function paired(
  { name, lowers, uppers, others }: Bounds,
  pair: (lower: Affine, upper: Affine, name: Variable) => Affine,
): Polyhedron {
  spend(2 * lowers.length * uppers.length);
  return Polyhedron.of([
    ...others,
    ...lowers.flatMap((lower) => uppers.map((upper) => atLeast(pair(lower, upper, name), 0n))),
  ]);
}

/** Keeps the number of constraints from growing doubly exponentially. */
function pruned(result: Polyhedron, source: Polyhedron): Polyhedron {
  return result.constraints.length > source.constraints.length ? result.withoutRedundancy("rational") : result;
}

/** The bounds of each unknown that occurs, ordered by how many constraints its elimination adds. */
function cheapestFirst({ polyhedron, unknowns }: Linearized): Bounds[] {
  const growth = ({ lowers, uppers }: Bounds): number => lowers.length * uppers.length - lowers.length - uppers.length;
  return unknowns
    .map((name) => boundsOf(polyhedron, name))
    .filter(({ lowers, uppers }) => lowers.length + uppers.length > 0)
    .sort((a, b) => growth(a) - growth(b));
}

function boundsOf({ constraints }: Polyhedron, name: Variable): Bounds {
  spend(1 + (constraints.length >> 3));
  const lowers: Affine[] = [];
  const uppers: Affine[] = [];
  const others: Constraint[] = [];
  for (const constraint of constraints) {
    const coefficient = constraint.expression.coefficient(name);
    if (coefficient === 0n) others.push(constraint);
    else (coefficient > 0n ? lowers : uppers).push(constraint.expression);
  }
  return { name, lowers, uppers, others };
}
