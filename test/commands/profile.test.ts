/** `hedron profile`, and the builds that go by it. The nests' times differ so much that no clock can reorder them. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseRemarks, parseTrace, requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder, type Shell } from "../support/commands.ts";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const program = (name) => readFileSync(testProgram(`profile/${name}`), "utf8");
const mixed = { "mixed.c": program("mixed.c") };
const lineOf = (mark, file = "mixed.c") => linesMarked(testProgram(`profile/${file}`), mark)[0];
const withProfile = ["-O3", "-march=native", "-hedron-tuning=hedron-tuning.json"];
const remarkFlags = ["-Rpass=polly", "-Rpass-missed=polly"];

async function profiled({ hedron }: Shell, ...args) {
  const { status, stdout, stderr } = await hedron(["profile", "--json", "-hedron-measure=false", ...args]);
  expect(status, stderr).toBe(0);
  const [ranking] = JSON.parse(stdout).programs;
  return { ...ranking, at: (line) => ranking.nests.find(({ lines }) => lines.includes(line)) };
}

const named = ({ sizes }) => Object.fromEntries(sizes.map(({ text, value }) => [text, value]));
const savedIn = (folder) => readFileSync(join(folder, "hedron-tuning.json"), "utf8");

test("it ranks all nests, and says how each was called and what became of the calls", () =>
  inFolder(mixed, async (shell) => {
    const { nests, at, optimized, obstacles } = await profiled(shell, "mixed.c");
    expect(nests[0]).toMatchObject({ file: "mixed.c", lines: [lineOf("histogram")], function: "count", calls: 150 });
    const trips = nests[0].fates[0].sizes.filter(({ kind }) => kind === "trips");
    expect(trips.map(({ value }) => value)).toEqual([1500, 1000, -2, -2]);
    expect(obstacles[0].cause).toMatch(/data choose the subscript/);
    expect(nests[0].fates[0].text).toMatch(/at line \d+, in an access to 'bins'/);

    const [version] = at(lineOf("product")).fates;
    expect(version).toMatchObject({ kind: "version", text: "large", calls: 150 });
    expect(named(version)).toEqual({ n: 200 });
    expect(optimized).toBeGreaterThan(0);

    const [failure] = at(lineOf("overlapping")).fates;
    expect(failure).toMatchObject({
      kind: "guard",
      text: "failed the test that from and to do not overlap",
      calls: 150,
    });
    expect(named(failure)).toEqual({ "to - from": 8, n: 200 });
    expect(at(lineOf("unused"))).toBeUndefined();

    const { stdout } = await shell.hedron(["profile", "mixed.c"]);
    expect(stdout).toMatch(/% {2}mixed.c:\d+ in count, 150 calls\n +left alone: .*\n +at rows = 1500, columns = 1000/);
    expect(stdout).toMatch(/in main, 1 call\n +left alone: .*side effects.*\n +at 150 iterations/);
    expect(stdout).toMatch(/Optimized code ran for [\d.]+% of the time.*\nThe obstacle that holds the most time/);
    expect(JSON.parse(savedIn(shell.folder)).profiles).toHaveLength(1);
  }));

test("a build with the profile leaves cold code alone, and is right at other sizes", () =>
  inFolder({ ...mixed, "other.c": program("mixed.c") }, async (shell) => {
    const { hedron, run, folder } = shell;
    await profiled(shell, "mixed.c");
    const build = await hedron(["cc", ...withProfile, ...remarkFlags, "-hedron-trace", "mixed.c"]);
    const remarkAt = (mark) => parseRemarks(build.stderr).find(({ line }) => line === lineOf(mark));
    expect(remarkAt("product").kind).toBe("transformed");
    expect(remarkAt("unused").message).toBe("the function was cold in the profile");
    expect(build.stderr).not.toContain("note");
    await run(requireTool(toolchain, "clang"), ["-O3", "-march=native", "mixed.c", "-o", "plain"]);
    for (const args of [["200"], ["131", "too"], ["3"]]) {
      const { stdout, stderr } = await run("./a.out", args);
      expect(stdout).toBe((await run("./plain", args)).stdout);
      if (args[0] !== "3")
        expect(parseTrace(stderr).find(({ line }) => line === lineOf("product")).new).toBeGreaterThan(0);
    }

    const saved = savedIn(folder);
    const foreign = await hedron(["cc", ...withProfile, ...remarkFlags, "-c", "other.c"]);
    expect(foreign.stderr.match(/note: .* in other.c is in no profile, and gets the default/g)).toHaveLength(1);
    writeFileSync(join(folder, "mixed.c"), mixed["mixed.c"].replace("c[i * n + j] += a", "c[i * n + j] += 2 + a"));
    const stale = await hedron(["cc", ...withProfile, ...remarkFlags, "-c", "mixed.c"]);
    expect(stale.stderr).toMatch(/note: .*unused in mixed.c has changed since it was profiled/);
    for (const { stderr } of [foreign, stale])
      expect(parseRemarks(stderr).find(({ line }) => line === lineOf("unused")).kind).toBe("transformed");
    expect(savedIn(folder)).toBe(saved);
  }));

test("threads, forked processes and a loaded library count, and a cold file starts no Node", () =>
  inFolder(
    {
      "crowd.c": program("crowd.c"),
      "library.c": program("library.c"),
      "cold.c": mixed["mixed.c"].replace(/int main.*/s, ""),
    },
    async (shell) => {
      const build = "$CC -O2 -fPIC -shared library.c -o library.so && $CC -O2 crowd.c cold.c -pthread -ldl -o crowd";
      const { at, nests } = await profiled(shell, "--build", build, "--run", "./crowd && ./crowd");
      // Two runs, each with three threads and a child that ends in _exit.
      expect(nests[0]).toMatchObject({ file: "library.c", function: "churn", calls: 2 * 4 * 20 });
      expect(at(lineOf("caller", "crowd.c"))).toMatchObject({ file: "crowd.c", calls: 2 * 4 });
      expect(nests[0].share).toBeGreaterThan(0.5);

      const withoutNode = { env: { HEDRON_NODE: "/nowhere" } };
      const compile = (...flags) => shell.hedron(["cc", "-O2", "-c", "cold.c", ...flags], withoutNode);
      expect(await compile("-hedron-tuning=hedron-tuning.json")).toMatchObject({ status: 0, stderr: "" });
      expect((await compile()).stderr).toContain("/nowhere");
    },
  ));

