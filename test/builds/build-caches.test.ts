/** No build cache gives back an object that was made with other settings, and each still hits. */
import { appendFileSync, cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseTrace, pluginPath, requireTool } from "@hedron/cli";
import { beforeAll, describe, expect, test } from "vitest";
import { byColumns, kernelOf, main } from "../../packages/registration/test/programs.ts";
import { withCcache } from "../support/caches.ts";
import { inCheckout } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const clang = requireTool(toolchain, "clang");
const files = {
  "k.c": kernelOf(byColumns, "__attribute__((noinline))"),
  "main.c": main,
  "tuning.json": '{"version":1,"nests":[]}',
  "pass.ts": 'import { name } from "./name.ts";\nexport default { name, register() {} };\n',
  "name.ts": 'export const name = "mine";\n',
};
const compile = "-O3 -MD -c k.c";
const ranNewCode = expect.objectContaining({ file: "k.c", new: 1, fallback: 0 });

// ccache hashes what the preprocessor prints, and the compile that builds the bridge says so.
beforeAll(() => pluginPath(toolchain).then(() => {}), 600_000);

/** A copy of Hedron that a test may change. Its bridge is the real one, which spares a compile. */
async function installCopy(folder) {
  for (const part of [
    "cli/bin",
    "cli/dist",
    "cli/launcher",
    "codegen/runtime",
    "registration/dist",
    "registration/native",
  ])
    cpSync(inCheckout(`packages/${part}`), join(folder, "copy/packages", part), { recursive: true });
  writeFileSync(join(folder, "copy/package.json"), '{"type":"module"}');
  symlinkSync(inCheckout("node_modules"), join(folder, "copy/node_modules"));
  mkdirSync(join(folder, "bin"));
  for (const name of ["hedron", "hedron-cc"])
    symlinkSync(join(folder, `copy/packages/cli/bin/${name}.js`), join(folder, "bin", name));
  const PATH = `${folder}/bin:${await installLlvm(folder, toolchain.version)}:${process.env.PATH}`;
  return { PATH, HEDRON_CACHE: join(folder, "cache") };
}

/** Another installation of LLVM, which runs the one under test. */
async function installLlvm(folder, version) {
  const parts = {
    "bin/clang": `#!/bin/sh\nexec '${clang}' "$@"\n`,
    "bin/clang++": `#!/bin/sh\nfor last; do :; done; cp '${await pluginPath(toolchain)}' "$last"\n`,
    "include/llvm/Passes/PassBuilder.h": "",
    [`lib/clang/${version}/README`]: "",
  };
  for (const [name, text] of Object.entries(parts)) {
    mkdirSync(dirname(join(folder, `llvm-${version}`, name)), { recursive: true });
    writeFileSync(join(folder, `llvm-${version}`, name), text, { mode: 0o755 });
  }
  return join(folder, `llvm-${version}/bin`);
}

describe.each([
  ["the launcher", (options) => `HEDRON_OPTIONS='${options}' ccache hedron-cc ${compile}`],
  ["the launcher with arguments", (options) => `ccache hedron cc ${options} ${compile}`],
  ["exported options", (options) => `export HEDRON_OPTIONS='${options}'; ccache ${clang} $(hedron flags) ${compile}`],
  ["the options of hedron flags", (options) => `ccache ${clang} $(hedron flags ${options}) ${compile}`],
])("ccache with %s", (_, command) => {
  test("gives the object of the options", () =>
    withCcache(files, async ({ shell, outcome }) => {
      const traces = [];
      for (const expected of ["miss", "hit"])
        for (const options of ["-hedron-trace -hedron-bisect=0", "-hedron-trace"]) {
          expect(await outcome(command(options))).toBe(expected);
          traces.push(parseTrace((await shell(`${clang} k.o main.c; ./a.out`)).stderr));
        }
      expect(traces).toEqual([[], [ranNewCode], [], [ranNewCode]]);
    }));

  test.each([
    ["-hedron-tuning=tuning.json", "tuning.json", "\n"],
    ["-hedron-load=pass.ts", "name.ts", "export const more = String(1);\nconsole.assert(more);\n"],
    ["-polly-import", "kernel___a---b.jscop", "{}"],
  ])("misses under %s when %s changes", (options, file, more) =>
    withCcache(files, async ({ folder, outcome }) => {
      const twice = async () => [await outcome(command(options)), await outcome(command(options))];
      expect(await twice()).toEqual(["miss", "hit"]);
      appendFileSync(join(folder, file), more);
      expect(await twice()).toEqual(["miss", "hit"]);
    }),
  );

  test("misses when Hedron changes", () =>
    withCcache(files, async ({ folder, shell, outcome }) => {
      const env = await installCopy(folder);
      await shell("hedron plugin-path", env);
      const twice = async () => [await outcome(command(""), env), await outcome(command(""), env)];
      expect(await twice()).toEqual(["miss", "hit"]);
      for (const file of ["registration/dist/serve.cjs", "codegen/runtime/scratch.c"]) {
        appendFileSync(join(folder, "copy/packages", file), "\n");
        expect(await twice(), file).toEqual(["miss", "hit"]);
      }
    }));

  test("runs a compile that must write other files", () =>
    withCcache(files, async ({ shell }) => {
      for (const _ of [1, 2]) await shell(`${command("-polly-export")}; rm *.jscop`);
    }));
});

