/** However long the chains in a function, it builds under -hedron-strict. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildProgram, withScratchFolder } from "@hedron/cli";
import { expect, test } from "vitest";
import { expectOptimized, settings, toolchain } from "../support/programs.ts";

const repeated = (length, step) => Array.from({ length }, (_, k) => step(k)).join("\n");

const nest = (body, before = "") => `
  __attribute__((noinline)) void chain(int n, int m, unsigned u, const float *restrict a, float *restrict c, void **p) {
    ${before}
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++) { float x = a[i * m + j]; ${body} c[i * m + j] = x; }
  }`;

const conditions = (length) => repeated(length, (k) => `if (x > ${k}.5f) x = x / ${k + 3} + a[i * m + j + ${k % 5}];`);
const arithmetic = (length) => repeated(length, (k) => `x = x * 0.5f + ${k};`);
const pointers = (length) => `if (x > 0) { void **q = p; ${repeated(length, () => "q = *q;")} x += *(float *)q; }`;

test.each([
  ["400 conditions", conditions(400)],
  ["100 selects", repeated(100, (k) => `x = x > ${k} ? x * 0.5f : x + ${k};`)],
  ["1,800 products", arithmetic(1800)],
])("a body of %s is transformed", async (_, body) => {
  const program = `
    #include <stdio.h>
    ${nest(body)}
    static float a[40 * 40 + 5], c[40 * 40];
    __attribute__((optnone)) int main(void) {
      for (int i = 0; i < 40 * 40 + 5; i++) a[i] = i % 701;
      chain(40, 40, 0, a, c, 0);
      for (int i = 0; i < 40 * 40; i += 7) printf("%a\\n", c[i]);
    }`;
  await expectOptimized(program, { options: settings.forced });
});

/** Only to IR: LLVM's own back end is slow on such functions. */
function remarksOn(source) {
  return withScratchFolder(async (folder) => {
    const [path, output] = [join(folder, "chain.c"), join(folder, "chain.bc")];
    writeFileSync(path, source);
    const flags = ["-O3", "-c", "-emit-llvm", "-fno-slp-vectorize"];
    const request = { toolchain, sources: [path], flags, options: ["-hedron-strict"], output };
    return (await buildProgram({ ...request, optimizer: "hedron" })).remarks.map(({ message }) => message);
  });
}

test.each([
  ["arithmetic in the nest", nest(arithmetic(2100)), 2000],
  ["branches in the nest", nest(repeated(2100, (k) => `if (a[i * m + j + ${k}] > ${k}) continue;`)), 2000],
  ["loads in the nest", nest(pointers(2100)), 2000],
  ["loads ahead of the nest", nest("", `${repeated(11_000, () => "p = *p;")} n = (long)p;`), 10_000],
])("a longer chain of %s is declined, and the remark names the limit", async (_, source, limit) => {
  expect(await remarksOn(source)).toEqual([expect.stringContaining(`in a chain (the limit is ${limit})`)]);
});

test("a size at the end of a long chain is analysed", async () => {
  const size = `${repeated(1500, (k) => `u = u * u + ${k + 1};`)} n = u;`;
  expect(await remarksOn(nest("", size))).toEqual([expect.stringContaining("interchanged")]);
});
