/** The idioms that need more than a plain model. `modelling.test.ts` runs those of `idioms.c` with each assumption false. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { llvmVersion } from "../support/environment.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, settings } from "../support/programs.ts";

/** What a nest gets depends on the CPU, so this names one. */
const wide = ["-O3", "--target=x86_64-linux-gnu", "-march=icelake-server"];

const remarkOn = (source, ...flags) =>
  inFolder({ "a.c": source }, async ({ hedron }) => {
    const { stderr } = await hedron(["cc", ...wide, "-c", "a.c", "-Rpass=polly", "-Rpass-missed=polly", ...flags]);
    return /remark: (.*)/.exec(stderr)?.[1];
  });

const overGrid = (body) => `for (int i = 1; i < n - 1; i++) for (int j = 0; j < n; j++) ${body}`;
const upwind = `void f(int n, const float *restrict wind, const float *restrict q, float *restrict out) {
  ${overGrid("out[i * n + j] = q[(wind[i * n + j] > 0 ? i - 1 : i + 1) * n + j] / (2 + wind[i * n + j]);")}
}`;

test.each([
  ["neighbours that data choose", upwind, /vectorized/],
  [
    "a border that a condition clamps",
    `void f(int n, const float *q, float *out) { ${overGrid("out[i * n + j] = q[i * n + j] - q[i * n + (j + 1 < n ? j + 1 : j)];")} }`,
    /plain subscripts|vectorized/,
  ],
  [
    "an ordered sum of quotients",
    `double f(int n, const double *a, const double *b) { double s = 0; ${overGrid("s += a[i * n + j] / b[i * n + j] + 3 / a[i * n + j] + 5 / b[i * n + j];")} return s; }`,
    /\[-Rpass=polly\]/,
  ],
  [
    "a minimum by fmin, down the columns",
    `double f(int n, const double *a) { double s = 9; ${overGrid("s = __builtin_fmin(s, 1 / a[j * n + i]);")} return s; }`,
    /interchanged|vectorized/,
  ],
  [
    "many steps on two levels of one long array",
    `void f(int steps, int n, double u[2][n]) {
      for (int t = 0; t < steps; t++) for (int i = 1; i < n - 1; i++) u[(t + 1) % 2][i] = u[t % 2][i - 1] + u[t % 2][i + 1];
    }`,
    /tiled/,
  ],
  [
    "many triangles in declared blocks, of an order that is known only at run time",
    `void f(int count, int n, double (*l)[5][5], double (*b)[5]) {
      for (int e = 0; e < count; e++) for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++) b[e][i] -= l[e][i][k] * b[e][k];
        b[e][i] /= l[e][i][i];
      }
    }`,
    /interleaved|vectorized/,
  ],
  [
    "a single loop that finds its row and column by division",
    `void f(int n, int m, const float *q, float *out) {
      for (int at = 0; at < n * m; at++) out[at / m * (m + 2) + at % m] = 2 * q[at / m * (m + 4) + at % m];
    }`,
    /plain subscripts|vectorized/,
  ],
])("by default, %s is taken", async (_, source, expected) => {
  expect(await remarkOn(source)).toMatch(expected);
});

test("a buffer stays on the heap under a sanitizer", async () => {
  const source = `void f(int n, double *a) {
    for (int x = 0; x < n; x++) {
      double *line = __builtin_malloc(n * 8), state = 0;
      for (int y = 0; y < n; y++) line[y] = state = 0.3 * state + a[y * n + x];
      for (int y = 0; y < n; y++) a[y * n + x] = line[n - 1 - y];
      __builtin_free(line);
    }
  }`;
  expect(await remarkOn(source)).toMatch(/vectorized/);
  expect(await remarkOn(source, "-fsanitize=address")).toMatch(/memory is allocated or released/);
});

test("Fortran's pointer arrays run new code at any stride, and its temporaries are modelled", async () => {
  const { trace, messages, remarks } = await expectOptimized(
    { path: testProgram("idioms.f90") },
    { options: settings.forced },
  );
  const counts = (first, last) => trace.filter(({ line }) => line >= first && line <= last);
  expect(counts(13, 14)).toMatchObject([
    { new: 1, fallback: 0 },
    { new: 1, fallback: 1 },
  ]);
  expect(messages).toContain("1 failed the test that a stride or step has its usual value");
  // flang 19 copies a temporary back by a call of its library.
  if (llvmVersion === "19") return;
  expect(counts(24, 25)).toMatchObject([{ new: 1, fallback: 0 }]);
  expect(remarks.filter(({ message, line }) => line < 28 && /allocated/.test(message))).toEqual([]);
});

test("a tuning file of version 1, and a JSCoP file, go on naming the basic model", () =>
  inFolder({ "a.c": upwind }, async ({ hedron, folder }) => {
    const compile = async (...options) =>
      (await hedron(["cc", ...wide, "-c", "a.c", "-Rpass=polly", ...options])).stderr;
    const entryUnder = async (log, ...options) => {
      await compile(`-hedron-tuning-log=${log}`, ...options);
      return JSON.parse(readFileSync(join(folder, log), "utf8")).entry;
    };
    const { basic, ...entry } = await entryUnder("basic.log", "-polly-export");
    expect(basic).toBe(true);
    expect((await entryUnder("usual.log")).model).not.toBe(entry.model);
    const file = { version: 1, nests: [{ ...entry, choice: { forced: true } }] };
    writeFileSync(join(folder, "old.json"), JSON.stringify(file));
    expect(await compile("-hedron-tuning=old.json")).toMatch(/as tuned/);
  }));

test.each([
  ["a costly subscript", "count[(int)(__builtin_sqrt(a[i] * a[i] + a[j] * a[j]) / (2 + a[j]))]++;"],
  ["a filter", "{ double s = 0; for (int k = 0; k < n; k++) s += a[k] * a[j + k]; count[(i + (int)s) & 255]++; }"],
])("a scatter is set apart from %s, and keeps its results", async (_, body) => {
  const source = `#include <stdio.h>
    __attribute__((noinline)) void f(int n, const double *a, int *count) { ${overGrid(body)} }
    __attribute__((optnone, noinline)) int main(void) {
      static double a[800]; static int count[256];
      for (int i = 0; i < 800; i++) a[i] = i % 31 * 0.7;
      f(400, a, count);
      for (int i = 0; i < 256; i++) printf("%d\\n", count[i]);
    }`;
  expect(await remarkOn(source)).toMatch(/\[-Rpass=polly\]/);
  const { trace } = await expectOptimized(source, { options: [...settings.forced, "-hedron-verify"] });
  expect(trace).toMatchObject([{ new: 1, fallback: 0 }]);
});

test("threads do not fill a row of a buffer that the caller then empties", async () => {
  const term = "__builtin_sqrtf((a[i] - a[j]) * (a[i] - a[j]) + 1) / width";
  const pairs = (body) => `void f(int n, const float *a, float width, int *count, float *out) {
    for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) ${body} }`;
  const threaded = (body) => remarkOn(pairs(body), "-march=znver3", "-polly-parallel");
  expect(await threaded(`out[i * n + j] = ${term};`)).toMatch(/threaded/);
  expect(await threaded(`count[(int)(${term})]++;`)).toMatch(/^(?!.*threaded).*\[-Rpass=polly\]/);
});
