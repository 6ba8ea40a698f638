/** Plans a hot nest from the trees that its profile has kept, which spares the searches that found them. */
import { type Outcome, plannerFor, type ScheduleOptions, type StoredVersion, UnfitOrder } from "@hedron/schedule";
import type { Scop } from "@hedron/scop";
import type { FunctionContext } from "../regions/context.ts";
import { functionIdentity } from "../tuning/identity.ts";
import { noteOnTuning } from "../tuning/module-tuning.ts";

export const noGainInProfile = "no other order of these loops was faster for the calls in the profile";

/** Nothing if a tree does not fit. */
export function planAsRecorded(
  scop: Scop,
  trees: readonly StoredVersion[],
  context: FunctionContext,
  options: ScheduleOptions,
): Outcome | undefined {
  if (scop.statements.length === 0) return undefined;
  if (trees.length === 0 && options.usual?.isMinor) return { kind: "declined", reason: noGainInProfile };
  try {
    return plannerFor(scop, context.target, options).planRecorded(trees);
  } catch (error) {
    if (!(error instanceof UnfitOrder)) throw error;
    const own = functionIdentity(context);
    const subject = `a tree in the profile of ${own.function} in ${own.file}`;
    noteOnTuning(context, `${subject} does not fit: ${error.message}; run \`hedron profile\` again`);
    return undefined;
  }
}
