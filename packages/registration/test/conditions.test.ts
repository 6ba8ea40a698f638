import { Polyhedron, parseAffine, parseConditions } from "@hedron/polyhedra";
import { affineFormula } from "@hedron/scop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import { passes } from "../../scop/test/support/formulas.ts";
import { withoutRepetition } from "../src/report/conditions.ts";

const formula = (text) => affineFormula(parseAffine(`${text}`));
const within = (text) => ({ kind: "within", set: parseConditions(text) });
const all = (...operands) => ({ kind: "all", operands });
const any = (...operands) => ({ kind: "any", operands });

/** The product of the factors is at least `least`. */
function reach(least, ...factors) {
  return { kind: "atMost", left: formula(least), right: { kind: "product", operands: factors.map(formula) } };
}

test.each([
  [[all(reach(4096, "n", "n", "n"), reach(4, "n"), reach(2, "n"), reach(64, "n", "n"))], ["n >= 16"]],
  [[reach(64, "n", "n")], ["n * n >= 64"]],
  [
    [all(reach(64, "m", "n"), reach(64, "n")), within("m >= 1 and n >= 1")],
    ["n >= 64", "m >= 1"],
  ],
  [[any(all(reach(99, "m", "n"), reach(32, "n")), reach(99, "n", "m"))], ["m * n >= 99"]],
  [
    [reach(800, 8, "n - 2", "m"), reach(1, "m", "n - 2")],
    ["(n - 2) * m >= 100", "true"],
  ],
])("case %#", (tests, texts) => {
  expect(withoutRepetition(tests, Polyhedron.universe).map(String)).toEqual(texts);
});

test("the shorter tests hold exactly where the guard's do", () => {
  const factors = fc.array(fc.constantFrom("n", "n", "m", "n - 1", "m + n", "-3m", 2), { minLength: 1, maxLength: 3 });
  const comparison = fc.tuple(fc.integer({ min: -3, max: 20 }), factors).map(([least, each]) => reach(least, ...each));
  const some = (items) => fc.array(items, { minLength: 1, maxLength: 3 });
  const guards = some(some(some(comparison).map((each) => all(...each))).map((each) => any(...each)));
  const outcomes = new Set();
  const property = fc.property(guards, (tests) => {
    const sets = withoutRepetition(tests, Polyhedron.universe);
    const names = sets.flatMap((set) => set.variables());
    for (let at = 0n; at < 121n; at++) {
      const sizes = new Map(Object.entries({ m: (at % 11n) - 4n, n: at / 11n - 4n }));
      const productAt = (name) => name.split(" * ").reduce((all, text) => all * parseAffine(text).evaluate(sizes), 1n);
      const point = new Map(names.map((name) => [name, productAt(name)]));
      const holds = tests.every((each) => passes(each, sizes));
      outcomes.add(holds);
      expect(sets.every((set) => set.contains(point))).toBe(holds);
    }
  });
  fc.assert(property, sampling(150));
  expect(outcomes.size).toBe(2);
});