test("ccache misses when the launcher's LLVM changes", () =>
  withCcache(files, async ({ folder, shell, outcome }) => {
    const bins = [await installLlvm(folder, 30), await installLlvm(folder, 31), inCheckout("node_modules/.bin")];
    const env = { PATH: [...bins, process.env.PATH].join(":"), HEDRON_CACHE: join(folder, "cache") };
    await shell("hedron plugin-path --llvm 30", env);
    const outcomes = [];
    for (const version of [30, 31, 30])
      outcomes.push(await outcome(`HEDRON_LLVM=${version} ccache hedron-cc ${compile}`, env));
    expect(outcomes).toEqual(["miss", "miss", "hit"]);
  }));

test("ccache does not keep the plain loops of a compile that was given no Node", () =>
  withCcache(files, async ({ outcome }) => {
    const command = `ccache hedron-cc ${compile}`;
    expect(await outcome(command, { HEDRON_OPTIONS: "", HEDRON_NODE: "/absent" })).toBe("miss");
    expect(await outcome(command, { HEDRON_OPTIONS: "" })).toBe("miss");
  }));

test("the fingerprint changes no text, macro or dependency file", () =>
  withCcache(files, async ({ folder, shell }) => {
    for (const flags of ["-E -P", "-E -P -C", "-E -dM", "-M", "-E -P -x assembler-with-cpp"]) {
      const textBy = async (compiler) => (await shell(`${compiler} -Werror -Wunused-macros ${flags} k.c`)).stdout;
      expect(await textBy("hedron-cc"), flags).toBe(await textBy(clang));
    }
    await shell("hedron-cc -E k.c > k.i; hedron-cc -Werror -c k.i");
    await shell("hedron-cc -E -frewrite-includes k.c > whole.c; hedron-cc -Werror -c whole.c");
    await shell("ccache hedron-cc -O3 -MMD -c k.c");
    expect(readFileSync(join(folder, "k.d"), "utf8")).toBe("k.o: k.c\n");
  }));

test.each([
  [{}, /^ok +ccache/m],
  [{ CCACHE_DEPEND: "1" }, /^warning +ccache +.*stale.* depend_mode/m],
  [{ CCACHE_SLOPPINESS: "pch_defines,time_macros" }, /^warning +ccache +.*stale.* time_macros/m],
  [{ CCACHE_IGNOREHEADERS: inCheckout("packages") }, /^warning +ccache +.* ignore_headers_in_manifest/m],
  [{ CCACHE_IGNOREOPTIONS: "-fpass-*" }, /^warning +ccache +.* ignore_options/m],
  [{ CCACHE_SLOPPINESS: "time_macros", CCACHE_NODIRECT: "1" }, /^ok +ccache/m],
])("doctor judges ccache under %j", (env, verdict) =>
  withCcache(files, async ({ shell }) => expect((await shell("hedron doctor", env)).stdout).toMatch(verdict)),
);

