import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Affine, atLeast, atMost, equal, Polyhedron, parseAffine, parseConditions, withBudget } from "../src/index.ts";
import {
  constraintLists,
  cube,
  forAll,
  hugeCoefficients,
  hugePolytopes,
  linearForms,
  NAMES,
  POINTS,
  picture,
  pictureOf,
  polyhedra,
  polytopes,
  quasiAffineForms,
  satisfies,
} from "./enumeration.ts";

const polyhedron = (text: string) => parseConditions(text).pieces[0];
const pointsOf = (set: Polyhedron) => POINTS.filter((point) => set.contains(point));
const [x, y, z] = NAMES.map(Affine.variable);

test("construction keeps the integer points", () => {
  forAll(
    fc.oneof(constraintLists(), constraintLists(quasiAffineForms(["x"]), 5)),
    (list) => {
      expect(pictureOf(Polyhedron.of(list))).toBe(picture((point) => satisfies(list, point)));
    },
    300,
  );
});

test("construction tightens, deduplicates and joins opposite bounds", () => {
  expect(`${Polyhedron.of([atLeast(x.times(2), 3), atLeast(x, 0), atMost(y, z), atLeast(y, z)])}`).toBe(
    "x >= 2 and y = z",
  );
  expect(`${Polyhedron.of([atMost(x, y.floorDiv(8))])}`).toBe("y >= 8x");
  expect(Polyhedron.of([equal(x.times(2), 3)])).toBe(Polyhedron.empty);
  expect(polyhedron("x >= 0 and y >= 1").key).toBe(polyhedron("y > 0 and 2x >= 0").key);
});

describe.each([
  ["small coefficients and floors", polytopes, quasiAffineForms()],
  ["huge coefficients", hugePolytopes, linearForms(hugeCoefficients)],
])("with %s", (_, arbitrary, forms) => {
  test("emptiness and samples agree with enumeration", () => {
    const outcomes = new Set<boolean>();
    forAll(
      arbitrary,
      (set) => {
        const isEmpty = pointsOf(set).length === 0;
        outcomes.add(isEmpty);
        if (set.isRationallyEmpty()) expect(isEmpty).toBe(true);
        expect(set.isEmpty()).toBe(isEmpty);
        const sample = set.sample();
        expect(sample !== undefined && set.contains(sample)).toBe(!isEmpty);
      },
      300,
    );
    expect(outcomes.size).toBe(2);
  });

  test("optima agree with enumeration", () => {
    forAll(
      fc.tuple(arbitrary, forms),
      ([set, objective]) => {
        const values = pointsOf(set)
          .map((point) => objective.evaluate(point))
          .sort((a, b) => Number(a - b));
        const expected = (value?: bigint) => (value === undefined ? { kind: "empty" } : { kind: "bounded", value });
        expect(set.minimum(objective)).toEqual(expected(values[0]));
        expect(set.maximum(objective)).toEqual(expected(values.at(-1)));
        const relaxed = set.rationalMinimum(objective);
        if (values.length > 0) expect(relaxed.kind === "bounded" && relaxed.value.lte(values[0])).toBe(true);
      },
      50,
    );
  });

  test("the lexicographic minimum is the first point", () => {
    forAll(
      fc.tuple(arbitrary, fc.integer({ min: 0, max: 3 })),
      ([set, count]) => {
        const [first] = pointsOf(set);
        expect(set.lexicographicMinimum(NAMES.slice(0, count))).toEqual(
          first ? { kind: "bounded", value: [...first.values()].slice(0, count) } : { kind: "empty" },
        );
      },
      200,
    );
  });

  test("implication agrees with enumeration", () => {
    forAll(fc.tuple(arbitrary, constraintLists(forms)), ([set, list]) => {
      const points = pointsOf(set);
      const expected = list.map((constraint) => points.every((point) => satisfies([constraint], point)));
      expect(list.map((constraint) => set.implies(constraint))).toEqual(expected);
      expect(set.impliesEach(list)).toEqual(expected);
      expect(set.isSubsetOf(Polyhedron.of(list))).toBe(!expected.includes(false));
    });
  });

  test("simplification keeps the points and leaves nothing to simplify", () => {
    forAll(arbitrary, (set) => {
      const lean = set.withoutRedundancy();
      const explicit = set.withExplicitEqualities();
      for (const same of [lean, explicit, set.withoutRedundancy("rational")])
        expect(pictureOf(same)).toBe(pictureOf(set));
      for (const constraint of lean.constraints) {
        expect(Polyhedron.of(lean.constraints.filter((other) => other !== constraint)).implies(constraint)).toBe(false);
      }
      const points = pointsOf(set);
      for (const { kind, expression } of points.length > 0 ? explicit.constraints : []) {
        expect(points.every((point) => expression.evaluate(point) === 0n)).toBe(kind === "zero");
      }
    });
  });

  test("a gist agrees inside the context and needs each of its constraints", () => {
    forAll(fc.tuple(constraintLists(forms).map(Polyhedron.of), arbitrary), ([set, context]) => {
      const gist = set.gist(context);
      const expected = pictureOf(set.intersect(context));
      expect(pictureOf(gist.intersect(context))).toBe(expected);
      for (const constraint of gist === Polyhedron.empty ? [] : gist.constraints) {
        expect(pictureOf(context.and(...gist.constraints.filter((other) => other !== constraint)))).not.toBe(expected);
      }
    });
  });
});

