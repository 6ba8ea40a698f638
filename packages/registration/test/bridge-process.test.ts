import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { commandPath } from "@hedron/cli";
import { describe, expect, test, vi } from "vitest";
import { parseOptions } from "../src/index.ts";
import { optionTable } from "../src/options/table.ts";
import { bridge, clangPath, Folder, fixture, succeeded, toolchain } from "./hosts.ts";

const nest = (name: string) => `void ${name}(int n, float a[n][n]) {
  for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i][j] *= 2;
}\n`;
const files = { "nests.c": nest("first") + nest("second") };
const toAssembly = ["-S", "nests.c", "-o", "-"];

/** A shell script in Node's place. The bridge's socket is its descriptor 3. */
function standIn(folder: Folder, script: string) {
  folder.write("node", `#!/bin/sh\n${script}\n`);
  return { HEDRON_NODE: join(folder.path, "node") };
}

describe.each([
  ["is missing", undefined, "cannot be run from"],
  ["is killed", "kill -9 $$", "ended unexpectedly"],
  ["dies after its first answer", `read line <&3; echo '{"kind":"done","messages":[]}' >&3`, "ended unexpectedly"],
  ["hangs", "exec sleep 1000", "did not answer within 1 s"],
  ["stops in the middle of an answer", `printf '{"kind":' >&3; exec sleep 1000`, "did not answer within 1 s"],
  ["asks a question out of turn", `echo '{"kind":"describe","value":0}' >&3; exec sleep 1000`, "sent a bad 'question'"],
  ["talks nonsense", "echo hello >&3; exec sleep 1000", "sent nonsense"],
  ["sends broken JSON", "echo '{oops' >&3; exec sleep 1000", "sent nonsense"],
  ["sends the wrong JSON", `echo '{"kind":"done"}' >&3; exec sleep 1000`, "sent a bad 'messages'"],
])("a child that %s", (_, script, cause) => {
  const compile = (folder: Folder, args: string[], strict: boolean) =>
    folder.clang(args, {
      options: [`-hedron-strict=${strict}`, `-hedron-timeout=${cause.includes("within 1 s") ? 1 : 100}`],
      env: script ? standIn(folder, script) : { HEDRON_NODE: join(folder.path, "absent") },
    });

  test("leaves the code as it was, with one warning that -Werror does not promote", () => {
    const folder = new Folder(files);
    const { stdout, stderr } = succeeded(compile(folder, ["-Werror", ...toAssembly], false));
    expect(stdout).toBe(folder.run(clangPath, ["-O3", ...toAssembly]).stdout);
    expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(`hedron: warning: Node ${cause}`)]);
  });

  test("fails a strict compile, which leaves no object file", () => {
    const folder = new Folder(files);
    expect(compile(folder, ["-c", "nests.c"], true)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(cause),
    });
    expect(existsSync(join(folder.path, "nests.o"))).toBe(false);
  });
});

const isRunning = (pid: number) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

test.each([
  ["clang", "Ctrl-C"],
  ["clang", "SIGINT"],
  ["clang", "SIGKILL"],
  ["hedron cc", "Ctrl-C"],
  ["hedron cc", "SIGINT"],
  ["hedron cc", "SIGTERM"],
] as const)("a child in an endless pass does not outlive %s that gets %s", async (command, signal) => {
  const folder = new Folder(files);
  const env = folder.environment({
    options: [`-hedron-load=${fixture("plugins/faults.ts")}`, "-hedron-passes=spins-for-ever"],
    env: { HEDRON_LLVM: String(toolchain.version) },
  });
  const [program, ...args] =
    command === "clang" ? [clangPath, `-fpass-plugin=${bridge}`] : [process.execPath, commandPath, "cc"];
  const compiler = spawn(program, [...args, "-O3", "-c", "nests.c"], { cwd: folder.path, env, detached: true });
  const complaints = text(compiler.stderr);
  const patience = { timeout: 60_000 };
  const pid = await vi.waitFor(() => Number(folder.read("pid")), patience);
  expect(isRunning(pid)).toBe(true);
  // A terminal signals the whole process group.
  if (signal === "Ctrl-C") process.kill(-compiler.pid, "SIGINT");
  else compiler.kill(signal);
  await once(compiler, "exit");
  await vi.waitFor(() => expect(isRunning(pid)).toBe(false), patience);
  expect(folder.list()).not.toContain("nests.o");
  expect(await complaints).toBe("");
});

