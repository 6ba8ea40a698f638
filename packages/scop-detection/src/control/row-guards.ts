/** A loop under a condition on data runs in full in the model. That costs little only if the condition is about a sparse row. */
import { type Block, type Flag, type Loop, terminatorOf, type Value } from "@hedron/ir";
import { raggedFlag } from "@hedron/scop";
import type { Modelling } from "../modelling.ts";
import { sliceOf } from "../respelling/slices.ts";

/** Whether the loop has bounds from data itself, or is skipped only where a row is empty or has ended. */
export function belongsToRaggedLoop({ region, control }: Modelling, loop: Loop, guarded: Block): boolean {
  const surveys = region.facts.obligations.surveys.filter(({ kind }) => kind === "greatest");
  if (surveys.length === 0) return false;
  if (surveys.some(({ block }) => loop.entering.includes(block))) return true;
  const loadsBehind = (value: Value): Value[] =>
    [...sliceOf([value], region.nests[0])].filter(({ opcode }) => opcode === "load");
  const bounds = new Set(surveys.flatMap(({ value }) => loadsBehind(value)));
  const isOnBounds = (test: Value): boolean =>
    loadsBehind(test).length > 0 && loadsBehind(test).every((load) => bounds.has(load));
  const blocks = new Set([guarded]);
  for (const block of blocks)
    for (const edge of control.edgesInto(block)) {
      const [test] = terminatorOf(edge.from).operands;
      if (edge.isDataDependent && test.kind === "instruction" && test.flags.has(raggedFlag as Flag)) continue;
      if (edge.isDataDependent && !isOnBounds(test)) return false;
      if (edge.guarded) blocks.add(edge.guarded);
    }
  return true;
}
