import { printAssignment } from "@hedron/scop";
import { expect, test } from "vitest";
import { withLoopsOverResults } from "../src/analysis/by-result.ts";
import { withPivotCopies } from "../src/analysis/storage/pivot-copies.ts";
import { expectSameBehaviour, model } from "./normalize/support.ts";

const steps = (body) => model(`for (k = 0; k < n; k++) for (i = 0; i < m; i++) for (j = 0; j < p; j++) ${body}`);

test.each([
  "D[i][j] = D[i][j] + D[i][k] * D[k][j];",
  "D[j][i] = D[j][i] + D[j][k] * D[k][i] / D[k][k];",
  "if (D[i][k] + D[k][j] < D[i][j]) D[i][j] = D[i][k] + D[k][j];",
])("the pivots' copies keep the results of %s", (body) => {
  const before = steps(body);
  const after = withPivotCopies(before);
  expect(after.arrays.length).toBeGreaterThan(before.arrays.length);
  expectSameBehaviour(before, after, [
    [3, 3, 3],
    [66, 2, 67],
    [66, 67, 2],
    [2, 66, 66],
    [1, 0, 4],
  ]);
});

test.each([
  ["is read only for some data", steps("if (D[i][k] < 9.0) D[i][j] = D[i][j] + D[k][j];")],
  [
    "is final",
    model(
      "for (k = 0; k < n; k++) for (i = k + 1; i < n; i++) for (j = k + 1; j < n; j++) A[i][j] -= A[i][k] * A[k][j];",
    ),
  ],
])("a pivot row that %s is not copied", (_, scop) => {
  expect(withPivotCopies(scop)).toBe(scop);
});

const byLength = (operand) =>
  model(`for (l = 1; l < n; l++) for (i = 1; i + l < n; i++) for (k = i; k < i + l; k++)
    T[i][i + l] = T[i][i + l] + T[i][k] * ${operand};`);

test("a table that is filled by diagonals gets loops over its rows, upwards, and its columns", () => {
  const before = byLength("T[k + 1][i + l]");
  const after = withLoopsOverResults(before);
  expect(after.statements.map(printAssignment)).toEqual(["T[-i0][i1] = T[-i0][i1] + T[-i0][i2] * T[i2 + 1][i1]"]);
  expectSameBehaviour(before, after, [[7], [2], [0]]);
});

test("unless it reads earlier diagonals from both above and below", () => {
  const before = byLength("T[k + 1][i + l] * T[i - 1][i + l - 2]");
  expect(withLoopsOverResults(before)).toBe(before);
});
