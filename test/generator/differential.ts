/** Builds a program plain and with Hedron, and compares what they compute. */
import { BuildFailure } from "@hedron/cli";
import { type Outcome, RunFailure, type RunOptions, runPlain, runWithHedron, settings } from "../support/programs.ts";
import type { Nest } from "./nest.ts";
import { generatedFolder, type Program, printProgram } from "./print-program.ts";

/** Small caches and odd tile sizes give even a small call several tiles, the last of them partial. */
export const fuzzSettings = {
  ...settings,
  threaded: [...settings.threaded, "-hedron-caches=4096,16384,65536"],
  tiled: [...settings.forced, "-polly-tile-sizes=5,3", "-polly-default-tile-size=7"],
} as const;

export type Setting = keyof typeof fuzzSettings;

export interface Failure {
  readonly kind: "failed compile" | "crash" | "mismatch";
  readonly detail: string;
}

/** What became of some nests under one setting. */
export interface Verdict {
  readonly setting: Setting;
  readonly failure?: Failure;
  /** The names of the nests with a transformed region, of those whose new code ran, and of those that ran in a new order. */
  readonly transformed: ReadonlySet<string>;
  readonly ranNewCode: ReadonlySet<string>;
  readonly ranReordered: ReadonlySet<string>;
  /** The remarks on the regions that were declined. */
  readonly declined: readonly string[];
}

/**
 * The plain build runs the same passes as Hedron's up to vectorizer-start. The later ones that only make it faster
 * would take two thirds of its compile.
 */
const scalarOnly = ["-fno-vectorize", "-fno-slp-vectorize", "-mllvm", "-unroll-runtime=false"];

export async function judge(
  nests: readonly Nest[],
  chosen: readonly Setting[],
  { flags = [], options = [] }: RunOptions = {},
): Promise<Verdict[]> {
  const program = printProgram(nests);
  const allFlags = ["-I", generatedFolder, ...flags];
  const expected = await runPlain(program.text, { flags: [...allFlags, ...scalarOnly] });
  return compare(program, expected, chosen, { flags: allFlags, options });
}

export async function compare(
  program: Program,
  expected: Outcome,
  chosen: readonly Setting[],
  { flags = [], options = [] }: RunOptions,
): Promise<Verdict[]> {
  const verdicts: Verdict[] = [];
  for (const setting of chosen) {
    try {
      const actual = await runWithHedron(program.text, { flags, options: [...fuzzSettings[setting], ...options] });
      verdicts.push({
        setting,
        failure: firstDifference(expected.output, actual.output),
        ...coverage(program, actual),
      });
    } catch (error) {
      if (!(error instanceof BuildFailure || error instanceof RunFailure)) throw error;
      const kind = error instanceof BuildFailure ? "failed compile" : "crash";
      verdicts.push({
        setting,
        failure: { kind, detail: error.message },
        ...coverage(program, { remarks: [], trace: [] }),
      });
    }
  }
  return verdicts;
}

function firstDifference(expected: string, actual: string): Failure | undefined {
  if (actual === expected) return undefined;
  const [wanted, found] = [expected.split("\n"), actual.split("\n")];
  const at = wanted.findIndex((line, position) => line !== found[position]);
  return { kind: "mismatch", detail: `plain:  ${wanted.at(at)}\nHedron: ${found.at(at)}` };
}

const sameOrder = /^(regenerated in the original order|split(?!,))/;

/** A header's loops, such as those of csmith's checksum, are the same in every program and do not count. */
const isOwn = ({ file }: { readonly file: string }): boolean => !file.endsWith(".h");

function coverage(program: Program, outcome: Pick<Outcome, "remarks" | "trace">): Omit<Verdict, "setting"> {
  const [remarks, trace] = [outcome.remarks.filter(isOwn), outcome.trace.filter(isOwn)];
  const nestsAt = (places: readonly { line: number }[]): Set<string> =>
    new Set(places.flatMap(({ line }) => program.nestAt(line) ?? []));
  const transformed = remarks.filter(({ kind }) => kind === "transformed");
  const reordered = new Set(transformed.filter(({ message }) => !sameOrder.test(message)).map(({ line }) => line));
  const entered = trace.filter((count) => count.new > 0);
  return {
    transformed: nestsAt(transformed),
    ranNewCode: nestsAt(entered),
    ranReordered: nestsAt(entered.filter(({ line }) => reordered.has(line))),
    declined: remarks.filter(({ kind }) => kind === "declined").map(({ message }) => message),
  };
}
