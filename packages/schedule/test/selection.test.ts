import { forecastFor, parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { normalize, optimize } from "../src/index.ts";
import { Sizes } from "../src/planner/workload/sizes.ts";
import { avx2, avx512 } from "./support/targets.ts";

function planFor(text, options, target = avx2) {
  const outcome = optimize(normalize(parseScop(text)), target, options);
  expect(outcome.kind).toBe("optimized");
  return outcome;
}

/** What the model alone chooses for a call. */
function versionAt({ versions, selection }, values) {
  const evaluate = (size) => new Sizes(new Map(Object.entries(values))).valueOf(size);
  if (evaluate(selection.work) < selection.leastWork) return "original";
  return versions[forecastFor(selection.decision, evaluate).favourite - 1]?.name ?? "original";
}

const takesNewCode = (plan, values) => versionAt(plan, values) !== "original";

const product = (n, m, p) =>
  `for (i = 0; i < ${n}; i++) for (k = 0; k < ${p}; k++) for (j = 0; j < ${m}; j++) C[i][j] += A[i][k] * B[k][j];`;

test("a product has a packed version for large sizes, and one without copies for small ones", () => {
  const plan = planFor(product("n", "m", "p"), {}, avx512);
  expect(plan.versions.map(({ name, summary }) => [name, summary.includes("packed")])).toEqual([
    ["large", true],
    ["small", false],
  ]);
  const atOrder = (n) => versionAt(plan, { n, m: n, p: n });
  expect([3, 20, 1000].map(atOrder)).toEqual(["original", "small", "large"]);
  expect(atOrder(100)).not.toBe("original");
});

test("a product that uses each cell of an operand once takes the original loops", () => {
  const plan = planFor(product("n", "m", "p"), {}, avx512);
  for (const thin of ["n", "p"]) expect(versionAt(plan, { n: 2000, m: 2000, p: 2000, [thin]: 1 })).toBe("original");
});

test("a stencil with short rows takes the original loops", () => {
  const plan = planFor(`for (t = 0; t < p; t++) {
    for (i = 1; i < n; i++) for (j = 1; j < n; j++) B[i][j] = A[i - 1][j] + A[i + 1][j] + A[i][j + 1];
    for (i = 1; i < n; i++) for (j = 1; j < n; j++) A[i][j] = B[i][j];
  }`);
  expect([20, 1000].map((n) => takesNewCode(plan, { p: 1000, n }))).toEqual([false, true]);
});

test("constant sizes get one version and no test", () => {
  const { versions, selection } = planFor(product(300, 300, 300));
  expect(versions).toHaveLength(1);
  expect(selection).toMatchObject({ leastWork: 0, decision: { kind: "forecast", favourite: 1 } });
});

test.each([
  [{ processUnprofitable: true }, "large"],
  [{ version: "large" }, "large"],
  [{ version: "small" }, "small"],
  [{ version: "skinny" }, "skinny"],
])("under %j the only version is %s, and always runs", (options, name) => {
  const { versions, selection } = planFor(product("n", "m", "p"), options, avx512);
  expect([versions.map((each) => each.name), selection]).toEqual([[name], undefined]);
});

test("a tuned nest is not measured, and still turns tiny calls away", () => {
  const plan = planFor(product("n", "m", "p"), { isTuned: true, isKnownToGain: true }, avx512);
  expect([plan.versions.length, plan.selection.isMeasured]).toEqual([1, false]);
  expect([2, 500].map((n) => versionAt(plan, { n, m: n, p: n }))).toEqual(["original", "large"]);
});

test("a long body gets no further version, for the sake of code size", () => {
  const terms = Array.from({ length: 20 }, (_, t) => `(A[i][k] + ${t}) * (B[k][j] - ${t})`);
  const text = product("n", "m", "p").replace("A[i][k] * B[k][j]", terms.join(" + "));
  expect(planFor(text, {}, avx512).versions).toHaveLength(1);
});

test("a sliding window must be wider than the edges of its tile", () => {
  const plan = planFor("for (i = 0; i < n; i++) for (j = i - w; j <= i + w; j++) B[i] += A[j] * A[j];");
  expect(takesNewCode(plan, { n: 100000, w: 3 })).toBe(false);
  expect(takesNewCode(plan, { n: 100000, w: 30 })).toBe(true);
});

test("a correlation needs more than a very few lags", () => {
  const plan = planFor("for (l = 0; l < m; l++) { B[l] = 0; for (i = l; i < n; i++) B[l] += A[i] * A[i - l]; }");
  expect(takesNewCode(plan, { n: 4096, m: 17 })).toBe(true);
  expect(takesNewCode(plan, { n: 4096, m: 2 })).toBe(false);
});

test("rows that are transposed into lanes must be long, whichever statement of their loop reads them", () => {
  const plan = planFor(`for (i = 0; i < n; i++) for (j = 0; j < m; j++) {
    B[i] = B[i] * 3 + A[i][j];
    C[i] = C[i] * B[i];
  }`);
  expect(takesNewCode(plan, { n: 100000, m: 10 })).toBe(false);
  expect(takesNewCode(plan, { n: 1000, m: 1000 })).toBe(true);
});

test("an interchange that sends sums through memory needs a vector's worth of them", () => {
  const text = "for (j = 0; j < m; j++) for (i = 0; i < n; i++) B[j] += A[i][j];";
  const plan = planFor(text, { registerTiling: false });
  expect(takesNewCode(plan, { n: 100000, m: 3 })).toBe(false);
  expect(takesNewCode(plan, { n: 100000, m: 32 })).toBe(true);
});

test("a large nest that keeps its order does not let a thin one beside it take the new code", () => {
  const plan = planFor(`for (i = 0; i < q; i++) for (j = 0; j < q; j++) B[i][j] = C[i][j] * 3;
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) D[i] = D[i] * 3 + A[i][j];`);
  expect(takesNewCode(plan, { q: 1000, n: 1000, m: 1000 })).toBe(true);
  expect(takesNewCode(plan, { q: 1000, n: 100000, m: 10 })).toBe(false);
});

test("each statement of a source loop must find the sizes that it needs", () => {
  const plan = planFor(`double A[n][n], B[n], C[n], s;
  for (i = 0; i < n; i++) {
    s = 0;
    for (j = i + 1; j <= i + w && j < n; j++) {
      B[j] += A[i][j] * C[i];
      s += A[i][j] * C[j];
    }
    B[i] += s * 3;
  }`);
  expect(takesNewCode(plan, { n: 1000000, w: 6 })).toBe(false);
  expect(takesNewCode(plan, { n: 1000000, w: 200 })).toBe(true);
});

test("a branch that never runs does not send the other to the original loops", () => {
  const plan = planFor(`for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++) {
    if (j < p) C[i][j] += A[i][k] * B[k][j];
    else D[i][j] -= A[i][k] * B[k][j];
  }`);
  for (const p of [0, 3, 300, 600]) expect(takesNewCode(plan, { n: 600, p }), `${p}`).toBe(true);
});

test("a wavefront needs rows that are longer than its ramps", () => {
  const plan = planFor("for (i = 1; i < n; i++) for (j = 1; j < m; j++) A[i][j] = (A[i - 1][j] + A[i][j - 1]) * 3;");
  expect(takesNewCode(plan, { n: 100000, m: 6 })).toBe(false);
  expect(takesNewCode(plan, { n: 100, m: 1000 })).toBe(true);
});
