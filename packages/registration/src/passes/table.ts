/** Every pass of the plugin. `docs/passes.md` is generated from this table. */
import type { IrFunction } from "@hedron/ir";
import { functionLevel, type PassBuilder, type PassRegistration } from "@hedron/pass-manager";
import { eliminateDeadCode, expandScalars, forwardOperands, mapScalars, normalize, simplify } from "@hedron/schedule";
import type { Host } from "../host.ts";
import { type ScopLevel, scopPass } from "../level.ts";
import type { Options } from "../options/table.ts";
import type { Region } from "../regions/region.ts";
import type { ScopTransform } from "../regions/scop-pass.ts";
import { generateCode, generateCodeIfFaster } from "./code-generation.ts";
import { defaultPipeline } from "./default-pipeline.ts";
import { pruneUnprofitable, rewriting } from "./model.ts";
import { reschedule } from "./scheduling.ts";

export interface Setting {
  readonly builder: PassBuilder;
  readonly level: ScopLevel;
  readonly options: Options;
  readonly host: Host;
}

export function scopPasses(_setting: Setting): PassRegistration<Region>[] {
  const transform = (name: string, description: string, run: ScopTransform): PassRegistration<Region> => ({
    name,
    description,
    create: () => scopPass(name, run),
  });
  return [
    transform("polly-simplify", "Removes stores and statements that change nothing", rewriting(simplify)),
    transform(
      "polly-optree",
      "Recomputes or reloads values instead of passing them in scalars",
      rewriting(forwardOperands),
    ),
    transform("polly-delicm", "Keeps an accumulator in the array cell that it ends in", rewriting(mapScalars)),
    transform("polly-dce", "Removes iterations whose results are never used", rewriting(eliminateDeadCode)),
    transform("polly-mse", "Gives each iteration its own copy of a scalar", rewriting(expandScalars)),
    transform("hedron-normalize", "The rewrites above, in the order that the scheduler needs", rewriting(normalize)),
    transform("polly-prune-unprofitable", "Declines a region that is one single loop", pruneUnprofitable),
    transform("polly-opt-isl", "Chooses the order, tiles, vectors and threads", reschedule),
    transform("polly-codegen", "Checks the schedule and generates its loops, whether or not they gain", generateCode),
    transform(
      "polly-codegen<if-faster>",
      "The same, for a region that has been given a new order",
      generateCodeIfFaster,
    ),
  ];
}

export function functionPasses({ builder, options, host }: Setting): PassRegistration<IrFunction>[] {
  return [
    {
      name: "hedron",
      description: "The default pipeline, as the options shape it",
      create: () => builder.build(functionLevel, defaultPipeline(options)),
    },
    {
      name: "polly-canonicalize",
      description: "Turns a front end's IR into rotated loops in SSA form",
      create: () => host.canonicalization(builder),
    },
  ];
}
