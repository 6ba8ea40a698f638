/** The results of `hedron bench`, as `--json` prints them. */
import colors from "picocolors";
import type { Optimizer } from "./builds.ts";
import type { Remark } from "./reports.ts";
import { type SpeedUp, speedUp, typicalSeconds } from "./statistics.ts";
import type { Timing } from "./turns.ts";

/** `untuned` is Hedron without the tuning file that the options name. */
export type Entrant = Optimizer | "untuned";

export const titles: Record<Entrant, string> = { plain: "plain", polly: "Polly", untuned: "untuned", hedron: "Hedron" };

export type BuildResult = { readonly optimizer: Entrant } & (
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
  /** Of the Hedron build over the untuned one, if there is one. */
  readonly tuningGain?: SpeedUp;
}

export function resultOf(optimizer: Entrant, timing: Timing, baseline: Timing): BuildResult {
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

export function describeSpeedUp({ ratio, low, high, isNoise }: SpeedUp): string {
  const interval = `95%: ${low.toFixed(2)} to ${high.toFixed(2)}${isNoise ? ", so the difference is noise" : ""}`;
  return `${colors.bold(`${ratio.toFixed(2)}× speed-up`)} (${interval})`;
}
