/** New code is compiled as its parent is, or the nest is left alone. Both hosts get clang's IR for the same sources. */
import { definedFunctions, parseModule } from "@hedron/ir";
import { describe, expect, test } from "vitest";
import { clangPath, Folder, succeeded } from "./hosts.ts";

const [x86, aarch64] = ["--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu"];
const loops = `for (long i = 0; i < n; i++) for (long j = 0; j < n; j++) for (long k = 0; k < n; k++)
    c[i * n + j] += a[i * n + k] * b[k * n + j];`;
const productOf = ({ before = "", after = "", type = "int", start = "" } = {}) =>
  `${before} void product(long n, ${type} *__restrict c, const ${type} *a, const ${type} *b) ${after} {
  ${start} ${loops}
}`;
const main = `#include <stdio.h>
void product(long, int *, const int *, const int *);
static int a[150 * 1000], c[150 * 150];
int main(void) {
  unsigned hash = 0;
  for (int i = 0; i < 150 * 1000; i++) a[i] = i % 23;
  product(150, c, a, a);
  for (int i = 0; i < 150 * 150; i++) hash = hash * 31 + c[i];
  printf("%x\\n", hash);
}`;
const threaded = ["-polly-parallel", "-polly-process-unprofitable"];
const transformed = /remark: .*(tiled|interchanged|interleaved|register tile)/;

