/** Scratch memory changes nothing about where a nest may run. */
import { describe, expect, test } from "vitest";
import { succeeded } from "../../packages/registration/test/hosts.ts";
import { crossTargets, RuntimeBuild, source } from "../support/runtime-builds.ts";

const product = [source("product.c"), "-c", "-o", "product.o"];
const forced = "-polly-process-unprofitable";

function outputOf(caller, flags = []) {
  const build = new RuntimeBuild();
  expect(build.optimize([...product, ...flags], ["-hedron-trace"])).toContain("packed");
  build.link(source(caller), "product.o", ...flags);
  return build.runTraced();
}

test("the program's own allocator is not called, and errno stays", () => {
  expect(outputOf("own-allocator.c")).toBe("right=1 calls=0 errno=77\n");
});

test("a signal handler may run the nest, interrupt it, and jump out of it without a leak", () => {
  expect(outputOf("signals.c")).toBe("right\n");
});

test("repeated calls map no memory", () => {
  expect(outputOf("no-more-memory.c")).toBe("1111");
});

test.each(["", "thread", "memory", "address"])("threads call at once, under the sanitizer '%s'", (sanitizer) => {
  expect(outputOf("callers.c", sanitizer ? [`-fsanitize=${sanitizer}`] : [])).toBe("1111");
});

test("at most 40 MiB stay mapped", () => {
  const kept = Number(new RuntimeBuild().execute(source("pool.c")).stdout) / 1024;
  expect(kept).toBeGreaterThanOrEqual(32);
  expect(kept).toBeLessThanOrEqual(40);
});

test("an unloaded library leaves nothing mapped", () => {
  const build = new RuntimeBuild();
  expect(build.optimize([source("product.c"), "-shared", "-fPIC", "-o", "library.so"], ["-hedron-trace"])).toContain(
    "packed",
  );
  build.link(source("unloading.c"));
  expect(build.runTraced()).toBe("0");
});

test("a static variable may be named free", () => {
  const build = new RuntimeBuild({
    "program.c": `int printf(const char *, ...);
      static int free = 5;
      static double a[10000], b[10000], c[10000];
      __attribute__((noinline)) void multiply(int n, const double *a, const double *b, double *c) {
        free--;
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
      int main(int count, char **_) { multiply(99 + count, a, b, c); printf("%d", free); }`,
  });
  expect(build.optimize(["program.c", "-w", "-o", "program"], ["-hedron-trace"])).toContain("packed");
  expect(build.runTraced()).toBe("4");
});

test.each(crossTargets)("a program without a C library gets it on $name", ({ flags, emulator }) => {
  const build = new RuntimeBuild();
  build.optimize([source("rows.c"), "-c", ...flags], [forced]);
  build.linkWithoutLibrary(source("without-library.c"), "rows.o", ...flags);
  succeeded(build.run(emulator, ["./program"]));
});

test.each([
  "x86_64-none-elf",
  "aarch64-none-elf",
  "x86_64-unknown-freebsd",
  "arm64-apple-macos",
  "mips64el-linux-gnuabi64",
])("for %s, the nest is planned without scratch memory", (triple) => {
  const build = new RuntimeBuild();
  expect(build.optimize([...product, `--target=${triple}`, "-fno-stack-protector"], [forced])).not.toContain("packed");
  expect(build.undefinedIn("product.o")).toEqual([]);
});

describe("LLVM makes no call of memset or memcpy from new loops", () => {
  const files = {
    "nests.c": `void multiply(int n, const double *a, const double *b, double *c) {
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {
          double sum = 0;
          for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
          c[i * n + j] = sum;
        }
      }
      void copy(int n, double (*restrict a)[n], double (*restrict b)[n]) {
        for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] = b[i][j];
      }`,
  };

  test.each(["before-vectorizer", "early"])("at the position %s", (position) => {
    const build = new RuntimeBuild(files);
    const remarks = build.optimize(["-c", "nests.c"], [forced, `-polly-position=${position}`]);
    expect(remarks).toMatch(/packed.*nests.c:9/s);
    expect(build.undefinedIn("nests.o")).toEqual([]);
  });

  test("after hedron opt", () => {
    const build = new RuntimeBuild(files);
    build.tool("clang", "-O3", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "nests.c");
    succeeded(build.hedronOpt("default<O3>", ["nests.ll", "-o", "out.ll"], { options: [forced] }));
    expect(build.read("out.ll")).toContain("@hedron.kernel.1(");
    build.tool("clang", "-O3", "-c", "out.ll");
    expect(build.undefinedIn("out.o")).toEqual([]);
  });
});
