/** A compiler command that needs Node's answer still hands the compiler all that it was given. */
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseTrace, requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { byColumns, kernelOf, main } from "../../packages/registration/test/programs.ts";
import { withCcache } from "../support/caches.ts";
import { toolchain } from "../support/programs.ts";

const clang = requireTool(toolchain, "clang");
const files = { "k.c": kernelOf(byColumns), "main.c": main, "k.h": "int f(void);\n" };
/** An option among the arguments rules out the shortcut. */
const cc = "hedron-cc -hedron-trace";
const threaded = `${cc} -Werror -polly-parallel -polly-process-unprofitable`;
const ranNewCode = [expect.objectContaining({ new: 1, fallback: 0 })];

test.each([
  ["arguments", `${cc} -E -P "-DWORD=\\"$word\\"" "$word.c"`],
  ["arguments after --llvm", `hedron --llvm ${toolchain.version} cc -polly -E -P "-DWORD=\\"$word\\"" "$word.c"`],
  ["a response file", `printf %s "-polly -E -P '-DWORD=\\"$word\\"' $word.c" > "$word"; ${cc} "@$word"`],
  ["the environment", `mkdir "$word"; echo "\\"$word\\"" > "$word/w.h"; CPATH=$word ${cc} -E -P -include w.h k.h`],
])("bytes that are not UTF-8 stay as they are in %s", (_, command) =>
  withCcache(files, async ({ folder, shell }) => {
    await shell(`word=$(printf 'caf\\351-\\303\\251'); echo WORD > "$word.c"; ${command} > out`);
    expect(readFileSync(join(folder, "out"), "latin1")).toContain('"caf\xe9-\xc3\xa9"');
  }),
);

test("descriptors stay open, also beside a response file that is too long for a command line", () =>
  withCcache(files, async ({ folder, shell }) => {
    writeFileSync(join(folder, "long"), `-hedron-trace -O3 -DLONG=${"x".repeat(200_000)}`);
    await shell(`${cc} -c k.c -MMD -MF /dev/fd/3 3> three; hedron-cc @long -c k.c -MMD -MF /dev/fd/9 9> nine`);
    for (const name of ["three", "nine"]) expect(readFileSync(join(folder, name), "utf8")).toBe("k.o: k.c\n");
    expect(parseTrace((await shell(`${clang} k.o main.c; ./a.out`)).stderr)).toEqual(ranNewCode);
  }));

test("a Node that needs LD_LIBRARY_PATH gets it", () =>
  withCcache(files, async ({ folder, shell }) => {
    const script = `#!/bin/sh\n[ "$LD_LIBRARY_PATH" = /opt/node/lib ] && exec '${process.execPath}' "$@"\n`;
    writeFileSync(join(folder, "node"), script, { mode: 0o755 });
    const env = { HEDRON_NODE: join(folder, "node"), LD_LIBRARY_PATH: "/opt/node/lib" };
    expect(parseTrace((await shell(`${cc} -O3 k.c main.c; ./a.out`, env)).stderr)).toEqual(ranNewCode);
  }));

test.each(["k.h", "-x c-header k.c", "-flto=thin -xc++-header k.h", "-target x86_64-linux-gnu k.h"])(
  "precompiling %s links nothing",
  (input) =>
    withCcache(files, async ({ folder, shell }) => {
      await shell(`${threaded} ${input} -o k.pch`);
      expect(readFileSync(join(folder, "k.pch"), "latin1")).toMatch(/^CPCH/);
    }),
);

test("the OpenMP runtime is linked after inputs that follow --", () =>
  withCcache(files, async ({ shell }) => {
    const { stdout, stderr } = await shell(`${threaded} -O3 -Wl,--as-needed -- k.c main.c; nm -u a.out; ./a.out`);
    expect(stdout).toContain("GOMP_parallel");
    expect(parseTrace(stderr).filter(({ file }) => file === "k.c")).toEqual(ranNewCode);
  }));

test("-cc1 loads Hedron, and -cc1as is left alone", () =>
  withCcache(files, async ({ shell }) => {
    const triple = `-triple $(${clang} -dumpmachine)`;
    await shell(`hedron-cc -cc1 ${triple} -O3 -polly-parallel -hedron-trace -mrelocation-model pic -S k.c -o k.s`);
    await shell(`hedron-cc -cc1as ${triple} -filetype obj k.s -o k.o`);
    expect(parseTrace((await shell(`${clang} k.o main.c -lgomp; ./a.out`)).stderr)).toEqual(ranNewCode);
  }));

test.each(["-mllvm -polly-prevect-width=256", "-mllvm -polly-prevect-width -mllvm 0x100"])("%s compiles", (flags) =>
  withCcache(files, async ({ shell }) => {
    const { stderr } = await shell(`${cc} -O3 -mllvm -polly ${flags} k.c main.c; ./a.out`);
    expect(parseTrace(stderr)).toEqual(ranNewCode);
  }),
);

test("ccache's links on the PATH do not hide the compiler", () =>
  withCcache(files, async ({ folder, shell }) => {
    // As on Debian, where /usr/bin has ccache and a link to the default clang, and /usr/lib/clang has every version.
    for (const name of ["usr/bin", "usr/lib/ccache", `usr/lib/clang/${toolchain.version}`])
      mkdirSync(join(folder, name), { recursive: true });
    await shell(`cp "$(command -v ccache)" usr/bin; ln -s ../../bin/ccache usr/lib/ccache/clang-${toolchain.version}`);
    symlinkSync(clang, join(folder, "usr/bin/clang"));
    const { stderr } = await shell(`PATH=$PWD/usr/lib/ccache:$PATH; ${cc} -O3 k.c main.c; ./a.out`);
    expect(parseTrace(stderr)).toEqual(ranNewCode);
  }));
