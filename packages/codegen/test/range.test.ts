import { Affine, atLeast, atMost, Polyhedron } from "@hedron/polyhedra";
import { affineFormula } from "@hedron/scop";
import { expect, test } from "vitest";
import { around, onlyValue } from "../src/ast/range.ts";

const [v, a, b, c] = ["v", "a", "b", "c"].map((name) => Affine.variable(name));
const single = {
  variable: "v",
  conditions: [],
  known: [atLeast(v, a), atMost(v, a)],
  lower: affineFormula(a),
  upper: affineFormula(a),
};

test("the part before one start is a single value under a test", () => {
  const [before] = around(single, [atLeast(v, b)], Polyhedron.universe);
  expect(onlyValue(before, Polyhedron.universe).equals(a)).toBe(true);
  expect(Polyhedron.of(before.known).and(atLeast(a, b)).isEmpty()).toBe(true);
});

test("the part before two starts stays a loop, since no conjunction says where it is empty", () => {
  const [before] = around(single, [atLeast(v, b), atLeast(v, c)], Polyhedron.universe);
  expect(onlyValue(before, Polyhedron.universe)).toBeUndefined();
});
