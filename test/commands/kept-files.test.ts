/** The commands that repeat a user's build leave every file of it as it is. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { byColumns, kernelOf, main } from "../../packages/registration/test/programs.ts";
import { withCcache } from "../support/caches.ts";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";

const clang = requireTool(toolchain, "clang");
const kernel = kernelOf(byColumns);
const listing = "find . ! -name hedron-tuning.json ! -type d -printf '%p %s %T@ %l\\n' | sort";

test.each(["bench --rounds=2", "tune -polly-optimizer=none"])("%s --build writes through no link", (command) =>
  withCcache({ "k.c": kernel, "main.c": main }, async ({ folder, shell }) => {
    await shell(`mkdir -p project/own outside/out outside/deep; mv k.c main.c project; echo mine > project/own/a
      for name in out/program file deep/a; do echo mine > outside/$name; done
      ln -s ../deep outside/out/further; ln -s "$PWD/project/own" outside/out/back; ln -s . outside/out/self
      cd project; ln -s "$PWD/../outside/out" out; ln -s "$PWD/own" absolute; ln -s own relative
      ln -s "$PWD/../outside/file" file; ln -s "$PWD/../outside/absent" awaited; ln -s "$PWD/out/../deep" through
      ln -s circle circle; ln -s none/../false false; ln -s /dev/null null`);
    writeFileSync(
      join(folder, "project/build.sh"),
      `$CC -O3 k.c main.c -o out/program
      for name in file awaited out/further/a through/b absolute/a out/back/b null; do echo built > "$name"; done
      [ "$(cat relative/a own/b through/a out/self/further/b | uniq -c | xargs)" = "4 built" ] && [ -c null ]`,
    );
    const before = await shell(listing);
    const { stdout } = await shell(`cd project; hedron ${command} --build 'sh -e build.sh' --run out/program`);
    expect(stdout).toContain("out/program");
    expect(await shell(listing)).toEqual(before);
  }),
);

test("bench --build copies names that are not UTF-8", () =>
  withCcache({ "k.c": kernel, "main.c": main }, async ({ shell }) => {
    await shell(`name=$(printf 'caf\\351'); mkdir "$name"; mv k.c "$name"; ln -s "$PWD/$name" link`);
    const { stdout } = await shell("hedron bench --rounds=2 --build '$CC -O3 caf*/k.c link/../main.c' --run ./a.out");
    expect(stdout).toContain("outputs match");
  }));

test("bench --build does not reach the original through CMake's cache", () => {
  const lists = "cmake_minimum_required(VERSION 3.21)\nproject(p C)\nadd_executable(p k.c main.c)\n";
  return withCcache({ "k.c": kernel, "main.c": main, "CMakeLists.txt": lists }, async ({ shell }) => {
    await shell(`CC=${clang} cmake -B build; cmake --build build`);
    const before = await shell(listing);
    const build = "cmake --build build --clean-first; cmake -B build && cmake --build build";
    expect((await shell(`hedron bench --rounds=2 --build '${build}' --run build/p`)).stdout).toContain("outputs match");
    expect(await shell(listing)).toEqual(before);
  });
});

/** Runs the compile, and then `explain` on its entry. */
function explainAfterBuild(source, text, compiler, flags, prepare = "true") {
  return withCcache({ [source]: text }, async ({ folder, shell }) => {
    await shell(`mkdir out; ${prepare}`);
    const words = (await shell(`echo ${flags}`)).stdout.trim();
    const command = `${compiler} -O3 -o out/k.o ${words} -c ${source}`;
    writeFileSync(join(folder, "compile_commands.json"), JSON.stringify([{ directory: ".", file: source, command }]));
    await shell(command);
    const before = await shell(listing);
    const { nests } = JSON.parse((await shell("hedron explain --json .")).stdout);
    expect(nests).toMatchObject([{ transformation: expect.anything() }]);
    expect(await shell(listing)).toEqual(before);
  });
}

test.each([
  "-foptimization-record-file=out/records -fproc-stat-report=out/times -save-stats -fsave-optimization-record",
  "-flto=thin -fthin-link-bitcode=out/k.min -gsplit-dwarf -dumpdir out/ -fstack-usage --coverage -ftime-trace=out",
  "-Xclang -dependency-file -Xclang out/k.d -Xclang -MT -Xclang k.o -Xclang -opt-record-file -Xclang out/records",
  "--write-dependencies -MF out/k.d -MJ out/k.json -gen-cdb-fragment-path out -serialize-diagnostics out/k.dia",
  "-Xclang -stats-file=out/stats -ftime-report -mllvm -info-output-file=out/times -Xclang -header-include-file -Xclang out/h",
  "-fmodules -fmodules-cache-path=out/modules -include stddef.h --output=out/k.o",
])("explain writes none of the outputs of %s", (flags) => explainAfterBuild("k.c", kernel, clang, flags));

test("explain leaves a C++ module's interface", () =>
  explainAfterBuild(
    "k.cppm",
    `export module k;\n${kernel.replaceAll("restrict ", "")}`,
    clang,
    "-std=c++20 -fmodule-output=out/k.pcm",
  ));

test("explain leaves the files that the optimizer's options name", () =>
  explainAfterBuild("k.c", kernel, "hedron-cc", "-polly-export -polly-dump-after -hedron-tuning-log=out/log"));

test("explain reads Fortran modules from the build's folder, and writes none", () => {
  const flang = requireTool(toolchain, "flang");
  const source = `      module k
      use sizes
      contains
      subroutine scale(a)
      real(8) a(n, n)
      do i = 1, n
      do j = 1, n
      a(i, j) = a(i, j) + j
      end do
      end do
      end subroutine
      end
`;
  const prepare = `printf 'module sizes\\ninteger, parameter :: n = 900\\nend\\n' > s.f90; ${flang} -J out -c s.f90`;
  return explainAfterBuild("k.for", source, flang, "-J out", prepare);
});

test("explain takes the options that the flags of an entry carry", () =>
  withCcache({ "k.c": kernel }, async ({ folder, shell }) => {
    const command = `cc -O3 ${(await shell("hedron flags -polly-only-func=other")).stdout} -c -- k.c`;
    writeFileSync(join(folder, "compile_commands.json"), JSON.stringify([{ directory: ".", file: "k.c", command }]));
    expect((await shell("hedron explain .")).stdout).not.toContain("New loops");
    expect((await shell("hedron explain . -polly-only-func=kernel")).stdout).toContain("New loops");
  }));

test.each(["k.txt", "k", "k.h", "k.s"])("explain refuses %s, which it cannot compile", (name) =>
  inFolder({ [name]: kernel }, async ({ hedron }) => {
    const refusal = expect.stringContaining(`hedron: error: cannot explain ${name}: `);
    expect(await hedron(["explain", name])).toEqual({ status: 1, stdout: "", stderr: refusal });
  }),
);

test("explain takes a source of any name once it has the language", () =>
  inFolder({ "k.txt": kernel }, async ({ hedron }) => {
    expect((await hedron(["explain", "k.txt", "--", "-x", "c"])).stdout).toContain("New loops");
  }));
