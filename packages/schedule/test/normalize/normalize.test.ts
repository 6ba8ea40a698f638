import { IntegerSet } from "@hedron/polyhedra";
import { printAssignment } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { normalize } from "../../src/analysis/normalize/index.ts";
import { assignmentsAfter, expectSameBehaviour, model } from "./support.ts";

/** The two texts normalize to the same statements, over the same domains, and the second needs no change. */
function expectSpellingOf(text: string, plain: string): void {
  const [before, expected] = [model(text), model(plain)];
  const after = normalize(before);
  expectSameBehaviour(before, after);
  expect(after.statements.map(printAssignment)).toEqual(expected.statements.map(printAssignment));
  const differing = after.statements.filter(
    ({ domain }, index) => !IntegerSet.of(domain).equals(expected.statements[index].domain),
  );
  expect(differing.map(({ domain }) => `${domain}`)).toEqual([]);
}

describe("a sum reaches the scheduler as updates of its cell", () => {
  const rows = (body: string) => `for (i = 0; i < n; i++) { ${body} }`;
  const plain = rows("C[i] = 0; for (k = 0; k < i; k++) C[i] += A[i][k];");
  test.each([
    ["an accumulator", "t = 0; for (k = 0; k < i; k++) t += A[i][k]; C[i] = t;"],
    [
      "a promoted load",
      "C[i] = 0; if (i > 0) t = 0; for (k = 0; k < i; k++) { C[i] = t + A[i][k]; if (k < i - 1) t += A[i][k]; }",
    ],
    [
      "a deleted first store",
      "if (i == 0) C[i] = 0; else t = 0; for (k = 0; k < i; k++) { C[i] = t + A[i][k]; if (k < i - 1) t += A[i][k]; }",
    ],
    [
      "an exit phi",
      "if (i == 0) e = 0; else t = 0; for (k = 0; k < i; k++) if (k < i - 1) t += A[i][k]; else e = t + A[i][k]; C[i] = e;",
    ],
    [
      "copies between phis",
      "if (i == 0) e = 0; else p = 0; for (k = 0; k < i; k++) { t = p; v = t + A[i][k]; if (k < i - 1) p = v; } if (i > 0) e = v; C[i] = e;",
    ],
    ["a peeled iteration", "C[i] = 0; if (i > 0) C[i] += A[i][0]; for (k = 1; k < i; k++) C[i] += A[i][k];"],
  ])("from %s", (_, body) => expectSpellingOf(rows(body), plain));

  test("through two loops, and scaled at the end", () => {
    const loops = "for (j = 0; j < m; j++) for (k = 0; k < p; k++)";
    expectSpellingOf(
      rows(`w = C[i]; ${loops} w -= A[j][k]; C[i] = w / d[i];`),
      rows(`${loops} C[i] -= A[j][k]; C[i] /= d[i];`),
    );
  });

  test("but not if the cell is still needed, or smaller", () => {
    const sum = "s = 0; for (k = 0; k < m; k++) s += A[i][k];";
    const expanded = ["s[i0] = 0.0", "s[i0] = s[i0] + A[i0][i1]"];
    expect(assignmentsAfter(normalize, rows(`${sum} C[i] += s;`))).toEqual([...expanded, "C[i0] = C[i0] + s[i0]"]);
    expect(assignmentsAfter(normalize, `float C[n]; ${rows(`${sum} C[i] = s;`)}`)).toEqual([
      ...expanded,
      "C[i0] = fptrunc(s[i0])",
    ]);
  });
});

test.each([
  [
    "a chain of reused loads",
    "if (n > 0) { s = A[0]; t = A[1]; } for (j = 0; j < n; j++) { B[j] = s + t + A[j + 2]; s = t; t = A[j + 2]; }",
    "for (j = 0; j < n; j++) B[j] = A[j] + A[j + 1] + A[j + 2];",
  ],
  [
    "a forwarded store",
    "s = A[0]; for (j = 1; j < n; j++) { A[j] = s * B[j]; s = s * B[j]; }",
    "for (j = 1; j < n; j++) A[j] = A[j - 1] * B[j];",
  ],
  [
    "hoisted arithmetic",
    "for (i = 0; i < n; i++) { t = a * x[i]; for (j = 0; j < m; j++) y[j] += t; }",
    "for (i = 0; i < n; i++) for (j = 0; j < m; j++) y[j] += a * x[i];",
  ],
  [
    "a call with one user",
    "for (i = 0; i < n; i++) { t = sqrt(x[i]); y[i] = t + a; }",
    "for (i = 0; i < n; i++) y[i] = sqrt(x[i]) + a;",
  ],
  [
    "an unswitched copy",
    "if (m > 0) for (i = 0; i < n; i++) { y[i] = 0; for (k = 0; k < m; k++) y[i] += x[k]; } else for (i = 0; i < n; i++) y[i] = 0;",
    "for (i = 0; i < n; i++) { y[i] = 0; for (k = 0; k < m; k++) y[i] += x[k]; }",
  ],
  [
    "a promoted load beside a conditional store",
    "for (i = 0; i < n; i++) { t = d[i]; for (k = 0; k < m; k++) { u = x[k] - t; if (u < 0) d[i] = x[k]; if (u < 0) t = x[k]; } }",
    "for (i = 0; i < n; i++) for (k = 0; k < m; k++) if (x[k] - d[i] < 0) d[i] = x[k];",
  ],
  [
    "a store after each unrolled step",
    "for (i = 0; i < n; i++) { y[i] = 0; y[i] += A[i][0]; y[i] += A[i][1]; }",
    "for (i = 0; i < n; i++) y[i] = 0 + A[i][0] + A[i][1];",
  ],
])("%s is undone", (_, text, plain) => expectSpellingOf(text, plain));

