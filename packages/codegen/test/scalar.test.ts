import { expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { band, local, sequence } from "./support/trees.ts";

const small = [-1, 0, 1, 2, 7, 8, 9, 21];

test("the original order of an imperfect nest with a scalar", () => {
  const source = `
    double A[n][n], x[n], b[n], s;
    for (i = 0; i < n; i++) {
      s = b[i];
      for (j = 0; j < i; j++) s -= A[i][j] * x[j];
      x[i] = s / A[i][i];
    }`;
  expect(differences(source, grid({ n: small }))).toEqual([]);
});

test("a stencil under skewed tiles", () => {
  const source = `
    double A[n], B[n];
    for (t = 0; t < m; t++) {
      for (i = 1; i < n - 1; i++) S: B[i] = 0.3 * (A[i - 1] + A[i] + A[i + 1]);
      for (i = 1; i < n - 1; i++) T: A[i] = 0.3 * (B[i - 1] + B[i] + B[i + 1]);
    }`;
  const skewed = { S: "2i0 + i1", T: "2i0 + i1 + 1" };
  const tiles = { S: `floor((${skewed.S})/6)`, T: `floor((${skewed.T})/6)` };
  const tree = band(["floor(i0/3)", tiles, "i0", skewed], sequence("S", "T"));
  expect(differences(source, grid({ n: small, m: [0, 1, 7] }), { tree })).toEqual([]);
});

test("a schedule that is not unimodular", () => {
  const source = `
    int A[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: A[i][j] += 3 * i - j;`;
  const tree = band(["2i0 + 3i1", ["i0 - 2i1", { independent: true }]], "S");
  expect(differences(source, grid({ n: small, m: [0, 1, 9] }), { tree })).toEqual([]);
});

test("arms that are not chosen neither load nor divide", () => {
  const source = `
    int A[n], B[n], C[n];
    for (i = 0; i < n; i++) {
      C[i] = (i > 0 ? A[i - 1] : 5) + (i < n - 1 ? A[i + 1] : 7);
      A[i] = B[i] != 0 ? C[i] / B[i] : 1;
      if (A[i] != 0) B[i] = 100 % A[i];
    }`;
  expect(differences(source, grid({ n: [...small, 200] }))).toEqual([]);
});

test("a call sets errno", () => {
  const source = `
    double A[n];
    for (i = 0; i < n; i++) A[i] = log(A[i]);`;
  expect(differences(source, grid({ n: small }))).toEqual([]);
});

test("a temporary on the heap, and one indexed modulo its size", () => {
  const source = `
    double A[n][m], U[m], V[m];
    for (i = 0; i < n; i++) {
      for (j = 0; j < m; j++) S: U[j] = 2.0 * A[i][j];
      for (j = 0; j < m; j++) T: V[j] = U[m - 1 - j];
      for (j = 1; j < m; j++) R: A[i][j] = V[j] - V[j - 1];
    }`;
  const fused = local("V", [["a0 mod 2", 2]], band(["i1"], sequence("T", "R")));
  const tree = band(["i0"], local("U", [["a0", "m"]], sequence(band(["i1"], "S"), fused)));
  expect(differences(source, grid({ n: [0, 3], m: small }), { tree, temporaries: ["U", "V"] })).toEqual([]);
});

test("the comparison notices an order that breaks a dependence", () => {
  const source = "double A[n];\n for (i = 1; i < n; i++) S: A[i] += A[i - 1];";
  expect(differences(source, [{ n: 5 }], { tree: band(["-i0"], "S") })).toContain("n=5: A differs at 2");
});