test("the child has ended when a compile has", () => {
  const folder = new Folder(files);
  const env = standIn(folder, `echo $$ > pid; exec '${process.execPath}' "$@"`);
  expect(succeeded(folder.clang(["-c", "nests.c", "-Rpass=polly"], { env })).stderr).toContain("interchanged");
  expect(isRunning(Number(folder.read("pid")))).toBe(false);
});

test("the time for which the compiler is suspended does not count against the child", () => {
  const folder = new Folder(files);
  const env = standIn(folder, "read line <&3; sleep 0.2; kill -STOP $PPID; sleep 4; kill -CONT $PPID; sleep 0.2");
  expect(folder.clang(["-c", "nests.c"], { env, options: ["-hedron-timeout=4"] }).stderr).toContain(
    "ended unexpectedly",
  );
});

/** The first request, or nothing if Node was not started. */
function firstRequest(source: string, args: string[] = [], options: string[] = []) {
  const folder = new Folder({ "a.c": source });
  const env = { ...standIn(folder, "env > environment; head -n 1 <&3 > request"), NODE_OPTIONS: "--no-such-option" };
  folder.clang(["-c", "a.c", ...args], { env, options });
  if (!existsSync(join(folder.path, "request"))) return undefined;
  expect(folder.read("environment")).not.toContain("NODE_OPTIONS");
  return JSON.parse(folder.read("request"));
}

const singleLoop = "void f(int n, float *a) { for (int i = 0; i < n; i++) a[i] *= 2; }";
const nestOfCalls =
  "void g(int, int); void f(int n) { for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) g(i, j); }";
const withData = (loops: string) =>
  `void f(int n, int **rows, int *restrict at, float *restrict x, float *restrict y) { for (int i = 0; i < n; i++) ${loops} }`;
const overRow = "for (int j = 0; j < n; j++)";

test.each([
  ["a nest", true, nest("f"), [], []],
  ["a nest at -O2", true, nest("f"), ["-O2"], []],
  ["a nest at -O1", false, nest("f"), ["-O1"], []],
  ["a nest at -Os", false, nest("f"), ["-Os"], []],
  ["a nest under -polly=false", false, nest("f"), [], ["-polly=false"]],
  ["a function without loops", false, "int f(int n) { return n; }", ["-Rpass-missed=polly"], []],
  ["a single loop", false, singleLoop, [], []],
  ["a single loop under -polly-parallel", true, singleLoop, [], ["-polly-parallel"]],
  ["a nest of complex products", true, nest("f").replace("float", "_Complex double").replace("2;", "a[0][0];"), [], []],
  ["a nest that rounds", true, nest("f").replace("2;", "__builtin_lrintf(a[0][j]);"), [], []],
  ["a sparse product", false, withData("for (int k = at[i]; k < at[i + 1]; k++) y[i] += x[k];"), [], []],
  ["a search in each row", false, withData(`${overRow} { if (rows[i][j] < 0) break; y[j] += x[i]; }`), [], []],
  ["a histogram", false, withData(`${overRow} at[rows[i][j]]++;`), [], []],
  ["a look-up in a table", true, withData(`${overRow} y[j] += x[rows[i][j]];`), [], []],
  ["a bound in memory", true, withData("for (int j = 0; j < **rows; j++) rows[i][j] += at[j];"), [], []],
  ["a bound between two pointers", true, withData("for (int *p = rows[i]; p != rows[i + 1]; p++) y[i] += *p;"), [], []],
  ["a loop that data skip", true, withData(`if (x[i] != 0) ${overRow} y[j] += x[i] * rows[i][j];`), [], []],
  ["a choice of arrays by data", true, withData(`${overRow} (rows[i][j] > 0 ? x : y)[j] += 1;`), [], []],
  ["a nest of calls", false, nestOfCalls, [], []],
  ["a nest of calls, when remarks are wanted", true, nestOfCalls, ["-Rpass-missed=polly"], []],
])("%s starts Node: %s", (_, starts, source, args, options) => {
  expect(firstRequest(source, args, options) !== undefined).toBe(starts);
});

