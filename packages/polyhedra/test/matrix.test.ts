import fc from "fast-check";
import { expect, test } from "vitest";
import { floorDiv, gcd, hermiteNormalForm, lcm, type Matrix, nullSpace, rank } from "../src/index.ts";
import { cubePoints, forAll, hugeCoefficients, smallCoefficients } from "./enumeration.ts";

const entries = fc.oneof({ arbitrary: smallCoefficients, weight: 8 }, { arbitrary: hugeCoefficients, weight: 1 });
const matrices = fc.array(fc.tuple(entries, entries, entries), { minLength: 1, maxLength: 4 });
const dot = (a: readonly bigint[], b: readonly bigint[]) => a.reduce((sum, entry, i) => sum + entry * b[i], 0n);

function determinant([first, ...rest]: Matrix): bigint {
  const cofactor = (j: number) => (j % 2 === 0 ? 1n : -1n) * determinant(rest.map((row) => row.toSpliced(j, 1)));
  return first === undefined ? 1n : first.reduce((sum, entry, j) => sum + entry * cofactor(j), 0n);
}

test("the Hermite form is a reduced echelon form reached by a unimodular matrix", () => {
  forAll(matrices, (matrix) => {
    const { hermite, unimodular, rank } = hermiteNormalForm(matrix);
    expect(determinant(unimodular) ** 2n).toBe(1n);
    expect(
      unimodular.map((row) =>
        [0, 1, 2].map((j) =>
          dot(
            row,
            matrix.map((source) => source[j]),
          ),
        ),
      ),
    ).toEqual(hermite);
    const pivots = hermite.map((row) => row.findIndex((entry) => entry !== 0n));
    expect(pivots.slice(rank).every((column) => column < 0)).toBe(true);
    pivots.slice(0, rank).forEach((column, i) => {
      expect(column).toBeGreaterThan(pivots[i - 1] ?? -1);
      expect(hermite[i][column]).toBeGreaterThan(0n);
      for (const above of hermite.slice(0, i)) expect(floorDiv(above[column], hermite[i][column])).toBe(0n);
    });
  });
});

test("the null space generates every integer solution", () => {
  const vectors = cubePoints(undefined, 2).map((point) => [...point.values()]);
  forAll(matrices, (matrix) => {
    const basis = nullSpace(matrix);
    const solves = (vector: bigint[]) => matrix.every((row) => dot(row, vector) === 0n);
    expect(basis.length).toBe(3 - rank(matrix));
    expect(basis.every(solves)).toBe(true);
    expect(hermiteNormalForm([...basis, ...vectors.filter(solves)]).hermite.slice(0, basis.length)).toEqual(basis);
  });
  expect(nullSpace([], 2)).toEqual([
    [1n, 0n],
    [0n, 1n],
  ]);
});

test("signs in gcd, lcm and floor division", () => {
  expect([gcd(-12n, 18n), gcd(0n, 0n), lcm(-4n, 6n), lcm(0n, 5n)]).toEqual([6n, 0n, 12n, 0n]);
  expect([floorDiv(7n, 2n), floorDiv(-7n, 2n), floorDiv(7n, -2n), floorDiv(-7n, -2n), floorDiv(-6n, 2n)]).toEqual([
    3n,
    -4n,
    -4n,
    3n,
    -3n,
  ]);
});
