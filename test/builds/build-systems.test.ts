/** The example project, built by Make, CMake and Meson as its comments say. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parseTrace, requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const clang = requireTool(toolchain, "clang");
const traced = "-hedron-strict -hedron-trace";

function inProject(use) {
  return inFolder({}, async ({ folder, run }) => {
    cpSync(inCheckout("examples"), folder, { recursive: true });
    const PATH = inCheckout("node_modules/.bin") + delimiter + process.env.PATH;
    const shell = async (command, env = {}) => {
      const settings = { PATH, CCACHE_DIR: join(folder, "ccache"), HEDRON_OPTIONS: traced, ...env };
      const result = await run("sh", ["-c", `cd project && ${command}`], { env: settings });
      expect(result.status, result.stdout + result.stderr).toBe(0);
      return result;
    };
    const expectOptimized = async (program) => {
      const plain = await shell(`${clang} -O3 main.c gram.c -o plain && ./plain`);
      const { stdout, stderr } = await shell(program);
      expect(stdout).toBe(plain.stdout);
      expect(parseTrace(stderr)).toContainEqual(expect.objectContaining({ line: 5, new: 1, fallback: 0 }));
    };
    /** How many compiles of the command ccache answered, and how many it did not. */
    const cached = async (command, env) => {
      await shell(`ccache -z && ${command}`, env);
      const { stdout } = await shell("ccache --print-stats");
      const count = (name) => Number(new RegExp(`^${name}\\t(\\d+)`, "m").exec(stdout)[1]);
      return { hits: count("direct_cache_hit") + count("preprocessed_cache_hit"), misses: count("cache_miss") };
    };
    await use({ project: join(folder, "project"), shell, expectOptimized, cached });
  });
}

test.each([
  ["hedron cc", "-O3"],
  ["hedron-cc", "-O3 -flto=thin"],
])("make CC='%s' CFLAGS='%s'", (compiler, flags) =>
  inProject(async ({ project, shell, expectOptimized }) => {
    await shell(`make CC='${compiler}' CFLAGS='${flags}'`);
    await expectOptimized("./gram");
    expect(readFileSync(join(project, "gram.d"), "utf8")).toBe("gram.o: gram.c gram.h\n");
  }),
);

test("ccache hits, and misses when the options change", () =>
  inProject(async ({ expectOptimized, cached }) => {
    const make = "make clean && CCACHE_COMPILERCHECK='hedron fingerprint' make CC='ccache hedron-cc' CFLAGS=-O3";
    expect(await cached(make, { HEDRON_OPTIONS: "-hedron-strict" })).toEqual({ hits: 0, misses: 2 });
    expect(await cached(make)).toEqual({ hits: 0, misses: 2 });
    expect(await cached(make)).toEqual({ hits: 2, misses: 0 });
    await expectOptimized("./gram");
  }));

/** Two valid tuning files that differ. */
const tunings = ['{"version":1,"nests":[]}', '{ "version": 1, "nests": [] }'];

test("ccache misses when the tuning file changes", () =>
  inProject(async ({ project, cached }) => {
    const make = "make clean && CCACHE_COMPILERCHECK='hedron fingerprint' make CC='ccache hedron-cc' CFLAGS=-O3 gram.o";
    const misses = [];
    for (const text of [...tunings, tunings[0]]) {
      writeFileSync(join(project, "tuning.json"), text);
      misses.push((await cached(make, { HEDRON_OPTIONS: "-hedron-tuning=tuning.json" })).misses);
    }
    expect(misses).toEqual([1, 1, 0]);
  }));

test("the fingerprint follows the files that the options name", () =>
  inProject(async ({ project, shell }) => {
    const env = { HEDRON_OPTIONS: "-hedron-load=pass.ts -polly-import" };
    const prints = [];
    for (const [file, text] of [
      ["pass.ts", "1"],
      ["pass.ts", "2"],
      ["f.jscop", "1"],
      ["f.jscop", "2"],
      ["notes", "1"],
    ]) {
      writeFileSync(join(project, file), text);
      prints.push((await shell("hedron fingerprint", env)).stdout);
    }
    expect(prints.map((print) => prints.indexOf(print))).toEqual([0, 1, 2, 3, 3]);
  }));

const configure = (options, more = "") =>
  `CC=${clang} cmake -B build -DCMAKE_BUILD_TYPE=Release -DHedron_DIR="$(hedron cmake-dir)" -DGRAM_OPTIONS='${options}' ${more}`;
const noOptions = { HEDRON_OPTIONS: "" };

test("hedron_optimize handles ThinLTO and threads", () =>
  inProject(async ({ shell, expectOptimized }) => {
    await shell(
      configure(`${traced} -polly-parallel -polly-process-unprofitable`, "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"),
    );
    expect((await shell("cmake --build build --verbose", noOptions)).stdout).toContain("-flto=thin");
    await expectOptimized("build/gram");
    expect((await shell("grep -c GOMP_parallel build/gram")).stdout).toMatch(/^[1-9]/);
  }));

test("hedron_optimize rebuilds through ccache when the options change", () =>
  inProject(async ({ shell, expectOptimized, cached }) => {
    const build = "cmake --build build";
    await shell(configure(`${traced} -hedron-bisect=0`, "-DCMAKE_C_COMPILER_LAUNCHER=ccache"));
    expect(await cached(build, noOptions)).toEqual({ hits: 0, misses: 2 });
    await shell(configure(traced));
    expect(await cached(build, noOptions)).toEqual({ hits: 0, misses: 2 });
    expect(await cached(`${build} --clean-first`, noOptions)).toEqual({ hits: 2, misses: 0 });
    await expectOptimized("build/gram");
  }));

test("hedron_optimize finds the tuning file beside the sources, and rebuilds when it changes", () =>
  inProject(async ({ project, shell, cached }) => {
    writeFileSync(join(project, "my tuning.json"), tunings[0]);
    await shell(configure("-hedron-tuning=my tuning.json -hedron-strict", "-DCMAKE_C_COMPILER_LAUNCHER=ccache"));
    await shell("cmake --build build", noOptions);
    writeFileSync(join(project, "my tuning.json"), tunings[1]);
    expect(await cached("cmake --build build", noOptions)).toEqual({ hits: 0, misses: 2 });
  }));

test("Meson probes hedron cc, builds with it, and follows its dependency files", () =>
  inProject(async ({ shell, expectOptimized }) => {
    const { stdout } = await shell('CC="hedron cc" meson setup build --buildtype=release && meson compile -C build');
    expect(stdout).toContain(`hedron cc (clang ${toolchain.version}.`);
    await expectOptimized("build/gram");
    expect((await shell("ninja -C build -t deps")).stdout).toContain("../gram.h");
  }));

test("hedron-cc passes CMake's probes of a compiler", () =>
  inProject(async ({ project, shell, expectOptimized }) => {
    writeFileSync(
      join(project, "CMakeLists.txt"),
      "cmake_minimum_required(VERSION 3.21)\nproject(gram C)\nadd_executable(gram main.c gram.c)\n",
    );
    const { stdout } = await shell("CC=hedron-cc cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build");
    expect(stdout).toContain(`identification is Clang ${toolchain.version}.`);
    await expectOptimized("build/gram");
  }));
