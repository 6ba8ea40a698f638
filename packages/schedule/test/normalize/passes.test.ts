import { IntegerSet, parseConditions } from "@hedron/polyhedra";
import { printAssignment, type Scop } from "@hedron/scop";
import { expect, test } from "vitest";
import {
  eliminateDeadCode,
  expandScalars,
  forwardOperands,
  mapScalars,
  simplify,
} from "../../src/analysis/normalize/index.ts";
import { assignmentsAfter, model } from "./support.ts";

function expectDomain({ statements }: Scop, index: number, conditions: string): void {
  const { domain } = statements[index];
  expect(IntegerSet.of(domain).equals(parseConditions(conditions)), `${domain}`).toBe(true);
}

test.each([
  ["an empty statement", "for (i = 0; i < n; i++) { if (i > n) A[i] = 0; B[i] = 1; }"],
  ["a write of the cell's own value", "for (i = 0; i < n; i++) { A[i] = A[i]; B[i] = 1; }"],
  ["an overwritten write", "for (i = 0; i < n; i++) B[i] = A[i]; for (i = 0; i < n; i++) B[i] = 1;"],
  ["an unread temporary", "t = 0; for (i = 0; i < n; i++) { t += A[i]; B[i] = 1; }"],
  ["a case that never holds", "for (i = 0; i < n; i++) B[i] = i < 0 ? A[i] : 1.0;"],
  ["the seam between two pieces", "for (i = 0; i < n; i++) if (i < m) B[i] = 1; else B[i] = 1;"],
])("simplify removes %s", (_, text) => {
  expect(assignmentsAfter(simplify, text)).toEqual(["B[i0] = 1.0"]);
  expect(simplify(model(text)).arrays.map(({ name }) => name)).toEqual(["B"]);
});

test("a peeled iteration stays apart if a dependence holds it back", () => {
  const text = "A[0] = x[0]; y[0] = A[0] + a; for (i = 1; i < 4; i++) A[i] = x[i]; ";
  expect(assignmentsAfter(simplify, text)).toHaveLength(3);
});

test("a write that is idle only if two arrays are disjoint stays in their test", () => {
  const assumptions = [{ kind: "disjoint", arrays: ["A", "B"], reason: "overlap" }] as const;
  const after = simplify(forwardOperands({ ...model("t = A[0]; B[0] = 1; A[0] = t;"), assumptions }));
  expect(after.statements.map(printAssignment)).toEqual(["B[0] = 1.0"]);
  expect(after.idleWrites?.map(printAssignment)).toEqual(["A[0] = A[0]"]);
  expect(after.assumptions).toEqual(assumptions);
});

test("a scalar is not moved to a cell that only some iterations store to", () => {
  const text = "for (i = 0; i < n; i++) { t = 0; for (k = 0; k < n; k++) t += x[k]; if (i > 0) C[i] = t; }";
  expect(assignmentsAfter(mapScalars, text)).toEqual(["t = 0.0", "t = t + x[i1]", "C[i0] = t"]);
});

test("dead instances go, and with them those that only they needed", () => {
  const after = eliminateDeadCode(
    model("for (i = 0; i < n; i++) { t = x[i]; A[i] = t; } for (i = 2; i < n; i++) A[i] = 0;"),
  );
  for (const index of [0, 1]) expectDomain(after, index, "0 <= i0 < 2 and i0 < n");
});

test("a call that may set errno runs although its value is dead", () => {
  expect(assignmentsAfter(eliminateDeadCode, "for (i = 0; i < n; i++) t = sqrt(x[i]);")).toEqual(["t = sqrt(x[i0])"]);
});

test("each web is expanded along the loops that carry none of its values", () => {
  const text = `for (i = 0; i < n; i++) {
    s = 0;
    for (j = 0; j < n; j++) { s += A[i][j]; B[i][j] = s; }
    for (j = 0; j < n; j++) { s = A[j][i]; C[i][j] = s; }
  }`;
  expect(assignmentsAfter(expandScalars, text)).toEqual([
    "s[i0] = 0.0",
    "s[i0] = s[i0] + A[i0][i1]",
    "B[i0][i1] = s[i0]",
    "s_1[i0][i1] = A[i1][i0]",
    "C[i0][i1] = s_1[i0][i1]",
  ]);
});

test("only the last instance writes a live-out", () => {
  const text = "for (i = 0; i < n; i++) { s = x[i] / a; y[i] += s; }";
  expect(assignmentsAfter(expandScalars, text, "s")).toEqual([
    "s_1[i0] = x[i0] / a",
    "s = s_1[i0]",
    "y[i0] = y[i0] + s_1[i0]",
  ]);
  expectDomain(expandScalars(model(text, "s")), 1, "i0 = n - 1 and n > 0");
});
