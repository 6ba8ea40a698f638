/** The results of `hedron bench`, as `--json` prints them. */
import type { Optimizer } from "./builds.ts";
import type { Remark } from "./reports.ts";
import { type SpeedUp, speedUp, typicalSeconds } from "./statistics.ts";
import type { Timing } from "./turns.ts";

export const titles: Record<Optimizer, string> = { plain: "plain", polly: "Polly", hedron: "Hedron" };

export type BuildResult = { readonly optimizer: Optimizer } & (
  | { readonly failure: string }
  | {
      /** One for each round. */
      readonly seconds: readonly number[];
      readonly medianSeconds: number;
      readonly outputs: "match" | "differ" | "empty";
      /** Over the plain build, which has none. */
      readonly speedUp?: SpeedUp;
    }
);

export interface Comparison {
  readonly name: string;
  readonly remarks: readonly Remark[];
  /** The plain build first. */
  readonly builds: readonly BuildResult[];
}

export function resultOf(optimizer: Optimizer, timing: Timing, baseline: Timing): BuildResult {
  const { failure, seconds, matches, printsNothing } = timing;
  if (failure) return { optimizer, failure };
  return {
    optimizer,
    seconds,
    medianSeconds: typicalSeconds(seconds),
    outputs: !matches ? "differ" : printsNothing ? "empty" : "match",
    speedUp: timing === baseline ? undefined : speedUp(baseline.seconds, seconds),
  };
}
