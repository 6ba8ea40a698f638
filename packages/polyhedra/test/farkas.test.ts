import fc from "fast-check";
import { expect, test } from "vitest";
import { Affine, nonNegativeForms, Polyhedron, parseConditions } from "../src/index.ts";
import { cubePoints, forAll, NAMES, picture, pictureOf, polyhedra, polytopes } from "./enumeration.ts";

test("the forms are those whose rational minimum is not negative, without redundancy", () => {
  forAll(fc.tuple(fc.oneof(polyhedra, polytopes), fc.subarray(NAMES, { minLength: 2 })), ([set, variables]) => {
    const forms = nonNegativeForms(set, new Map(variables.map((name) => [name, `c${name}`])), "c0");
    const candidates = cubePoints(
      variables.map((name) => `c${name}`),
      1,
    ).flatMap((point) => [-2n, 0n, 1n, 4n, 9n].map((c0) => new Map(point).set("c0", c0)));
    const expected = picture((c) => {
      const form = Affine.sum(variables.map((name) => Affine.variable(name).times(c.get(`c${name}`) ?? 0n)));
      const least = set.rationalMinimum(form.plus(c.get("c0") ?? 0n));
      return least.kind === "empty" || (least.kind === "bounded" && least.value.gte(0));
    }, candidates);
    expect(pictureOf(forms, candidates)).toBe(expected);
    expect(Polyhedron.of(forms.constraints).withoutRedundancy().key).toBe(forms.key);
  });
});

test("a form is non-negative on 0 <= i <= n if it is at the apex and along both edges", () => {
  const [triangle] = parseConditions("0 <= i <= n").pieces;
  const forms = nonNegativeForms(
    triangle,
    new Map([
      ["i", "a"],
      ["n", "b"],
    ]),
    "c",
  );
  expect(parseConditions("c >= 0 and b >= 0 and a + b >= 0").equals(forms)).toBe(true);
});
