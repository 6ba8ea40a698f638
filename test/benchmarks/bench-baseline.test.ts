/** `npm run bench -- --baseline`. The baseline's programs report a made-up time, so nothing depends on the clock. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { requireTool } from "@hedron/cli";
import { expect, test } from "vitest";
import { judgeAgainstBaseline } from "../../benchmarks/baseline.ts";
import { inFolder, type Shell } from "../support/commands.ts";
import { inCheckout } from "../support/paths.ts";
import { toolchain } from "../support/programs.ts";

const quick = ["small-plate", "--rounds=2", "--no-polly", "--no-threads", "--no-limits"];
const bench = ({ run }: Shell, ...args: string[]) =>
  run(inCheckout("node_modules/.bin/tsx"), [inCheckout("benchmarks/run.ts"), ...quick, ...args]);

/** A checkout whose `hedron cc` writes a script for a program. */
function fakeCheckout({ folder }: Shell, seconds: string): void {
  for (const name of ["bin", "dist"]) mkdirSync(join(folder, "other/packages/cli", name), { recursive: true });
  const script = JSON.stringify(`#!/bin/sh\necho seconds ${seconds} >&2\n`);
  const command = `if (process.argv[2] === "cc") require("fs").writeFileSync(process.argv.at(-1), ${script}, { mode: 0o755 });`;
  writeFileSync(join(folder, "other/packages/cli/bin/hedron.js"), command);
}

test.each([
  ["1000000", 0, /Hedron has \d{3,}\.\d+ of the baseline's speed, as a geometric mean\.\n$/],
  ["0.000000001", 1, /Hedron has 0\.000 of the baseline's speed, as a geometric mean, which is under 0\.97\.\n$/],
])("against a baseline that takes %s seconds, the status is %i", (seconds, status, verdict) =>
  inFolder({}, async (shell) => {
    fakeCheckout(shell, seconds);
    const result = await bench(shell, "--baseline=other", "--min-of-baseline=0.97");
    expect(result).toMatchObject({ status, stdout: expect.stringMatching(verdict) });
    expect(result.stdout).toContain("| Baseline | Hedron | Over baseline |");
    expect(result.stdout).toMatch(/^\| \*\*Geometric mean\*\* \| {2}\|( [\d.]+× \|){3}/m);
  }),
);

test.each([
  [["--baseline=absent"], "absent is not a built checkout of Hedron"],
  [["--min-of-baseline=0.97"], "--min-of-baseline needs --baseline"],
  [["--baseline=.", "--min-of-baseline=most"], "a number above 0"],
])("%j is refused", (args, message) =>
  inFolder({}, async (shell) => {
    expect(await bench(shell, ...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  }),
);

test("the mean is geometric, and a program that failed fails the comparison", () => {
  const ratios = new Map(Object.entries({ a: 2, b: 0.45 }));
  expect([0.94, 0.95].map((least) => judgeAgainstBaseline(ratios, least).passes)).toEqual([true, false]);
  expect(judgeAgainstBaseline(new Map([...ratios, ["c", undefined]]))).toEqual({
    verdict: "No comparison with the baseline for: c",
    passes: false,
  });
});

test("another compiler gets a column, and its failure is told", () =>
  inFolder({}, async (shell) => {
    const { status, stdout } = await bench(shell, `--gcc=${requireTool(toolchain, "clang")}`);
    expect(status).toBe(0);
    expect(stdout).toMatch(/\| GCC \| Hedron \|[\s\S]*^\| small-plate \|[^|]+\|( [\d.]+×[^|]+\|){2}/m);
    expect(await bench(shell, "--gcc=false")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("ended with status 1"),
    });
  }));
