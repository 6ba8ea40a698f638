import { createModule, definedFunctions, type IrFunction, type Module, type ReplaceRegion } from "@hedron/ir";
import type { Target } from "@hedron/scop";
import { Decline } from "./decline.ts";
import { buildKernel, entryName, type GenerateOptions, modelOf, type Plan } from "./kernel.ts";
import type { Runtime } from "./runtime/runtime.ts";

export type Generated =
  { readonly kind: "generated"; readonly edit: ReplaceRegion } | { readonly kind: "declined"; readonly reason: string };

/** The edit that puts the versions, behind their guard, in front of the region. */
export function generate(plan: Plan, target: Target, runtime: Runtime, options: GenerateOptions = {}): Generated {
  const { site } = modelOf(plan);
  if (site === undefined) return { kind: "declined", reason: "the model does not belong to a function" };
  const { start, end, blocks, fusedProducts, roundedProducts } = site;
  const kernel = createModule(site.nests[0]?.parent.parent.parent ?? blocks[0].parent.parent);
  try {
    const built = buildKernel(kernel, plan, target, options, {
      parent: blocks[0].parent.name,
      compile: (text, backEnd) => runtime.compileForDevice(text, backEnd),
    });
    const libraries = runtime.bind(kernel, blocks[0].parent);
    nameAfterParent(kernel, blocks[0].parent);
    const edit: ReplaceRegion = {
      kind: "replace-region",
      start,
      end,
      blocks,
      kernel,
      entry: entryName,
      epilogue: built.epilogue,
      arguments: built.arguments,
      liveOuts: site.liveOuts.map(({ instruction }) => instruction),
      libraries,
      addsCalls: libraries.length > 0,
      fusedProducts,
      roundedProducts,
    };
    return { kind: "generated", edit };
  } catch (error) {
    if (error instanceof Decline) return { kind: "declined", reason: error.message };
    throw error;
  }
}

/** So that profilers and debuggers show whose they are. Both take what follows a dot for the mark of a copy. */
function nameAfterParent(kernel: Module, parent: IrFunction): void {
  for (const fn of definedFunctions(kernel).filter(({ name }) => /^hedron\.(attempt|offload|loops|share)/.test(name))) {
    kernel.functions.delete(fn.name);
    fn.name = `${parent.name}.${fn.name}`;
    kernel.functions.set(fn.name, fn);
  }
}
