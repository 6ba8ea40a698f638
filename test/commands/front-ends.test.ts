/** `hedron opt` on the IR of front ends, with no pass of LLVM's in between. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inFolder, type Shell } from "../support/commands.ts";
import { testProgram } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const clang = `clang-${toolchain.version}`;
const main = `#include <stdio.h>
void product(unsigned long, double *, double *, double *);
void rust_eh_personality(void) {}
enum { n = 151 };
/* The overlap test rounds the rows of an unrolled loop up, so the arrays lie a row apart. */
static double a[n * n + n], b[n * n + n], c[n * n + n];
int main(void) {
  for (int i = 0; i < n * n; i++) a[i] = i % 17 * 0.37, b[i] = i % 23 * 0.11, c[i] = 0.5;
  product(n, a, b, c);
  for (int i = 0; i < n * n; i++) printf("%a\\n", c[i]);
}`;

async function expectTransformedWithSameBits({ hedron, run }: Shell, ...options: string[]) {
  const execute = async (ir: string) => {
    // LLVM 19 has another name for this attribute.
    const input = ir.replaceAll("captures(none)", "nocapture");
    const built = await run(clang, ["-w", "main.c", "-x", "ir", "-", "-lm", "-o", "program"], { input });
    expect(built.stderr).toBe("");
    return run("./program");
  };
  const optimized = await hedron(["opt", "-O3", "-S", "in.ll", "-pass-remarks=polly", "-hedron-trace", ...options]);
  expect(optimized.stderr).toMatch(/^remark: .*(interchanged|tiled|vectorized)/);
  const { stdout, stderr } = await execute(optimized.stdout);
  expect(stderr).toMatch(/new=1 fallback=0\n/);
  expect(stdout).toBe((await execute((await hedron(["opt", "-S", "in.ll"])).stdout)).stdout);
}

/** The files name x86-64; the program is built for the machine at hand. */
const portable = (ir: string) => ir.replace(/^target triple.*|"target-cpu"="x86-64"/gm, "");

test.each([1, 3])("a matrix product from rustc at opt-level=%i", (level) => {
  const ir = readFileSync(testProgram(`rust-product-o${level}.ll`), "utf8");
  return inFolder({ "in.ll": portable(ir), "main.c": main }, (shell) => expectTransformedWithSameBits(shell));
});

test("clang's raw IR, in which sqrt is not yet known to return", () => {
  const source = `#include <math.h>
    void product(long n, double *a, double *b, double *c) {
      for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) c[i * n + j] += sqrt(a[i * n + j]) * b[j];
    }`;
  return inFolder({ "in.c": source, "main.c": main }, async (shell) => {
    await shell.run(clang, ["-O3", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "in.c"]);
    await expectTransformedWithSameBits(shell, "-polly-process-unprofitable");
  });
});
