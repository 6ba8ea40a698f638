/** Builds and runs variants of the user's program. Once `signal` is aborted, every step throws its reason. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Profile } from "@hedron/registration/profile";
import {
  type Entry,
  isSameNest,
  type Sighting,
  sighting,
  type Tuning,
  tuningFileText,
} from "@hedron/registration/tuning";
import { BuildFailure } from "../measure/builds.ts";
import { type Runnable, runOnce, unsteadyOutput } from "../measure/run.ts";
import type { Subject } from "../measure/subjects.ts";
import { UserError } from "../user-error.ts";
import { Disqualified, type Laboratory, type Variant } from "./laboratory.ts";

interface Built extends Omit<Variant, "time"> {
  readonly program: Runnable;
}

export async function openLaboratory(
  subject: Subject,
  profiles: readonly Profile[],
  scratch: string,
  seconds: number,
  signal: AbortSignal,
): Promise<Laboratory> {
  const start = performance.now();
  let builds = 0;
  const build = (entries: readonly Entry[]): Promise<Built> =>
    buildWith(subject, { nests: entries, profiles }, join(scratch, `build-${builds++}`), signal);
  const untuned = await build([]);
  const { output, wallSeconds } = await referenceRun(untuned.program, signal);

  const variantOf = ({ program, ...rest }: Built, timeoutSeconds?: number): Variant => ({
    ...rest,
    time: async () => {
      const run = await runOnce("candidate", program, { signal, timeoutSeconds });
      if (run.timedOut) return Number.POSITIVE_INFINITY;
      const fault = run.failure ?? (run.output.equals(output) ? undefined : "its output differs");
      if (fault === undefined) return run.seconds;
      throw program === untuned.program ? new UserError(run.failure ?? unsteadyOutput) : new Disqualified(fault);
    },
  });
  return {
    untuned: variantOf(untuned),
    shareOfTimeSpent: () => (performance.now() - start) / (1000 * seconds),
    build: async (entries) => {
      try {
        return variantOf(await build(entries), 3 * wallSeconds + 2);
      } catch (error) {
        throw error instanceof BuildFailure ? new Disqualified(error.message) : error;
      }
    },
  };
}

async function buildWith(
  subject: Subject,
  { nests, profiles }: Tuning,
  output: string,
  signal: AbortSignal,
): Promise<Built> {
  const [file, log] = [`${output}.json`, `${output}.log`];
  writeFileSync(file, tuningFileText(nests, profiles));
  writeFileSync(log, "");
  // Without -hedron-strict, a schedule that failed the legality check would be timed as the original loops.
  const strictness = nests.length > 0 ? ["-hedron-strict"] : [];
  const overrides = [`-hedron-tuning=${file}`, `-hedron-tuning-log=${log}`, ...strictness];
  const program = await subject.build({ optimizer: "hedron", output, overrides, signal });
  return { program, nests: readLog(log), discard: () => rmSync(output, { recursive: true, force: true }) };
}

/** Sorted first, because the compilers of a parallel build finish in any order. */
function readLog(path: string): Sighting[] {
  const lines = readFileSync(path, "utf8").split("\n").filter(Boolean).sort();
  const all = lines.map((line) => sighting.parse(JSON.parse(line)));
  return all.filter(({ entry }, at) => all.findIndex((other) => isSameNest(other.entry, entry)) === at);
}

async function referenceRun(program: Runnable, signal: AbortSignal): Promise<{ output: Buffer; wallSeconds: number }> {
  const run = await runOnce("default", program, { signal });
  if (run.failure) throw new UserError(run.failure);
  if (run.output.length === 0) {
    throw new UserError(
      "the program prints nothing by which to check a candidate; print a result on stdout, or give a --check that does",
    );
  }
  return run;
}