test("a nest that is called at a shape of its own gets a version for it", () =>
  inFolder({ "thin.c": program("thin.c") }, async (shell) => {
    const flags = ["-O3", "-march=native"];
    await profiled(shell, "thin.c");
    expect(JSON.parse(savedIn(shell.folder)).profiles[0].functions[0].regions[0].sizes).toSatisfy(
      (sizes) => Object.values(sizes).sort().join() === "2,3000,400",
    );
    await shell.hedron(["cc", ...withProfile, "-hedron-trace", "-hedron-measure=false", "thin.c"]);
    await shell.run(requireTool(toolchain, "clang"), [...flags, "thin.c", "-o", "plain"]);
    const { stdout, stderr } = await shell.run("./a.out");
    expect(stdout).toBe((await shell.run("./plain")).stdout);
    expect(parseTrace(stderr)[0]).toMatchObject({ new: 100, fallback: 0 });
  }));

test("a build takes its trees from the profile, unless they do not fit or the settings differ", () =>
  inFolder(mixed, async (shell) => {
    await profiled(shell, "mixed.c");
    const saved = JSON.parse(savedIn(shell.folder));
    const [{ order }] = saved.profiles[0].functions.find((each) => each.function === "multiply").regions[0].trees;
    const built = async (nodes, ...flags) => {
      Object.assign(order, { nodes, pieces: undefined, expanded: undefined });
      writeFileSync(join(shell.folder, "hedron-tuning.json"), JSON.stringify(saved));
      const { stderr } = await shell.hedron([
        "cc",
        ...withProfile,
        ...remarkFlags,
        "-hedron-trace",
        ...flags,
        "mixed.c",
      ]);
      const { stdout, stderr: trace } = await shell.run("./a.out");
      expect(stdout).toBe((await shell.run("./plain")).stdout);
      expect(parseTrace(trace).find(({ line }) => line === lineOf("product")).new).toBeGreaterThan(0);
      const { message } = parseRemarks(stderr).find(({ line }) => line === lineOf("product"));
      return { isTiled: message.includes("tile"), note: /note: .*/.exec(stderr)?.[0] };
    };
    const nest = (statement, ...counters) => [
      "  band",
      ...counters.map((counter) => `    for { ${statement}: ${counter} }`),
      `    ${statement}`,
    ];
    const [clearing, summing] = [nest("S0", "i0", "i1"), nest("S1", "i0", "i2", "i1")];
    await shell.run(requireTool(toolchain, "clang"), ["-O3", "-march=native", "mixed.c", "-o", "plain"]);
    // Too small a share for a version of its own.
    saved.profiles[0].functions.find((each) => each.function === "multiply").regions[0].share = 0.02;
    expect(await built(["sequence", ...clearing, ...summing])).toEqual({ isTiled: false, note: undefined });
    expect(await built(["sequence", ...clearing, ...summing], "-hedron-budget=0")).toEqual({
      isTiled: true,
      note: undefined,
    });
    expect(await built(["sequence", ...summing, ...clearing])).toEqual({
      isTiled: true,
      note: expect.stringMatching(/a tree in the profile of multiply in mixed.c does not fit: .* is reversed/),
    });
  }));

