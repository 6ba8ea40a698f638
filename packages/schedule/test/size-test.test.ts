import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { passes } from "../../scop/test/support/formulas.ts";
import { normalize, optimize } from "../src/index.ts";
import { avx2 } from "./support/targets.ts";

function assumptionsFor(text, options) {
  const outcome = optimize(normalize(parseScop(text)), avx2, options);
  expect(outcome.kind).toBe("optimized");
  return outcome.scheduled.scop.assumptions;
}

function takesNewCode(assumptions, sizes) {
  const point = new Map(Object.entries(sizes).map(([name, value]) => [name, BigInt(value)]));
  return assumptions.every(({ test }) => passes(test, point));
}

const product = (n, m, p) =>
  `for (i = 0; i < ${n}; i++) for (k = 0; k < ${p}; k++) for (j = 0; j < ${m}; j++) C[i][j] += A[i][k] * B[k][j];`;

test("small and thin products take the original loops", () => {
  const assumptions = assumptionsFor(product("n", "m", "p"));
  expect(takesNewCode(assumptions, { n: 64, m: 64, p: 64 })).toBe(true);
  expect(takesNewCode(assumptions, { n: 8, m: 8, p: 8 })).toBe(false);
  for (const thin of ["n", "m", "p"]) {
    expect(takesNewCode(assumptions, { n: 2000, m: 2000, p: 2000, [thin]: 1 }), thin).toBe(false);
  }
});

test("tiles that only save memory traffic need more data than the second cache holds", () => {
  const assumptions = assumptionsFor(`for (t = 0; t < p; t++) {
    for (i = 1; i < n; i++) for (j = 1; j < n; j++) B[i][j] = A[i - 1][j] + A[i + 1][j] + A[i][j + 1];
    for (i = 1; i < n; i++) for (j = 1; j < n; j++) A[i][j] = B[i][j];
  }`);
  expect(takesNewCode(assumptions, { p: 1000, n: 60 })).toBe(false);
  expect(takesNewCode(assumptions, { p: 1000, n: 3000 })).toBe(true);
});

test("constant sizes and forced schedules need no test, but measured ones do", () => {
  expect(assumptionsFor(product(300, 300, 300))).toEqual([]);
  expect(assumptionsFor(product("n", "m", "p"), { processUnprofitable: true })).toEqual([]);
  expect(takesNewCode(assumptionsFor(product("n", "m", "p"), { measured: true }), { n: 2, m: 2, p: 2 })).toBe(false);
});

test("a long sum with few results does not pay for a packed copy", () => {
  const assumptions = assumptionsFor(product("n", "m", "p"));
  expect(takesNewCode(assumptions, { n: 3, m: 4, p: 100000 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 16, m: 16, p: 100000 })).toBe(true);
});

test("a sliding window must be wider than the edges of its tile", () => {
  const assumptions = assumptionsFor("for (i = 0; i < n; i++) for (j = i - w; j <= i + w; j++) B[i] += A[j] * A[j];");
  expect(takesNewCode(assumptions, { n: 100000, w: 3 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 100000, w: 30 })).toBe(true);
});

test("a correlation at a few lags is sized by its signal", () => {
  const assumptions = assumptionsFor(
    "for (l = 0; l < m; l++) { B[l] = 0; for (i = l; i < n; i++) B[l] += A[i] * A[i - l]; }",
  );
  expect(takesNewCode(assumptions, { n: 4096, m: 17 })).toBe(true);
  expect(takesNewCode(assumptions, { n: 40, m: 17 })).toBe(false);
});

test("rows that are transposed into lanes must be long, whichever statement of their loop reads them", () => {
  const assumptions = assumptionsFor(`for (i = 0; i < n; i++) for (j = 0; j < m; j++) {
    B[i] = B[i] * 3 + A[i][j];
    C[i] = C[i] * B[i];
  }`);
  expect(takesNewCode(assumptions, { n: 100000, m: 10 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 1000, m: 1000 })).toBe(true);
});

test("an interchange that sends sums through memory needs a vector's worth of them", () => {
  const text = "for (j = 0; j < m; j++) for (i = 0; i < n; i++) B[j] += A[i][j];";
  const assumptions = assumptionsFor(text, { registerTiling: false });
  expect(takesNewCode(assumptions, { n: 100000, m: 8 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 100000, m: 32 })).toBe(true);
});

test("a search among distances needs more than a few dimensions", () => {
  const assumptions = assumptionsFor(`float A[n][p], B[m][p], L[n], I[n], W[m], s;
  for (i = 0; i < n; i++) for (j = 0; j < m; j++) {
    s = 0;
    for (k = 0; k < p; k++) s += (A[i][k] - B[j][k]) * (A[i][k] - B[j][k]);
    I[i] = s < L[i] ? W[j] : I[i];
    L[i] = s < L[i] ? s : L[i];
  }`);
  expect(takesNewCode(assumptions, { n: 1000, m: 256, p: 3 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 1000, m: 1000, p: 32 })).toBe(true);
});

test("a large nest that keeps its order does not let a thin one beside it take the new code", () => {
  const assumptions = assumptionsFor(`for (i = 0; i < q; i++) for (j = 0; j < q; j++) B[i][j] = C[i][j] * 3;
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) D[i] = D[i] * 3 + A[i][j];`);
  expect(takesNewCode(assumptions, { q: 1000, n: 1000, m: 1000 })).toBe(true);
  expect(takesNewCode(assumptions, { q: 1000, n: 100000, m: 10 })).toBe(false);
});

test("each statement of a source loop must find the sizes that it needs", () => {
  const assumptions = assumptionsFor(`double A[n][n], B[n], C[n], s;
  for (i = 0; i < n; i++) {
    s = 0;
    for (j = i + 1; j <= i + w && j < n; j++) {
      B[j] += A[i][j] * C[i];
      s += A[i][j] * C[j];
    }
    B[i] += s * 3;
  }`);
  expect(takesNewCode(assumptions, { n: 1000000, w: 6 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 1000000, w: 200 })).toBe(true);
});

test("a branch that never runs does not send the other to the original loops", () => {
  const assumptions = assumptionsFor(`for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++) {
    if (j < p) C[i][j] += A[i][k] * B[k][j];
    else D[i][j] -= A[i][k] * B[k][j];
  }`);
  for (const p of [0, 3, 300, 600]) expect(takesNewCode(assumptions, { n: 600, p }), `${p}`).toBe(true);
});

test("a wavefront needs more full tiles than partial ones", () => {
  const assumptions = assumptionsFor(
    "for (i = 1; i < n; i++) for (j = 1; j < m; j++) A[i][j] = (A[i - 1][j] + A[i][j - 1]) * 3;",
  );
  expect(takesNewCode(assumptions, { n: 9, m: 100000 })).toBe(false);
  expect(takesNewCode(assumptions, { n: 100, m: 1000 })).toBe(true);
});
