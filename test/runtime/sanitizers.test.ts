/** New code is clean under the sanitizers, still shows the program's own faults, and has the source's lines. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { buildProgram, withScratchFolder } from "@hedron/cli";
import { describe, expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, runWithHedron, settings, toolchain } from "../support/programs.ts";

const path = testProgram("sanitized.c");

function expectOnlyNewCode(trace, mark) {
  for (const line of linesMarked(path, mark)) {
    const counts = trace.filter((count) => count.line === line);
    expect(
      counts.some((count) => count.new > 0),
      `line ${line} ran new code`,
    ).toBe(true);
    expect(counts.filter(({ fallback }) => fallback > 0)).toEqual([]);
  }
}

describe.each(["forced", "threaded"])("%s", (setting) => {
  const options = settings[setting];
  const address = ["-g", "-fsanitize=address", "-fsanitize-recover=address"];

  test("AddressSanitizer finds nothing in packed, masked and partial tiles", async () => {
    const { trace, messages, remarks } = await expectOptimized({ path }, { options, flags: address });
    expect(messages).not.toContain("Sanitizer");
    expectOnlyNewCode(trace, "runs");
    expect(remarks.map(({ message }) => message).join()).toMatch(/vectorized.*packed/);
  });

  test("AddressSanitizer reports a real overflow in new code, at its line", async () => {
    const { trace, messages } = await runWithHedron({ path }, { options, flags: [...address, "-DFAULTY"] });
    expectOnlyNewCode(trace, "runs");
    const reports = [...messages.matchAll(/^(READ|WRITE) of size.*\n +#0 .*sanitized\.c:(\d+)/gm)];
    expect(new Set(reports.map(([, kind, line]) => `${kind} ${line}`))).toEqual(
      new Set([`READ ${linesMarked(path, "reads too far")}`, `WRITE ${linesMarked(path, "writes too far")}`]),
    );
  });

  test("the debug information is valid", () =>
    withScratchFolder(async (folder) => {
      const [flags, output] = [["-O3", "-g", "-c"], join(folder, "program.o")];
      const request = { toolchain, sources: [path], flags, options: ["-hedron-strict", ...options], output };
      const { remarks } = await buildProgram({ ...request, optimizer: "hedron" });
      const transformed = remarks.filter(({ kind }) => kind === "transformed").map(({ line }) => line);
      expect(transformed).toEqual(expect.arrayContaining(linesMarked(path, "runs")));
      const dump = join(toolchain.prefix, "bin/llvm-dwarfdump");
      expect(execFileSync(dump, ["--verify", output], { encoding: "utf8" })).toContain("No errors");
    }));
});

describe("UndefinedBehaviorSanitizer", () => {
  const options = settings.forced;
  const flags = ["-fsanitize=array-bounds,signed-integer-overflow", "-fno-sanitize-recover=all"];

  test("finds nothing in new code whose checks have moved to the guard", async () => {
    const { trace, messages } = await expectOptimized({ path }, { options, flags });
    expect(messages).not.toContain("runtime error");
    expectOnlyNewCode(trace, "runs under traps");
  });

  test("such a check still fires", async () => {
    const run = runWithHedron({ path }, { options, flags: [...flags, "-DSIDE=21"] });
    await expect(run).rejects.toThrow("index 20 out of bounds");
  });

  test("with all its checks, reports the program's overflow and nothing else", async () => {
    const { messages } = await runWithHedron({ path }, { options, flags: ["-fsanitize=undefined", "-DFAULTY"] });
    const reports = [...messages.matchAll(/sanitized\.c:(\d+):\d+: runtime error: ([a-z ]+)/g)];
    expect(reports.map(([, line, kind]) => `${line} ${kind}`)).toEqual([
      `${linesMarked(path, "overflows")} signed integer overflow`,
    ]);
  });
});

function expectNewCode(trace, program) {
  const entered = trace.filter((count) => count.new > 0).map(({ line }) => line);
  expect(entered).toEqual(expect.arrayContaining(linesMarked(program, "runs")));
}

describe("MemorySanitizer", () => {
  const program = testProgram("uninitialized.c");
  const [options, flags] = [settings.forced, ["-g", "-fsanitize=memory"]];

  test("finds nothing where only the guard looks at uninitialized values", async () => {
    const { trace, messages } = await expectOptimized({ path: program }, { options, flags });
    expectNewCode(trace, program);
    expect(messages).toContain("failed the test that the sizes are initialized");
  });

  test.each([
    ["size", 1, "scale"],
    ["condition", 2, "skip"],
  ])("reports the program's use of an uninitialized %s", async (_, fault, place) => {
    const run = runWithHedron({ path: program }, { options, flags: [...flags, `-DFAULT=${fault}`] });
    await expect(run).rejects.toThrow(
      new RegExp(`SUMMARY: MemorySanitizer: use-of-uninitialized-value .* in ${place}`),
    );
  });
});

describe("ThreadSanitizer", () => {
  const program = testProgram("beside-a-thread.c");
  const [options, flags] = [settings.forced, ["-g", "-fsanitize=thread"]];

  test("finds no race with what the original loops do not read", async () => {
    expectNewCode((await expectOptimized({ path: program }, { options, flags })).trace, program);
  });

  test("reports a real race in new code, however wide the processor's vectors", async () => {
    const run = runWithHedron({ path: program }, { options, flags: [...flags, "-march=native", "-DFAULTY"] });
    await expect(run).rejects.toThrow(/SUMMARY: ThreadSanitizer: data race .* in product\.hedron\.loops/);
  });
});
