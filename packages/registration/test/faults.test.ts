/** Faults planted in passes. Those of the child process itself are in `bridge-process.test.ts`. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { commandPath, runtimeTools } from "@hedron/cli";
import { type Remark, runOpt } from "@hedron/pass-manager";
import { spend } from "@hedron/polyhedra";
import { describe, expect, test } from "vitest";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { hedronPlugin, parseOptions, scopPass } from "../src/index.ts";
import { compile, expectSameBits, expectUntouched } from "./compiles.ts";
import { Folder, fixture, succeeded } from "./hosts.ts";
import { byColumns, byRows, kernelOf, main, product, renamed, slanted } from "./programs.ts";

const faults = `-hedron-load=${fixture("plugins/faults.ts")}`;
const lenient = [faults, "-hedron-strict=false"];

test("an exception declines its nest alone, with one warning for the file", () => {
  const source = ["a", "b", "spared"].map((name) => renamed(kernelOf(byRows), name)).join("");
  const { verdicts, stderr } = compile(source, [...lenient, "-hedron-passes=throws,polly-codegen"], ["-Werror"]);
  expect(verdicts).toEqual([
    "2 declined: internal error in throws: planted",
    "7 declined: internal error in throws: planted",
    "12 transformed: regenerated in the original order",
  ]);
  expect(stderr.match(/warning.*a reproducer is in/g)).toHaveLength(1);
});

test("an exception fails a strict compile", () => {
  const folder = new Folder({ "k.c": kernelOf(byRows) });
  const { status, stderr } = folder.clang(["-c", "k.c"], { options: [faults, "-hedron-passes=throws"] });
  expect([status, folder.list().includes("k.o")]).toEqual([1, false]);
  expect(stderr).toContain("internal error in throws: planted");
});

test("an illegal schedule of our own is a fault, and no code is emitted", () => {
  const options = [...lenient, "-hedron-passes=schedules-wrongly,polly-codegen"];
  expectUntouched(
    kernelOf(slanted),
    options,
    "internal error in polly-codegen: the schedule breaks the flow dependence",
  );
});

test("a region over its budget is replaced by its parts, which run the earlier passes too", () => {
  const passes = "-hedron-passes=polly-opt-isl,wastes-steps-on-several-nests,polly-codegen";
  const { verdicts, stderr } = expectSameBits(byColumns + byColumns.replace("A[i][j] += B", "B[i][j] -= A"), [
    faults,
    passes,
    "-hedron-budget=1000000",
  ]);
  expect(verdicts).toEqual([
    expect.stringMatching(/^2 transformed: interchanged/),
    expect.stringMatching(/^5 transformed: interchanged/),
  ]);
  expect(stderr).not.toContain("warning");
});

test.each(["returns-its-state", "forgets-its-state"])("a pass that %s is told what to return", (pass) => {
  const { verdicts } = compile(kernelOf(byRows), [...lenient, `-hedron-passes=${pass},polly-codegen`]);
  expect(verdicts).toEqual([
    expect.stringContaining(`declined: internal error in ${pass}: a scop pass returns nothing,`),
  ]);
});

test("a stack overflow is a fault like any other", () => {
  expectUntouched(
    kernelOf(byRows),
    [...lenient, "-hedron-passes=overflows"],
    "internal error in overflows: Maximum call stack",
    ["-Werror"],
  );
});

test.each(["opt", "hedronOpt"] as const)(
  "in %s, a kernel that fails the verifier leaves its function as it was",
  (host) => {
    const folder = new Folder({ "in.ll": vectorizerStartIr(kernelOf(byRows)) });
    const { stdout, stderr } = succeeded(folder[host]("scop(generates-wrongly)", ["in.ll"], { options: lenient }));
    expect(stdout).toBe(folder[host]("verify", ["in.ll"]).stdout);
    expect(stderr).toMatch(/^(hedron: )?warning: .*internal error in the generated code: .*a reproducer is in \S+\n$/);
  },
);

test("a kernel that fails the verifier gives one warning under -Werror, and fails a strict compile", () => {
  const passes = "-hedron-passes=generates-wrongly";
  const stderr = expectUntouched(kernelOf(byRows), [...lenient, passes], "in the generated code", ["-Werror"]);
  expect(stderr.match(/warning.*/g)).toEqual([expect.stringContaining("a reproducer is in")]);
  const folder = new Folder({ "k.c": kernelOf(byRows) });
  const { status } = folder.clang(["-c", "k.c"], { options: [faults, passes] });
  expect([status, folder.list().includes("k.o")]).toEqual([1, false]);
});

test.each(["initialize", "run", "finalize"])("an exception in a function pass's %s gives one warning", (phase) => {
  const folder = new Folder({ "in.ll": vectorizerStartIr(kernelOf(byRows) + renamed(kernelOf(byRows), "other")) });
  const { stdout, stderr } = succeeded(folder.opt(`hedron-throws-in-${phase}`, ["in.ll"], { options: lenient }));
  expect(stdout).toBe(folder.opt("verify", ["in.ll"]).stdout);
  expect(stderr).toMatch(/^hedron: warning: .*internal error in .*planted.*\n$/);
});

