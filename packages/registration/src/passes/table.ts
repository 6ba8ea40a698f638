/** Every pass of the plugin. `docs/passes.md` is generated from this table. */
import { printAst } from "@hedron/codegen";
import type { IrFunction } from "@hedron/ir";
import {
  functionLevel,
  type Pass,
  type PassBuilder,
  type PassContext,
  type PassRegistration,
  Preserved,
} from "@hedron/pass-manager";
import {
  eliminateDeadCode,
  expandScalars,
  forwardOperands,
  mapScalars,
  normalize,
  normalizeBasic,
  simplify,
} from "@hedron/schedule";
import { printDetection } from "@hedron/scop-detection";
import type { Host } from "../host.ts";
import { type ScopLevel, scopPass } from "../level.ts";
import type { Options } from "../options/table.ts";
import type { FunctionContext } from "../regions/context.ts";
import type { Region } from "../regions/region.ts";
import type { ScopTransform } from "../regions/scop-pass.ts";
import { generateCode, generateCodeForDevice, generateCodeIfFaster } from "./code-generation.ts";
import { defaultPipeline } from "./default-pipeline.ts";
import { flattenSchedule } from "./flatten.ts";
import { dumpFunction, prepare } from "./function-passes.ts";
import { type Detail, viewGraph, writeGraph } from "./graphviz.ts";
import { exportRegion, importRegion } from "./jscop.ts";
import { pruneUnprofitable, rewriting } from "./model.ts";
import { planForDevice } from "./offload.ts";
import { annotateParallel, loopDependencesText } from "./parallel-loops.ts";
import { pipelineOfPhases } from "./phases.ts";
import { dependencesText, heading, modelText, offloadText, scheduleText } from "./printers.ts";
import { reschedule } from "./scheduling.ts";

export interface Setting {
  readonly builder: PassBuilder;
  readonly level: ScopLevel;
  readonly options: Options;
  readonly host: Host;
}

const resultTexts = { model: modelText, schedule: scheduleText, offload: offloadText } as const;

/** One that has a `result` also gets a pass `print<NAME>`, which runs it and prints that. */
const transforms: readonly [
  name: string,
  run: ScopTransform,
  description: string,
  result?: keyof typeof resultTexts,
][] = [
  ["polly-simplify", rewriting(simplify), "Removes stores and statements that change nothing", "model"],
  ["polly-optree", rewriting(forwardOperands), "Recomputes or reloads the values that scalars carry", "model"],
  ["polly-delicm", rewriting(mapScalars), "Keeps an accumulator in the array cell that it ends in", "model"],
  ["polly-dce", rewriting(eliminateDeadCode), "Removes iterations whose results are never used", "model"],
  ["polly-mse", rewriting(expandScalars), "Gives each iteration its own copy of a scalar", "model"],
  [
    "hedron-normalize",
    rewriting(normalize, normalizeBasic),
    "All the rewrites that the scheduler needs, in order",
    "model",
  ],
  [
    "polly-prune-unprofitable",
    pruneUnprofitable,
    "Declines a region that is one single loop, unless LLVM would leave it scalar, and takes apart one of over 32 nests",
  ],
  ["hedron-offload", planForDevice, "Plans a version for a device, beside the CPU's", "offload"],
  ["polly-opt-isl", reschedule, "Chooses the order, tiles, vectors and threads", "schedule"],
  ["polly-flatten-schedule", flattenSchedule, "Merges schedule dimensions of constant extent", "schedule"],
  ["polly-import-jscop", importRegion, "Reads a schedule and accesses from a JSCoP file", "schedule"],
  ["polly-export-jscop", exportRegion, "Writes the model and its schedule to a JSCoP file"],
  ["polly-codegen", generateCode, "Checks the schedule and generates its loops, gain or no gain"],
  [
    "polly-codegen<if-faster>",
    generateCodeIfFaster,
    "The same, but only for a region that was given a new order or a device",
  ],
  [
    "polly-codegen-ppcg",
    generateCodeForDevice,
    "Plans for a device unless that is done, and generates as the last does",
  ],
];

