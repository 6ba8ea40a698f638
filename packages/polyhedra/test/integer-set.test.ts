import fc from "fast-check";
import { expect, test } from "vitest";
import { IntegerSet, negations, Polyhedron, parseConditions } from "../src/index.ts";
import {
  constraintLists,
  cube,
  forAll,
  linearForms,
  POINTS,
  picture,
  pictureOf,
  polyhedra,
  sets,
} from "./enumeration.ts";

const pairs = fc.tuple(sets, sets);

test("union, intersection, difference and complement agree with enumeration", () => {
  forAll(
    pairs,
    ([a, b]) => {
      expect(pictureOf(a.union(b))).toBe(picture((p) => a.contains(p) || b.contains(p)));
      expect(pictureOf(a.intersect(b))).toBe(picture((p) => a.contains(p) && b.contains(p)));
      expect(pictureOf(a.subtract(b))).toBe(picture((p) => a.contains(p) && !b.contains(p)));
      expect(pictureOf(a.complement())).toBe(picture((p) => !a.contains(p)));
    },
    50,
  );
});

test("inclusion and equality agree with enumeration", () => {
  const outcomes = new Set<boolean>();
  forAll(
    pairs,
    ([unbounded, b]) => {
      const a = unbounded.intersect(cube());
      const isSubset = POINTS.every((p) => !a.contains(p) || b.contains(p));
      outcomes.add(isSubset);
      expect(a.isSubsetOf(b)).toBe(isSubset);
      expect(a.intersect(b).equals(a)).toBe(isSubset);
    },
    50,
  );
  expect(outcomes.size).toBe(2);
});

test("disjoint pieces hold each point once", () => {
  forAll(
    sets,
    (set) => {
      const pieces = set.disjointPieces();
      expect(POINTS.map((p) => pieces.filter((piece) => piece.contains(p)).length).join()).toBe(
        POINTS.map((p) => Number(set.contains(p))).join(),
      );
    },
    50,
  );
});

test("coalescing keeps the points, and the hull contains them", () => {
  forAll(sets, (set) => {
    expect(pictureOf(set.coalesce())).toBe(pictureOf(set));
    expect(pictureOf(set.intersect(set.hull()))).toBe(pictureOf(set));
  });
});

test("coalescing undoes the split of a polyhedron by a branch", () => {
  forAll(
    fc.tuple(constraintLists(linearForms()).map(Polyhedron.of), constraintLists(linearForms(), 1)),
    ([whole, [condition]]) => {
      const split = IntegerSet.of(...[condition, ...negations(condition)].map((side) => whole.and(side)));
      const fused = split.coalesce();
      expect(fused.equals(whole)).toBe(true);
      expect(fused.pieces.length, `${split}`).toBeLessThanOrEqual(1);
    },
    300,
  );
});

test("a gist agrees inside the context", () => {
  forAll(
    fc.tuple(sets, fc.oneof(sets, polyhedra)),
    ([set, context]) => {
      const gist = set.gist(context);
      expect(picture((p) => gist.contains(p) && context.contains(p))).toBe(
        picture((p) => set.contains(p) && context.contains(p)),
      );
    },
    50,
  );
});

test.each([
  ["0 <= i < n and (i < m or i >= m)", "0 <= i < n"],
  ["0 <= i, j < n and (i != j or i = j)", "0 <= i, j < n"],
  ["(i = 0 and n >= 1) or 1 <= i < n", "0 <= i < n"],
  ["0 <= i <= 5 or 3 <= i <= 9 or i = 4", "0 <= i <= 9"],
  ["i >= 0 and (i mod 2 = 0 or i mod 2 = 1)", "i >= 0"],
  ["(i = 0 and 0 <= j <= 5) or (i = 1 and 0 <= j <= 6)", "0 <= i <= 1 and 0 <= j <= 5 + i"],
  ["(i = 0 and j = 0) or (i = 1 and j = 1)", "0 <= i <= 1 and j = i"],
  ["(x >= 0 and y >= 0) or (x < 0 and x + y < 0) or (y < 0 and x >= 0) or (x < 0 and x + y >= 0)", "true"],
])("%s coalesces to %s", (text, expected) => {
  const fused = parseConditions(text).coalesce();
  expect(fused.pieces.length).toBe(1);
  expect(fused.equals(parseConditions(expected))).toBe(true);
});

test("a side that is redundant in both pieces can still bound their union", () => {
  const whole = parseConditions("z <= 4 and 2x + 1 = y and 2z >= x + y + 1 and 2y + z >= 2x + 1");
  const fused = whole.intersect(parseConditions("z >= y or z < y")).coalesce();
  expect([fused.pieces.length, fused.equals(whole)]).toEqual([1, true]);
});

test("pieces with a gap between them stay apart", () => {
  expect(`${parseConditions("0 <= i <= 3 or 5 <= i <= 9").coalesce()}`).toBe(
    "(i >= 0 and i <= 3) or (i >= 5 and i <= 9)",
  );
});

test.each([
  ["0 <= i < n and n <= 100", "i >= 0 and n <= 50", "n >= i + 1"],
  ["i mod 2 = 0 and i >= 1", "i mod 4 = 0", "i >= 1"],
  ["i < m or i >= m", "i >= 0", "true"],
  ["i >= 0 and j >= 0", "i = 1 or i = 7", "j >= 0"],
  ["i < 0", "i > 0", "false"],
])("the gist of %s given %s is %s", (set, context, expected) => {
  expect(`${parseConditions(set).gist(parseConditions(context))}`).toBe(expected);
});

test("the hull keeps what all pieces share", () => {
  const hull = parseConditions("(0 <= i <= 3 and j = n) or (6 <= i <= 9 and j = n and n >= 0)").hull();
  expect(parseConditions("0 <= i <= 9 and j = n").equals(hull)).toBe(true);
});
