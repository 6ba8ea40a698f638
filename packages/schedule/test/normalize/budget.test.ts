import { BudgetExceeded, withBudget } from "@hedron/polyhedra";
import { printAssignment } from "@hedron/scop";
import { expect, test } from "vitest";
import { Dataflow } from "../../src/analysis/dependences/dataflow.ts";
import { normalize } from "../../src/analysis/normalize/index.ts";
import { expectSameBehaviour, model } from "./support.ts";

const withDivisions = model(`
  for (j = 0; j < m; j++)
    for (i = 0; i < n; i++) {
      P[(p + 2 * i + 3 * j) % 7][(q + 3 * i + j) % 5] = A[i][j];
      P[(p + 5 * i + j) / 3][(q + i + 3 * j) % 11] = B[i][j];
    }
  for (i = 0; i < n; i++) { C[i] = 1; t = 0; for (k = 0; k < i; k++) t += A[i][k]; C[i] = t; }`);
const steps = 300_000;

test("a rewrite that needs a costly answer is left out, and the others go on", () => {
  const exactFates = () => Dataflow.of(withDivisions).fates(withDivisions.statements[0]);
  expect(() => withBudget(steps, exactFates)).toThrow(BudgetExceeded);
  const after = withBudget(steps, () => normalize(withDivisions));
  expectSameBehaviour(withDivisions, after);
  expect(after.statements.slice(2).map(printAssignment)).toEqual(
    model("for (i = 0; i < n; i++) { C[i] = 0; for (k = 0; k < i; k++) C[i] += A[i][k]; }").statements.map(
      printAssignment,
    ),
  );
});

test("the enclosing budget still ends normalization", () => {
  expect(() => withBudget(5000, () => normalize(withDivisions))).toThrow(BudgetExceeded);
});
