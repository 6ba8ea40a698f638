import { createModule, type ReplaceRegion } from "@hedron/ir";
import type { ScheduledScop, Target } from "@hedron/scop";
import { Decline } from "./decline.ts";
import { buildKernel, entryName, type GenerateOptions } from "./kernel.ts";
import type { Runtime } from "./runtime/runtime.ts";

export type Generated =
  { readonly kind: "generated"; readonly edit: ReplaceRegion } | { readonly kind: "declined"; readonly reason: string };

/** The edit that puts the scheduled loops, behind their guard, in front of the region. */
export function generate(
  scheduled: ScheduledScop,
  target: Target,
  runtime: Runtime,
  options: GenerateOptions = {},
): Generated {
  const { site } = scheduled.scop;
  if (site === undefined) return { kind: "declined", reason: "the model does not belong to a function" };
  const { start, end, blocks, fusedProducts, roundedProducts } = site;
  const kernel = createModule(site.nests[0]?.parent.parent.parent ?? blocks[0].parent.parent);
  try {
    const built = buildKernel(kernel, scheduled, target, options);
    const libraries = runtime.bind(kernel, blocks[0].parent);
    const edit: ReplaceRegion = {
      kind: "replace-region",
      start,
      end,
      blocks,
      kernel,
      entry: entryName,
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
