/** Times several builds of one program. They take turns, so that a change in the machine's load meets them all. */
import { capture, describeEnding, type Environment } from "../processes.ts";
import { UserError } from "../user-error.ts";

export interface Contestant {
  readonly name: string;
  readonly path: string;
  readonly args?: readonly string[];
  readonly env?: Environment;
  readonly cwd?: string;
  /** A shell command that follows each run, untimed. What it prints is compared in place of what the run prints. */
  readonly check?: string;
}

export interface Timing {
  /** One for each round: the program's own `seconds N` from stderr, or else the whole run. */
  readonly seconds: number[];
  /** Whether every run printed what the baseline printed. */
  matches: boolean;
  /** Set if a run failed; the build then takes no more turns. */
  failure?: string;
  /** That of the last run. */
  stderr: string;
  printsNothing: boolean;
}

/** The first contestant is the baseline, which has to succeed and to print the same each time. */
export async function runInTurns(
  contestants: readonly Contestant[],
  rounds: number,
  showProgress: (status: string) => void,
): Promise<Timing[]> {
  const timings: Timing[] = contestants.map(() => ({ seconds: [], matches: true, stderr: "", printsNothing: true }));
  let expected: Buffer | undefined;
  for (let round = 1; round <= rounds; round++) {
    for (const [at, { name, path, args = [], env, cwd, check }] of contestants.entries()) {
      const timing = timings[at];
      if (timing.failure) continue;
      showProgress(`round ${round} of ${rounds}: ${name}`);
      const run = await capture(path, args, { env, cwd });
      const judged = check !== undefined && run.status === 0 ? await capture("sh", ["-c", check], { env, cwd }) : run;
      expected ??= judged.stdout;
      timing.matches &&= judged.stdout.equals(expected);
      timing.stderr = run.stderr;
      timing.printsNothing &&= judged.stdout.length === 0;
      timing.seconds.push(reportedSeconds(run.stderr) ?? run.seconds);
      const subject = `${judged === run ? "" : "the check of "}the ${name} program`;
      if (judged.status !== 0) timing.failure = `${subject} ${describeEnding(judged)}\n${judged.stderr}`.trim();
      checkBaseline(timings[0]);
    }
  }
  return timings;
}

function checkBaseline({ failure, matches }: Timing): void {
  if (failure) throw new UserError(failure);
  if (!matches)
    throw new UserError(
      "the program prints something else on each run, so outputs cannot be compared; print times on stderr",
    );
}

function reportedSeconds(stderr: string): number | undefined {
  const seconds = Number(/^\s*seconds\s+(\S+)/m.exec(stderr)?.[1]);
  return seconds > 0 ? seconds : undefined;
}
