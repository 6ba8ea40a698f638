import { type Outcome, optimize, type ScheduleOptions } from "@hedron/schedule";
import type { Scop, Target } from "@hedron/scop";
import type { Choice } from "./format.ts";

/** The scheduler's answer, with the choice laid over the build's own options. */
export function optimizeAsChosen(scop: Scop, target: Target, given: ScheduleOptions, choice: Choice): Outcome {
  if (choice.untouched) return { kind: "declined", reason: "the original loops were the fastest in tuning" };
  const chosen: ScheduleOptions = {
    measured: choice.forced,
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
  return optimize(scop, { ...target, caches: choice.caches ?? target.caches }, { ...given, ...changes });
}
