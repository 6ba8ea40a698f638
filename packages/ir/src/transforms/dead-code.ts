import { mayHaveSideEffects } from "../analysis/effects.ts";
import type { IrFunction } from "../core/graph.ts";
import { instructionsOf } from "../core/module.ts";
import { removeInstructions } from "../edit/surgery.ts";

/** Removes every instruction that no side effect needs, cycles of phis included. */
export function removeDeadCode(fn: IrFunction): boolean {
  const instructions = instructionsOf(fn);
  const live = new Set(instructions.filter(mayHaveSideEffects));
  for (const { operands } of live)
    for (const operand of operands) if (operand.kind === "instruction") live.add(operand);
  for (const block of fn.blocks) removeInstructions(block, (instruction) => !live.has(instruction));
  return live.size < instructions.length;
}
