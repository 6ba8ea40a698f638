import { describe, expect, test } from "vitest";
import { allows, detect, modelOf, writes } from "./models.ts";

const square = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)";
const arrays = "double A[n][n], double B[n][n], double C[n][n]";

/** The arrays that each region writes. */
function regionsOf(source: string) {
  return detect(source)
    .scops.map(({ scop }) => writes(scop).map((cell) => cell[0]))
    .sort();
}

describe("a mode that chooses between nests", () => {
  test.each([
    ["a flag", "int mode", "mode"],
    ["a letter", "char mode", "mode == 'T'"],
    ["a factor", "double beta", "beta == 0"],
    ["a stride", "int stride", "stride == 1"],
    ["a field", "const struct options *options", "options->transposes"],
    ["two pairs of options", "int order, int side", "(order == 101 && side == 111) || (order == 102 && side == 112)"],
    ["a flag or a size", "int mode", "mode | (n > 100)"],
  ])("gives each a region: %s", (_, parameters, condition) => {
    const source = `struct options { int verbose, transposes; };
    void kernel(int n, ${parameters}, ${arrays}) {
      if (${condition}) ${square} A[i][j] += C[j][i];
      else ${square} B[i][j] *= C[i][j];
    }`;
    expect(regionsOf(source)).toEqual([["A"], ["B"]]);
  });

  test("gives each case of a switch a region", () => {
    const source = `void kernel(int n, int mode, ${arrays}) {
      switch (mode) {
        case 1: ${square} A[i][j] += C[j][i]; break;
        case 5: ${square} B[i][j] *= C[i][j]; break;
        default: ${square} C[i][j] -= A[j][i];
      }
    }`;
    expect(regionsOf(source)).toEqual([["A"], ["B"], ["C"]]);
  });
});

describe("one region remains", () => {
  test("where a mode only skips a nest", () => {
    const source = `void kernel(int n, int mode, ${arrays}) {
      ${square} A[i][j] += C[j][i];
      if (mode) ${square} B[i][j] *= A[i][j];
    }`;
    expect(regionsOf(source)).toEqual([["A", "B"]]);
  });

  test("where a size chooses, even one that is loaded again for the loops", () => {
    const loops = "for (int i = 0; i < shape[0]; i++) for (int j = 0; j < shape[1]; j++)";
    const source = `void kernel(int *shape, int A[][1000], int B[][1000], int C[][1000]) {
      if (shape[0] > 100) ${loops} A[i][j] += C[j][i];
      else ${loops} B[i][j] *= C[i][j];
    }`;
    expect(regionsOf(source)).toEqual([["A", "B"]]);
  });
});

test.each([
  ["a flag", "mode"],
  ["a flag that is also combined with another", "mode", "if (!(mode | other)) report();"],
  ["a constant of an enumeration", "mode != 131"],
  ["two flags", "(mode == 0) & (other == 0)"],
])("%s around a nest splits no statement into cases", (_, condition, before = "") => {
  const scop = modelOf(`void report(void);
  void kernel(int n, int mode, int other, ${arrays}) {
    ${before}
    ${square} A[i][j] += C[j][i];
    if (${condition}) ${square} B[i][j] *= A[i][j];
    ${square} C[i][j] -= B[j][i];
  }`);
  const [flag, ...others] = scop.parameters.filter(({ name }) => !/^n$|^mode$|^other$/.test(name));
  expect([scop.statements.length, others]).toEqual([3, []]);
  expect([0, 1].map((value) => allows(scop, `${flag.name} = ${value}`))).toEqual([true, true]);
});

test("a short cut for one size is a region of its own, except in the basic models", () => {
  const source = `void kernel(int n, int m, const float *a, const float *b, float *c) {
    if (m == 1) for (int i = 0; i < n; i++) c[i] = a[i] * b[0];
    else for (int i = 0; i < n; i++) for (int k = 0; k < m; k++) c[i] += a[i * m + k] * b[k];
  }`;
  expect([false, true].map((basic) => detect(source, { basic }).scops.length)).toEqual([2, 1]);
});
