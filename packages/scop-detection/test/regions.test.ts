import { ModuleStream, parseModule } from "@hedron/ir";
import { printScop } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { detectScops, printDetection } from "../src/index.ts";
import { assertDomain, detect, modelOf, stores, writes } from "./models.ts";

const square = "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++)";
const twoNests = `void kernel(int n, double A[n][n], double B[n][n]) {
  ${square} A[i][j] += B[j][i];
  ${square} B[i][j] += A[j][i];
}`;

describe("regions", () => {
  test("consecutive nests are one region, whose parts are the nests and then their inner loops", () => {
    const [whole, ...others] = detect(twoNests).scops;
    expect([whole.scop.site.nests.length, others.length]).toEqual([2, 0]);
    const nests = whole.parts().scops;
    expect(nests.map(({ scop }) => writes(scop))).toEqual([["A[i0][i1]"], ["B[i0][i1]"]]);
    const [row] = nests[0].parts().scops;
    assertDomain(row.scop, stores(row.scop), "0 <= i0 < n");
    expect(row.parts().scops).toEqual([]);
  });

  test("the same input gives the same model", () => {
    expect(printScop(modelOf(twoNests))).toBe(printScop(modelOf(twoNests)));
  });

  test("a call ends a region, and the nests inside its loop are still taken", () => {
    const found = detect(`void report(void);
      void kernel(int steps, int n, double A[n][n]) {
        for (int t = 0; t < steps; t++) { ${square} A[i][j] *= 3; report(); }
      }`);
    expect(found.scops.map(({ scop }) => writes(scop))).toEqual([["A[i0][i1]"]]);
    expect(printDetection(found)).toMatch(
      /^Valid Region for Scop: %\S+ => %\S+\nDeclined loop %\S+: call: .*\(report\)/,
    );
  });

  test("a nest that cannot be modelled splits the run around it", () => {
    const { scops, rejections } = detect(`enum { n = 500 };
    void kernel(double A[n][n], double *B) {
      ${square} A[i][j] *= 3;
      ${square} A[j][i] += 1;
      for (int i = 0; i < n; i++) B[i * i] += 1;
      ${square} A[i][j] *= 5;
    }`);
    expect(scops.map(({ scop }) => scop.site.nests.length)).toEqual([2, 1]);
    expect(rejections.map(({ instruction }) => instruction.opcode)).toEqual(["store"]);
  });

  test("a value used afterwards is a live-out", () => {
    const scop = modelOf(
      `double kernel(int n, double A[n][n]) { double sum = 0; ${square} sum += A[i][j]; return sum; }`,
    );
    expect(scop.site.liveOuts.map(({ instruction }) => instruction.type.text)).toEqual(["double"]);
  });

  test("a marked loop is passed over in silence", () => {
    const text = vectorizerStartIr("void kernel(int n, int *A) { for (int i = 0; i < n; i++) A[i] *= 3; }");
    const found = (ir: string) => detectScops(parseModule(ir).functions.get("kernel"));
    expect(found(text).scops).toHaveLength(1);
    expect(found(text.replace("llvm.loop.mustprogress", "hedron.optimized"))).toEqual({ scops: [], rejections: [] });
  });
});

