/** Random sets, and the point-by-point oracle that the operations on them are compared with. */
import fc from "fast-check";
import { sampling } from "../../../test/support/environment.ts";
import {
  Affine,
  atLeast,
  atMost,
  BudgetExceeded,
  type Constraint,
  IntegerSet,
  type Point,
  Polyhedron,
  withBudget,
} from "../src/index.ts";

export const NAMES = ["x", "y", "z"];
const RADIUS = 4;

export function forAll<T>(arbitrary: fc.Arbitrary<T>, check: (value: T) => void, runs = 100) {
  const property = fc.property(arbitrary, (value) => void check(value));
  fc.assert(property, { ...sampling(runs), endOnFailure: true, maxSkipsPerRun: 0.01 });
}

/** Discards a case whose exact answer is too costly. `forAll` fails if that happens to more than 1% of them. */
export function affordably<T>(action: () => T): T {
  try {
    return withBudget(2_000_000, action);
  } catch (error) {
    fc.pre(!(error instanceof BudgetExceeded));
    throw error;
  }
}

/** The points of the cube around the origin, in lexicographic order. */
export function cubePoints(names = NAMES, radius = RADIUS): Point[] {
  let points = [new Map<string, bigint>()];
  const range = Array.from({ length: 2 * radius + 1 }, (_, i) => BigInt(i - radius));
  for (const name of names) points = points.flatMap((point) => range.map((value) => new Map(point).set(name, value)));
  return points;
}

export function cube(names = NAMES): Polyhedron {
  return Polyhedron.of(names.map(Affine.variable).flatMap((x) => [atLeast(x, -RADIUS), atMost(x, RADIUS)]));
}

export const POINTS = cubePoints();

/** Evaluates constraints directly, without going through `Polyhedron`. */
export function satisfies(constraints: readonly Constraint[], point: Point): boolean {
  return constraints.every(({ kind, expression }) => {
    const value = expression.evaluate(point);
    return kind === "zero" ? value === 0n : value >= 0n;
  });
}

/** One character for each point, which compares quickly. */
export function picture(holds: (point: Point) => boolean, points = POINTS): string {
  return points.map((point) => (holds(point) ? "#" : ".")).join("");
}

export function pictureOf(set: IntegerSet | Polyhedron, points = POINTS): string {
  return picture((point) => set.contains(point), points);
}

const between = (min: number, max: number) => fc.noBias(fc.integer({ min, max })).map(BigInt);

export const smallCoefficients = fc.oneof(between(-1, 1), between(-1, 1), between(-4, 4));

/** Near multiples of 2^26, 2^52 and 2^63, so that products and sums cross the limit of exact doubles. */
export const hugeCoefficients = fc
  .tuple(between(-3, 3), fc.constantFrom(0n, 26n, 52n, 63n, 63n), between(-2, 2))
  .map(([factor, shift, offset]) => (factor << shift) + offset);

export function linearForms(coefficients = smallCoefficients, names = NAMES): fc.Arbitrary<Affine> {
  return fc
    .tuple(fc.tuple(...names.map(() => coefficients)), coefficients, between(-2, 4))
    .map(([factors, a, b]) => Affine.sum(names.map((name, i) => Affine.variable(name).times(factors[i]))).plus(a + b));
}

export function quasiAffineForms(names = NAMES): fc.Arbitrary<Affine> {
  const linear = linearForms(smallCoefficients, names);
  const withFloor = (inner: fc.Arbitrary<Affine>) =>
    fc.tuple(linear, inner, between(2, 5), between(-2, 2)).map(([a, b, d, c]) => a.plus(b.floorDiv(d).times(c)));
  const remainder = fc.tuple(linear, between(2, 4), between(0, 1)).map(([a, d, r]) => a.mod(d).minus(r));
  return fc.oneof(
    { arbitrary: linear, weight: 10 },
    { arbitrary: withFloor(linear), weight: 2 },
    { arbitrary: remainder, weight: 2 },
    { arbitrary: withFloor(withFloor(linear)), weight: 1 },
  );
}

export function constraintLists(forms = quasiAffineForms(), maxLength = 4): fc.Arbitrary<Constraint[]> {
  const kinds = between(0, 5).map((roll): Constraint["kind"] => (roll === 0n ? "zero" : "nonNegative"));
  return fc.array(fc.record({ kind: kinds, expression: forms }), { minLength: 1, maxLength });
}

/** Mostly unbounded. */
export const polyhedra = constraintLists().map(Polyhedron.of);
export const polytopes = polyhedra.map((polyhedron) => polyhedron.intersect(cube()));
export const hugePolytopes = constraintLists(linearForms(hugeCoefficients)).map((list) => cube().and(...list));

export const sets = fc
  .array(constraintLists(quasiAffineForms(), 3).map(Polyhedron.of), { minLength: 1, maxLength: 3 })
  .map((pieces) => IntegerSet.of(...pieces));