test("a fault is reported also where no reproducer can be saved", () => {
  const folder = new Folder({ "k.c": kernelOf(byRows) });
  const settings = { options: [...lenient, "-hedron-passes=throws"], env: { TMPDIR: join(folder.path, "absent") } };
  expect(succeeded(folder.clang(["-Werror", "-c", "k.c"], settings)).stderr).toBe(
    "hedron: warning: k.c: internal error in throws: planted; the nest stays as it was\n",
  );
});

test("when Node dies in mid-file, what it has transformed runs, and the rest stays", () => {
  const source = ["spared", "b", "c"].map((name) => renamed(kernelOf(byColumns), name)).join("");
  const options = [...lenient, "-hedron-trace", "-hedron-passes=kills-node,polly-codegen"];
  const { folder, stderr, verdicts } = compile(source, options, ["-Werror"]);
  expect(verdicts).toEqual([expect.stringMatching(/^2 transformed/)]);
  expect(stderr.match(/warning.*/g)).toEqual([expect.stringContaining("Node ended unexpectedly")]);
  folder.write("main.c", main.replaceAll("kernel", "spared"));
  expect(folder.execute("k.ll", "main.c")).toMatchObject({
    stdout: folder.execute("k.c", "main.c").stdout,
    stderr: "hedron: k.c:2 new=1 fallback=0\n",
  });
});

test("a reproducer holds the one function, and a command that gives the fault again", () => {
  const source = renamed(kernelOf(byRows), "bystander") + kernelOf(byRows);
  // Only these options give this nest a schedule.
  const options = [...lenient, "-polly-tile-sizes=12,14", "-polly-only-func=^(kernel|it's)$"];
  const { folder, stderr } = compile(source, [...options, "-hedron-passes=polly-opt-isl,throws-on-a-schedule"]);
  const path = /a reproducer is in (\S+)/.exec(stderr)?.[1] ?? "";
  const text = readFileSync(path, "utf8");
  expect(text.match(/^define .*?@\w+/gm)).toEqual([expect.stringContaining("@kernel")]);
  const command = /^; RUN: hedron (.*)/.exec(text)?.[1];
  const script = `cd "$0" && "$1" "$2" ${command}`;
  const again = folder.run("sh", ["-c", script, dirname(path), process.execPath, commandPath], {
    env: { HEDRON_OPTIONS: "" },
  });
  expect(again).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("internal error in throws-on-a-schedule: planted"),
  });
});

test("a file whose nests exhaust the budget compiles under -Werror, with one warning", () => {
  const source = kernelOf(product) + renamed(kernelOf(product), "other");
  const { verdicts, stderr, ir } = compile(source, ["-hedron-budget=1"], ["-Werror"]);
  expect(verdicts).toEqual([2, 8].map((line) => expect.stringMatching(`^${line} declined: .*budget`)));
  expect(stderr.match(/warning.*/g)).toEqual([expect.stringMatching(/k\.c:2: the step budget ran out, .*'kernel'/)]);
  expect(ir).not.toContain("hedron.optimized");
});

describe("running out of budget leaves the function as it was, with one warning and no fault", () => {
  const input = vectorizerStartIr(kernelOf(product));
  const ample = 10_000_000;
  /** Leaves one step of an ample budget. */
  const drain = {
    name: "drain",
    register: (builder) =>
      builder.registerPass(builder.level("scop"), {
        name: "drain",
        create: () => scopPass("drain", () => void spend(ample - 1)),
      }),
  };

  /** Returns what stopped the nest; nothing if it, or a part that fits the budget, was transformed. */
  function obstacleUnder(steps: number, passes: string) {
    const remarks: Remark[] = [];
    const plugins = [
      hedronPlugin(parseOptions(["-hedron-strict", `-hedron-budget=${steps}`]).options, runtimeTools),
      drain,
    ];
    const ir = runOpt(input, { passes, plugins, write() {}, onRemark: (remark) => remarks.push(remark) });
    const said = (kind: string) => remarks.filter((remark) => remark.kind === kind).map(({ message }) => message);
    if (said("passed").length > 0) return undefined;
    expect(ir).toBe(runOpt(input));
    expect(said("warning"), `${steps} steps`).toEqual([expect.stringContaining("the step budget ran out")]);
    return said("missed")[0];
  }

  test.each([
    ...["hedron-normalize", "polly-simplify", "polly-optree", "polly-delicm", "polly-dce", "polly-mse"],
    ...["polly-opt-isl", "polly-flatten-schedule", "polly-codegen", "require<polly-dependences>", "require<polly-ast>"],
  ])("at the start of %s", (pass) => {
    expect(obstacleUnder(ample, `scop(drain,${pass},polly-codegen)`)).toContain(`ran out in ${pass};`);
  });

  test("at any step of the default pipeline", () => {
    const obstacles = new Set<string | undefined>();
    for (let steps = 1; !obstacles.has(undefined); steps = Math.ceil(steps * 1.7))
      obstacles.add(obstacleUnder(steps, "hedron"));
    expect(obstacles.size).toBeGreaterThan(2);
  });
});
