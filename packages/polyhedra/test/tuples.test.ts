import fc from "fast-check";
import { expect, test } from "vitest";
import { IntegerSet, Polyhedron, parseAffine, parseConditions, Relation, UnionSet } from "../src/index.ts";
import {
  constraintLists,
  cube,
  cubePoints,
  forAll,
  NAMES,
  picture,
  pictureOf,
  quasiAffineForms,
  sets,
} from "./enumeration.ts";

function expectRelation(actual: Relation | undefined, expected: string) {
  expect(actual?.equals(Relation.parse(expected)), `${actual}`).toBe(true);
}

function expectSet(actual: UnionSet | undefined, expected: string) {
  expect(actual?.equals(UnionSet.parse(expected)), `${actual}`).toBe(true);
}

const tuple = (name: string, ...variables: string[]) => ({ name, variables });

test("printed relations read back", () => {
  forAll(
    sets,
    (set) => {
      const relation = Relation.of(tuple("S", "x"), tuple("", "y"), set);
      expectRelation(relation, `${relation}`);
    },
    50,
  );
});

test("composition agrees with enumeration", () => {
  const graphs = (names: string[]) =>
    constraintLists(quasiAffineForms(names), 2).map((list) => cube(["y"]).and(...list));
  const [ends, middles] = [cubePoints(["x", "z"]), cubePoints(["y"])];
  forAll(
    fc.tuple(graphs(["x", "y"]), graphs(["y", "z"])),
    ([first, second]) => {
      const composed = Relation.of(tuple("A", "x"), tuple("B", "y"), first).andThen(
        Relation.of(tuple("B", "y"), tuple("C", "z"), second),
      );
      const both = first.intersect(second);
      expect(pictureOf(composed.parts()[0]?.set ?? IntegerSet.empty, ends)).toBe(
        picture((p) => middles.some((middle) => both.contains(new Map([...p, ...middle]))), ends),
      );
    },
    50,
  );
});

test("tuples match by name and length, not by the names of their variables", () => {
  const set = UnionSet.parse("{ S[i] : 0 <= i < 9; S[i, j] : i = j; T[i] }");
  expectSet(set.intersect(UnionSet.parse("{ S[k] : k > 5; U[k] }")), "{ S[a] : 6 <= a <= 8 }");
  expectSet(set.subtract(UnionSet.parse("{ S[k] : k > 5; T[k] }")), "{ S[a] : 0 <= a <= 5; S[a, a] }");
  expectSet(set.union(UnionSet.parse("{ S[k] }")).coalesce(), "{ S[a]; S[a, a]; T[a] }");
  expect([set.equals(UnionSet.parse("{ T[i] }")), UnionSet.parse("{ T[i] }").equals(set)]).toEqual([false, false]);
  expect([set.isEmpty(), set.subtract(set).isEmpty()]).toEqual([false, true]);
});

test("domain, range, inverse and image", () => {
  const access = Relation.parse("[n] -> { S[i] -> A[2i + 1] : 0 <= i < n }");
  expectSet(access.domain(), "[n] -> { S[i] : 0 <= i < n }");
  expectSet(access.range(), "[n] -> { A[a] : 0 < a < 2n and a mod 2 = 1 }");
  expectRelation(access.inverse(), "[n] -> { A[a] -> S[i = floor(a/2)] : a % 2 = 1 and 0 <= i < n }");
  expectSet(access.apply(UnionSet.parse("{ S[3]; T[4] }")), "[n] -> { A[7] : n > 3 }");
  expectRelation(access.intersectRange(UnionSet.parse("{ A[7] }")), "[n] -> { S[3] -> A[7] : n > 3 }");
});

test("the last write before each read is a lexicographic maximum", () => {
  const writes = Relation.parse("[n] -> { S[i, j] -> C[i + j] : 0 <= i, j <= n }");
  const earlier = Relation.parse("{ S[i, j] -> S[a, b] : a < i or (a = i and b < j) }");
  const sources = writes.andThen(writes.inverse()).intersect(earlier);
  expectRelation(sources.lexmax(), "[n] -> { S[i, j] -> S[i - 1, j + 1] : 1 <= i <= n and 0 <= j < n }");
  expectRelation(
    sources.lexmin(),
    "[n] -> { S[i, j] -> S[max(0, i + j - n), min(n, i + j)] : 1 <= i <= n and 0 <= j < n }",
  );
  expect(earlier.lexmin()).toBeUndefined();
  expectSet(UnionSet.parse("[n] -> { S[i] : 3i >= n }").lexmin(), "[n] -> { S[ceil(n/3)] }");
});

test("a gist drops what the context says", () => {
  expect(`${UnionSet.parse("[n] -> { S[i] : 0 <= i < n }").gist(UnionSet.parse("{ S[k] : k >= 0 }"))}`).toBe(
    "[n] -> { S[i] : n >= i + 1 }",
  );
});

test("constructors take named variables", () => {
  const domain = parseConditions("0 <= i < n");
  expectRelation(
    Relation.ofFunction(tuple("S", "i"), domain, [parseAffine("i + 1")], "A"),
    "[n] -> { S[i] -> A[i + 1] : 0 <= i < n }",
  );
  expect(() => UnionSet.of("S", [...NAMES, "x"], Polyhedron.universe)).toThrow("the variable x names two coordinates");
});

test("a coordinate is not confused with a parameter of the same name", () => {
  const set = UnionSet.of("S", ["n"], parseConditions("n >= 0")).intersect(UnionSet.parse("[n] -> { S[i] : i < n }"));
  expect(`${set}`).toBe("[n] -> { S[n'] : n' >= 0 and n >= n' + 1 }");
});