describe("rejections", () => {
  const loop = "for (int i = 0; i < n; i++)";
  test.each([
    ["early-exit", `${loop} { if (B[i] < 0) break; A[i] = 1; }`],
    ["check-on-data", `${loop} { if (A[i - 1] < 0) __builtin_trap(); A[i] = B[i]; }`],
    ["unknown-trip-count", "for (int i = 1; i < n; i *= 2) A[i] = 1;"],
    ["data-dependent-loop", `${loop} if (A[i]) for (int j = 0; j < n; j++) A[j] *= 3;`],
    ["volatile-or-atomic", `${loop} ((volatile int *)A)[i] = 1;`],
    ["non-affine-access", `${loop} A[i * i] = 1;`],
    ["unbounded-indirect-read", `${loop} A[i] = B[A[i]];`],
    ["variant-base", `${loop} { *A = i; A = ((int **)B)[B[i]]; }`],
    ["irregular-shape", `${loop} A[i] += ((char *)A)[i];`],
    ["size-overwritten", "for (int i = 1; i < A[2]; i++) A[i] = 1;"],
    ["vectorize-hint", `float sum = 0;\n#pragma clang loop vectorize(enable)\n${loop} sum += B[i]; *A = sum;`],
    ["data-dependent-loop", `${loop} if (*B) for (int j = 0; j < n; j++) A[i * n + j] = *B--;`],
    ["unsupported-function", `\n#pragma STDC FENV_ACCESS ON\n${loop} A[i] *= 0.3;`],
  ])("%s", (reason, body) => {
    const { rejections } = detect(`void kernel(int n, int *A, int *B) { ${body} }`);
    expect(rejections.map((rejection) => rejection.reason)).toEqual([reason]);
  });

  test.each([
    ["f(A[i])", /through a pointer.*by name/],
    ["__real__(Z[i] *= Z[i + n])", /complex product.*-fcx-limited-range/],
    ["__real__(Z[i] /= Z[i + n])", /complex quotient.*-fcx-limited-range/],
    ["(*(float __attribute__((vector_size(16))) *)Z *= 3)[0]", /vector type.*one by one/],
    ["(long)new double", /container is created.*size it before/],
    ["grid::at(i)", /\(_ZN4grid2atEi\).*always_inline.*const/],
    ["(log(i), 1)", /\(_Z3logi\); move the call out.*always_inline\)\)$/],
    ['__builtin_printf("%d", i)', /\(input or output\); move it out/],
    ["(long)__builtin_calloc(i, 8)", /\(memory is allocated or released\); allocate before the nest$/],
  ])("the advice on %s", (value, advice) => {
    const source = `namespace grid { double at(int); } void log(int);
      void kernel(int n, double *A, _Complex double *Z, double f(double)) { ${loop} A[i] = ${value}; }`;
    const messagesWith = (flags: string[]) =>
      detect(source, { language: "c++", flags }).rejections.map(({ message }) => message);
    const [message] = messagesWith([]);
    expect(message).toMatch(advice);
    const flag = / (-f[\w-]+)/.exec(message)?.[1];
    if (flag) expect(messagesWith([flag])).toEqual([]);
  });

  const inRow = "for (int k = start[i]; k < start[i + 1]; k++)";
  const sparse = (body: string) =>
    `void kernel(int n, int *start, int *at, double *v, double *x, double *y) { ${loop} ${body} }`;
  test.each([
    `{ double sum = 0; ${inRow} sum += v[k] * x[at[k]]; y[i] = sum; }`,
    `${inRow} for (int j = 0; j < n; j++) y[i * n + j] += v[k] * x[at[k] * n + j];`,
    "for (int k = 0; k < start[i]; k++) y[i] += v[i * n + k];",
    "for (int k = start[i]; k < n; k++) y[i] += v[i * n + k];",
  ])("a bound from an array that the nest leaves alone is modelled: %s", (body) => {
    const { scops, rejections } = detect(sparse(body));
    expect(rejections).toEqual([]);
    expect(scops.map(({ scop }) => scop.inputs.filter(({ source }) => source.kind === "greatest").length)).toEqual([1]);
  });

  test.each([
    [`${inRow} y[at[k]] += v[k] * x[i];`, true],
    [`{ ${inRow} y[i] += v[k]; start[i + 2] = y[i]; }`, true],
    ["for (int k = 0; at[i + k]; k++) y[i] += v[k];", false],
    ["if (at[i]) for (int k = 0; k < n; k++) at[k] *= 3;", false],
  ])("a bound from an array is named as such: %s", (body, isRagged) => {
    const [{ message }] = detect(sparse(body)).rejections;
    expect(/bound is read from an array/.test(message), message).toBe(isRagged);
  });

  test.each([
    ["a(i) = g(a(i))", /\(g\); move the call out.*write its body into the loop$/],
    ["call s(a(i))", /\(s\); move the call out.*write its body into the loop$/],
    ["if (a(i) < 0) exit; a(i) = 3 * a(i)", /without a second condition, exit, return or goto$/],
    ["if (a(i) < 0) stop 3; a(i) = 3 * a(i)", /; check before the nest$/],
    ["z(i) = z(i) / z(i + n)", /complex quotient.*; write it out by real and imaginary parts$/],
    ["p(i) = q(int(p(i)))", /; pass the arrays as arguments that are neither pointer nor target$/],
  ])("the advice on %s is for Fortran", (statement, advice) => {
    const source = `subroutine kernel(n, a, z, p, q, at)
      integer :: n, i, at(n); real(8) :: a(n); complex(8) :: z(2 * n); real(8), target :: p(*), q(*)
      real(8), external :: g
      do i = 1, n; ${statement}; end do
    end subroutine`;
    const fn = parseModule(vectorizerStartIr(source, { language: "f95" })).functions.get("kernel_");
    expect(detectScops(fn).rejections.map(({ message }) => message)).toEqual([expect.stringMatching(advice)]);
  });

  test.each([
    ["double remainder(double, double)", []],
    ["int remainder(int, int)", ["call"]],
    ["int remainder(double, double)", ["call"]],
    ["float remainder(float, float)", ["call"]],
  ])("only the library's prototype is the library's function: %s", (prototype, reasons) => {
    const { rejections } = detect(
      `${prototype} __attribute__((nothrow));
      void kernel(int n, int *A) { ${loop} A[i] = remainder(A[i], i); }`,
      { flags: ["-w"] },
    );
    expect(rejections.map(({ reason }) => reason)).toEqual(reasons);
  });

  test("a streamed definition is not the library's function, though its body is gone", () => {
    const text = vectorizerStartIr(`int calls;
      static __attribute__((noinline)) double cbrt(double x) { return x + calls++; }
      void *address = cbrt;
      void kernel(int n, double *A) { ${loop} A[i] = cbrt(A[i]); }`);
    const stream = new ModuleStream(() => text.split("\n"));
    const reasons = [];
    for (const fn of stream.functions()) {
      reasons.push(...detectScops(fn).rejections.map(({ reason }) => reason));
      stream.flush();
    }
    expect(reasons).toEqual(["call"]);
  });

  test("running out of steps", () => {
    const { scops, rejections } = detect(twoNests, { stepsPerRegion: 5 });
    expect([scops, rejections.map(({ reason }) => reason)]).toEqual([[], ["too-complex", "too-complex"]]);
  });
});

test("a counter that lives in memory is named as the cause", () => {
  const source = "void kernel(int *k, int *a) { for (*k = 0; *k < 100; ++*k) a[*k] = 1; }";
  expect(detect(source).rejections.map(({ reason }) => reason)).toEqual(["counter-in-memory"]);
});
