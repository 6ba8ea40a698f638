/** Compiler commands that go from the shell to the compiler, without starting Node. */
import {
  appendFileSync,
  chmodSync,
  copyFileSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { commandPath, parseTrace, pluginPath } from "@hedron/cli";
import { expect, test } from "vitest";
import { byColumns, kernelOf, main } from "../../packages/registration/test/programs.ts";
import { inFolder } from "../support/commands.ts";
import { toolchain } from "../support/programs.ts";

const bridge = await pluginPath(toolchain);
const files = { "a b.c": kernelOf(byColumns), "main.c": main, "flags.rsp": "-O3", starts: "" };
const compile = ["-O3", "-c", "a b.c", "-o", "a.o", "-Rpass=polly"];

/** Links to the commands as npm makes them, a cache of the test's own, and a `node` that counts its starts. */
const withCommands = (use) =>
  inFolder(files, async ({ folder, run }) => {
    const [bin, cache] = [join(folder, "my bin"), join(folder, "my cache")];
    for (const each of [bin, cache]) mkdirSync(each, { mode: 0o700 });
    copyFileSync(bridge, join(cache, basename(bridge)));
    for (const name of ["hedron", "hedron-cc"]) symlinkSync(join(dirname(commandPath), `${name}.js`), join(bin, name));
    chooseClang(folder, "/bin/true");
    symlinkSync(join(folder, "alternative"), join(bin, "clang"));
    writeFileSync(join(bin, "node"), `#!/bin/sh\necho >> starts\nexec '${process.execPath}' "$@"\n`, { mode: 0o755 });
    const command = async (name, args, env = {}) => {
      writeFileSync(join(folder, "starts"), "");
      const settings = { PATH: `${bin}:${process.env.PATH}`, HEDRON_CACHE: cache, ...env };
      const finished = await run(join(bin, name), args, { env: settings });
      return { ...finished, startsNode: readFileSync(join(folder, "starts")).length > 0 };
    };
    await use({ folder, bin, cache, run, command, cc: (args, env) => command("hedron-cc", args, env) });
  });

test.each([[[]], [["-march=native"]]])("the second compile with %j gives the same object without Node", (flags) =>
  withCommands(async ({ folder, run, cc, command }) => {
    const env = { HEDRON_OPTIONS: "-hedron-strict -hedron-trace" };
    expect(await cc([...compile, ...flags], env)).toMatchObject({ status: 0, startsNode: true });
    const first = readFileSync(join(folder, "a.o"));
    rmSync(join(folder, "a.o"));
    const again = await command("hedron", ["cc", "--llvm", `${toolchain.version}`, ...compile, ...flags], env);
    expect(again).toMatchObject({ status: 0, startsNode: false });
    expect(readFileSync(join(folder, "a.o")).equals(first)).toBe(true);
    expect(await cc(["a.o", "main.c", "-Werror", ...flags], env)).toMatchObject({ status: 0, startsNode: false });
    expect(parseTrace((await run("./a.out")).stderr)).toMatchObject([{ new: 1, fallback: 0 }]);
    expect(await cc(["-c", "missing.c", ...flags], env)).toMatchObject({ status: 1, startsNode: false });
  }),
);

test("Node starts for the arguments and options that it must see", () =>
  withCommands(async ({ cc }) => {
    await cc(compile);
    for (const args of [["@flags.rsp"], ["-hedron-trace"], ["-mllvm", "-polly-tiling"], ["-march=native"]])
      expect(await cc([...compile, ...args]), args[0]).toMatchObject({ status: 0, startsNode: true });
    expect(await cc(["-flto", "-###", "a.o"])).toMatchObject({ startsNode: true });
    for (const _ of [1, 2])
      expect(await cc(compile, { HEDRON_OPTIONS: "-polly-parallel" })).toMatchObject({ startsNode: true });
    expect((await cc(compile, { HEDRON_OPTIONS: "-hedron-nonsense" })).stderr).toContain("in HEDRON_OPTIONS");
    expect((await cc(compile, { HEDRON_LLVM: "3" })).stderr).toContain("clang 3 is not on the PATH");
    expect(await cc(compile)).toMatchObject({ status: 0, startsNode: false });
  }));

// Where `sh` is bash, it takes these options from an exported SHELLOPTS.
test.each(["/bin/sh", "/bin/bash"])("%s, stopping at errors and unset variables, runs both ways", (shell) =>
  withCommands(async ({ bin, command }) => {
    symlinkSync(shell, join(bin, "sh"));
    for (const startsNode of [true, false]) {
      const finished = await command("sh", ["-eu", join(bin, "hedron-cc"), ...compile]);
      expect(finished).toMatchObject({ status: 0, startsNode, stderr: expect.stringContaining("interchanged") });
    }
  }),
);

test("a note that is cut near the start or end of a part is passed over in silence, also under `sh -eu`", () =>
  withCommands(async ({ bin, cache, cc, command }) => {
    symlinkSync("/bin/sh", join(bin, "sh"));
    await cc(compile);
    writeFileSync(join(bin, "node"), "#!/bin/sh\necho >> starts\n");
    const path = join(cache, "shortcut-cc");
    const note = readFileSync(path);
    for (let kept = 0; kept < 80; kept++)
      for (const length of [kept, note.indexOf("\n") - 40 + kept, note.length - 2 - kept]) {
        writeFileSync(path, note.subarray(0, length));
        const finished = await command("sh", ["-eu", join(bin, "hedron-cc"), ...compile]);
        expect(finished, `${length} bytes`).toMatchObject({ status: 0, startsNode: true, stderr: "" });
      }
  }));

test("the note is private under any umask", () =>
  withCommands(async ({ bin, cache, command }) => {
    symlinkSync("/bin/sh", join(bin, "sh"));
    await command("sh", ["-c", 'umask 0 && exec hedron-cc "$@"', "sh", ...compile]);
    expect(statSync(join(cache, "shortcut-cc")).mode & 0o777).toBe(0o600);
  }));

test.each(["777", "770", "1702"])("nothing is run from a cache folder of mode %s", (mode) =>
  withCommands(async ({ cache, cc }) => {
    await cc(compile);
    appendFileSync(join(cache, "shortcut-cc"), "echo the note ran\n");
    expect(await cc(compile)).toMatchObject({ status: 0, startsNode: false, stdout: "the note ran\n" });
    chmodSync(cache, mode);
    const refusal = expect.stringContaining("other users can write to it");
    expect(await cc(compile)).toMatchObject({ status: 1, stdout: "", stderr: refusal });
  }),
);

test("a link to the cache is followed only if it is the user's", () =>
  withCommands(async ({ folder, bin, cache, cc }) => {
    const env = { HEDRON_CACHE: join(folder, "link") };
    symlinkSync(cache, env.HEDRON_CACHE);
    // Only root could really give the link away.
    const stat = `#!/bin/sh\n[ "$1" = -c ] && [ -n "$OWNER" ] && echo "$OWNER" || exec /usr/bin/stat "$@"\n`;
    writeFileSync(join(bin, "stat"), stat, { mode: 0o755 });
    await cc(compile, env);
    expect(await cc(compile, env)).toMatchObject({ status: 0, startsNode: false });
    expect(await cc(compile, { ...env, OWNER: "54321" })).toMatchObject({ startsNode: true });
  }));

test("preprocessing has a shortcut too, until a file of its fingerprint changes", () =>
  withCommands(async ({ folder, cc }) => {
    const preprocess = async () => {
      const { stdout, startsNode } = await cc(["-E", "-flto", "a b.c"], { HEDRON_OPTIONS: "-hedron-tuning=t.json" });
      return { key: /"<hedron (\w+)>"/.exec(stdout)[1], startsNode };
    };
    const runs = [];
    for (const text of ["1", "2"]) {
      writeFileSync(join(folder, "t.json"), text);
      runs.push(await preprocess(), await preprocess());
    }
    expect(runs.map(({ startsNode }) => startsNode)).toEqual([true, false, true, false]);
    expect(runs.map(({ key }) => runs.findIndex((other) => other.key === key))).toEqual([0, 0, 2, 2]);
  }));

test("the linker's -E and -S do not pass for the compiler's", () =>
  withCommands(async ({ cc }) => {
    for (const flag of ["-E", "-c"]) await cc([flag, "a b.c"]);
    const { stderr } = await cc(["-###", "-flto=thin", "-Xlinker", "-E", "-Xlinker", "-S", "a b.o"]);
    expect(stderr).toContain("--load-pass-plugin");
  }));

test("quotes, dollars and line breaks in the settings stay text", () =>
  withCommands(async ({ bin, cc }) => {
    const PATH = `${bin}:/it's "$(exit 3)"\n\`x\` \\:${process.env.PATH}`;
    for (const startsNode of [true, false]) {
      const finished = await cc(compile, { PATH });
      expect(finished).toMatchObject({ status: 0, startsNode, stderr: expect.stringContaining("interchanged") });
    }
  }));

test("a locale with a decimal comma does not cost the shortcut", () =>
  withCommands(async ({ bin, cc }) => {
    const localized = `#!/bin/sh\n/usr/bin/stat "$@" | if [ "$LC_ALL" = C ]; then cat; else tr . ,; fi\n`;
    writeFileSync(join(bin, "stat"), localized, { mode: 0o755 });
    for (const startsNode of [true, false])
      expect(await cc(compile, { LC_ALL: "de_DE.UTF-8" })).toMatchObject({ status: 0, startsNode });
  }));

test.each([
  ["a program is installed on the PATH", ({ bin }) => writeFileSync(join(bin, "new"), "")],
  ["`clang` comes to mean another program", ({ folder }) => chooseClang(folder, "/bin/false")],
  ["the bridge is rewritten", ({ cache }) => copyFileSync(bridge, join(cache, basename(bridge)))],
  ["the note is cut short", ({ cache }) => cutShort(join(cache, "shortcut-cc"))],
  ["other text replaces the note", ({ cache }) => writeFileSync(join(cache, "shortcut-cc"), "# other\nexit 3\n")],
])("after %s, one command takes the long way", (_, change) =>
  withCommands(async (setting) => {
    const { stderr } = await setting.cc(compile);
    expect(stderr).toContain("interchanged");
    change(setting);
    for (const startsNode of [true, false])
      expect(await setting.cc(compile)).toMatchObject({ status: 0, startsNode, stderr });
  }),
);

/** As `update-alternatives` does, by a link that lies outside the PATH. */
function chooseClang(folder, program) {
  rmSync(join(folder, "alternative"), { force: true });
  symlinkSync(program, join(folder, "alternative"));
}

function cutShort(path) {
  truncateSync(path, readFileSync(path).length - 5);
}
