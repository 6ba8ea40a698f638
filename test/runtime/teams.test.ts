/** A team of threads acts as its caller would alone, on every target, and no fork makes it hang. */
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { findLibomp } from "../../packages/cli/src/toolchain/libomp.ts";
import { clangPath, succeeded } from "../../packages/registration/test/hosts.ts";
import { crossTargets, RuntimeBuild, source } from "../support/runtime-builds.ts";

const threaded = [
  "-polly-parallel",
  "-polly-parallel-force",
  "-polly-process-unprofitable",
  "-polly-scheduling=static",
];
const libomp = findLibomp(clangPath);

describe.each([
  { backend: "GNU", library: ["-lgomp"] },
  { backend: "LLVM", library: [`-Wl,${libomp},-rpath,${dirname(libomp)}`] },
])("the $backend back end", ({ backend, library }) => {
  const options = [...threaded, `-polly-omp-backend=${backend}`];

  test("starts a team after a fork only if the parent had no threads", () => {
    const build = new RuntimeBuild();
    build.optimize([source("product.c"), "-c"], options);
    build.optimize([source("product.c"), "-DNAME=other", "-shared", "-fPIC", "-o", "library.so", ...library], options);
    build.link(source("forks.c"), "product.o", ...library);
    const expected = {
      "nest fork nest fork nest": "team alone alone",
      "openmp fork nest": "alone",
      "library fork nest library": "team alone alone",
      "nest fork library": "team alone",
      "openmp fork library": "alone",
      "nest raw-fork nest": "team alone",
      "fork fork nest fork nest": "team alone",
    };
    for (const [steps, teams] of Object.entries(expected)) {
      const { stdout } = build.run("./program", steps.split(" "), { env: build.variables });
      expect(stdout, steps).toBe(teams.replace(/(\w+) ?/g, "right $1;"));
    }
  });

  // Other processors need not trap, and have no x87 unit.
  test.runIf(process.arch === "x64").each(["double", "long double"])("hands over flags and traps of %s", (type) => {
    const build = new RuntimeBuild();
    build.optimize([source("quotients.c"), "-c", `-DREAL=${type}`], options);
    build.link(source("float-flags.c"), "quotients.o", `-DREAL=${type}`, "-lm", ...library);
    expect(succeeded(build.run("./program", [], { env: build.variables })).stdout.split("\n")).toEqual([
      "first:",
      "by zero: zero",
      "after that:",
      "the caller's own: zero invalid",
      "a helper's own:",
      "trapping:",
      "left in helpers: 0",
      "trap in the helper",
      "",
    ]);
  });

  test.each(["thread", "memory"])("is clean under the %s sanitizer", (sanitizer) => {
    const build = new RuntimeBuild();
    // Any program that uses libomp needs this, for the locks inside it.
    if (backend === "LLVM") build.variables.TSAN_OPTIONS = "ignore_noninstrumented_modules=1";
    const flag = `-fsanitize=${sanitizer}`;
    expect(build.optimize([source("product.c"), "-c", flag], ["-hedron-trace", ...options])).toContain("threaded");
    build.link(source("forks.c"), "product.o", flag, ...library);
    expect(build.runTraced("nest", "nest")).toBe("right team;right team;");
  });
});

test.each(crossTargets)("on $name, members take the caller's modes and give their flags", ({ flags, emulator }) => {
  const build = new RuntimeBuild();
  build.optimize([source("quotients.c"), "-c", ...flags], threaded);
  build.linkWithoutLibrary(source("bare-team.c"), "quotients.o", ...flags);
  expect(build.run(emulator, ["./program"]).status).toBe(0);
});

test.each([
  ["arm64-apple-macos", true],
  ["x86_64-apple-darwin", true],
  ["x86_64-pc-windows-msvc", true],
  ["aarch64-w64-windows-gnu", true],
  ["powerpc64-unknown-freebsd", true],
  ["aarch64-linux-android", true],
  ["mips64el-linux-gnuabi64", false],
  ["powerpc64-ibm-aix", false],
  ["riscv64-none-elf", false],
])("-polly-parallel builds for %s", (triple, hasThreads) => {
  const build = new RuntimeBuild();
  build.optimize([source("product.c"), "-c", "-o", "product.o", `--target=${triple}`], threaded);
  expect(build.undefinedIn("product.o").some((name) => name.endsWith("GOMP_parallel"))).toBe(hasThreads);
});

test.each(["sparcv9-linux-gnu", "wasm64-unknown-emscripten", "wasm64"])(
  "-polly-parallel builds for %s, whose nests stay as they are",
  (triple) => {
    const build = new RuntimeBuild();
    const args = [source("product.c"), "-c", "-o", "product.o", `--target=${triple}`];
    succeeded(build.clang(args, { options: threaded }));
    expect(build.undefinedIn("product.o").filter((name) => /omp/i.test(name))).toEqual([]);
  },
);
