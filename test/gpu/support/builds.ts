/** Builds a program once, plain and for a device, and runs it in any environment. */
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildProgram, capture, describeEnding, parseDeviceTrace, parseTrace } from "@hedron/cli";
import { afterAll } from "vitest";
import { inCheckout } from "../../support/paths.ts";
import { toolchain } from "../../support/programs.ts";
import type { Variables } from "./libraries.ts";

export const flags = ["-O3", process.arch === "x64" ? "-march=native" : "-mcpu=native", "-lm", "-lpthread"];

export function program(name: string): string {
  return inCheckout(`test/gpu/programs/${name}`);
}

const folder = mkdtempSync(join(tmpdir(), "hedron-test-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export function scratchPath(): string {
  return join(mkdtempSync(join(folder, "build-")), "program");
}

export async function runProgram(path: string, env: Variables = {}, args: readonly string[] = []) {
  const run = await capture(path, args, { env, timeoutSeconds: 300 });
  assert.equal(run.status, 0, `the program ${describeEnding(run)}\n${run.stderr}`);
  return {
    output: `${run.stdout}`,
    messages: run.stderr,
    trace: parseTrace(run.stderr),
    device: parseDeviceTrace(run.stderr),
  };
}

export type Built = Awaited<ReturnType<typeof build>>;

export async function build(source: string, options: readonly string[], moreFlags: readonly string[] = []) {
  const request = { toolchain, sources: [source], flags: [...flags, ...moreFlags] };
  const checked = ["-hedron-strict", "-hedron-trace", "-hedron-measure=false", ...options];
  const plain = await buildProgram({ ...request, optimizer: "plain", output: scratchPath() });
  const { path, remarks } = await buildProgram({
    ...request,
    optimizer: "hedron",
    options: checked,
    output: scratchPath(),
  });
  return {
    path,
    plainPath: plain.path,
    remarks,
    plainOutput: async () => (await runProgram(plain.path)).output,
    /** Asserts that it prints what the plain build does. */
    async run(env: Variables, ...args: string[]) {
      const [expected, actual] = [await runProgram(plain.path, {}, args), await runProgram(path, env, args)];
      assert.notEqual(expected.output, "", "the program prints nothing to compare");
      assert.equal(actual.output, expected.output);
      return actual;
    },
  };
}