test("a division is not moved into a deeper loop", () => {
  const text = "for (i = 0; i < n; i++) { t = 1.0 / x[i]; for (j = 0; j < m; j++) A[i][j] *= t; }";
  expect(assignmentsAfter(normalize, text)).toEqual(["t[i0] = 1.0 / x[i0]", "A[i0][i1] = A[i0][i1] * t[i0]"]);
});

test("a load is not repeated after its cell has changed", () => {
  const text = "for (i = 0; i < n; i++) { t = A[i][i]; for (j = 0; j < n; j++) A[i][j] *= t; }";
  expect(assignmentsAfter(normalize, text)).toEqual(["t[i0] = A[i0][i0]", "A[i0][i1] = A[i0][i1] * t[i0]"]);
});

test("the state of a recursive filter is read from its output, and the first steps stand apart", () => {
  const text = "s = 0; t = 0; for (j = 0; j < n; j++) { y[j] = x[j] + s - t; t = s; s = y[j]; }";
  expect(assignmentsAfter(normalize, text)).toContain("y[i0] = x[i0] + y[i0 - 1] - y[i0 - 2]");
});

test("so is a state that is stored after its update", () => {
  const text = "s = 0; for (j = 0; j < n; j++) { s = x[j] + s * 3; y[j] = s; }";
  expect(assignmentsAfter(normalize, text)).toContain("y[i0] = x[i0] + y[i0 - 1] * 3.0");
});

test("an update that skips the first iteration joins the store before it", () => {
  const text = "for (j = 0; j < n; j++) { y[j] = x[j]; if (j > 0) y[j] += y[j - 1]; }";
  expect(assignmentsAfter(normalize, text)).toEqual(["y[i0] = x[i0]", "y[i0] = x[i0] + y[i0 - 1]"]);
});

test("a second run keeps a true mark of a reduction, and drops one that no longer holds", () => {
  const marksAfter = (body) => {
    const scop = model(`int P[n], Q[n][n]; for (i = 0; i < n; i++) for (j = 0; j < n; j++) ${body};`);
    const statements = scop.statements.map((statement) => ({ ...statement, reduction: "add" }));
    return normalize({ ...scop, statements }).statements.map(({ reduction }) => reduction);
  };
  expect(marksAfter("P[i] += Q[i][j]")).toEqual(["add"]);
  expect(marksAfter("P[i] = Q[i][j] - P[i]")).toEqual([undefined]);
});

test("clamped subscripts leave an interior with plain reads, and one border for each face", () => {
  const taps = "A[max(i - 1, 0)][j] + A[min(i + 1, n - 1)][j] + A[i][max(j - 1, 0)] + A[i][min(j + 1, m - 1)]";
  const assignments = assignmentsAfter(normalize, `for (i = 0; i < n; i++) for (j = 0; j < m; j++) B[i][j] = ${taps};`);
  expect(assignments[0]).toBe("B[i0][i1] = A[i0 - 1][i1] + A[i0 + 1][i1] + A[i0][i1 - 1] + A[i0][i1 + 1]");
  expect(assignments).toHaveLength(5);
});

test.each([
  ["P[i] += Q[i][j]", "add"],
  ["P[i] = Q[i][j] + P[i] + Q[j][i]", "add"],
  ["P[i] = max(P[i], Q[i][j])", "llvm.smax.i32"],
  ["P[i] = P[i] + P[i] * Q[i][j]", undefined],
  ["P[i] = Q[i][j] - P[i]", undefined],
  ["x[i] += A[i][j]", undefined],
])("%s is a reduction by %s", (body, operator) => {
  const before = model(`int P[n], Q[n][n]; for (i = 0; i < n; i++) for (j = 0; j < n; j++) ${body};`);
  const after = normalize(before);
  expectSameBehaviour(before, after);
  const [{ reduction, value }] = after.statements;
  expect(reduction).toBe(operator);
  if (operator) expect(value).toMatchObject({ flags: [] });
});

test("a clamp of unknown width leaves three plain statements", () => {
  const text = "for (i = 0; i < n; i++) for (k = -r; k <= r; k++) y[i] += x[min(max(i + k, 0), n - 1)];";
  const reads = assignmentsAfter(normalize, text).map((assignment) => assignment.replace("y[i0] = y[i0] + ", ""));
  expect(reads.sort()).toEqual(["x[0]", "x[i0 + i1]", "x[n - 1]"]);
});

test("the unrolled taps of a padded filter are two loops again", () => {
  const tap = (a: string, b: string) =>
    `if (i + ${a} >= 1 && i + ${a} <= n && j + ${b} >= 1 && j + ${b} <= m) B[i][j] += A[i + ${a} - 1][j + ${b} - 1];`;
  const offsets = ["0", "1", "2"];
  const pixels = "for (i = 0; i < n; i++) for (j = 0; j < m; j++)";
  expectSpellingOf(
    `${pixels} { ${offsets.flatMap((a) => offsets.map((b) => tap(a, b))).join(" ")} }`,
    `${pixels} for (a = 0; a < 3; a++) for (b = 0; b < 3; b++) ${tap("a", "b")}`,
  );
});
