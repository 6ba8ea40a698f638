/**
 * The versions of a region, and how a call chooses among them. Version 0 is the original loops. All versions give the
 * same results at all sizes, so a wrong choice costs only time.
 */
import type { Formula } from "./formula.ts";
import type { ScheduledScop } from "./schedule-tree.ts";

/** The most versions besides the original. The runtime's `choice.c` has room for that many. */
export const mostVersions = 3;

export interface Version extends ScheduledScop {
  /** The shapes that it was planned for: `large`, `small`, `skinny` or `profiled`. */
  readonly name: string;
  /** What it does to the source's loops. */
  readonly summary: string;
}

/** What the cost model expects of the calls in one class of sizes. */
export interface Forecast {
  readonly kind: "forecast";
  /** The version that runs unless a measurement says otherwise. */
  readonly favourite: number;
  /** For each version, the cycles for one unit of the selection's `work`. */
  readonly cyclesPerWork: readonly number[];
}

export type Decision =
  | Forecast
  /** Goes to `from` if `size` is at least `least`, and otherwise to `below`. */
  | {
      readonly kind: "split";
      readonly size: Formula;
      readonly least: number;
      readonly below: Decision;
      readonly from: Decision;
    };

export interface Selection {
  /** About the number of instances of the innermost statements. */
  readonly work: Formula;
  /** A call with less work is too short to gain, and takes the original loops at once. */
  readonly leastWork: number;
  /** The lengths of the loops that are not constant, the weightiest first. They tell classes of calls apart. */
  readonly lengths: readonly Formula[];
  readonly decision: Decision;
  /** The program may time the versions on its own calls, and overrule the decision. */
  readonly isMeasured: boolean;
}

/** Versions 1, 2, … of one region. The first is that for large sizes. Without a selection, it always runs. */
export interface Versions {
  readonly versions: readonly [Version, ...Version[]];
  readonly selection?: Selection;
}

export function forecastsOf(decision: Decision): Forecast[] {
  return decision.kind === "forecast" ? [decision] : [decision.below, decision.from].flatMap(forecastsOf);
}

/** The forecast for a call in which the formulas have these values. */
export function forecastFor(decision: Decision, evaluate: (size: Formula) => number): Forecast {
  if (decision.kind === "forecast") return decision;
  return forecastFor(evaluate(decision.size) >= decision.least ? decision.from : decision.below, evaluate);
}

/** Calls that would have run a further version get the faster of the first one and the original loops. */
export function withoutFurtherVersions({ versions: [first], selection }: Versions): Versions {
  const narrowed = (decision: Decision): Decision => {
    if (decision.kind === "split")
      return { ...decision, below: narrowed(decision.below), from: narrowed(decision.from) };
    const [original, large] = decision.cyclesPerWork;
    const favourite = decision.favourite > 1 ? Number(large < original) : decision.favourite;
    return { kind: "forecast", favourite, cyclesPerWork: [original, large] };
  };
  return { versions: [first], selection: selection && { ...selection, decision: narrowed(selection.decision) } };
}