describe("unbounded sets", () => {
  test("one is empty only if no point is found, and otherwise has a sample", () => {
    forAll(
      polyhedra,
      (set) => {
        if (set.isEmpty()) expect(pointsOf(set)).toEqual([]);
        else expect(set.contains(set.sample() ?? new Map())).toBe(true);
      },
      300,
    );
  });

  test("a slanted prism has a point exactly if its base has", () => {
    const shifts = fc.tuple(...NAMES.map(() => fc.oneof(fc.bigInt(-5n, 5n), hugeCoefficients)));
    forAll(fc.tuple(polytopes, shifts), ([base, [a, b, c]]) => {
      const w = Affine.variable("w");
      const slanted = base.substitute(
        new Map([
          ["x", x.plus(w.times(a))],
          ["y", y.plus(w.times(b))],
          ["z", z.plus(x.times(c))],
        ]),
      );
      const prism = slanted
        .substitute(
          new Map([
            ["w", w.times(3).plus(x.times(2))],
            ["x", w.plus(x)],
          ]),
        )
        .and(atLeast(w.times(3).plus(x.times(2)), 7));
      expect(prism.isEmpty()).toBe(pointsOf(base).length === 0);
    });
  });

  test("Pugh's polygon without integer points stays empty when it is swept along a line", () => {
    const [u, v] = [parseAffine("x + 3z"), parseAffine("y - 5z")];
    const [a, b] = [u.times(11).plus(v.times(13)), u.times(7).minus(v.times(9))];
    const swept = Polyhedron.of([atLeast(a, 27), atMost(a, 45), atLeast(b, -10), atMost(b, 4)]);
    expect(swept.isRationallyEmpty()).toBe(false);
    expect(swept.isEmpty()).toBe(true);
    expect(swept.lexicographicMinimum(NAMES)).toEqual({ kind: "empty" });
  });

  test("optima tell unbounded from bounded", () => {
    const wedge = polyhedron("2x >= y + 1 and 2x >= -y and 3z <= x");
    expect(wedge.minimum(x)).toEqual({ kind: "bounded", value: 1n });
    expect(wedge.maximum(x)).toEqual({ kind: "unbounded" });
    const relaxed = wedge.rationalMinimum(x);
    expect(relaxed.kind === "bounded" && relaxed.value.toFraction()).toBe("1/4");
    expect(wedge.rationalMaximum(y)).toEqual({ kind: "unbounded" });
    expect(wedge.lexicographicMinimum(["x", "y"])).toEqual({ kind: "bounded", value: [1n, -2n] });
    expect(wedge.lexicographicMinimum(["x", "z"])).toEqual({ kind: "unbounded" });
    expect(cube().minimum(Affine.variable("w"))).toEqual({ kind: "unbounded" });
  });
});

test("wrapping at 64 bits is exact", () => {
  const wrapped = x
    .plus(1n << 63n)
    .mod(1n << 64n)
    .minus(1n << 63n);
  const range = Polyhedron.of([atLeast(x, 0), atMost(x, (1n << 63n) - 1n)]);
  expect(range.implies(equal(wrapped, x))).toBe(true);
  expect(Polyhedron.of([atLeast(x, 0), atMost(wrapped, -1)]).minimum(x)).toEqual({ kind: "bounded", value: 1n << 63n });
});

test.each([7n, 1000n, 1n << 63n])("the first point of a line with slope 1 + 1/%s lies far along it", (n) => {
  const line = Polyhedron.of([atLeast(x, 0), atLeast(y, 0), equal(x.times(n + 1n).minus(y.times(n)), n - 1n)]);
  expect(line.lexicographicMinimum(["x", "y"])).toEqual({ kind: "bounded", value: [n - 1n, n - 1n] });
});

test("a scheduling problem whose rational optimum is fractional stays cheap", () => {
  // Each of 30 statements needs a + b >= 1, and w bounds 2a and 2b: the rational optimum has a = b = 1/2 and w = 1.
  const pairs = Array.from({ length: 30 }, (_, s) => [`a${s}`, `b${s}`]);
  const rows = pairs.map(([a, b]) => polyhedron(`${a}, ${b} >= 0 and ${a} + ${b} >= 1 and w >= 2${a}, 2${b}`));
  const problem = rows.reduce((all, row) => all.intersect(row), polyhedron("w >= 0"));
  expect(withBudget(100_000, () => problem.lexicographicMinimum(["w", ...pairs.flat()]))).toEqual({
    kind: "bounded",
    value: [2n, ...pairs.flatMap(() => [0n, 1n])],
  });
});
