/** Schedules a nest as the file of `-hedron-tuning` says, where it has a valid entry, and otherwise by default. */
import { appendFileSync } from "node:fs";
import { type Outcome, type ScheduleOptions, type StoredVersion, UnfitOrder } from "@hedron/schedule";
import { childrenOf, depthOf, type ScheduleTree } from "@hedron/scop";
import { causeOf } from "../passes/files.ts";
import { planAsRecorded } from "../profile/recorded-plan.ts";
import { isProfiled } from "../profile/sites.ts";
import { type FunctionContext, warn } from "../regions/context.ts";
import { planOnce } from "../regions/plans.ts";
import type { ScopState } from "../regions/scop-pass.ts";
import { optimizeAsChosen } from "./choice.ts";
import { type Entry, isSameFunction, isSameNest, isSameTarget, isUntuned, type Sighting } from "./format.ts";
import { defaultEntryOf, functionIdentity } from "./identity.ts";
import { noteOnTuning, tuningFor } from "./module-tuning.ts";

/** `recorded` are the trees of a profile. */
export function optimizeAsTuned(
  state: ScopState,
  context: FunctionContext,
  given: ScheduleOptions,
  recorded?: readonly StoredVersion[],
): Outcome {
  // A profile's build plans each model as it is, since later builds take its trees.
  const byDefault = (mayEconomize: boolean): Outcome =>
    (recorded && planAsRecorded(state.scop, recorded, context, given)) ??
    planOnce(state.scop, context, given, mayEconomize && !isProfiled(context));
  const { options } = context;
  const isUntouched = !options["hedron-tuning-log"] && (!options["hedron-tuning"] || context.isBehind);
  if (isUntouched) return byDefault(true);

  const nest = defaultEntryOf(state, context);
  const ofFunction = tuningFor(context).nests.filter((each) => isSameFunction(each, nest));
  const entry = ofFunction.find((each) => isSameNest(each, nest));
  if (entry?.lostAlternative) {
    const reason = "these options, or this release of Hedron, do not give the schedule that was measured";
    notice(context, nest, reason, "the alternative in an entry");
  }
  const tuned = entry && isSteering(entry) && given.version !== "original" && asEntered(state, context, given, entry);
  if (tuned) {
    log(state, context, { ...nest, choice: entry.choice }, tuned, true);
    if (tuned.kind === "declined") return tuned;
    const [version] = tuned.versions;
    return { ...tuned, versions: [{ ...version, summary: `${version.summary}, as tuned` }] };
  }
  // This comes first: a region that runs out of steps here has no entry, though its parts may.
  const outcome = byDefault(!options["hedron-tuning-log"] && ofFunction.length === 0);
  if (!entry && ofFunction.length > 0) notice(context, nest, whyNoneFits(ofFunction, nest));
  log(state, context, nest, outcome, false);
  return outcome;
}

/** Whether the function's entries name its nests by their basic models. */
export function isTunedOnBasicModels(context: Omit<FunctionContext, "hasBasicModels">): boolean {
  if (!context.promising || context.loops.topLevel.length === 0) return false;
  const own = functionIdentity(context);
  return tuningFor(context).nests.some(
    (entry) => entry.basic && isSameFunction(own, entry) && isSameTarget(own, entry),
  );
}

/** The tuner records the caches beside every choice. Of a lost alternative they may be all that is left. */
function isSteering(entry: Entry): boolean {
  const isLeftOver = entry.lostAlternative && Object.keys(entry.choice).every((field) => field === "caches");
  return !isUntuned(entry) && !isLeftOver;
}

function asEntered(
  state: ScopState,
  context: FunctionContext,
  given: ScheduleOptions,
  entry: Entry,
): Outcome | undefined {
  try {
    return optimizeAsChosen(state.scop, context.target, given, entry);
  } catch (error) {
    if (!(error instanceof UnfitOrder)) throw error;
    notice(context, entry, `its tree does not fit: ${error.message}`);
    return undefined;
  }
}

/** A tuned function has an entry for each of its nests, so one without is new or has changed. */
function whyNoneFits(ofFunction: readonly Entry[], nest: Entry): string {
  if (ofFunction.some((each) => isSameTarget(each, nest)))
    return "a nest has changed since it was tuned, or its tree gets no code";
  const describe = ({ cpu, parallel }: Entry): string => (parallel ? `${cpu} with threads` : cpu);
  return `it was tuned for ${[...new Set(ofFunction.map(describe))].join(" and ")}, not for ${describe(nest)}`;
}

function notice(context: FunctionContext, nest: Entry, reason: string, subject = "an entry"): void {
  noteOnTuning(
    context,
    `${subject} for ${nest.function} in ${nest.file} is ignored: ${reason}; run \`hedron tune\` again`,
  );
}

/** Each line is one append, so the compilers of a parallel build can share the file. */
function log({ scop }: ScopState, context: FunctionContext, entry: Entry, outcome: Outcome, isTuned: boolean): void {
  const path = context.options["hedron-tuning-log"];
  if (!path) return;
  const seen: Sighting = {
    entry,
    tree: outcome.kind === "optimized" ? outcome.stored() : undefined,
    isTuned,
    depth: Math.max(0, ...scop.statements.map(depthOf)),
    lanes: outcome.kind === "optimized" ? mostLanes(outcome.versions[0].tree) : 1,
    caches: [...context.target.caches],
  };
  try {
    appendFileSync(path, `${JSON.stringify(seen)}\n`);
  } catch (error) {
    warn(context, `cannot write ${path}: ${causeOf(error)}`);
  }
}

function mostLanes(tree: ScheduleTree): number {
  return Math.max(tree.kind === "jam" ? tree.lanes : 1, ...childrenOf(tree).map(mostLanes));
}
