import type { ReplaceRegion } from "@hedron/ir";
import { keepOrder, type StoredVersion } from "@hedron/schedule";
import type { Offload, ScheduledScop, ScheduleTree, Scop, Site, Versions } from "@hedron/scop";
import type { FunctionContext } from "./context.ts";

/** A region between two scop passes. */
export interface ScopState {
  readonly scop: Scop & { readonly site: Site };
  /** Absent while the statements are in their original order. */
  readonly schedule?: Schedule;
  /** Why the scheduler left the order alone, if it ran and did. */
  readonly noGain?: string;
  /** Once it has been planned for a device: that version, or why there is none. */
  readonly device?: Offload | string;
  /** The CPU keeps the original loops. */
  readonly isOnlyOnDevice?: boolean;
  /** A profile has shown that its guard turns no call away. */
  readonly passesGuard?: boolean;
  /** Under `-hedron-profile`, once the scheduler has run: what a later build will know of the model and its plan. */
  readonly identity?: {
    readonly model: string;
    readonly numbers: ReadonlyMap<string, string>;
    readonly trees?: readonly StoredVersion[];
  };
}

export interface Schedule {
  readonly tree: ScheduleTree;
  /** What was done, for the remark. */
  readonly summary: string;
  /** Made by Hedron's scheduler, so that breaking a dependence is a fault of ours and not bad input. */
  readonly isOurs?: boolean;
  /** All that the planner has made. `scop` and `tree` are its first version's, unless a later pass has changed them. */
  readonly planned?: Versions;
  /** Another plan, for the case that this one gives too much code. */
  readonly plainer?: () => ScopState | undefined;
}

export type ScopResult = { readonly kind: "changed"; readonly state: ScopState } | Declined | Generated;

/** The region stays as it was. With `tryParts`, the smaller regions in it take its place. */
export interface Declined {
  readonly kind: "declined";
  readonly reason: string;
  readonly tryParts?: boolean;
}

export interface Generated {
  readonly kind: "generated";
  readonly edit: ReplaceRegion;
  /** For nests among the original loops, which run where `edit`'s kernel declines a call. */
  readonly innerEdits?: readonly ReplaceRegion[];
  /** What the code was made from, which may be another plan than the region's. */
  readonly state?: ScopState;
  readonly summary: string;
}

/** Returns nothing if it changed nothing. */
export type ScopTransform = (state: ScopState, context: FunctionContext) => ScopResult | undefined;

/** No compiler has checked the types of a user's pass. */
export function checkedResult(result: ScopResult | undefined): ScopResult | undefined {
  const isWhole =
    !result ||
    (result.kind === "changed" && result.state?.scop?.site !== undefined) ||
    (result.kind === "declined" && typeof result.reason === "string") ||
    (result.kind === "generated" && result.edit?.kind === "replace-region");
  if (isWhole) return result || undefined;
  throw new Error('a scop pass returns nothing, { kind: "changed", state } or { kind: "declined", reason }');
}

export function scheduledOf({ scop, schedule }: ScopState): ScheduledScop {
  return schedule ? { scop, tree: schedule.tree } : keepOrder(scop);
}

/** A tree that a later pass has changed runs alone, in all calls but those that are too small. */
export function versionsOf(state: ScopState): Versions {
  const { scop, tree } = scheduledOf(state);
  const { summary = "regenerated in the original order", planned } = state.schedule ?? {};
  const own = { name: planned?.versions[0].name ?? "large", scop, tree, summary };
  if (planned === undefined) return { versions: [own] };
  const [first, ...others] = planned.versions;
  if (first.scop === scop && first.tree === tree) return { ...planned, versions: [own, ...others] };
  const decision = { kind: "forecast", favourite: 1, cyclesPerWork: [1, 1] } as const;
  return { versions: [own], selection: planned.selection && { ...planned.selection, decision, isMeasured: false } };
}

export function declined(reason: string): Declined {
  return { kind: "declined", reason };
}
