/** The host's own levels and analyses. */
import {
  DominatorTree,
  definedFunctions,
  generatedFunctionAttribute,
  type IrFunction,
  type Loop,
  LoopInfo,
  type Module,
  PostDominatorTree,
  printValue,
} from "@hedron/ir";
import { type Analysis, isNested, type Level, type NestedLevel, type Pass, type Pipeline } from "./pass.ts";
import { Preserved } from "./preserved.ts";

export const moduleLevel: Level<Module> = { name: "module", describe: () => "[module]" };

export const functionLevel: NestedLevel<IrFunction, Module> = {
  name: "function",
  outer: moduleLevel,
  proxyName: "function-analyses",
  changesIr: true,
  describe: (fn) => fn.name,
  outerUnit: (fn) => fn.parent,
  units: (module) => definedFunctions(module).filter((fn) => !fn.attributes.has(generatedFunctionAttribute)),
};

export const dominatorAnalysis: Analysis<IrFunction, DominatorTree> = {
  name: "domtree",
  description: "The dominator tree",
  level: functionLevel,
  controlFlowOnly: true,
  run: (fn) => new DominatorTree(fn),
};

export const postDominatorAnalysis: Analysis<IrFunction, PostDominatorTree> = {
  name: "postdomtree",
  description: "The post-dominator tree",
  level: functionLevel,
  controlFlowOnly: true,
  run: (fn) => new PostDominatorTree(fn),
};

export const loopAnalysis: Analysis<IrFunction, LoopInfo> = {
  name: "loops",
  description: "Natural loops and irreducible cycles",
  level: functionLevel,
  controlFlowOnly: true,
  run: (fn, context) => new LoopInfo(fn, context.get(dominatorAnalysis, fn)),
};

function innermostFirst(loops: readonly Loop[]): Loop[] {
  return loops.flatMap((loop) => [...innermostFirst(loop.children), loop]);
}

export const loopLevel: NestedLevel<Loop, IrFunction> = {
  name: "loop",
  outer: functionLevel,
  proxyName: "loop-analyses",
  source: loopAnalysis,
  changesIr: true,
  describe: (loop) => `loop ${printValue(loop.header)} in ${loop.header.parent.name}`,
  outerUnit: (loop) => loop.header.parent,
  units: (fn, context) => innermostFirst(context.get(loopAnalysis, fn).topLevel),
  // Rotation moves the header, but the old one stays in the loop.
  refresh: ({ header }, context) => context.get(loopAnalysis, header.parent).loopFor(header),
};

/** A pass of the outer level that runs `passes` on each unit of `level`. */
export function adaptor<Unit, Outer>(level: NestedLevel<Unit, Outer>, passes: Pipeline<Unit>): Pass<Outer> {
  return {
    name: level.name,
    required: true,
    nested: { level, passes },
    run(outer, context) {
      for (const unit of level.units(outer, context)) context.runPasses(level, passes, unit);
      // `runPasses` has invalidated what each inner pass did not preserve.
      return Preserved.all;
    },
  };
}

/** The unit of level `target` that holds `unit`, if `target` is its level or one around it. */
export function enclosingUnit<Target, Unit>(target: Level<Target>, level: Level<Unit>, unit: Unit): Target | undefined {
  if (level.name === target.name) return unit as unknown as Target;
  return isNested(level) ? enclosingUnit(target, level.outer, level.outerUnit(unit)) : undefined;
}

export function printPipeline(passes: Pipeline<unknown>): string {
  return passes.map(({ name, nested }) => (nested ? `${name}(${printPipeline(nested.passes)})` : name)).join(",");
}