test.each([0, 1])("each of Polly's options arrives from -mllvm with its value (choice %i)", (choice) => {
  const gone = ["polly", "polly-target", "polly-gpu-runtime", "polly-gpu-arch", "polly-opt-fusion"];
  const words = Object.entries(optionTable)
    .filter(([name]) => name.startsWith("polly") && !gone.includes(name))
    .map(([name, { kind }], index) => {
      const samples = { "": ["true", "false"], N: [index + 2], "N,…": ["4,8"], "REGEX,…": ["a.*,b"] };
      const values = samples[kind.placeholder] ?? kind.placeholder.split("|");
      return `-${name}=${values[choice % values.length]}`;
    });
  const { options } = firstRequest(
    nest("f"),
    words.flatMap((word) => ["-mllvm", word]),
  );
  expect(options.toSorted()).toEqual([...words, "-hedron-strict"].toSorted());
  expect(() => parseOptions(options)).not.toThrow();
});

test("built-in Polly does not run as well", () => {
  const folder = new Folder(files);
  const polly = ["-mllvm", "-polly", "-mllvm", "-polly-process-unprofitable"];
  const plain = folder.run(clangPath, ["-O3", ...toAssembly]).stdout;
  expect(folder.run(clangPath, ["-O3", ...polly, ...toAssembly]).stdout).not.toBe(plain);
  expect(succeeded(folder.clang([...polly, ...toAssembly], { options: ["-polly-only-func=neither"] })).stdout).toBe(
    plain,
  );
});

test("a bad option fails the compile with one message, and one without effect gets a notice", () => {
  const folder = new Folder(files);
  const { status, stderr } = folder.clang(["-c", "nests.c"], { options: ["-hedron-strict=false", "-polly-tilling"] });
  expect(status).toBe(1);
  expect(stderr.match(/unknown option '-polly-tilling'; did you mean '-polly-tiling'/g)).toHaveLength(1);
  expect(existsSync(join(folder.path, "nests.o"))).toBe(false);
  expect(succeeded(folder.clang(["-c", "nests.c", "-mllvm", "-polly-delicm-max-ops=5"])).stderr).toBe(
    "hedron: note: -polly-delicm-max-ops has no effect: it concerns the internals of Polly\n",
  );
});

test.each([
  ["scop(polly-codgen)", "column 6: unknown pass 'polly-codgen'; did you mean 'polly-codegen'?"],
  ["scop(polly-prepare)", "'polly-prepare' is a function pass"],
  ["scop(scop(polly-codegen))", "'scop' is a function pass"],
  ["loop(polly-codegen)", "'polly-codegen' is a scop pass, but this is a loop pipeline"],
  ["polly-custom<delcim>", "unknown phase 'delcim'; did you mean 'delicm'?"],
])("the pipeline %s is refused, and no file is written", (passes, message) => {
  const folder = new Folder({ "empty.ll": "" });
  expect(folder.opt(passes, ["empty.ll", "-o", "out.ll"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(message),
  });
  expect(existsSync(join(folder.path, "out.ll"))).toBe(false);
});

test.each([
  ["-hedron-passes=polly-codgen", /did you mean 'polly-codegen'/g],
  ["-hedron-load=absent.ts", /cannot load the plugin absent.ts/g],
])("%s fails the compile with one message", (option, message) => {
  const { status, stderr } = new Folder(files).clang(["-c", "nests.c"], { options: [option] });
  expect([status, stderr.match(message)?.length]).toEqual([1, 1]);
});

test.each(["a.S", "a.s"])("the assembler source %s takes the plugin's flags under -Werror", (name) => {
  const folder = new Folder({ [name]: ".text\n" });
  const flags = ["-Werror", `-fpass-plugin=${bridge}`, "-mllvm", "-polly-parallel"];
  expect(succeeded(folder.run(clangPath, [...flags, "-c", name])).stderr).toBe("");
  expect(existsSync(join(folder.path, "a.o"))).toBe(true);
});
