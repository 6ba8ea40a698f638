/** The scop level of the pass manager, with its analyses. */
import { buildAst } from "@hedron/codegen";
import { type IrFunction, isOptimized } from "@hedron/ir";
import {
  type Analysis,
  adaptor,
  functionLevel,
  loopAnalysis,
  type NestedLevel,
  type Pass,
  type Pipeline,
  Preserved,
} from "@hedron/pass-manager";
import { dependencesOf } from "@hedron/schedule";
import { type Detection, regionName } from "@hedron/scop-detection";
import type { Host } from "./host.ts";
import type { Options } from "./options/table.ts";
import { type LoopDependences, loopDependences } from "./passes/parallel-loops.ts";
import { warnOfBudget } from "./regions/budget-warning.ts";
import { type FunctionContext, remarkPass } from "./regions/context.ts";
import { detect } from "./regions/detection.ts";
import type { Region } from "./regions/region.ts";
import { Regions } from "./regions/regions.ts";
import { type ScopTransform, scheduledOf } from "./regions/scop-pass.ts";
import { sourceName } from "./report/symbols.ts";
import { targetOf } from "./target.ts";
import { isTunedOnBasicModels } from "./tuning/tuned-schedule.ts";

/** The level and the function analyses that it rests on, for one choice of options and host. */
export class ScopLevel implements NestedLevel<Region, IrFunction> {
  readonly name = "scop";
  readonly outer = functionLevel;
  readonly proxyName = "polly-scop-analyses";
  /** Some pipeline imports or exports JSCoP files. */
  exchangesFiles = false;

  constructor(
    private readonly options: Options,
    private readonly host: Host,
  ) {}

  readonly context: Analysis<IrFunction, FunctionContext> = {
    name: "hedron-context",
    level: functionLevel,
    run: (fn, passes) => {
      const { options } = this;
      const loops = passes.get(loopAnalysis, fn);
      const described = this.host.describe(fn, (header) => loops.loopAt(header));
      const target = targetOf(fn, described, options["hedron-caches"]);
      const { remark, print, submit } = passes;
      const context = { ...described, fn, loops, options, target, runtime: this.host.runtime, remark, print, submit };
      return { ...context, hasBasicModels: this.exchangesFiles || isTunedOnBasicModels(context) };
    },
  };

  readonly detection: Analysis<IrFunction, Detection> = {
    name: "polly-detect",
    description: "The regions that can be modelled, and why the other loops cannot",
    level: functionLevel,
    run: (fn, passes) => detect(passes.get(this.context, fn)),
  };

  readonly source: Analysis<IrFunction, Regions> = {
    name: "polly-function-scops",
    description: "The model and the schedule of each region, as the scop passes have left them",
    level: functionLevel,
    run: (fn, passes) => new Regions(passes.get(this.detection, fn), passes.get(this.context, fn)),
  };

  readonly loopDependences: Analysis<IrFunction, LoopDependences> = {
    name: "hedron-loop-dependences",
    description: "For each loop in a region: whether it is parallel, and else its least dependence distance",
    level: functionLevel,
    run: (fn, passes) => loopDependences(passes.get(this.context, fn), passes.get(this.detection, fn)),
  };

  readonly dependences = this.analysis("polly-dependences", "The dependences between statements", ({ state }) =>
    dependencesOf(state.scop),
  );

  readonly ast = this.analysis("polly-ast", "The loops that the schedule gives", ({ state }) =>
    buildAst(scheduledOf(state)),
  );

  /** Those that pipelines can name. */
  readonly analyses: readonly Analysis<unknown, unknown>[] = [
    this.detection,
    this.source,
    this.loopDependences,
    this.dependences,
    this.ast,
  ];

  describe = ({ detected, context }: Region): string => `${regionName(detected.scop.site)} in ${context.fn.name}`;
  outerUnit = ({ context }: Region): IrFunction => context.fn;
  units: NestedLevel<Region, IrFunction>["units"] = (fn, passes) => passes.get(this.source, fn).open;
  refresh = (region: Region): Region | undefined => (region.outcome ? undefined : region);

  /** `scop(…)`. Beyond what the host's adaptor does, it tries the parts of a region and gives the verdicts. */
  adaptor(pipeline: Pipeline<Region>): Pass<IrFunction> {
    return {
      ...adaptor(this, pipeline),
      required: false,
      run: (fn, passes) => {
        const regions = passes.get(this.source, fn);
        const context = passes.get(this.context, fn);
        const tried: Region[] = [];
        const edits = regions.runOnEach((region) => {
          tried.push(region);
          passes.runPasses(this, pipeline, region);
        });
        warnOfBudget(context, passes.get(this.detection, fn), tried);
        for (const edit of edits) passes.submit(edit);
        if (edits.length === 0 && regions.open.length === 0) enforceRequirement(context);
        return Preserved.all;
      },
    };
  }

  /** Its result is absent if the budget ran out, which declines the region. */
  private analysis<Result>(
    name: string,
    description: string,
    compute: (region: Region) => Result,
  ): Analysis<Region, Result | undefined> {
    return {
      name,
      description,
      level: this,
      run: (region) => region.attempt(`require<${name}>`, () => compute(region)),
    };
  }
}

function enforceRequirement(context: FunctionContext): void {
  const { fn, loops, annotations, remark } = context;
  if (!annotations.includes("hedron.require")) return;
  if (loops.all.some(isOptimized)) return;
  const message = `'${sourceName(fn.name, context)}' is marked hedron.require, but none of its nests was transformed; -Rpass-missed=polly says why`;
  remark({ kind: "error", pass: remarkPass, message });
}

/** A pass for `scop(…)`. It runs within the region's budget, and an exception declines the region. */
export function scopPass(name: string, transform: ScopTransform): Pass<Region> {
  return { name, run: (region) => (region.apply(name, transform) ? Preserved.none : Preserved.all) };
}
