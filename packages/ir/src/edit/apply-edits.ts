import { LoopInfo } from "../analysis/loops.ts";
import type { IrFunction } from "../core/graph.ts";
import type { Edit } from "./edits.ts";
import { linkInto } from "./link.ts";
import { setLoopMetadata } from "./loop-edits.ts";
import { checkReplacement, replaceRegions } from "./replace-regions.ts";
import { makeRoundingsExplicit } from "./roundings.ts";
import { splitBlock } from "./surgery.ts";

/**
 * Carries out edits that were all stated against `fn` as it is now. Their modules are emptied into the function's; a
 * kernel stays a function of its own, internal and marked `generatedFunctionAttribute`.
 */
export function applyEdits(fn: IrFunction, edits: readonly Edit[]): void {
  const replacements = edits.filter((edit) => edit.kind === "replace-region");
  replacements.forEach(checkReplacement);
  const loopEdits = edits.filter((edit) => edit.kind === "set-loop-metadata");
  if (loopEdits.length > 0) {
    const loops = new LoopInfo(fn);
    for (const edit of loopEdits) setLoopMetadata(loops, edit);
  }
  if (replacements.length > 0) replaceRegions(fn, replacements);
  for (const edit of edits) {
    if (edit.kind === "split-block") splitBlock(edit.before, edit.name);
    else if (edit.kind === "add-definitions") linkInto(fn.parent, edit.module, fn);
  }
  if (replacements.length > 0) makeRoundingsExplicit(fn, replacements);
}
