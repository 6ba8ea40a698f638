import { type Outcome, optimize, plannerFor, type ScheduleOptions } from "@hedron/schedule";
import type { Scop, Target } from "@hedron/scop";
import type { Entry } from "./format.ts";

/**
 * The entry's tree, or else the planner's answer with the choice laid over the build's own options.
 *
 * @throws UnfitOrder
 */
export function optimizeAsChosen(scop: Scop, build: Target, given: ScheduleOptions, { choice, tree }: Entry): Outcome {
  const target = { ...build, caches: choice.caches ?? build.caches };
  if (choice.untouched) return { kind: "declined", reason: "the original loops were the fastest in tuning" };
  if (tree && scop.statements.length > 0) return plannerFor(scop, target, given).planStored(tree);
  const chosen: ScheduleOptions = {
    isTuned: true,
    isKnownToGain: choice.forced,
    alternative: choice.alternative,
    cacheTileScale: choice.cacheTileScale,
    registerTileScale: choice.registerTileScale,
    defaultTileSize: choice.tileSize,
    tiling: choice.cacheTiles,
    registerTiling: choice.registerTiles,
    greedyFusion: choice.fusion && choice.fusion === "max",
    fusion: choice.fusion === "min" ? "min" : undefined,
    vectorLanes: choice.lanes,
  };
  const changes = Object.fromEntries(Object.entries(chosen).filter(([, value]) => value !== undefined));
  return optimize(scop, target, { ...given, ...changes });
}
