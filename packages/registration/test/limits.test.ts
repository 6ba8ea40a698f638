import { runtimeTools } from "@hedron/cli";
import { definedFunctions, parseModule } from "@hedron/ir";
import { runOpt } from "@hedron/pass-manager";
import { stepsSpent } from "@hedron/polyhedra";
import { describe, expect, test } from "vitest";
import { expectOptimized } from "../../../test/support/programs.ts";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { hedronPlugin, parseOptions } from "../src/index.ts";
import { Growth } from "../src/regions/limits.ts";
import { expectSameBits, forced } from "./compiles.ts";
import { byColumns } from "./programs.ts";

const times = (count: number, text: (index: number) => string) => Array.from({ length: count }, (_, i) => text(i));

/** The steps that the default pipeline takes, and its remarks. */
function optimize(source: string, ...options: string[]) {
  const input = vectorizerStartIr(source);
  const remarks = [];
  const plugins = [hedronPlugin(parseOptions(["-hedron-strict", ...options]).options, runtimeTools)];
  const before = stepsSpent();
  runOpt(input, { passes: "hedron", plugins, write() {}, onRemark: (remark) => remarks.push(remark) });
  const said = (kind: string) => remarks.filter((remark) => remark.kind === kind).map(({ message }) => message);
  return { steps: stepsSpent() - before, transformed: said("passed"), declined: said("missed") };
}

describe("ten times as many nests take at most twelve times as many steps", () => {
  const nest = (i: number) =>
    `for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) x${i}[i] += ${i + 2} * a${i}[j * n + i];`;
  const inFunction = (name: string, count: number, body: string) =>
    `void ${name}(long n, ${times(count, (i) => `double *x${i}, double *a${i}`)}) { ${body} }\n`;

  test.each([
    ["each in its own function", (count) => times(count, (i) => inFunction(`f${i}`, 1, nest(0))).join("")],
    ["between calls", (count) => `void g(void);\n${inFunction("f", count, times(count, nest).join("g();\n"))}`],
    ["one after the other", (count) => inFunction("f", count, times(count, nest).join("\n"))],
  ])("%s", (_, sourceOf) => {
    const [few, many] = [4, 40].map((count) => optimize(sourceOf(count)));
    expect([few.transformed.length, many.transformed.length]).toEqual([4, 40]);
    expect(many.steps / few.steps).toBeLessThanOrEqual(12);
  });

  test("and many over the same arrays take little more than they do apart", () => {
    const nests = times(40, () => nest(0));
    const [together, apart] = ["\n", "g();\n"].map((gap) =>
      optimize(`void g(void);\n${inFunction("f", 1, nests.join(gap))}`),
    );
    expect([together.transformed.length, apart.transformed.length]).toEqual([40, 40]);
    expect(together.steps / apart.steps).toBeLessThanOrEqual(1.5);
  });
});

test("many adjacent nests with arrays of their own test for overlap one by one", async () => {
  const count = 16;
  const nest = (k: number) =>
    `for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) x${k}[i * n + j] += a${k}[i * n + j];`;
  // Only the first nest's arrays overlap.
  const arrays = times(count, (k) => `cells[${2 * k}], cells[${k === 0 ? 0 : 2 * k + 1}] + 1`);
  const source = `#include <stdio.h>
    double cells[${2 * count}][401];
    __attribute__((noinline)) void f(long n, ${times(count, (k) => `double *x${k}, double *a${k}`)}) {
      ${times(count, nest).join("\n")}
    }
    __attribute__((optnone)) int main(void) {
      for (int k = 0; k < ${2 * count} * 401; k++) cells[k / 401][k % 401] = k;
      f(20, ${arrays});
      for (int k = 0; k < ${2 * count} * 401; k++) printf("%a\\n", cells[k / 401][k % 401]);
    }`;
  const { trace } = await expectOptimized(source, { options: [forced] });
  const runs = trace.toSorted((a, b) => a.line - b.line).map((nest) => nest.new);
  expect(runs).toEqual([0, ...Array(count - 1).fill(1)]);
});