test("a hot function that gains nothing starts no Node, and still tells why", () =>
  inFolder({ "a.c": program("unmodelled.c") }, async (shell) => {
    await profiled(shell, "a.c");
    const withoutNode = { env: { HEDRON_NODE: "/nowhere" } };
    const compile = (...flags) => shell.hedron(["cc", ...withProfile, "-c", "a.c", ...flags], withoutNode);
    expect(await compile()).toMatchObject({ status: 0, stderr: "" });
    for (const flag of ["-polly-ignore-aliasing", "-march=x86-64-v2"].slice(0, process.arch === "x64" ? 2 : 1))
      expect((await compile(flag)).stderr).toContain("/nowhere");
    const { stderr } = await shell.hedron(["cc", ...withProfile, ...remarkFlags, "-c", "a.c"]);
    const remarkAt = (mark) => parseRemarks(stderr).find(({ line }) => line === lineOf(mark, "unmodelled.c"));
    expect(remarkAt("hot").message).toMatch(/subscript that is not affine/);
    expect(remarkAt("cold").message).toBe("the nest was cold in the profile");
  }));

test("Fortran's nests have their names, and its profile applies", () =>
  inFolder({ "heat.f90": program("heat.f90") }, async (shell) => {
    const { nests } = await profiled(shell, "heat.f90");
    expect(nests[0]).toMatchObject({ file: "heat.f90", function: "relax", calls: 400 });
    const { stderr } = await shell.hedron(["fc", ...withProfile, ...remarkFlags, "heat.f90"]);
    expect(stderr).toContain("cold in the profile");
    expect(stderr).toContain("[-Rpass=polly]");
    expect(stderr).not.toContain("note:");
  }));

