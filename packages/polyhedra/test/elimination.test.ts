import fc from "fast-check";
import { expect, test } from "vitest";
import {
  Affine,
  IntegerSet,
  type Point,
  Polyhedron,
  parametricMaximum,
  parametricMinimum,
  parseConditions,
} from "../src/index.ts";
import {
  affordably,
  constraintLists,
  cube,
  cubePoints,
  forAll,
  hugeCoefficients,
  linearForms,
  NAMES,
  picture,
  pictureOf,
  polyhedra,
  quasiAffineForms,
} from "./enumeration.ts";

const join = (a: Point, b: Point): Point => new Map([...a, ...b]);
const choices = fc.constantFrom(["z"], ["x"], ["y", "z"], ["z", "x"], NAMES);
const othersThan = (variables: string[]) => NAMES.filter((name) => !variables.includes(name));
/** Only one constraint has floors: the size of an exact answer can grow exponentially with their number. */
const shortPolyhedra = fc
  .tuple(constraintLists(quasiAffineForms(), 1), constraintLists(linearForms(), 2))
  .map((lists) => Polyhedron.of(lists.flat()));

test("a projection has exactly the points with a witness, and a shadow at least those", () => {
  forAll(
    fc.tuple(shortPolyhedra, choices),
    ([unbounded, variables]) => {
      const set = unbounded.intersect(cube(variables));
      const [points, witnesses] = [cubePoints(othersThan(variables)), cubePoints(variables)];
      const expected = picture((p) => witnesses.some((witness) => set.contains(join(p, witness))), points);
      const [projection, shadow] = [affordably(() => set.project(variables)), set.shadow(variables)];
      expect(pictureOf(projection, points)).toBe(expected);
      expect(picture((p) => projection.contains(p) && shadow.contains(p), points)).toBe(expected);
    },
    200,
  );
});

test("projecting along unbounded directions agrees with the emptiness of each fibre", () => {
  const huge = constraintLists(linearForms(hugeCoefficients)).map(Polyhedron.of);
  forAll(
    fc.oneof(fc.tuple(shortPolyhedra, choices), fc.tuple(huge, fc.constant(["z"]))),
    ([set, variables]) => {
      const points = cubePoints(othersThan(variables), 3);
      const fibre = (p: Point) =>
        set.substitute(new Map([...p].map(([name, value]) => [name, Affine.constant(value)])));
      expect(
        pictureOf(
          affordably(() => set.project(variables)),
          points,
        ),
      ).toBe(picture((p) => !fibre(p).isEmpty(), points));
    },
    200,
  );
});

test.each([
  ["0 <= i < n and 32t <= i < 32t + 32", ["t"], "i >= 0 and n >= i + 1"],
  ["0 <= i < n and 32t <= i < 32t + 32", ["i"], "t >= 0 and n >= 32t + 1"],
  ["i = 4k + 1", ["k"], "i = 4*floor((i + 3)/4) - 3"],
  ["0 <= i < j < n", ["i", "j"], "n >= 2"],
])("%s without %s is one piece", (text, variables, expected) => {
  const projection = parseConditions(text).project(variables);
  expect(projection.pieces.map((piece) => piece.constraints.length)).toEqual([expected.split(" and ").length]);
  expect(projection.equals(parseConditions(expected))).toBe(true);
});

test("a shadow forgets strides but keeps floors of other variables", () => {
  const shadow = parseConditions("i = 2k and 0 <= k <= 5 and n mod 3 = 0").shadow(["k"]);
  expect(shadow.equals(parseConditions("0 <= i <= 10 and n mod 3 = 0"))).toBe(true);
});

test("parametric optima are the first and the last point of each fibre", () => {
  const unions = fc.array(shortPolyhedra, { minLength: 1, maxLength: 2 }).map((pieces) => IntegerSet.of(...pieces));
  forAll(fc.tuple(unions, choices, fc.boolean()), ([unbounded, variables, isMaximum]) => {
    const set = unbounded.intersect(cube(variables));
    const optimum = affordably(() => (isMaximum ? parametricMaximum : parametricMinimum)(set, variables));
    if (optimum.kind !== "bounded") throw new Error("a bounded set was found unbounded");
    const candidates = isMaximum ? cubePoints(variables).reverse() : cubePoints(variables);
    for (const p of cubePoints(othersThan(variables))) {
      const best = candidates.find((candidate) => set.contains(join(p, candidate)));
      const found = optimum.pieces
        .filter(({ where }) => where.contains(p))
        .map(({ values }) => values.map((value) => value.evaluate(p)));
      expect(found.join(";")).toBe(best ? [...best.values()].join() : "");
    }
  });
});

test("without parameters, the parametric minimum is the plain one, also if unbounded", () => {
  forAll(polyhedra, (set) => {
    const plain = set.lexicographicMinimum(NAMES);
    const pieces = plain.kind === "bounded" ? [{ where: Polyhedron.universe, values: plain.value }] : [];
    const optimum = affordably(() => parametricMinimum(set, NAMES));
    const found =
      optimum.kind === "bounded" &&
      optimum.pieces.map(({ where, values }) => ({ where, values: values.map((v) => v.constant) }));
    expect(found).toEqual(plain.kind !== "unbounded" && pieces);
  });
});

test.each([
  ["0 <= k < j and j < n", ["k"], ["j >= 1 and n >= j + 1: j - 1"]],
  ["2k <= n and k <= m", ["k"], ["2m >= n: floor(n/2)", "n >= 2m + 1: m"]],
  ["0 <= a <= n and 0 <= b <= m and a + b = s and s <= n", ["a", "b"], ["m >= 0 and n >= s and s >= 0: s,0"]],
])("the maximum of %s over %s has few pieces", (text, variables, expected) => {
  const optimum = parametricMaximum(parseConditions(text), variables);
  const texts =
    optimum.kind === "bounded" &&
    optimum.pieces.map(({ where, values }) => `${`${where}`.split(" and ").sort().join(" and ")}: ${values}`);
  expect(texts ? texts.sort() : optimum).toEqual(expected);
});