describe("depth", () => {
  const nestOf = (depth: number) => `void f(long n, double *restrict x, double *restrict a) {
    ${times(depth, (d) => `for (long i${d} = 0; i${d} < n; i${d}++)`).join("\n")}
      x[i0] += a[${times(depth, (d) => `i${d}`).join(" + ")}];
  }`;

  test("a nest at the limit is transformed", () => {
    expect(optimize(nestOf(16), forced).transformed).toHaveLength(1);
  });

  test("a nest past the limit is declined in a thirtieth of the budget", () => {
    const { steps, declined } = optimize(nestOf(17), forced);
    expect(declined).toEqual([expect.stringContaining("17 loops deep, and the limit is 16")]);
    expect(steps).toBeLessThan(100_000);
  });
});

test("a nest with too many assignments is declined in a thirtieth of the budget", () => {
  const body = times(201, (s) => `a[i][j][${s}] = a[i][j][${s}] * b[j][i] + ${s};`).join("\n");
  const { steps, declined } = optimize(`void f(long n, double a[restrict][n][256], double b[restrict][n]) {
    for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) { ${body} }
  }`);
  expect(declined[0]).toContain("too many assignments once inlined and unrolled (at least 201, and the limit is 200)");
  expect(steps).toBeLessThan(100_000);
});

test("copies on the edges of branches count as assignments before any is modelled", () => {
  const swaps = times(24, (s) => `if (!(t${s} > t${s + 1})) continue; u = t${s}, t${s} = t${s + 1}, t${s + 1} = u;`);
  const { steps, declined } = optimize(`void f(long n, double a[restrict][n], double *restrict top) {
    double u, ${times(25, (s) => `t${s} = top[${s}]`)};
    for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) { t0 = a[i][j]; ${swaps.join("\n")} }
    ${times(25, (s) => `top[${s}] = t${s};`).join(" ")}
  }`);
  expect(declined[0]).toContain("too many assignments");
  expect(steps).toBeLessThan(100_000);
});

describe("growth", () => {
  function definition(name: string, instructions: number, attributes = "") {
    const body = times(instructions - 1, (i) => `%v${i} = add i64 %x, ${i}`).join("\n");
    return `define void @${name}(i64 %x) ${attributes} {\n${body}\nret void\n}\n`;
  }
  const kernelOf = (text: string) => ({ entry: "k", kernel: parseModule(text) });

  test("a kernel past the limit is declined", () => {
    const admit = (size: number) => new Growth().admit(kernelOf(definition("k", 1) + definition("loops", size - 1)));
    expect(admit(16_000)).toBeUndefined();
    expect(admit(16_001)?.reason).toContain("16001 instructions, and the limit is 16000");
  });

  test("loops that are a function of their own do not keep their guard from being inlined", () => {
    const edit = kernelOf(definition("k", 10) + definition("loops", 5000, "noinline"));
    new Growth().admit(edit);
    expect(definedFunctions(edit.kernel).map(({ attributes }) => attributes.has("noinline"))).toEqual([false, true]);
  });

  test("a function takes in its first kernels, and calls the others", () => {
    const count = 10;
    // Loops on reals are never inlined.
    const value = times(200, (term) => `(U[i][j] ^ ${term + 1})`).join(" + ");
    const nest = byColumns.replace("A[i][j] += B[i][j]", `U[i][j] = ${value}`);
    const nests = times(count, () => nest).join('\n__asm__ volatile("" :: "r"(U) : "memory");');
    const body = `static unsigned U[300][300]; ${nests} A[0][0] = U[7][9];`;
    const { ir, folder } = expectSameBits(body, [forced, "-polly-register-tiling=false"]);
    const called = ir.match(/^define internal .*@hedron\.kernel/gm)?.length;
    expect(called).toBeGreaterThan(0);
    expect(called).toBeLessThan(count);
    expect(folder.execute("k.ll", "main.c").stderr.match(/new=1 fallback=0/g)).toHaveLength(count);
  });
});
