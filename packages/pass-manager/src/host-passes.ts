/** The host's own passes, registered as any plugin's are: canonicalization, printers, and `default<…>`. */
import {
  canonicalizeCounters,
  formLcssa,
  type IrFunction,
  type Module,
  printFunction,
  printModule,
  printValue,
  promoteAllocas,
  RegionInfo,
  removeCommonSubexpressions,
  removeDeadCode,
  reversePostOrder,
  rotateLoop,
  simplifyCfg,
  simplifyInstructions,
  simplifyLoops,
  verify,
} from "@hedron/ir";
import { type OptimizationLevel, optimizationLevels } from "./extension-points.ts";
import {
  adaptor,
  dominatorAnalysis,
  functionLevel,
  loopAnalysis,
  loopLevel,
  moduleLevel,
  postDominatorAnalysis,
} from "./levels.ts";
import type { Level, PassContext, Pipeline } from "./pass.ts";
import type { PassBuilder, Plugin } from "./pass-builder.ts";
import { Preserved } from "./preserved.ts";

interface Transform<Unit> {
  readonly name: string;
  readonly description: string;
  /** Whether it changed anything. */
  readonly run: (unit: Unit, context: PassContext) => boolean;
  readonly keepsControlFlow?: boolean;
}

const functionTransforms: readonly Transform<IrFunction>[] = [
  { name: "mem2reg", description: "Promotes allocas to SSA values", run: promoteAllocas, keepsControlFlow: true },
  {
    name: "instsimplify",
    description: "Folds integer constants and identities",
    run: simplifyInstructions,
    keepsControlFlow: true,
  },
  {
    name: "early-cse",
    description: "Reuses equal expressions and loads",
    run: (fn, context) => removeCommonSubexpressions(fn, context.get(dominatorAnalysis, fn)),
    keepsControlFlow: true,
  },
  { name: "simplifycfg", description: "Folds branches, merges blocks and forms selects", run: simplifyCfg },
  { name: "loop-simplify", description: "Gives loops a preheader, one latch and their own exits", run: simplifyLoops },
  {
    name: "lcssa",
    description: "Passes values out of loops through phis",
    run: (fn, context) => formLcssa(context.get(loopAnalysis, fn), context.get(dominatorAnalysis, fn)),
    keepsControlFlow: true,
  },
  { name: "dce", description: "Removes dead instructions", run: removeDeadCode, keepsControlFlow: true },
];

const loopTransforms = [
  { name: "loop-rotate", description: "Moves the exit test to the bottom of a loop", run: rotateLoop },
  {
    name: "indvars",
    description: "Widens counters to the size of a pointer and merges equal ones",
    run: canonicalizeCounters,
    keepsControlFlow: true,
  },
];

/** From a front end's raw IR to the form that loop passes expect. */
export const canonicalizationPipeline = [
  "mem2reg,instsimplify,early-cse,dce,simplifycfg",
  "loop-simplify,loop(loop-rotate),instsimplify,simplifycfg",
  "loop-simplify,loop(indvars),instsimplify,early-cse,dce,simplifycfg",
].join(",");

function registerTransform<Unit>(builder: PassBuilder, level: Level<Unit>, transform: Transform<Unit>): void {
  const { name, description, run, keepsControlFlow } = transform;
  const afterChange = keepsControlFlow ? Preserved.controlFlow : Preserved.none;
  builder.registerPass(level, {
    name,
    description,
    create: () => ({ name, run: (unit, context) => (run(unit, context) ? afterChange : Preserved.all) }),
  });
}

type Observer<Unit> = readonly [name: string, description: string, observe: (unit: Unit, context: PassContext) => void];

/** Observers change nothing, and run on `optnone` functions too. */
function registerObservers<Unit>(builder: PassBuilder, level: Level<Unit>, observers: readonly Observer<Unit>[]): void {
  for (const [name, description, observe] of observers) {
    const run = (unit: Unit, context: PassContext): Preserved => {
      observe(unit, context);
      return Preserved.all;
    };
    builder.registerPass(level, { name, description, create: () => ({ name, required: true, run }) });
  }
}

