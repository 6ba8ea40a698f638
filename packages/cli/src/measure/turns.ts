/** Times several builds of one program. They take turns, so that a change in the machine's load meets them all. */
import { UserError } from "../user-error.ts";
import { type Runnable, runOnce, unsteadyOutput } from "./run.ts";

export interface Contestant extends Runnable {
  readonly name: string;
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
    for (const [at, contestant] of contestants.entries()) {
      const timing = timings[at];
      if (timing.failure) continue;
      showProgress(`round ${round} of ${rounds}: ${contestant.name}`);
      const { output, stderr, seconds, failure } = await runOnce(contestant.name, contestant);
      expected ??= output;
      timing.matches &&= output.equals(expected);
      timing.stderr = stderr;
      timing.printsNothing &&= output.length === 0;
      timing.seconds.push(seconds);
      if (failure) timing.failure = failure;
      checkBaseline(timings[0]);
    }
  }
  return timings;
}

function checkBaseline({ failure, matches }: Timing): void {
  if (failure) throw new UserError(failure);
  if (!matches) throw new UserError(unsteadyOutput);
}
