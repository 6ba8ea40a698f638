import { expect, test } from "vitest";
import { NotationError, parseAffine, parseConditions, Relation, UnionSet } from "../src/index.ts";
import { forAll, picture, pictureOf, sets } from "./enumeration.ts";

test("printed formulas read back", () => {
  forAll(sets, (set) => expect(pictureOf(parseConditions(`${set}`))).toBe(pictureOf(set)));
});

test.each<[string, (x: number, y: number, z: number) => boolean]>([
  ["0 <= x, y < z", (x, y, z) => x >= 0 && y >= 0 && x < z && y < z],
  ["not (x = y or (y + 1) > z) and x != 0", (x, y, z) => !(x === y || y + 1 > z) && x !== 0],
  ["x > 0 || y > 0 && !(z == 0)", (x, y, z) => x > 0 || (y > 0 && z !== 0)],
  ["2x % 3 = 1 or -y mod 4 = 1", (x, y) => (2 * x + 9) % 3 === 1 || (4 - y) % 4 === 1],
  ["2(x + 1) = 3floor(y/2) + ceild(z, 3)", (x, y, z) => 2 * (x + 1) === 3 * Math.floor(y / 2) + Math.ceil(z / 3)],
  ["x/2 <= y/3 + z // 2", (x, y, z) => 3 * x <= 2 * y + 6 * Math.floor(z / 2)],
  ["max(0, y) <= x < min(3, z, y + 2)", (x, y, z) => Math.max(0, y) <= x && x < Math.min(3, z, y + 2)],
  ["x = 1 - min(y, z)", (x, y, z) => x === 1 - Math.min(y, z)],
  ["exists a, b : x = 2a + 4b and 0 <= a, b <= 1", (x) => [0, 2, 4].includes(x)],
  ["exists (y = floor(x/3) : x = 3y) and y > 0", (x, y) => x % 3 === 0 && y > 0],
  ["not exists a : y < 2a < z # no even number between", (_, y, z) => z - y < 2 || (z - y === 2 && y % 2 === 0)],
])("%s", (text, holds) => {
  expect(pictureOf(parseConditions(text))).toBe(
    picture((p) => holds(Number(p.get("x")), Number(p.get("y")), Number(p.get("z")))),
  );
});

test("bounds with min and max stay one piece", () => {
  expect(parseConditions("max(0, i - 3) <= j <= min(n, i + 3)").pieces.length).toBe(1);
});

test.each<[(text: string) => unknown, string, string]>([
  [parseAffine, "i * j", "a product needs a constant factor at line 1, column 3"],
  [parseAffine, "i / 2", "a quotient needs floor or ceil around it at line 1, column 1"],
  [parseAffine, "i mod n", "a divisor must be a positive integer at line 1, column 3"],
  [parseAffine, "min(i, j)", "min and max are not affine at line 1, column 1"],
  [parseAffine, "floor(i, 2)", "floor takes one argument at line 1, column 1"],
  [parseConditions, "i @ 0", 'unexpected character "@" at line 1, column 3'],
  [parseConditions, "i + 1", "expected a comparison but found the end of the text at line 1, column 6"],
  [parseConditions, "(i > 0", 'expected ")" but found the end of the text at line 1, column 7'],
  [UnionSet.parse, "{ S[i] :\n  i < n }", '"n" is not declared at line 2, column 7'],
  [UnionSet.parse, "{ S[i] -> T[i] }", 'expected "}" but found "->" at line 1, column 8'],
  [Relation.parse, "{ S[i] }", 'expected "->" but found "}" at line 1, column 8'],
])("error %#", (parse, text, message) => {
  expect(() => parse(text)).toThrow(NotationError);
  expect(() => parse(text)).toThrow(message);
});

test.each([
  "{ }",
  "[n] -> { S[i] -> A[i + 1] : i >= 0 and n >= i + 1 }",
  "[n] -> { S[i, j] -> [floor(i/32), 0, j, n]; T[] -> A[k] : k >= 0 }",
])("%s prints as it was read", (text) => {
  expect(`${Relation.parse(text)}`).toBe(text);
});

test("a nested tuple is read as a flat one", () => {
  const nested = Relation.parse("{ Copy[[i, j] -> A[k, i + 1]] -> [B[j] -> []] : k < j }");
  expect(nested.equals(Relation.parse("{ Copy[i, j, k, i + 1] -> [j] : k < j }"))).toBe(true);
});