function printer(title: string, lines: (fn: IrFunction, context: PassContext) => string[]): Observer<IrFunction>[2] {
  return (fn, context) => {
    const body = lines(fn, context).map((line) => `  ${line}\n`);
    context.print(`${title} of '${fn.name}':\n${body.join("")}`, "stderr");
  };
}

function loopLines(fn: IrFunction, context: PassContext): string[] {
  const loops = context.get(loopAnalysis, fn);
  return [
    ...loops.all.map(({ depth, blocks }) => `loop at depth ${depth}: ${blocks.map(printValue).join(", ")}`),
    ...loops.irreducibleEdges.map(({ from, to }) => `irreducible cycle: ${printValue(from)} -> ${printValue(to)}`),
  ];
}

function dominatorLines(fn: IrFunction, context: PassContext): string[] {
  const dominators = context.get(dominatorAnalysis, fn);
  return reversePostOrder(fn).map((block) =>
    [printValue(block), "->", ...dominators.childrenOf(block).map(printValue)].join(" "),
  );
}

function regionLines(fn: IrFunction, context: PassContext): string[] {
  const regions = new RegionInfo(context.get(dominatorAnalysis, fn), context.get(postDominatorAnalysis, fn));
  return regions.smallest().map(({ entry, exit }) => `${printValue(entry)} => ${printValue(exit)}`);
}

function defaultPipeline(builder: PassBuilder, level: OptimizationLevel): Pipeline<Module> {
  const optimizes = level.speed > 0;
  const overFunctions = (passes: Pipeline<IrFunction>) => (passes.length > 0 ? [adaptor(functionLevel, passes)] : []);
  return [
    ...overFunctions([
      ...(optimizes ? (builder.target?.earlyPasses?.(level) ?? []) : []),
      ...builder.extensionPasses("early-as-possible", level),
    ]),
    ...builder.extensionPasses("pipeline-start", level),
    ...overFunctions([
      ...(optimizes ? builder.build(functionLevel, canonicalizationPipeline) : []),
      ...builder.extensionPasses("vectorizer-start", level),
    ]),
    ...builder.extensionPasses("optimizer-last", level),
  ];
}

export const hostPasses: Plugin = {
  name: "host",
  register(builder) {
    const levels: readonly OptimizationLevel[] = Object.values(optimizationLevels);
    const names = levels.map(({ name }) => name).join("|");
    builder.registerPass(moduleLevel, {
      name: "default",
      parameters: names,
      description: "Canonicalization, and the passes at the extension points",
      create({ parameters }) {
        const level = levels.find(({ name }) => name === parameters);
        if (!level) throw new Error(`'default' needs a level: default<${names}>`);
        return defaultPipeline(builder, level);
      },
    });
    for (const transform of functionTransforms) registerTransform(builder, functionLevel, transform);
    for (const transform of loopTransforms) registerTransform(builder, loopLevel, transform);
    registerObservers(builder, moduleLevel, [
      ["no-op-module", "Does nothing", () => {}],
      ["print-module", "Prints the module", (module, context) => context.print(printModule(module), "stderr")],
    ]);
    registerObservers(builder, functionLevel, [
      ["no-op-function", "Does nothing", () => {}],
      ["verify", "Checks that the function is well formed", verify],
      ["print", "Prints the function", (fn, context) => context.print(printFunction(fn), "stderr")],
      ["print<loops>", "Prints the loops", printer("Loops", loopLines)],
      [
        "print<domtree>",
        "Prints the blocks that each block immediately dominates",
        printer("Dominator tree", dominatorLines),
      ],
      ["print<regions>", "Prints the smallest single-entry single-exit regions", printer("Regions", regionLines)],
    ]);
    registerObservers(builder, loopLevel, [["no-op-loop", "Does nothing", () => {}]]);
  },
};
