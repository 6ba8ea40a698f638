/** Builds a program plain and with Hedron, and compares what they compute. */

import { BuildFailure, parseTrace, type Remark, type TraceCount, withScratchFolder } from "@hedron/cli";
import { RunFailure, settings } from "../support/programs.ts";
import { type Executable, type Run, Workbench } from "./executables.ts";
import type { Nest } from "./nest.ts";
import { differences, type Failure, lastNest, safeTraps, withFlagsOf } from "./outputs.ts";
import { type Program, printProgram } from "./print-program.ts";

/** Small caches and odd tile sizes give even a small call several tiles, the last of them partial. */
export const fuzzSettings = {
  ...settings,
  threaded: [...settings.threaded, "-hedron-caches=4096,16384,65536"],
  tiled: [...settings.forced, "-polly-tile-sizes=5,3", "-polly-default-tile-size=7"],
  small: [...settings.forced, "-hedron-force-version=small"],
  skinny: [...settings.forced, "-hedron-force-version=skinny"],
} as const;

export type Setting = keyof typeof fuzzSettings;

/** What became of some nests under one setting. */
export interface Verdict {
  readonly setting: Setting;
  /** At most one for each nest. */
  readonly failures: readonly Failure[];
  /** The program did not run to its end, so nests without a failure may still be at fault. */
  readonly isCutShort: boolean;
  /** The names of the nests with a transformed region, of those whose new code ran, and of those that ran in a new order. */
  readonly transformed: ReadonlySet<string>;
  readonly ranNewCode: ReadonlySet<string>;
  readonly ranReordered: ReadonlySet<string>;
  readonly ranOnDevice: ReadonlySet<string>;
  /** The remarks on the regions that were declined. */
  readonly declined: readonly string[];
}

export interface Comparison {
  /** Added to `-O3` in both builds. */
  readonly flags?: readonly string[];
  /** Added to the setting's. */
  readonly options?: readonly string[];
  /** The checkout whose Hedron is judged, if not this one. */
  readonly hedron?: string;
}

export function judge(
  nests: readonly Nest[],
  chosen: readonly Setting[],
  comparison: Comparison = {},
): Promise<Verdict[]> {
  return judgeProgram(printProgram(nests), chosen, comparison);
}

/** The plain build is the same command without Hedron: under contraction, any pass of LLVM's may change bits. */
export function judgeProgram(program: Program, chosen: readonly Setting[], comparison: Comparison): Promise<Verdict[]> {
  return withScratchFolder(async (folder) => {
    const bench = new Workbench(folder, program, comparison.flags ?? []);
    const plain = await bench.buildPlain();
    const expected = await plain.run();
    if (expected.ending) throw new RunFailure(`the plain program ${expected.ending}, in ${lastNest(expected.output)}`);
    return compare(bench, expected.output, chosen, comparison, plain);
  });
}

/** With the `plain` program at hand, a build that passes is also run with traps. */
export async function compare(
  bench: Workbench,
  ofPlain: string,
  chosen: readonly Setting[],
  { options = [], hedron }: Comparison,
  plain?: Executable,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const setting of chosen) {
    try {
      const built = await bench.buildWithHedron([...fuzzSettings[setting], ...options], hedron);
      const actual = await built.run();
      const hasNewFlags = differences(ofPlain, actual.output).some(({ kind }) => kind === "new flag");
      const expected = hasNewFlags ? withFlagsOf(ofPlain, await bench.unoptimizedOutput()) : ofPlain;
      const failures = failuresOf(expected, actual, "crash");
      const trapped = plain && !actual.ending ? await runWithTraps(built, plain, expected, failures) : [];
      verdicts.push({
        setting,
        failures: [...failures, ...trapped],
        isCutShort: actual.ending !== undefined || trapped.some(({ kind }) => kind === "trap"),
        ...coverage(bench.program, built.remarks, parseTrace(actual.messages)),
      });
    } catch (error) {
      if (!(error instanceof BuildFailure)) throw error;
      const failures = [{ kind: "failed compile", detail: error.message } as const];
      verdicts.push({ setting, failures, isCutShort: true, ...coverage(bench.program, [], []) });
    }
  }
  return verdicts;
}

function failuresOf(expected: string, { output, ending, messages }: Run, kindOfEnd: Failure["kind"]): Failure[] {
  if (!ending) return differences(expected, output);
  const finished = output.slice(0, output.lastIndexOf("\n") + 1);
  const earlier = differences(
    expected
      .split("\n", finished.split("\n").length - 1)
      .map((line) => `${line}\n`)
      .join(""),
    finished,
  );
  const [nest, kind] = [
    lastNest(output),
    /WARNING: \w+Sanitizer/.test(messages) ? "sanitizer report" : kindOfEnd,
  ] as const;
  const detail = `${output.slice(finished.length)} the program ${ending}`;
  return [...earlier.filter((failure) => failure.nest !== nest), { kind, nest, detail }];
}

/** Each call traps on the errors that it did not have in the plain build. */
async function runWithTraps(
  built: Executable,
  plain: Executable,
  expected: string,
  known: readonly Failure[],
): Promise<Failure[]> {
  const excused = new Set(known.map(({ nest }) => nest));
  const traps = safeTraps(expected, excused);
  const failures = failuresOf(expected, await built.run(traps), "trap").filter(({ nest }) => !excused.has(nest));
  // A library may raise a flag and clear it again.
  if (failures.length === 0 || (await plain.run(traps)).ending) return [];
  return failures.map((failure) => ({ ...failure, traps }));
}

const sameOrder = /^(regenerated in the original order|split(?!,))/;

/** A header's loops, such as those of csmith's checksum, are the same in every program and do not count. */
const isOwn = ({ file }: { readonly file: string }): boolean => !/\.(h|tcc)$/.test(file);

function coverage(
  program: Program,
  allRemarks: readonly Remark[],
  allCounts: readonly TraceCount[],
): Omit<Verdict, "setting" | "failures" | "isCutShort"> {
  const [remarks, trace] = [allRemarks.filter(isOwn), allCounts.filter(isOwn)];
  const nestsAt = (places: readonly { line: number }[]): Set<string> =>
    new Set(places.flatMap(({ line }) => program.nestAt(line) ?? []));
  const transformed = remarks.filter(({ kind }) => kind === "transformed");
  const reordered = new Set(transformed.filter(({ message }) => !sameOrder.test(message)).map(({ line }) => line));
  const entered = trace.filter((count) => count.new > 0);
  return {
    transformed: nestsAt(transformed),
    ranNewCode: nestsAt(entered),
    ranReordered: nestsAt(entered.filter(({ line }) => reordered.has(line))),
    ranOnDevice: nestsAt(trace.filter(({ onDevice }) => onDevice)),
    declined: remarks.filter(({ kind }) => kind === "declined").map(({ message }) => message),
  };
}
