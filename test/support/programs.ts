/** Compiles and runs C and C++ programs in real clang, plain and with Hedron. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  buildProgram,
  capture,
  describeEnding,
  findToolchain,
  parseTrace,
  type Remark,
  type Toolchain,
  type TraceCount,
  withScratchFolder,
} from "@hedron/cli";
import { llvmVersion } from "./environment.ts";

export const toolchain: Toolchain = findToolchain(llvmVersion);

export const settings = {
  default: [],
  forced: ["-polly-process-unprofitable"],
  threaded: ["-polly-process-unprofitable", "-polly-parallel"],
} as const;

export type Setting = keyof typeof settings;

/** Idle threads sleep, since there may be fewer cores than threads. */
const threads = { OMP_NUM_THREADS: "3", OMP_WAIT_POLICY: "passive" };

/** The text of a C program, or a source file. */
export type Source = string | { readonly path: string };

export interface RunOptions {
  /** Added to `-O3`. */
  readonly flags?: readonly string[];
  /** Added to `-hedron-strict -hedron-trace -hedron-measure=false`, under which the counts depend on no clock. */
  readonly options?: readonly string[];
  /** Seconds after which the program counts as hung. */
  readonly patience?: number;
  /** The program that runs a build for another processor. */
  readonly emulator?: string;
}

export interface Outcome {
  /** Standard output, one character for each byte. */
  readonly output: string;
  /** Standard error. */
  readonly messages: string;
  readonly remarks: readonly Remark[];
  readonly trace: readonly TraceCount[];
}

/** The program crashed, hung or returned a status other than 0. */
export class RunFailure extends Error {}

export function runPlain(source: Source, options: RunOptions = {}): Promise<Outcome> {
  return buildAndRun("plain", source, options);
}

export function runWithHedron(source: Source, options: RunOptions = {}): Promise<Outcome> {
  return buildAndRun("hedron", source, options);
}

/** Asserts that a nest is transformed, that its new code runs, and that the output is the plain build's. */
export async function expectOptimized(source: Source, options: RunOptions = {}): Promise<Outcome> {
  const plain = await runPlain(source, options);
  const optimized = await runWithHedron(source, options);
  const { remarks, trace } = optimized;
  assert(
    remarks.some(({ kind }) => kind === "transformed"),
    `no nest was transformed: ${JSON.stringify(remarks, null, 2)}`,
  );
  assert(
    trace.some((count) => count.new > 0),
    `the new code never ran: ${JSON.stringify(trace)}`,
  );
  assert.notEqual(plain.output, "", "the program prints nothing to compare");
  assert.equal(optimized.output, plain.output);
  return optimized;
}

function buildAndRun(
  optimizer: "plain" | "hedron",
  source: Source,
  { flags = [], options = [], patience = 120, emulator }: RunOptions,
): Promise<Outcome> {
  return withScratchFolder(async (folder) => {
    const path = typeof source === "string" ? join(folder, "program.c") : source.path;
    if (typeof source === "string") writeFileSync(path, source);
    const build = await buildProgram({
      toolchain,
      optimizer,
      sources: [path],
      flags: ["-O3", ...flags, "-lm", "-lpthread"],
      options: ["-hedron-strict", "-hedron-trace", "-hedron-measure=false", ...options],
      output: join(folder, "program"),
      timeoutSeconds: 600,
    });
    const [program, ...args] = emulator ? [emulator, build.path] : [build.path];
    const run = await capture(program, args, { env: threads, cwd: folder, timeoutSeconds: patience });
    if (run.status !== 0) throw new RunFailure(`the ${optimizer} program ${describeEnding(run)}\n${run.stderr}`.trim());
    return {
      output: run.stdout.toString("latin1"),
      messages: run.stderr,
      remarks: build.remarks,
      trace: parseTrace(run.stderr),
    };
  });
}
