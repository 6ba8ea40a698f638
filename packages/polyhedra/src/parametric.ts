/** Lexicographic optima as functions of the parameters. */
import { Affine, type Variable } from "./affine.ts";
import { equal, greaterThan, lessThan } from "./constraint.ts";
import { linearize, solveEqualities } from "./existentials.ts";
import { IntegerSet } from "./integer-set.ts";
import { hermiteNormalForm } from "./matrix.ts";
import { solveParametric } from "./parametric-simplex.ts";
import type { Polyhedron } from "./polyhedron.ts";

export interface OptimumPiece {
  readonly where: Polyhedron;
  readonly values: readonly Affine[];
}

/**
 * The pieces are disjoint and not empty, and cover the parameter values for which the set has a point.
 * The optimum is unbounded if it is so for some parameter values.
 */
export type ParametricOptimum =
  { readonly kind: "bounded"; readonly pieces: readonly OptimumPiece[] } | { readonly kind: "unbounded" };

/** The lexicographically least values of `variables` in a set, as a function of all its other variables. */
export function parametricMinimum(set: IntegerSet | Polyhedron, variables: readonly Variable[]): ParametricOptimum {
  let pieces: readonly OptimumPiece[] = [];
  for (const polyhedron of IntegerSet.from(set).pieces) {
    const minimum = minimumOfPolyhedron(polyhedron, variables);
    if (minimum === undefined) return { kind: "unbounded" };
    pieces = joinEqualValues(pieces.length === 0 ? minimum : lesser(pieces, minimum));
  }
  return { kind: "bounded", pieces };
}

/** The lexicographically greatest values of `variables` in a set, as a function of all its other variables. */
export function parametricMaximum(set: IntegerSet | Polyhedron, variables: readonly Variable[]): ParametricOptimum {
  const mirrored = set.substitute(new Map(variables.map((name) => [name, Affine.variable(name).negated()])));
  const minimum = parametricMinimum(mirrored, variables);
  if (minimum.kind === "unbounded") return minimum;
  const pieces = minimum.pieces.map(({ where, values }) => ({ where, values: values.map((value) => value.negated()) }));
  return { kind: "bounded", pieces };
}

/**
 * Solving the equalities gives x = x₀ + K·t. A unimodular change of t that puts K in echelon form with positive pivots
 * makes the lexicographic order of t that of x, so the simplex only has to minimize t.
 */
function minimumOfPolyhedron(source: Polyhedron, variables: readonly Variable[]): OptimumPiece[] | undefined {
  if (source.isEmpty()) return [];
  const linear = linearize(source, variables);
  const { polyhedron, unknowns, tracked } = solveEqualities(linear, linear.unknowns.map(Affine.variable));
  const { unimodular } = hermiteNormalForm(unknowns.map((name) => tracked.map((value) => value.coefficient(name))));
  const change = new Map(
    unknowns.map((name, j) => [
      name,
      Affine.sum(unknowns.map((other, i) => Affine.variable(other).times(unimodular[i][j]))),
    ]),
  );
  const optimum = variables.map((name) => tracked[linear.unknowns.indexOf(name)].substitute(change));

  const pieces: OptimumPiece[] = [];
  for (const { where, values } of solveParametric({ polyhedron: polyhedron.substitute(change), unknowns })) {
    if (values === undefined) return undefined;
    const solution = new Map(unknowns.map((name, index) => [name, values[index]]));
    pieces.push({ where, values: optimum.map((value) => value.substitute(solution)) });
  }
  return pieces;
}

/** The pointwise minimum of two partial functions. */
function lesser(first: readonly OptimumPiece[], second: readonly OptimumPiece[]): OptimumPiece[] {
  const outside = (own: readonly OptimumPiece[], others: readonly OptimumPiece[]): OptimumPiece[] => {
    const covered = IntegerSet.of(...others.map(({ where }) => where));
    return own.flatMap(({ where, values }) =>
      IntegerSet.of(where)
        .subtract(covered)
        .pieces.map((rest) => ({ where: rest, values })),
    );
  };
  const overlaps = first.flatMap((a) => second.flatMap((b) => lesserWhereBoth(a, b)));
  return [...outside(first, second), ...overlaps, ...outside(second, first)];
}

function lesserWhereBoth(a: OptimumPiece, b: OptimumPiece): OptimumPiece[] {
  const pieces: OptimumPiece[] = [];
  let tied = a.where.intersect(b.where);
  for (let i = 0; i < a.values.length && !tied.isEmpty(); i++) {
    pieces.push(
      { where: tied.and(lessThan(a.values[i], b.values[i])), values: a.values },
      { where: tied.and(greaterThan(a.values[i], b.values[i])), values: b.values },
    );
    tied = tied.and(equal(a.values[i], b.values[i]));
  }
  return [...pieces, { where: tied, values: a.values }].filter(({ where }) => !where.isEmpty());
}

/** Coalesces the pieces with the same values, counting those where an equality makes different expressions agree. */
function joinEqualValues(pieces: readonly OptimumPiece[]): OptimumPiece[] {
  const groups: { wheres: Polyhedron[]; values: readonly Affine[] }[] = [];
  const agree = (where: Polyhedron, a: readonly Affine[], b: readonly Affine[]): boolean =>
    a.every((value, index) => where.implies(equal(value, b[index])));
  for (const { where, values } of pieces) {
    const group =
      groups.find((other) => agree(where, values, other.values)) ??
      groups.find((other) => other.wheres.every((known) => agree(known, values, other.values)));
    if (group === undefined) {
      groups.push({ wheres: [where], values });
      continue;
    }
    if (!agree(where, values, group.values)) group.values = values;
    group.wheres.push(where);
  }
  // Fusing replaces pieces by exactly their union, so they stay disjoint.
  return groups.flatMap(({ wheres, values }) =>
    IntegerSet.of(...wheres)
      .coalesce()
      .pieces.map((where) => ({ where, values })),
  );
}
