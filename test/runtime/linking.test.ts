/** How the runtime gets into objects, and what the linker makes of its copies. */
import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { requireTool, runtimeTools } from "@hedron/cli";
import { runOpt } from "@hedron/pass-manager";
import { hedronPlugin, parseOptions } from "@hedron/registration";
import { describe, expect, test } from "vitest";
import { installedToolchains, testedVersions } from "../../packages/cli/src/toolchain/discovery.ts";
import { bridge, succeeded, toolchain } from "../../packages/registration/test/hosts.ts";
import { RuntimeBuild, source } from "../support/runtime-builds.ts";

const product = source("product.c");
const threaded = ["-polly-parallel", "-hedron-trace"];
const rawIr = ["-O3", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"];
const count = (text, pattern) => text.match(pattern)?.length ?? 0;

test("objects for different processors share one hidden copy, which runs on any", () => {
  const build = new RuntimeBuild();
  const x86 = ["--target=x86_64-linux-gnu", "-fPIC", "-c", product];
  build.optimize([...x86, "-march=skylake-avx512", "-DNAME=other", "-o", "new.o"]);
  build.optimize([...x86, "-march=x86-64", "-o", "old.o"]);
  build.tool("ld.lld", "-shared", "new.o", "old.o", "-o", "library.so");
  const symbols = build.tool("llvm-nm", "library.so");
  expect(symbols.match(/(?<=__hedron_)scratch_(acquire|slots)|(?<=__hedron_)(team|report)/g).sort()).toEqual([
    "scratch_acquire",
    "scratch_slots",
  ]);
  expect(build.tool("llvm-nm", "--dynamic", "library.so")).not.toContain("hedron");
  const code = (file) => {
    const names = symbols.match(/__hedron_scratch_(acquire|take|release)\w+/g);
    return build.tool("llvm-objdump", `--disassemble-symbols=${names}`, file).replace(file, "");
  };
  expect(code("new.o")).toContain("syscall");
  expect(code("new.o")).toBe(code("old.o"));
});

test("the runtime keeps the safeguards of the nest's function, and its variants share their state", () => {
  const build = new RuntimeBuild();
  const x86 = ["--target=x86_64-linux-gnu", "-c", product];
  build.optimize([...x86, "-mfunction-return=thunk-extern", "-mretpoline", "-o", "hard.o"], threaded);
  build.optimize([...x86, "-DNAME=other", "-o", "soft.o"], threaded);
  const code = build.tool("llvm-objdump", "-d", "hard.o").split("\n\n");
  const runtime = code.filter((text) => /^\w+ <__hedron_/.test(text)).join();
  expect(runtime).toContain("__hedron_team_serve");
  expect(runtime).not.toMatch(/\tretq|\tcallq\t\*/);
  build.tool("ld.lld", "-r", "hard.o", "soft.o", "-o", "both.o");
  const symbols = build.tool("llvm-nm", "both.o");
  expect([/scratch_acquire/g, /scratch_slots/g].map((name) => count(symbols, name))).toEqual([2, 1]);
});

test.each(["thin", "full"])("%s LTO takes the runtime at compile time and at link time", (kind) => {
  const build = new RuntimeBuild();
  const lto = `-flto=${kind}`;
  build.optimize([product, "-c", "-DNAME=other", "-o", "other.o"], threaded);
  succeeded(build.clang([product, "-c", lto], { options: threaded }));
  build.tool("clang", "-O1", "-c", source("forks.c"));
  const link = [lto, "-fuse-ld=lld", `-Wl,--load-pass-plugin=${bridge}`, "other.o", "product.o", "forks.o", "-lgomp"];
  succeeded(build.clang([...link, "-o", "program"], { options: threaded }));
  expect(build.runTraced("nest")).toBe("right team;");
  expect(count(build.tool("llvm-nm", "program"), /scratch_slots/g)).toBe(1);
});

test("flang takes the runtime", () => {
  const build = new RuntimeBuild({
    "product.f90": `subroutine multiply(n, a, b, c) bind(c)
        integer, value :: n
        real(8) :: a(n, n), b(n, n), c(n, n)
        c = 0
        do i = 1, n; do j = 1, n; do k = 1, n
          c(j, i) = c(j, i) + a(k, i) * b(j, k)
        end do; end do; end do
      end`,
  });
  const args = ["-O3", `-fpass-plugin=${bridge}`, "-c", "product.f90"];
  succeeded(build.run(requireTool(toolchain, "flang"), args, { options: threaded }));
  expect(build.tool("llvm-nm", "product.o")).toContain("scratch_acquire");
  build.link(source("forks.c"), "product.o", "-lgomp");
  expect(build.runTraced("nest")).toBe("right team;");
});

describe("static symbols with the names of functions that the runtime calls", () => {
  const files = {
    "program.c": `int printf(const char *, ...);
      static int GOMP_parallel = 1, vdprintf = 2, abort = 3;
      __attribute__((noinline)) static int omp_in_parallel(void) { return GOMP_parallel++; }
      static double a[40000], b[40000], c[40000];
      __attribute__((noinline)) void multiply(int n, const double *a, const double *b, double *c) {
        vdprintf += omp_in_parallel(), abort++;
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) for (int k = 0; k < n; k++)
          c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
      int main(int count, char **_) { multiply(199 + count, a, b, c); printf("%d %d %d", GOMP_parallel, vdprintf, abort); }`,
  };

  test("make way in LLVM", () => {
    const build = new RuntimeBuild(files);
    expect(build.optimize(["program.c", "-w", "-lgomp", "-o", "program"], threaded)).toContain("threaded");
    expect(build.runTraced()).toBe("2 3 4");
  });

  test("are named by hedron opt", () => {
    const build = new RuntimeBuild(files);
    build.tool("clang", ...rawIr, "-w", "program.c");
    const args = ["program.ll", "-disable-output", "-pass-remarks-missed=polly"];
    const { stderr } = succeeded(build.hedronOpt("default<O3>", args, { options: threaded }));
    expect(stderr).toMatch(/must call the library's \w+, which a static symbol hides; rename it/);
  });

  test("are no obstacle to hedron opt once renamed", () => {
    const renamed = files["program.c"].replace(/GOMP_parallel|vdprintf|abort|omp_in_parallel/g, "own_$&");
    const build = new RuntimeBuild({ "program.c": renamed });
    build.tool("clang", ...rawIr, "-w", "program.c");
    const args = ["program.ll", "-disable-output", "-pass-remarks=polly"];
    expect(succeeded(build.hedronOpt("default<O3>", args, { options: threaded })).stderr).toContain("threaded");
  });
});

test.each([[[]], [["-stream"]]])("hedron opt %j writes one copy that every LLVM reads", (flags) => {
  const build = new RuntimeBuild({
    "two.c": `#include "${product}"\n#undef NAME\n#define NAME other\n#include "${product}"`,
  });
  const tested = installedToolchains().filter(({ version }) => testedVersions.includes(version));
  const [oldest, newest] = [0, -1].map((at) => tested.toSorted((a, b) => a.version - b.version).at(at));
  const clang = join(oldest.prefix, "bin/clang");
  succeeded(build.run(clang, [...rawIr, "two.c"]));
  const args = ["two.ll", "-o", "out.ll", `--llvm=${newest.version}`, ...flags];
  succeeded(build.hedronOpt("function(polly-canonicalize,hedron)", args, { options: threaded }));
  expect(count(build.read("out.ll"), /^define .*scratch_acquire/gm)).toBe(1);
  succeeded(build.run(clang, ["-O1", "out.ll", source("forks.c"), "-lgomp", "-o", "program"]));
  expect(build.runTraced("nest")).toBe("right team;");
});

describe("the compiled runtime", () => {
  function optimizer(build) {
    const input = build.tool("clang", ...rawIr, product, "-o", "-");
    return (tools) => {
      const remarks = [];
      const plugins = [hedronPlugin(parseOptions(["-hedron-strict", "-hedron-measure=false"]).options, () => tools)];
      const ir = runOpt(input, { passes: "default<O3>", plugins, onRemark: ({ message }) => remarks.push(message) });
      return { ir, remarks: remarks.join() };
    };
  }

  test("is cached, made again if damaged, and the same each time", () => {
    const build = new RuntimeBuild();
    const real = runtimeTools(`${toolchain.version}`);
    build.write("clang", `#!/bin/sh\necho >> "${build.path}/runs"\nexec "${real.clang}" "$@"\n`);
    const tools = { ...real, clang: join(build.path, "clang"), cache: join(build.path, "cache") };
    mkdirSync(tools.cache, { mode: 0o700 });
    const optimize = optimizer(build);
    const { ir } = optimize(tools);
    const again = () => [optimize(tools).ir === ir, build.read("runs").length];
    expect(again()).toEqual([true, 1]);
    const [file] = readdirSync(tools.cache).map((name) => join(tools.cache, name));
    writeFileSync(file, readFileSync(file, "utf8").replace("syscall", "ud2"));
    expect([again(), again()]).toEqual([
      [true, 2],
      [true, 2],
    ]);
    succeeded(build.run("chmod", ["o+w", "cache"]));
    expect(again()).toEqual([true, 3]);
  });

  test("is kept as a finished library, until the bundle or a C file changes", () => {
    const build = new RuntimeBuild();
    const real = runtimeTools(`${toolchain.version}`);
    const [sources, cache, bundle] = ["sources", "cache", "bundle"].map((name) => join(build.path, name));
    cpSync(real.sources, sources, { recursive: true });
    mkdirSync(cache, { mode: 0o700 });
    writeFileSync(bundle, "");
    const optimize = optimizer(build);
    const { ir } = optimize(real);
    const kept = (ending) => readdirSync(cache).flatMap((name) => (name.endsWith(ending) ? join(cache, name) : []));
    const again = () => {
      for (const file of kept(".ll")) rmSync(file);
      return { isSame: optimize({ ...real, sources, cache, bundle }).ir === ir, compiled: kept(".ll").length };
    };
    const [madeAnew, recalled] = [1, 0].map((compiled) => ({ isSame: true, compiled }));
    expect([again(), again()]).toEqual([madeAnew, recalled]);
    const [library] = kept(".json");
    writeFileSync(library, readFileSync(library, "utf8").replace("syscall", "ud2"));
    expect([again(), again()]).toEqual([madeAnew, recalled]);
    appendFileSync(bundle, "later");
    expect([again(), again()]).toEqual([madeAnew, recalled]);
    appendFileSync(join(sources, "runtime.h"), "enum { later };\n");
    expect(again()).toEqual({ isSame: false, compiled: 1 });
    expect(kept(".json")).toEqual([library]);
  });

  test("of another version has other names", () => {
    const build = new RuntimeBuild();
    const real = runtimeTools(`${toolchain.version}`);
    const sources = join(build.path, "sources");
    cpSync(real.sources, sources, { recursive: true });
    appendFileSync(join(sources, "runtime.h"), "enum { later };\n");
    const optimize = optimizer(build);
    const [ours, theirs] = [real, { clang: real.clang, sources }].map((tools) =>
      optimize(tools).ir.match(/__hedron_\w+/g),
    );
    expect(ours.filter((name) => theirs.includes(name))).toEqual([]);
  });

  test("is named as the cause if no clang compiles it", () => {
    const optimize = optimizer(new RuntimeBuild());
    expect(optimize(undefined).remarks).toContain("there is no clang to compile it");
    expect(optimize({ ...runtimeTools(), clang: "/missing/clang" }).remarks).toMatch(/could not compile: .*ENOENT/);
  });
});
