/** `hedron tune`: times other schedules on the user's program, and saves those that are confirmed to be faster. */

import { existsSync } from "node:fs";
import { constants } from "node:os";
import { basename } from "node:path";
import { entryOf } from "@hedron/registration/tuning";
import colors from "picocolors";
import { withScratchFolder } from "../files.ts";
import type { Subject, SubjectChoices } from "../measure/subjects.ts";
import { withProgress } from "../progress.ts";
import { Disqualified } from "../tune/laboratory.ts";
import { describeChoice } from "../tune/moves.ts";
import { openLaboratory } from "../tune/real-laboratory.ts";
import { describeTrial, summarize } from "../tune/report.ts";
import { Search } from "../tune/search.ts";
import { setUp } from "../tune/set-up.ts";
import { savedTuning, saveEntries } from "../tune/store.ts";
import { UserError } from "../user-error.ts";

export interface TuneChoices extends SubjectChoices {
  readonly llvm?: string;
  /** In seconds. */
  readonly time: number;
  readonly nest?: string;
}

interface Job {
  readonly path: string;
  readonly nest?: string;
  readonly seconds: number;
  readonly interruption: AbortSignal;
}

export async function tune(
  files: readonly string[],
  choices: TuneChoices,
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<number> {
  const { path, subjects, heading } = await setUp(files, choices, compilerFlags, ownOptions);
  console.log(heading);

  const interruption = signalOfInterruption();
  const deadline = performance.now() + 1000 * choices.time;
  for (const [at, subject] of subjects.entries()) {
    console.log(`\n${colors.bold(subject.name)}`);
    const seconds = Math.max(0, deadline - performance.now()) / 1000 / (subjects.length - at);
    await tuneSubject(subject, { path, nest: choices.nest, seconds, interruption });
    if (interruption.aborted) break;
  }
  if (existsSync(path)) console.log(`\nBuild with -hedron-tuning=${path} to use what is saved.`);
  return interruption.aborted ? 128 + constants.signals[interruption.reason as NodeJS.Signals] : 0;
}

/** Its reason is the name of the system's signal. */
function signalOfInterruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(name, () => controller.abort(name));
  return controller.signal;
}

async function tuneSubject(subject: Subject, job: Job): Promise<void> {
  const { path, seconds, interruption } = job;
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), Math.min(1000 * seconds, 2 ** 31 - 1));
  interruption.addEventListener("abort", () => stop.abort());
  const untilStopped = <T>(work: Promise<T>): Promise<T | undefined> =>
    work.catch((error: unknown) => (error === stop.signal.reason ? undefined : Promise.reject(error)));

  await withScratchFolder((scratch) =>
    withProgress(async (show) => {
      show("building and running the default");
      const search = await untilStopped(prepare(subject, job, scratch, stop.signal));
      if (search === undefined) {
        if (interruption.aborted) return;
        throw new UserError(`${seconds.toFixed(0)} s are too few to build and run ${subject.name}; raise --time`);
      }
      const say = (line: string): void => {
        show("");
        console.log(`  ${line}`);
      };
      const save = (): void => saveEntries(path, search.leader.nests.map(entryOf));
      await untilStopped(
        search.run({
          onStart: ({ place, copies }, choice) => show(`trying ${place}: ${describeChoice(choice, copies[0])}`),
          onFinal: () => show("timing the closest candidates again"),
          onResult: (site, trial) => {
            if (trial.outcome.kind === "timed" && trial.outcome.gain) save();
            const line = describeTrial(site, trial);
            if (line) say(line);
          },
        }),
      );
      // This drops stale entries.
      if (!interruption.aborted) save();
      for (const line of summarize(search)) say(line);
    }),
  ).finally(() => clearTimeout(timer));
}

async function prepare(
  subject: Subject,
  { path, nest, seconds }: Job,
  scratch: string,
  signal: AbortSignal,
): Promise<Search> {
  // A nest that the user names may be cold.
  const profiles = nest === undefined ? savedTuning(path).profiles : [];
  const laboratory = await openLaboratory(subject, profiles, scratch, seconds, signal);
  const isWanted = (place: string): boolean =>
    nest === undefined || [place, place.replace(/:\d+$/, "")].includes(basename(nest));
  const search = new Search(laboratory, isWanted, profiles);
  if (nest !== undefined && search.sites.length === 0) {
    const places = new Set(laboratory.untuned.nests.map(({ entry }) => entry.place));
    throw new UserError(`--nest ${nest} names no nest that can be tuned (found: ${[...places].join(", ") || "none"})`);
  }
  // A file that cannot be written is reported before the search, too.
  if (!existsSync(path)) saveEntries(path, []);
  try {
    await search.resume(savedTuning(path).nests);
  } catch (error) {
    if (!(error instanceof Disqualified)) throw error;
    throw new UserError(`the build with ${path} fails: ${error.message}\nDelete that file to tune afresh.`);
  }
  return search;
}