describe.each(["the bridge", "hedron opt"])("in %s", (host) => {
  /** Leaves the result in `out.ll`. */
  function optimize(source: string, flags: readonly string[], options: readonly string[] = []) {
    const folder = new Folder({ "k.c": source, "main.c": main });
    const toIr = ["-S", "-emit-llvm", "k.c", "-o", "out.ll"];
    const { stderr: remarks } = (() => {
      if (host === "the bridge")
        return succeeded(folder.clang([...flags, ...toIr, "-Rpass=polly", "-Rpass-missed=polly"], { options }));
      const rolled = ["-O2", "-fno-vectorize", "-fno-slp-vectorize", "-mllvm", "-unroll-runtime=false"];
      succeeded(folder.run(clangPath, [...rolled, ...flags, ...toIr.with(-1, "in.ll")]));
      const args = ["in.ll", "-o", "out.ll", "-pass-remarks=polly", "-pass-remarks-missed=polly", ...options];
      return succeeded(folder.hedronOpt("default<O3>", args));
    })();
    const functions = definedFunctions(parseModule(folder.read("out.ll")));
    const added = functions.filter(({ attributes }) => attributes.has("hedron.generated"));
    const backEnd = [...flags.filter((flag) => flag.startsWith("--target")), "-O2", "-Xclang", "-disable-llvm-passes"];
    const assemble = (...more: string[]) => folder.run(clangPath, [...backEnd, "-S", "out.ll", "-o", "-", ...more]);
    return { folder, remarks, added, kernels: added.filter(({ linkage }) => linkage === "internal"), assemble };
  }

  function expectNewCodeRuns(source: string, flags: readonly string[]) {
    const { folder } = optimize(source, flags, ["-hedron-trace", "-polly-process-unprofitable"]);
    const { stdout, stderr } = folder.execute("out.ll", "main.c");
    expect(stderr).toMatch(/new=1 fallback=0/);
    expect(stdout).toBe(folder.execute("k.c", "main.c").stdout);
  }

  test.each([
    ["-mspeculative-load-hardening", "speculative_load_hardening"],
    ["-mfunction-return=thunk-extern", "fn_ret_thunk_extern"],
    ["-mno-implicit-float", "noimplicitfloat"],
  ])("%s holds for every new function, threaded bodies included", (flag, attribute) => {
    const { added, kernels } = optimize(productOf(), [x86, flag], threaded);
    expect(kernels.map(({ name }) => name)).toContainEqual("product.hedron.share");
    expect(added.filter(({ attributes }) => !attributes.has(attribute)).map(({ name }) => name)).toEqual([]);
  });

  test("an attribute is inherited unless it describes the parent itself", () => {
    const before = '__attribute__((no_profile_instrument_function, hot, nocf_check, warning("called")))';
    const { kernels } = optimize(productOf({ before }), [x86, "-fcf-protection"], threaded);
    expect(kernels).not.toEqual([]);
    for (const { attributes } of kernels) {
      expect(["noprofile", "hot", "nocf_check", "dontcall-warn"].filter((name) => attributes.has(name))).toEqual([
        "noprofile",
        "hot",
      ]);
    }
  });

  test.each([
    [[x86, "-march=skylake-avx512", "-mno-implicit-float"], /%[xyz]?mm\d/],
    [[x86, "-mgeneral-regs-only"], /%[xyz]?mm\d/],
    [[x86, "-mno-sse"], /%[xyz]?mm\d/],
    [[aarch64, "-mno-implicit-float"], /\b[vqd]\d+\b/],
    [[aarch64, "-mgeneral-regs-only"], /\b[vqd]\d+\b/],
  ])("%j keeps new code from vector registers", (flags, register) => {
    const { remarks, assemble } = optimize(productOf(), flags, ["-polly-prevect-width=4"]);
    expect(remarks).toMatch(transformed);
    expect(remarks).not.toContain("vectorized");
    expect(succeeded(assemble()).stdout).not.toMatch(register);
  });

  test("code without vectors computes the same", () => expectNewCodeRuns(productOf(), ["-mno-implicit-float"]));

  test("new functions lie in their parent's section", () => {
    const source = productOf({ before: '__attribute__((section(".text.fast"), aligned(128)))' });
    const { added, kernels } = optimize(source, [x86], threaded);
    expect(kernels).not.toEqual([]);
    for (const { suffix } of kernels) expect(suffix).toBe('section ".text.fast" align 128');
    for (const { name, suffix } of added) expect(suffix, name).toContain('section ".text.fast"');
    expectNewCodeRuns(source, []);
  });

  test("new functions are dropped with their parent's comdat, also if more inlining follows", () => {
    const source = `#ifdef __cplusplus
      ${productOf({ before: "inline", type: "int" }).replace("product", "shared")}
      void (*volatile kept)(long, int *, const int *, const int *) __attribute__((weak)) = shared;
      extern "C" __attribute__((weak)) void product(long n, int *c, const int *a, const int *b) { kept(n, c, a, b); }
      #endif`;
    const { folder, kernels } = optimize(source, ["-xc++"], ["-hedron-trace"]);
    const loopFunctions = kernels.filter(({ name }) => /^_Z6shared.*\.hedron\.loops/.test(name));
    // The bridge gives loops that other functions may share a group of their own.
    const group = host === "the bridge" ? /^comdat\(\$__hedron_kernel_/ : /^comdat\(\$_Z6shared/;
    expect(loopFunctions.map(({ suffix }) => suffix)).toEqual([expect.stringMatching(group)]);
    const caller =
      "define internal void @caller(i64 %n, ptr %c) {\ncall void @_Z6sharedlPiPKiS1_(i64 %n, ptr %c, ptr %c, ptr %c)\nret void\n}";
    folder.write("second.ll", `${folder.read("out.ll")}\n${caller}\n@used = global ptr @caller\n`);
    succeeded(folder.run(clangPath, ["-O3", "-c", "second.ll", "-mllvm", "-inline-threshold=100000"]));
    const { stdout, stderr } = folder.execute("out.ll", "second.o", "main.c");
    expect(stderr).toMatch(/new=1 fallback=0/);
    expect(folder.run("nm", ["program"]).stdout.match(/hedron\.loops/g)).toHaveLength(1);
    expect(stdout).toBe(folder.execute("-xc++", "k.c", "-xc", "main.c").stdout);
  });

  const handler = (attribute: string, parameter: string) =>
    `extern long n; extern int c[], a[], b[]; __attribute__((${attribute})) void handler(${parameter}) { ${loops} }`;

  test.each([
    ["handles interrupts", handler("interrupt", "void *frame"), [x86]],
    ["handles interrupts", productOf({ before: "__attribute__((no_caller_saved_registers))" }), [x86]],
    ["handles interrupts", handler("interrupt", "void"), ["--target=riscv64-linux-gnu"]],
    ["streaming or matrix mode", productOf({ after: "__arm_streaming" }), [aarch64, "-march=armv9-a+sme"]],
    ["streaming or matrix mode", productOf({ before: '__arm_new("za")' }), [aarch64, "-march=armv9-a+sme"]],
    ["x87 registers", productOf({ type: "double" }), [x86, "-mno-sse"]],
    ["optimized for size", productOf({ before: "__attribute__((cold))" }), [x86]],
    ["cannot be built for bpf", productOf(), ["--target=bpf"]],
    ["cannot be built for ve", productOf(), ["--target=ve-linux"]],
    ["cannot be built for wasm64", productOf(), ["--target=wasm64"]],
    ["1024 bytes, past -Wframe-larger-than=256", productOf(), [x86, "-Wframe-larger-than=256"]],
    [
      "4512 bytes, past -Wframe-larger-than=4096",
      productOf({ start: "void fill(char *); char own[4000]; fill(own);" }),
      [x86, "-Wframe-larger-than=4096"],
    ],
  ])("a nest is left alone with the remark '%s' (%#)", (remark, source, flags) => {
    const { remarks, added, assemble } = optimize(source, flags);
    expect(remarks).toContain(remark);
    expect(added).toEqual([]);
    succeeded(assemble("-Werror=frame-larger-than"));
  });

  // Its sums need a buffer of constant size, which takes 1.8 KB of the stack where there is no limit.
  const withBuffer = `void product(long n, int *__restrict c, const int *a, const int *b) {
    for (long j = 0; j < 400; j++) {
      long sum = 0;
      for (long i = 0; i < n; i++) sum += (long)a[i * 1000 + j] * b[i];
      c[j] = sum >> 1;
    }
  }`;

  test.each([1024, 2048, 4096])("no frame grows past -Wframe-larger-than=%i", (limit) => {
    for (const source of [productOf(), withBuffer]) {
      const { folder, remarks, assemble } = optimize(source, [x86, "-march=haswell", `-Wframe-larger-than=${limit}`]);
      expect(remarks).toMatch(transformed);
      succeeded(assemble("-Werror=frame-larger-than", "-fstack-usage", "-o", "out.s"));
      const frames =
        folder
          .read("out.su")
          .match(/(?<=\t)\d+(?=\t)/g)
          ?.map(Number) ?? [];
      expect(frames.length).toBeGreaterThan(1);
      expect(Math.max(...frames)).toBeLessThanOrEqual(limit);
    }
    expectNewCodeRuns(withBuffer, [`-Wframe-larger-than=${limit}`]);
  });
});

test("-Os holds under ThinLTO, where the linker runs the passes of -O2", () => {
  const folder = new Folder({ "k.c": productOf() });
  succeeded(folder.run(clangPath, ["-Os", "-flto=thin", "-c", "k.c"]));
  const link = (options: readonly string[]) =>
    succeeded(folder.opt("thinlto<O2>", ["k.o", "-pass-remarks-missed=polly"], { options }));
  const { stdout, stderr } = link([]);
  expect(stderr).toContain("the function is optimized for size");
  expect(stdout).not.toContain("hedron.generated");
  const kernels = definedFunctions(parseModule(link(["-polly-process-unprofitable"]).stdout)).slice(1);
  expect(kernels).not.toEqual([]);
  // The runtime's seldom-run functions were optimized for size before, and are not optimized again.
  for (const { name, attributes } of kernels)
    expect(attributes.has(attributes.has("cold") ? "optnone" : "optsize"), name).toBe(true);
});
