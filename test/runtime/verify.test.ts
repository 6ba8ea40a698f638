/** `-hedron-verify` reports real miscompiles, and nothing else. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildProgram, capture } from "@hedron/cli";
import { afterAll, describe, expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { inCheckout, testProgram } from "../support/paths.ts";
import { expectOptimized, runWithHedron, settings, toolchain } from "../support/programs.ts";

const wrong = testProgram("verify/wrong.c");
const folder = mkdtempSync(join(tmpdir(), "hedron-verify-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** Builds on the first run. The result has the program's messages without the folder of the source. */
function programWith(name, options) {
  let build: ReturnType<typeof buildProgram> | undefined;
  return async (kernel) => {
    build ??= buildProgram({
      toolchain,
      optimizer: "hedron",
      sources: [wrong],
      flags: ["-O3", "-g", "-lm"],
      options: ["-hedron-strict", "-hedron-verify", ...options],
      output: join(folder, name),
    });
    const { status, stdout, stderr } = await capture((await build).path, [kernel], { cwd: folder });
    return {
      finished: status === 0 && `${stdout}`.includes("finished"),
      said: stderr.replace(/\S*wrong\.c/g, "wrong.c"),
    };
  };
}

const place = (mark) => `wrong.c:${linesMarked(wrong, mark)[0]}`;

describe("with the overlap test switched off", () => {
  const run = programWith("overlap", [...settings.threaded, "-polly-ignore-aliasing", "-polly-num-threads=1"]);

  test("overlapping arrays give the first cell that differs", async () => {
    expect(await run("shift")).toEqual({
      finished: false,
      said: `hedron: ${place("nest: shift")}: wrong result: to[1][0] is 4, but the original loops give 12 at ${place("store: shift")}\n`,
    });
  });

  test("arrays that are apart give no message", async () => {
    expect(await run("apart")).toEqual({ finished: true, said: "" });
  });
});

describe("after a faulty pass", () => {
  const passes = [
    `-hedron-load=${inCheckout("test/plugins/miscompiles.ts")}`,
    "-hedron-passes=miscompile,polly-codegen",
  ];
  const run = programWith("faulty", [...settings.forced, ...passes]);

  test.each([
    ["through_rows", `rows[2][3] is 99, but the original loops give 102 at ${place("store: through_rows")}`],
    ["total", "sum, which is used after the nest, is -22, but the original loops give 22 at wrong.c:"],
    ["halves", "the new code writes cells at 0x"],
    ["roots", "errno is 0, but the original loops give 33"],
  ])("%s stops with: %s", async (kernel, message) => {
    const { finished, said } = await run(kernel);
    expect(said).toContain(`hedron: ${place(`nest: ${kernel}`)}: wrong result: ${message}`);
    expect(finished).toBe(false);
  });

  test("under fast-math flags, a large difference is told once and the program goes on", async () => {
    const { finished, said } = await run("relaxed");
    expect(said).toMatch(
      /^[^\n]*suspect result: cells\[0\]\[0\] is -3, but the original loops give 3 .*-fno-fast-math.*\n$/,
    );
    expect(finished).toBe(true);
  });
});

test.each(["forced", "threaded"])("right code passes in silence, %s", async (setting) => {
  const path = testProgram("verify/right.c");
  const { trace, messages } = await expectOptimized({ path }, { options: [...settings[setting], "-hedron-verify"] });
  expect(messages).not.toContain("result");
  const entered = trace.filter((count) => count.new > 0).map(({ line }) => line);
  expect(entered).toEqual(expect.arrayContaining(linesMarked(path, "runs")));
});

test("freestanding code is declined with the reason", async () => {
  const options = [...settings.forced, "-hedron-verify", "-polly-only-func=shift"];
  const { remarks } = await runWithHedron({ path: wrong }, { flags: ["-ffreestanding"], options });
  expect(remarks).toContainEqual(expect.objectContaining({ message: expect.stringContaining("needs the C library") }));
});