test.each([
  [
    "crashes",
    "int main(int n) { for (volatile int i = 0; i < n; i++); __builtin_abort(); }",
    /was ended by SIGABRT, so no profile/,
  ],
  [
    "meets no loop",
    "int main(int n) { if (n > 1) for (volatile int i = 0; i < n; i++); }",
    /met none of the program's loops/,
  ],
  ["has no loop", "int main(void) {}", /saw no loop in this build/],
])("a program that %s gets a clear message, and no file", (_, text, message) =>
  inFolder({ "a.c": text }, async ({ hedron, run }) => {
    expect(await hedron(["profile", "a.c", "--", "-w"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
    expect((await run("ls")).stdout).toBe("a.c\n");
  }),
);

test.each([
  ['{"version":2,"nests":[],"profiles":[{"run":"x"}]}', /is damaged \(at profiles.0/],
  ['{"version":2,"nests":[],"profiles":[', /is damaged/],
  ['{"version":3}', /needs a later Hedron/],
])("%s is an error, and stays as it is", (text, message) =>
  inFolder({ ...mixed, "hedron-tuning.json": text }, async ({ hedron, folder }) => {
    for (const command of [["profile"], ["cc", "-c", ...withProfile], ["explain", withProfile[2]]]) {
      const { status, stderr } = await hedron([...command, "mixed.c"]);
      expect(status).not.toBe(0);
      expect(stderr).toMatch(message);
    }
    expect(savedIn(folder)).toBe(text);
  }),
);

test("the profiles of other runs stay, and a nest is hot if any finds it so", () =>
  inFolder(mixed, async (shell) => {
    await profiled(shell, "mixed.c", "--args", "300 too");
    const [first] = JSON.parse(savedIn(shell.folder)).profiles;
    await profiled(shell, "mixed.c", "--args", "20");
    writeFileSync(join(shell.folder, "hedron-tuning.json"), `\uFEFF${savedIn(shell.folder).replaceAll("\n", "\r\n")}`);
    expect(JSON.parse(savedIn(shell.folder).slice(1)).profiles).toEqual([
      first,
      expect.objectContaining({ run: "mixed.c 20" }),
    ]);
    const { stderr } = await shell.hedron(["cc", ...withProfile, ...remarkFlags, "-c", "mixed.c"]);
    expect(parseRemarks(stderr).find(({ line }) => line === lineOf("product")).kind).toBe("transformed");
  }));

test("LLVM's own profile, and the attribute, keep cold functions from Node", () =>
  inFolder(
    { ...mixed, "cold.c": mixed["mixed.c"].replace(/int main.*/s, "").replace("noinline", "cold") },
    async ({ hedron, run }) => {
      await run(requireTool(toolchain, "clang"), ["-O3", "-fprofile-generate=.", "mixed.c"]);
      await run("./a.out");
      await run("sh", ["-c", `${join(toolchain.prefix, "bin/llvm-profdata")} merge *.profraw -o counts`]);
      const { stderr } = await hedron([
        "cc",
        "-O3",
        "-fprofile-use=counts",
        "-hedron-trace",
        ...remarkFlags,
        "mixed.c",
      ]);
      const remarkAt = (mark) => parseRemarks(stderr).find(({ line }) => line === lineOf(mark));
      expect(remarkAt("unused").message).toMatch(/cold/);
      expect(remarkAt("product").kind).toBe("transformed");
      expect(
        parseTrace((await run("./a.out")).stderr).find(({ line }) => line === lineOf("product")).new,
      ).toBeGreaterThan(0);
      expect(await hedron(["cc", "-O3", "-c", "cold.c"], { env: { HEDRON_NODE: "/nowhere" } })).toMatchObject({
        status: 0,
        stderr: "",
      });
    },
  ));

test("a nest whose size a transformed one computes is profiled too", () =>
  inFolder({ "a.c": program("size-from-nest.c") }, async (shell) => {
    const { nests } = await profiled(shell, "a.c");
    const inFunction = nests.filter((nest) => nest.function === "f");
    expect(inFunction.map(({ fates }) => fates[0].kind).sort()).toEqual(["alone", "version"]);
  }));
