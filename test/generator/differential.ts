/** Builds nests plain and with Hedron, and compares what they compute. */
import { BuildFailure } from "@hedron/cli";
import {
  type Outcome,
  RunFailure,
  type RunOptions,
  runPlain,
  runWithHedron,
  type Setting,
  settings,
} from "../support/programs.ts";
import type { Nest } from "./nest.ts";
import { generatedFolder, type Program, printProgram } from "./print-program.ts";

export interface Failure {
  readonly kind: "failed compile" | "crash" | "mismatch";
  readonly detail: string;
}

/** What became of some nests under one setting. */
export interface Verdict {
  readonly setting: Setting;
  readonly failure?: Failure;
  /** The names of the nests with a transformed region, and of those whose new code ran. */
  readonly transformed: ReadonlySet<string>;
  readonly ranNewCode: ReadonlySet<string>;
  /** The remarks on the regions that were declined. */
  readonly declined: readonly string[];
}

export async function judge(
  nests: readonly Nest[],
  chosen: readonly Setting[],
  { flags = [], options = [] }: RunOptions = {},
): Promise<Verdict[]> {
  const program = printProgram(nests);
  const allFlags = ["-I", generatedFolder, ...flags];
  const expected = await runPlain(program.text, { flags: allFlags });
  const verdicts: Verdict[] = [];
  for (const setting of chosen) {
    try {
      const actual = await runWithHedron(program.text, {
        flags: allFlags,
        options: [...settings[setting], ...options],
      });
      verdicts.push({
        setting,
        failure: firstDifference(expected.output, actual.output),
        ...coverage(program, actual),
      });
    } catch (error) {
      if (!(error instanceof BuildFailure || error instanceof RunFailure)) throw error;
      const failure = {
        kind: error instanceof BuildFailure ? "failed compile" : "crash",
        detail: error.message,
      } as const;
      verdicts.push({ setting, failure, transformed: new Set(), ranNewCode: new Set(), declined: [] });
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

function coverage(program: Program, { remarks, trace }: Outcome): Omit<Verdict, "setting"> {
  const nestsAt = (places: readonly { line: number }[]): Set<string> =>
    new Set(places.flatMap(({ line }) => program.nestAt(line) ?? []));
  return {
    transformed: nestsAt(remarks.filter(({ kind }) => kind === "transformed")),
    ranNewCode: nestsAt(trace.filter((count) => count.new > 0)),
    declined: remarks.filter(({ kind }) => kind === "declined").map(({ message }) => message),
  };
}
