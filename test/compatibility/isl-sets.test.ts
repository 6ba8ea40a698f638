/** Set operations and lexicographic optima agree with isl's on random sets over a parameter n and variables x and y. */
import {
  Affine,
  atLeast,
  atMost,
  equal,
  IntegerSet,
  Polyhedron,
  parametricMaximum,
  parametricMinimum,
} from "@hedron/polyhedra";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sampling } from "../support/environment.ts";
import { askIsl } from "../support/isl.ts";

const unknowns = ["x", "y"];
const [n, x, y] = ["n", ...unknowns].map(Affine.variable);
const small = (limit) => fc.bigInt(BigInt(-limit), BigInt(limit));
const form = fc
  .tuple(small(1), small(2), small(2), small(4))
  .map(([a, b, c, d]) => Affine.sum([n.times(a), x.times(b), y.times(c)]).plus(d));

/** Sets lie in a box around the origin, where most constraints cut. The box grows with n. */
const box = [x, y].flatMap((each) => [atLeast(each, -5), atMost(each, n.plus(5))]);
const unionsOf = (constraint, within) =>
  fc
    .array(fc.array(constraint, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((pieces) => IntegerSet.of(...pieces.map((own) => Polyhedron.of([...within, ...own]))));

const withFloors = fc.oneof(
  { weight: 6, arbitrary: form.map((e) => atLeast(e, 0)) },
  { weight: 1, arbitrary: form.map((e) => equal(e, 0)) },
  { weight: 1, arbitrary: fc.tuple(form, form, fc.bigInt(2n, 3n)).map(([e, f, d]) => atLeast(e.floorDiv(d), f)) },
  { weight: 1, arbitrary: form.map((e) => equal(e.floorDiv(2n).times(2n), e)) },
);

/** In L·e + f ≥ 0, f decides only where e = 0, so an error in the last digit of a coefficient changes the set. */
const large = fc.constantFrom(2n ** 29n + 11n, 2n ** 53n - 1n, 2n ** 53n + 1n, 2n ** 64n + 13n, 10n ** 30n + 57n);
const steep = fc.tuple(large, form, form).map(([factor, e, f]) => atLeast(e.times(factor).plus(f), 0));

const families = {
  "small coefficients and floors": fc.tuple(unionsOf(withFloors, box), unionsOf(withFloors, box)),
  "constants past 2^53": fc.tuple(unionsOf(withFloors, box), unionsOf(withFloors, box), large).map(([a, b, far]) => {
    const shift = new Map([
      ["x", x.plus(-far)],
      ["y", y.plus(3n * far)],
    ]);
    return [a.substitute(shift), b.substitute(shift)];
  }),
  "coefficients past 2^53": fc.tuple(...[0, 1].map(() => unionsOf(steep, [...box, atLeast(n, 0), atMost(n, 3)]))),
};

const truth = (value) => (value ? IntegerSet.universe : IntegerSet.empty);
const pointAt = (values) => unknowns.map((name, d) => equal(Affine.variable(name), values[d]));
const graphOf = ({ pieces }) => IntegerSet.of(...pieces.map(({ where, values }) => where.and(...pointAt(values))));

/** Each gives isl's operation, its operands and our result. */
const claims = {
  intersection: (a, b) => ["intersect", a, b, a.intersect(b)],
  difference: (a, b) => ["subtract", a, b, a.subtract(b)],
  coalescing: (a, b) => ["union", a, b, a.union(b).coalesce()],
  "disjoint pieces": (a, b) => ["same", a, b, IntegerSet.of(...a.disjointPieces())],
  gist: (a, b) => ["intersect", a, b, a.gist(b).intersect(b)],
  projection: (a, b) => ["project", a, b, a.project(["y"])],
  emptiness(a, b) {
    const both = a.pieces[0]?.intersect(b.pieces[0] ?? Polyhedron.universe) ?? Polyhedron.empty;
    return ["empty", both, b, truth(both.isEmpty())];
  },
  inclusion: (a, b) => ["subset", a, b, truth(a.isSubsetOf(b))],
  "parametric minimum": (a, b) => ["lexmin", a, b, graphOf(parametricMinimum(a, unknowns))],
  "parametric maximum": (a, b) => ["lexmax", a, b, graphOf(parametricMaximum(a, unknowns))],
  "lexicographic minimum"(a, b) {
    const fixed = (a.pieces[0] ?? Polyhedron.empty).and(equal(n, 2));
    const { kind, value } = fixed.lexicographicMinimum(unknowns);
    return ["lexmin", fixed, b, kind === "empty" ? Polyhedron.empty : Polyhedron.of([equal(n, 2), ...pointAt(value)])];
  },
};

async function disagreements(cases) {
  const texts = cases.map(([operation, ...sets]) => [operation, ...sets.map((set) => `[n] -> { [x, y] : ${set} }`)]);
  const verdicts = await askIsl("isl-sets.c", texts.flat());
  return texts.flatMap((text, index) => (verdicts[index] === "equal" ? [] : [[...text, `isl: ${verdicts[index]}`]]));
}

describe.each(Object.entries(families))("%s", (_, pairs) => {
  const samples = fc.sample(pairs, { ...sampling(25), unbiased: true });

  test.each(Object.entries(claims))("%s", async (_, claim) => {
    const cases = samples.map(([a, b]) => claim(a, b));
    expect(new Set(cases.map((each) => `${each.at(-1)}`)).size, "distinct results").toBeGreaterThan(1);
    expect(await disagreements(cases)).toEqual([]);
  });
});

test("an error in the last digit is noticed", async () => {
  const from = (bound) => Polyhedron.of([atLeast(x, bound)]);
  expect(await disagreements([["same", from(2n ** 53n), from(0), from(2n ** 53n + 1n)]])).toHaveLength(1);
});