export function scopPasses({ level }: Setting): PassRegistration<Region>[] {
  type Text = (region: Region, passes: PassContext) => string | undefined;
  const printer = (
    subject: string,
    description: string,
    text: Text,
    first?: ScopTransform,
  ): PassRegistration<Region> => {
    const name = `print<${subject}>`;
    const run = (region: Region, passes: PassContext): Preserved => {
      const changed = first !== undefined && region.apply(subject, first);
      const printed = region.attempt(name, () => text(region, passes));
      if (printed !== undefined) passes.print(heading(subject, region) + printed);
      return changed ? Preserved.none : Preserved.all;
    };
    return { name, description, create: () => noting(first, { name, run }) };
  };
  const noting = (transform: ScopTransform | undefined, pass: Pass<Region>): Pass<Region> => {
    level.exchangesFiles ||= transform === importRegion || transform === exportRegion;
    return pass;
  };
  return [
    ...transforms.map(([name, run, description]) => ({
      name,
      description,
      create: () => noting(run, scopPass(name, run)),
    })),
    ...transforms.flatMap(([name, run, , result]) =>
      result ? printer(name, `Runs ${name} and prints the ${result}`, resultTexts[result], run) : [],
    ),
    printer("polly-dependences", "Prints the dependences in isl's notation", (region, passes) => {
      const dependences = passes.get(level.dependences, region);
      return dependences && dependencesText(dependences);
    }),
    printer("polly-ast", "Prints the loops that the schedule gives", (region, passes) => {
      const ast = passes.get(level.ast, region);
      return ast && `${printAst(ast)}\n`;
    }),
  ];
}

export function functionPasses({ builder, level, options, host }: Setting): PassRegistration<IrFunction>[] {
  type Action = (context: FunctionContext, passes: PassContext) => void;
  /** These change the function only by edits, after which the host invalidates all. */
  const pass = (name: string, description: string, action: Action): PassRegistration<IrFunction> => {
    const run = (fn: IrFunction, passes: PassContext): Preserved => {
      action(passes.get(level.context, fn), passes);
      return Preserved.all;
    };
    return { name, description, create: () => ({ name, run }) };
  };
  const graph =
    (show: typeof writeGraph, detail: Detail): Action =>
    (context, passes) =>
      show(context, passes.get(level.detection, context.fn), detail);
  const phases = (name: "polly" | "polly-custom", description: string): PassRegistration<IrFunction> => ({
    name,
    description,
    parameters: "PHASE;no-PHASE;…",
    create({ parameters }) {
      const pipeline = pipelineOfPhases(name, parameters);
      return pipeline === "" ? [] : builder.build(functionLevel, pipeline);
    },
  });
  return [
    {
      name: "hedron",
      description: "The default pipeline, as the options shape it",
      create: () => builder.build(functionLevel, defaultPipeline(options)),
    },
    phases("polly", "LLVM 22's form: the default phases, and the changes listed"),
    phases("polly-custom", "LLVM 22's form: only the phases listed"),
    {
      name: "polly-canonicalize",
      description: "Turns a front end's IR into rotated loops in SSA form",
      create: () => host.canonicalization(builder),
    },
    pass("polly-prepare", "Splits the entry block after its allocas", prepare),
    pass("print<polly-detect>", "Prints the regions, and why other loops are in none", ({ fn, print }, passes) =>
      print(`Detected Scops in Function ${fn.name}\n${printDetection(passes.get(level.detection, fn))}`, "stderr"),
    ),
    pass("print<polly-function-scops>", "Prints the model of each region", ({ fn, print }, passes) => {
      for (const region of passes.get(level.source, fn).open)
        print(heading("model", region) + modelText(region), "stderr");
    }),
    pass(
      "print<hedron-loop-dependences>",
      "Prints which loops are parallel, and the least distance of the others",
      ({ fn, print }, passes) =>
        print(`Loops of '${fn.name}':\n${loopDependencesText(passes.get(level.loopDependences, fn))}`, "stderr"),
    ),
    pass(
      "hedron-annotate-parallel",
      "Writes llvm.loop.parallel_accesses on loops that are parallel without a test",
      (context, passes) => annotateParallel(context, passes.get(level.loopDependences, context.fn)),
    ),
    pass(
      "polly-scop-printer",
      "Writes the blocks and regions to scops.FUNCTION.dot",
      graph(writeGraph, "instructions"),
    ),
    pass(
      "polly-scop-only-printer",
      "The same without instructions, to scopsonly.FUNCTION.dot",
      graph(writeGraph, "names"),
    ),
    pass("polly-scop-viewer", "Shows the blocks and regions in xdot", graph(viewGraph, "instructions")),
    pass("polly-scop-only-viewer", "The same without instructions", graph(viewGraph, "names")),
    pass("polly-dump-function<before>", "Writes the function to MODULE-FUNCTION-before.ll", (context) =>
      dumpFunction(context, "before"),
    ),
    pass("polly-dump-function<after>", "Writes the function to MODULE-FUNCTION-after.ll", (context) =>
      dumpFunction(context, "after"),
    ),
  ];
}
