/** Builds and runs the measuring programs. */
import { availableParallelism } from "node:os";
import {
  buildProgram,
  type CaptureOptions,
  capture,
  describeEnding,
  parseTrace,
  type Toolchain,
  UserError,
} from "@hedron/cli";
import type { z } from "zod";

/** What `-hedron-trace` tells of a run. */
export type CodePath = "new" | "partly new" | "fallback" | "untouched";

export function codePathOf(stderr: string): CodePath {
  const trace = parseTrace(stderr);
  if (trace.length === 0) return "untouched";
  if (trace.every((count) => count.new === 0)) return "fallback";
  return trace.some((count) => count.fallback > 0) ? "partly new" : "new";
}

const copies = {
  plain: { optimizer: "plain", options: [] },
  hedron: { optimizer: "hedron", options: ["-hedron-strict"] },
  traced: { optimizer: "hedron", options: ["-hedron-strict", "-hedron-trace"] },
} as const;

export type Copy = keyof typeof copies;

/**
 * Compiles the function `NEST` of a source to an object that calls it `plain_nest`, `hedron_nest` or `traced_nest`.
 * So one program holds all builds, and its driver can neither inline nor drop a call.
 */
export async function compileCopy(
  toolchain: Toolchain,
  copy: Copy,
  source: string,
  flags: readonly string[],
  stem: string,
): Promise<string> {
  const request = { toolchain, ...copies[copy], sources: [source], output: `${stem}-${copy}.o` };
  return (await buildProgram({ ...request, flags: [...flags, "-c", `-DNEST=${copy}_nest`] })).path;
}

export async function buildPlain(
  toolchain: Toolchain,
  sources: readonly string[],
  flags: readonly string[],
  output: string,
): Promise<string> {
  return (await buildProgram({ toolchain, optimizer: "plain", sources, flags, output })).path;
}

/** Runs a program that prints its findings as JSON. */
export async function runForReport<Report>(
  subject: string,
  [program, ...args]: readonly (string | number)[],
  schema: z.ZodType<Report>,
  env?: CaptureOptions["env"],
): Promise<Report & { readonly codePath: CodePath }> {
  const run = await capture(String(program), args.map(String), { env, timeoutSeconds: 300 });
  if (run.status !== 0) throw new UserError(`${subject} ${describeEnding(run)}\n${run.stderr}`.trim());
  return { ...schema.parse(JSON.parse(run.stdout.toString())), codePath: codePathOf(run.stderr) };
}

/** One job at a time on each core. For builds only: nothing is timed until all have ended. */
export async function mapOnAllCores<Item, Result>(
  items: readonly Item[],
  job: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const waiting = [...items.entries()];
  const failures: unknown[] = [];
  const work = async (): Promise<void> => {
    for (let next = waiting.shift(); next && failures.length === 0; next = waiting.shift())
      results[next[0]] = await job(next[1]);
  };
  await Promise.all(
    Array.from({ length: availableParallelism() }, () => work().catch((error) => failures.push(error))),
  );
  if (failures.length > 0) throw failures[0];
  return results;
}
