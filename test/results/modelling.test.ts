import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, settings } from "../support/programs.ts";

/** The trace lists the tests that failed below the counts of a nest. */
function failedClaims(trace: string, place: string) {
  const entries = trace.split(/^(?=hedron: \S)/m).filter((entry) => entry.includes(`${place} new=`));
  return [...new Set(entries.join("").match(/(?<=failed the test that ).*/g))];
}

test.each([
  "modelling.c",
  "modelling.cpp",
  "checks.cpp",
  "assumptions.c",
  "contents.cpp",
  "reused-memory.c",
  "idioms.c",
  "steered.c",
  "uneven-rows.c",
  "scatters.c",
  "stale-searches.c",
])(
  "%s keeps its results, and a false assumption takes the original loops",
  async (file) => {
    const path = testProgram(file);
    const { trace, messages } = await expectOptimized({ path }, { options: settings.forced });
    const marked = readFileSync(path, "utf8")
      .split("\n")
      .flatMap((text, index) => {
        const [, versions, claim] = /\/\/ (new|both)(?:: (.*))?$/.exec(text) ?? [];
        return versions ? { line: index + 1, versions, claim } : [];
      });
    const ran = marked.map(({ line }) => {
      const [isNew, isOriginal] = (["new", "fallback"] as const).map((version) =>
        trace.some((count) => count.line === line && count[version] > 0),
      );
      return { line, versions: isNew ? (isOriginal ? "both" : "new") : "original" };
    });
    expect(ran).toEqual(marked.map(({ line, versions }) => ({ line, versions })));
    const claimed = marked.filter(({ claim }) => claim);
    expect(claimed.map(({ line }) => [line, failedClaims(messages, `${file}:${line}`)])).toEqual(
      claimed.map(({ line, claim }) => [line, [expect.stringContaining(claim)]]),
    );
  },
  600_000,
);

test("copies of a Fortran routine run new code only if their arrays are apart across calls", async () => {
  const path = testProgram("inlined-routines.f90");
  const { trace, messages } = await expectOptimized({ path }, { options: settings.forced, flags: ["-g"] });
  expect(messages.match(/(?<=failed the test that ).*/g)).toEqual(
    Array(2).fill(expect.stringContaining("do not overlap")),
  );
  expect(trace.filter(({ fallback }) => fallback > 0)).toMatchObject(Array(2).fill({ new: 1, fallback: 1 }));
  const entered = new Set(trace.filter((count) => count.new > 0).map(({ line }) => line));
  const marked = readFileSync(path, "utf8")
    .split("\n")
    .flatMap((text, index) => (text.endsWith("! new") ? index + 1 : []));
  // The versions of flang differ in whether a nest has the line of its outer loop or of the next.
  expect(marked.filter((line) => !entered.has(line) && !entered.has(line + 1))).toEqual([]);
}, 600_000);

test("both copies of a Fortran nest over assumed-shape arrays are modelled whole", async () => {
  const path = testProgram("modelling.f90");
  const { trace } = await expectOptimized({ path }, { options: settings.forced });
  expect(trace).toMatchObject(Array(4).fill({ new: 1, fallback: 0 }));
}, 600_000);

test("loops that are too short to gain take the original code", async () => {
  const { trace } = await expectOptimized(`
    #include <stdio.h>
    static double a[200 * 200], c[200 * 200];
    __attribute__((noinline)) void square(int n, const double *a, double *c) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * a[k * n + j];
    }
    __attribute__((optnone, noinline)) int main(void) {
      for (int i = 0; i < 200 * 200; i++) a[i] = i % 7;
      square(2, a, c);
      square(200, a, c);
      printf("%a %a\\n", c[3], c[39999]);
    }`);
  expect(trace).toMatchObject([{ new: 1, fallback: 1 }]);
});

test("each mode of a library routine has its own tests, and runs its own new code", async () => {
  const { trace } = await expectOptimized(`
    #include <stdio.h>
    enum { N = 150 };
    static double a[N * N], b[N * N], c[N * N];
    __attribute__((noinline)) void product(char mode, int n, const double *a, const double *b, double *c) {
      if (mode == 'N')
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      else
        for (int i = 0; i < n; i++)
          for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++) c[i * n + j] -= a[k * n + i] * a[k * n + j];
    }
    __attribute__((optnone, noinline)) int main(void) {
      for (int i = 0; i < N * N; i++) a[i] = 1.0 / (i % 7 + 1), b[i] = 1.0 / (i % 5 + 1);
      product('N', N, a, b, c);
      product('T', N, a, c, c);
      product('T', N, b, c, c);
      for (int i = 0; i < N * N; i += 97) printf("%a\\n", c[i]);
    }`);
  expect(trace.toSorted((x, y) => x.line - y.line)).toMatchObject([
    { new: 1, fallback: 0 },
    { new: 2, fallback: 0 },
  ]);
});
