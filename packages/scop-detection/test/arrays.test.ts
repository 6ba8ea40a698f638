import { nodesOf } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { assertDomain, memoryAssumptions, modelOf, reads, stores, strides, writes } from "./models.ts";

const interior = "for (int i = 1; i < n - 1; i++) for (int j = 1; j < n - 1; j++)";

describe("shapes", () => {
  test.each([
    ["fixed", "double A[1000][1200]", "A[i][j]", ["9600", "8"]],
    ["variable-length", "double A[n][n]", "A[i][j]", ["8n", "8"]],
    ["flat", "double *A, int ld", "A[(i) * ld + (j)]", ["8ld", "8"]],
    ["padded", "double *A", "A[(i) * (n + 2) + (j)]", ["8n + 16", "8"]],
  ])("%s rows", (_, declaration, cell, expected) => {
    const scop = modelOf(`#define AT(i, j) ${cell}
      void kernel(int n, ${declaration}) { ${interior} AT(i, j) = AT(i - 1, j + 1) + AT(j, j) + AT(i, n - 1 - j); }`);
    expect(strides(scop, "A")).toEqual(expected);
    expect(writes(scop)).toEqual(["A[i0][i1]"]);
    expect(reads(scop)).toEqual(["A[i0 - 1][i1 + 1]", "A[i0][n - i1 - 1]", "A[i1][i1]"]);
  });

  test.each([
    ["down", "for (int i = n - 1; i >= 0; i--)"],
    ["up", "for (int r = 0, i = n - 1; r < n; i = n - 1 - ++r)"],
  ])("a diagonal does not shear the rows of a triangle, counting %s", (_, rows) => {
    const scop = modelOf(`void kernel(int n, int m, double *restrict U, double *restrict B) {
      ${rows} for (int j = 0; j < m; j++) {
        double rest = B[i * m + j];
        for (int k = i + 1; k < n; k++) rest -= U[i * n + k] * B[k * m + j];
        B[i * m + j] = rest / U[i * n + i];
      }
    }`);
    expect(strides(scop, "U")).toEqual(["8n", "8"]);
  });

  test("a flat subscript of rank 4", () => {
    const scop = modelOf(`void kernel(unsigned n, unsigned c, unsigned h, unsigned w, float *A) {
      for (unsigned b = 0; b < n; b++) for (unsigned k = 0; k < c; k++)
        for (unsigned y = 0; y < h; y++) for (unsigned x = 0; x < w; x++) A[((b * c + k) * h + y) * w + x] *= 3;
    }`);
    expect(writes(scop)).toEqual(["A[i0][i1][i2][i3]"]);
    expect(memoryAssumptions(scop)).toEqual([]);
  });

  test("a step is not a row", () => {
    const scop = modelOf(`void kernel(int n, int m, float *A) {
      for (int i = 0; i < n; i++) for (int k = 0; k < m; k++) A[2 * i + k] *= 3;
    }`);
    expect(writes(scop)).toEqual(["A[2i0 + i1]"]);
  });

  test("a remainder in the column does not shear the rows", () => {
    const scop = modelOf(`void kernel(int n, double A[][1200]) {
      for (int i = 0; i < n; i++) for (int j = i % 2; j < n; j += 2) A[i][j] *= 3;
    }`);
    expect(strides(scop, "A")).toEqual(["9600", "8"]);
  });

  test("fields of different sizes are different arrays, with no test", () => {
    const scop = modelOf(
      "struct P { double x; int k; }; void kernel(int n, struct P *A) { for (int i = 0; i < n; i++) A[i].x += A[i].k; }",
      { flags: ["-fno-strict-aliasing"] },
    );
    expect(scop.arrays.map(({ cellBytes }) => cellBytes).sort()).toEqual([4, 8]);
    expect(memoryAssumptions(scop)).toEqual([]);
  });

  test("rows behind pointers", () => {
    const scop = modelOf(`void kernel(int n, double **A) { ${interior} A[i][j] += A[i - 1][j]; }`);
    expect(reads(scop)).toEqual(["A[i0 - 1][i1]", "A[i0][i1]"]);
    expect(memoryAssumptions(scop)).toEqual(["disjoint A A_rows", "oneToOne A"]);
  });
});

describe("overlap", () => {
  test.each([
    ["double *A, double *B", ["disjoint A B"]],
    ["double *restrict A, double *B", []],
    ["double *A, int *B", ["disjoint A B"]],
    ["double *A, char *B", ["disjoint A B"]],
  ])("%s", (parameters, expected) => {
    const scop = modelOf(`void kernel(int n, ${parameters}) { for (int i = 0; i < n; i++) A[i] += B[i]; }`);
    expect(memoryAssumptions(scop)).toEqual(expected);
  });

  test("a size that is reloaded is assumed to lie outside what is written", () => {
    const scop = modelOf(`struct M { int rows, cols; int *data; };
      void kernel(struct M *m) {
        for (int i = 0; i < m->rows; i++) for (int j = 0; j < m->cols; j++) m->data[i * m->cols + j] *= 3;
      }`);
    expect(stores(scop).map(({ write }) => write.subscripts.map(String))).toEqual([["i0", "i1"]]);
    expect(memoryAssumptions(scop).filter((text) => text.startsWith("disjoint"))).toHaveLength(2);
  });

  test("a table look-up is bounded by the type of its index", () => {
    const scop = modelOf(`void kernel(int n, int *A, unsigned char *B, int *table) {
      for (int i = 0; i < n; i++) A[i] = table[B[i]];
    }`);
    const lookUp = nodesOf(scop.statements[0].value).find(({ kind }) => kind === "indirectRead");
    expect([`${lookUp.reach.least}`, `${lookUp.reach.greatest}`]).toEqual(["0", "1020"]);
  });
});

describe("block operations", () => {
  test("one memset over all rows is a nest over cells", () => {
    const scop = modelOf(`void kernel(int steps, long n, long m, double *A, double *restrict B) {
      for (int t = 0; t < steps; t++) {
        __builtin_memset(A, 0, n * m * sizeof *A);
        for (long i = 0; i < n; i++) for (long j = 0; j < m; j++) A[i * m + j] += B[j];
      }
    }`);
    const [clear] = stores(scop);
    expect(clear.value).toMatchObject({ kind: "constant", type: { text: "double" } });
    expect(writes(scop)).toEqual(["A[i1][i2]"]);
    assertDomain(scop, [clear], "0 <= i0 < steps and 0 <= i1 < n and 0 <= i2 < m");
  });

  test("a memmove upwards runs backwards", () => {
    const scop = modelOf(`void kernel(int n, int m, int A[][1000]) {
      for (int i = 0; i < n; i++) { __builtin_memmove(&A[i][1], &A[i][0], m * sizeof(int)); A[i][0] = i; }
    }`);
    expect(reads(scop)).toEqual(["A[i0][-i1]"]);
  });
});

describe("calls", () => {
  test.each([
    ["sqrt(A[i]) + acos(A[i])", []],
    ["sqrt(A[i]) + exp(A[i])", [true, true]],
    ["log(A[i])", [true]],
  ])("%s keeps its order only if errno could tell", (value, ordered) => {
    const scop = modelOf(`#include <math.h>
      void kernel(int n, double *A) { for (int i = 0; i < n; i++) A[i] = ${value}; }`);
    expect(scop.statements.flatMap((statement) => statement.ordered ?? [])).toEqual(ordered);
  });
});
