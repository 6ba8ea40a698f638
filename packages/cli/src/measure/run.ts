/** One timed run of a built program. */
import { type CaptureOptions, capture, describeEnding, type Environment } from "../processes.ts";

export interface Runnable {
  readonly path: string;
  readonly args?: readonly string[];
  readonly env?: Environment;
  readonly cwd?: string;
  /** A shell command that follows each run, untimed. What it prints is compared in place of what the run prints. */
  readonly check?: string;
}

export interface Run {
  /** The program's own `seconds N` from stderr, or else `wallSeconds`. */
  readonly seconds: number;
  readonly wallSeconds: number;
  readonly output: Buffer;
  readonly stderr: string;
  readonly timedOut: boolean;
  readonly failure?: string;
}

export const unsteadyOutput =
  "the program prints something else on each run, so outputs cannot be compared; print times on stderr";

export async function runOnce(
  name: string,
  { path, args = [], env, cwd, check }: Runnable,
  { timeoutSeconds, signal }: Pick<CaptureOptions, "timeoutSeconds" | "signal"> = {},
): Promise<Run> {
  const run = await capture(path, args, { env, cwd, timeoutSeconds, signal });
  const isChecked = check !== undefined && run.status === 0;
  const judged = isChecked ? await capture("sh", ["-c", check], { env, cwd, signal }) : run;
  const subject = `${isChecked ? "the check of " : ""}the ${name} program`;
  return {
    seconds: reportedSeconds(run.stderr) ?? run.seconds,
    wallSeconds: run.seconds,
    output: judged.stdout,
    stderr: run.stderr,
    timedOut: run.timedOut,
    failure: judged.status === 0 ? undefined : `${subject} ${describeEnding(judged)}\n${judged.stderr}`.trim(),
  };
}

function reportedSeconds(stderr: string): number | undefined {
  const seconds = Number(/^\s*seconds\s+(\S+)/m.exec(stderr)?.[1]);
  return seconds > 0 ? seconds : undefined;
}
