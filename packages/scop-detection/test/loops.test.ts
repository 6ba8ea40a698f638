import { describe, expect, test } from "vitest";
import { allows, assertDomain, modelOf, reads, stores, writes } from "./models.ts";

describe("counters and trip counts", () => {
  test.each([
    ["a triangle keeps the source's counter", "for (int j = i + 1; j < n; j++)", "i0 < i1 < n", "i1"],
    ["an inclusive bound", "for (int j = 0; j <= i; j++)", "0 <= i1 <= i0", "i1"],
    ["a downward loop counts up", "for (long j = n - 1; j > i; j--)", "i0 < -i1 < n", "-i1"],
    ["a stride moves into the subscript", "for (int j = 1; j < m; j += 2)", "0 <= i1 and 2i1 + 1 < m", "2i1 + 1"],
    [
      "a band has two bounds on each side",
      "for (int j = i > 2 ? i - 2 : 0; j < (i + 3 < m ? i + 3 : m); j++)",
      "0 <= i1 < m and i0 - 2 <= i1 <= i0 + 2",
      "i1",
    ],
    ["a quotient rounds down", "for (int j = 0; j < i / 3; j++)", "0 <= i1 and 3i1 + 3 <= i0", "i1"],
    [
      "an affine break is a second bound",
      "for (int j = 0; j < m; j++) if (j > i) break; else",
      "0 <= i1 < m and i1 <= i0",
      "i1",
    ],
  ])("%s", (_, loop, range, column) => {
    const scop = modelOf(`void kernel(int n, int m, double A[][1000]) {
      for (int i = 0; i < n; i++) ${loop} A[i][j] *= 3;
    }`);
    expect(writes(scop)).toEqual([`A[i0][${column}]`]);
    assertDomain(scop, stores(scop), `0 <= i0 < n and ${range}`);
  });

  test.each(["int", "unsigned", "long", "unsigned long"])("%s sizes are the parameters themselves", (type) => {
    const scop = modelOf(`void kernel(${type} n, ${type} m, double *A) {
      for (${type} i = 1; i < n - 1; i++) for (${type} j = 1; j < m - 1; j++) A[i * m + j] += A[(i - 1) * m + j];
    }`);
    expect(scop.parameters.map(({ name }) => name).sort()).toEqual(["m", "n"]);
    expect(reads(scop)).toEqual(["A[i0 - 1][i1]", "A[i0][i1]"]);
    expect(scop.statements.map(({ domain }) => domain.constraints.length)).toEqual([4]);
    expect(allows(scop, "n = 3 and m = 3")).toBe(true);
    expect(allows(scop, "n = 40000 and m = 40000")).toBe(true);
  });

  test("a pointer that walks through both loops is a subscript", () => {
    const scop = modelOf(`void kernel(int n, int m, float *A) {
      for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) *A++ *= i;
    }`);
    expect(writes(scop)).toEqual(["A[i0][i1]"]);
  });

  test("an iterator range has its length as a parameter", () => {
    const scop = modelOf("void kernel(double *A, double *end) { for (double *p = A; p != end; ++p) *p *= 3; }");
    assertDomain(scop, stores(scop), "0 <= i0 < size");
  });

  test("a counter that wraps is assumed not to", () => {
    const scop = modelOf(`void kernel(unsigned char from, unsigned char to, int *A) {
      for (unsigned char i = from; i != to; i++) A[i] *= 3;
    }`);
    expect(allows(scop, "from = 100 and to = 200")).toBe(true);
    expect(allows(scop, "from = 200 and to = 100")).toBe(false);
  });
});

describe("the main case", () => {
  test("copies for empty loops drop out", () => {
    const scop = modelOf(`void kernel(int n, int m, int p, double C[n][m], double A[n][p], double B[p][m]) {
      for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) {
        double sum = 1;
        for (int k = 0; k < p; k++) sum += A[i][k] * B[k][j];
        C[i][j] = sum;
      }
    }`);
    expect(scop.site.nests).toHaveLength(1);
    expect(scop.statements.map(({ write }) => write.array)).toEqual(["sum", "sum", "C"]);
    expect(allows(scop, "p = 0")).toBe(false);
    expect(allows(scop, "n = 1 and m = 1 and p = 1")).toBe(true);
  });

  test("a loop over padding may be empty", () => {
    const scop = modelOf(`void kernel(int n, int m, int width, double A[][1000]) {
      for (int i = 0; i < n; i++) {
        for (int j = 0; j < m; j++) A[i][j] *= 3;
        for (int j = m; j < width; j++) A[i][j] = 1;
      }
    }`);
    expect(allows(scop, "m = 100 and width = 100")).toBe(true);
  });
});

describe("conditions", () => {
  test.each([
    ["i != j", "i0 < i1 or i0 > i1"],
    ["(unsigned)(i + j - 5) < 10", "5 <= i0 + i1 < 15"],
    ["(i + j) % 2 == 0", "(i0 + i1) mod 2 = 0"],
    ["(i - j) / 4 == 0", "-3 <= i0 - i1 <= 3"],
    ["i > 2 && j < n - 2 || i == j", "(i0 > 2 and i1 < n - 2) or i0 = i1"],
  ])("%s cuts the domain", (condition, set) => {
    const scop = modelOf(`void kernel(int n, double A[n][n]) {
      for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) if (${condition}) A[i][j] *= 3;
    }`);
    expect(scop.statements.filter(({ predicate }) => predicate)).toEqual([]);
    assertDomain(scop, stores(scop), `0 <= i0 < n and 0 <= i1 < n and (${set})`);
  });

  test("a condition on data is a predicate", () => {
    const scop = modelOf("void kernel(int n, int *A, int *B) { for (int i = 0; i < n; i++) if (B[i] > 0) A[i] = 1; }");
    expect(scop.statements.map(({ predicate }) => predicate?.type.text)).toEqual(["i1"]);
  });

  test("a store that LLVM merged from two arms is two statements again", () => {
    const scop = modelOf(`void kernel(int n, int *A, int *B, int *C) {
      for (int i = 0; i < n; i++) if (C[i] > 0) A[i] = 1; else B[i] = 2;
    }`);
    expect(writes(scop)).toEqual(["A[i0]", "B[i0]"]);
  });

  test("a clamped coordinate reads by cases", () => {
    const scop = modelOf(`void kernel(int n, int r, float *A, float *B) {
      for (int i = 0; i < n; i++) for (int k = -r; k <= r; k++) A[i] += B[i + k < 0 ? 0 : i + k >= n ? n - 1 : i + k];
    }`);
    expect(reads(scop)).toEqual(["A[i0]", "B[0]", "B[i0 + i1]", "B[n - 1]"]);
  });

  test("a periodic boundary reads by cases", () => {
    const scop = modelOf(`void kernel(int n, float *A, float *B) {
      for (int i = 0; i < n; i++) A[i] = B[(i + n - 1) % n];
    }`);
    expect(reads(scop)).toEqual(["B[i0 + n - 1]", "B[i0 - 1]"]);
  });

  test("swapped buffers alternate with the parity of the step", () => {
    const scop = modelOf(`void kernel(int steps, int n, double *A, double *B) {
      for (int t = 0; t < steps; t++) {
        for (int i = 1; i < n; i++) B[i] = A[i] + A[i - 1];
        double *other = A; A = B; B = other;
      }
    }`);
    const toB = stores(scop).filter(({ write }) => write.array === "B");
    assertDomain(scop, toB, "0 <= i0 < steps and 1 <= i1 < n and i0 mod 2 = 0");
  });
});
