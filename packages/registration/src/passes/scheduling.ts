import { hasOneResult } from "@hedron/codegen";
import { type Outcome, parameterNumbers, type ScheduleOptions } from "@hedron/schedule";
import {
  type BandMember,
  forecastsOf,
  type ScheduleTree,
  type Scop,
  type Selection,
  type Site,
  type Version,
} from "@hedron/scop";
import type { Options } from "../options/table.ts";
import { usageOf, usualCalls } from "../profile/heat.ts";
import { noGainInProfile } from "../profile/recorded-plan.ts";
import { isProfiled } from "../profile/sites.ts";
import type { FunctionContext } from "../regions/context.ts";
import {
  forbidsVectors,
  frameLimitOf,
  hasRoomForTiles,
  optimizedForSize,
  prefersSmallCode,
} from "../regions/demands.ts";
import { loopsOf, prohibited } from "../regions/hints.ts";
import { declined, type ScopState, type ScopTransform } from "../regions/scop-pass.ts";
import { modelDigest } from "../tuning/identity.ts";
import { optimizeAsTuned } from "../tuning/tuned-schedule.ts";

export const reschedule: ScopTransform = (state, context) => {
  const { site } = state.scop;
  if (prefersSmallCode(context)) {
    return { kind: "changed", state: { ...state, noGain: optimizedForSize } };
  }
  if (context.heat?.coldness === "settled") return declined(noGainInProfile);
  const usage = usageOf(state.scop, context);
  const given = scheduleOptions(context, prohibited(loopsOf(site, context)));
  const outcome = optimizeAsTuned(
    state,
    context,
    { ...given, usual: usualCalls(state.scop, usage, context) },
    usage?.trees,
  );
  const facts = {
    device: state.device,
    passesGuard: usage && !usage.failsGuard,
    identity: isProfiled(context)
      ? { model: modelDigest(state.scop), numbers: parameterNumbers(state.scop), trees: [] }
      : undefined,
  };
  if (outcome.kind === "declined") return { kind: "changed", state: { ...state, ...facts, noGain: outcome.reason } };
  return { kind: "changed", state: stateOf(outcome, site, context, facts) };
};

function stateOf(
  outcome: Extract<Outcome, { kind: "optimized" }>,
  site: Site,
  context: FunctionContext,
  facts: Pick<ScopState, "device" | "passesGuard" | "identity">,
): ScopState {
  const { options } = context;
  const placed = (version: Version): Version & Pick<ScopState, "scop"> => ({
    ...version,
    scop: { ...version.scop, site: version.scop.site ?? site },
    tree: shared(version.tree, options["polly-scheduling"]),
  });
  const [first, ...others] = outcome.versions.map(placed);
  const isMeasured = outcome.selection?.isMeasured === true && mayMeasure(first.scop, context);
  const selection = outcome.selection && { ...outcome.selection, isMeasured };
  const planned = {
    versions: [first, ...others],
    selection: selection && isNeeded(selection) ? selection : undefined,
  } as const;
  const plainer = (): ScopState | undefined => {
    const other = outcome.plainer?.();
    return other?.kind === "optimized" ? stateOf(other, site, context, facts) : undefined;
  };
  return {
    ...facts,
    identity: facts.identity && {
      ...facts.identity,
      // Without a measured choice, the options or a tuned entry have decided.
      trees: outcome.selection?.isMeasured ? outcome.storedPlan().versions : undefined,
    },
    scop: first.scop,
    schedule: { tree: first.tree, summary: first.summary, isOurs: true, planned, plainer },
  };
}

/** The counters of other processors trap, and the time of instrumented code says nothing. */
export function mayMeasure(scop: Scop, { fn, options, target, runtime }: FunctionContext): boolean {
  return (
    options["hedron-measure"] &&
    !options["hedron-verify"] &&
    target.hosted &&
    target.architecture !== "other" &&
    !fn.attributes.list.some(({ name }) => name.startsWith("sanitize_")) &&
    hasOneResult(scop) &&
    runtime.isAvailable
  );
}

function isNeeded({ isMeasured, leastWork, decision }: Selection): boolean {
  return isMeasured || leastWork > 0 || forecastsOf(decision).some(({ favourite }) => favourite !== 1);
}

function scheduleOptions(
  { fn, options, target }: FunctionContext,
  banned: ReturnType<typeof prohibited>,
): ScheduleOptions {
  const width = options["polly-prevect-width"];
  const sizes = options["polly-tile-sizes"];
  return {
    parallel: options["polly-parallel"],
    parallelForce: options["polly-parallel"] && options["polly-parallel-force"],
    keepsEveryStore: options["hedron-verify"],
    processUnprofitable: options["polly-process-unprofitable"],
    tiling: options["polly-tiling"],
    registerTiling: options["polly-register-tiling"] && !banned.unrolling && hasRoomForTiles(fn),
    tileSizes: sizes.length > 0 ? sizes : undefined,
    defaultTileSize: options["polly-default-tile-size"],
    greedyFusion: options["polly-loopfusion-greedy"] || options["polly-opt-fusion"] === "max",
    fusion: options["polly-opt-fusion"] === "min" ? "min" : undefined,
    vectorize: options["polly-vectorizer"] !== "none" && !banned.vectors && !forbidsVectors(fn),
    vectorLanes: width && 2 ** Math.floor(Math.log2(width)),
    version: options["hedron-force-version"],
    furtherVersions: target.hosted && frameLimitOf(fn) === undefined,
    secondLevelTiling: options["polly-2nd-level-tiling"],
  };
}

/** How threads share a loop does not affect the order of dependent instances. */
function shared(tree: ScheduleTree, sharing: Options["polly-scheduling"]): ScheduleTree {
  if (tree.kind === "leaf" || sharing === "runtime") return tree;
  if (tree.kind === "sequence") return { ...tree, children: tree.children.map((each) => shared(each, sharing)) };
  const child = shared(tree.child, sharing);
  if (tree.kind !== "band") return { ...tree, child };
  const balance = sharing === "static" ? "static" : "dynamic";
  const balanced = (member: BandMember): BandMember => ({
    ...member,
    threads: member.threads && { ...member.threads, balance },
  });
  return { ...tree, members: tree.members.map(balanced), child };
}