test.each([
  ["the launcher", (options) => `hedron-cc ${options}`],
  ["hedron flags", (options) => `${clang} $(hedron flags --lto ${options})`],
])("the linker's ThinLTO cache tells a plain link from those of %s", (_, linker) =>
  withCcache(files, async ({ shell }) => {
    await shell(`${clang} -O3 -g -flto=thin -c k.c main.c`);
    const links = [clang, linker("-hedron-trace"), linker("-hedron-trace -hedron-bisect=0")];
    const [traces, entries] = [[], []];
    for (const link of [...links, ...links]) {
      const flags = "-O3 -flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=thin k.o main.o";
      const { stdout, stderr } = await shell(`${link} ${flags}; ./a.out > /dev/null; ls thin | grep -c llvmcache-`);
      traces.push(parseTrace(stderr).filter(({ file }) => file === "k.c"));
      entries.push(Number(stdout));
    }
    expect(traces).toEqual([[], [ranNewCode], [], [], [ranNewCode], []]);
    expect(entries).toEqual([2, 4, 6, 6, 6, 6]);
  }),
);

describe.each(["Unix Makefiles", "Ninja"])("hedron_optimize with %s", (generator) => {
  const lists = (language, sources) =>
    `cmake_minimum_required(VERSION 3.21)\nproject(p ${language})\nfind_package(Hedron REQUIRED)\n` +
    `add_executable(p ${sources})\ntarget_compile_options(p PRIVATE -O3)\nhedron_optimize(p OPTIONS \${OPTIONS})\n`;
  const configure = (options, more = "") =>
    `cmake -B build -G '${generator}' -DHedron_DIR="$(hedron cmake-dir)" -DOPTIONS="${options}" ${more}`;
  const traceOf = async (shell, command) =>
    parseTrace((await shell(`${command}; cmake --build build; build/p`)).stderr).filter((count) => count.new > 0);

  test("rebuilds Fortran when the options change", () => {
    const source = `program p
  real(8), save :: a(300, 300)
  integer :: i, j
  call random_number(a)
  do i = 1, 300
    do j = 1, 300
      a(i, j) = a(i, j) + j
    end do
  end do
  print *, a(7, 9) > 9
end
`;
    return withCcache({ "p.f90": source, "CMakeLists.txt": lists("Fortran", "p.f90") }, async ({ shell }) => {
      const flang = `-DCMAKE_Fortran_COMPILER=${requireTool(toolchain, "flang")}`;
      const traced = "-hedron-trace -polly-process-unprofitable";
      expect(await traceOf(shell, configure(`${traced} -hedron-bisect=0`, flang))).toEqual([]);
      expect(await traceOf(shell, configure(traced))).toMatchObject([{ new: 1, fallback: 0 }]);
    });
  });

  const project = { ...files, "CMakeLists.txt": lists("C", "k.c main.c") };

  test("rebuilds when a pass's import or a JSCoP file changes, and only then", () =>
    withCcache(project, async ({ folder, shell }) => {
      mkdirSync(join(folder, "scops"));
      const options = "-hedron-load=$PWD/pass.ts -polly-import -polly-import-jscop-dir=$PWD/scops";
      await shell(`${configure(options, `-DCMAKE_C_COMPILER=${clang}`)}; cmake --build build`);
      const rebuilds = async (change) => /Building C/.test((await shell(`${change}; cmake --build build`)).stdout);
      expect(await rebuilds("echo 'console.assert(name);' >> name.ts")).toBe(true);
      expect(await rebuilds("echo '{}' > scops/a.jscop")).toBe(true);
      expect(await rebuilds("echo >> scops/a.jscop")).toBe(true);
      expect(await rebuilds("touch scops/notes")).toBe(false);
    }));

  test("gets new code from a ThinLTO cache when the options change", () =>
    withCcache(project, async ({ shell }) => {
      const thin = `-DCMAKE_C_COMPILER=${clang} -DCMAKE_C_FLAGS='-O3 -flto=thin -fuse-ld=lld -Wl,--thinlto-cache-dir=thin'`;
      expect(await traceOf(shell, configure("-hedron-trace -hedron-bisect=0", thin))).toEqual([]);
      expect(await traceOf(shell, configure("-hedron-trace"))).toContainEqual(expect.objectContaining({ new: 1 }));
    }));
});

test("ccache gives the object of the options for preprocessed source too", () =>
  withCcache(files, async ({ shell }) => {
    await shell(`${clang} -E k.c -o k.i`);
    const traces = [];
    for (const options of ["-hedron-trace -hedron-bisect=0", "-hedron-trace"]) {
      const { stderr } = await shell(
        `HEDRON_OPTIONS='${options}' ccache hedron-cc -O3 -c k.i; ${clang} k.o main.c; ./a.out`,
      );
      traces.push(parseTrace(stderr));
    }
    expect(traces).toEqual([[], [ranNewCode]]);
  }));
