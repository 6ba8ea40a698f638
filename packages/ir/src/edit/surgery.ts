/** Small changes to a function that keep its phis in step with its edges. */
import { successors } from "../analysis/control-flow.ts";
import type { Block, Instruction, IrFunction, Metadata, Phi, Value } from "../core/graph.ts";
import { addIncoming } from "../core/instructions.ts";
import { addBlock, phisOf, terminatorOf } from "../core/module.ts";
import { isUnnamed } from "../core/names.ts";
import { sameValue } from "../core/values.ts";
import { Builder } from "./builder.ts";

/** `base.suffix`, or no name if `base` has none. */
export function derivedName(base: { readonly name: string }, suffix: string): string {
  return isUnnamed(base.name) ? "" : `${base.name}.${suffix}`;
}

/** Follows chains: if a → b and b → c, then a gives c. */
export function resolveValue(replacements: ReadonlyMap<Value, Value>, value: Value): Value {
  let current = value;
  for (let next = replacements.get(current); next; next = replacements.get(current)) current = next;
  return current;
}

/** Replaces values throughout the function, debug records included. The map must have no cycle. */
export function replaceValues(fn: IrFunction, replacements: ReadonlyMap<Value, Value>): void {
  if (replacements.size === 0) return;
  const update = (metadata: Metadata): void => {
    if (metadata.kind === "value") metadata.value = resolveValue(replacements, metadata.value);
    else if (metadata.kind === "node" && metadata.tag === "DIArgList") metadata.operands.forEach(update);
  };
  for (const block of fn.blocks) {
    for (const { operands, debugRecords } of block.instructions) {
      for (let index = 0; index < operands.length; index++)
        operands[index] = resolveValue(replacements, operands[index]);
      for (const record of debugRecords ?? []) record.operands.forEach(update);
    }
  }
}

/** Removes instructions that nothing uses any more. Their debug records pass to the next instruction. */
export function removeInstructions(block: Block, isRemoved: (instruction: Instruction) => boolean): void {
  let records: Instruction["debugRecords"];
  block.instructions = block.instructions.filter((instruction) => {
    if (records) instruction.debugRecords = [...records, ...(instruction.debugRecords ?? [])];
    const removed = isRemoved(instruction);
    records = removed ? instruction.debugRecords : undefined;
    return !removed;
  });
}

export function renameIncoming(block: Block, from: Block, to: Block): void {
  for (const phi of phisOf(block)) phi.blocks = phi.blocks.map((incoming) => (incoming === from ? to : incoming));
}

/** Removes the entries of `phi` for the blocks that `isRemoved` picks, and returns them. */
export function takeIncoming(phi: Phi, isRemoved: (from: Block) => boolean): [Value, Block][] {
  const entries = phi.operands.map((value, k): [Value, Block] => [value, phi.blocks[k]]);
  const kept = entries.filter(([, from]) => !isRemoved(from));
  phi.operands = kept.map(([value]) => value);
  phi.blocks = kept.map(([, from]) => from);
  return entries.filter(([, from]) => isRemoved(from));
}

export function retarget(terminator: Instruction, from: Block, to: Block): void {
  terminator.blocks = terminator.blocks.map((target) => (target === from ? to : target));
}

/** Moves `before` and what follows it to a new block, and returns that. */
export function splitBlock(before: Instruction, name = derivedName(before.parent, "split")): Block {
  if (before.opcode === "phi") throw new Error("a block cannot be split before a phi");
  const head = before.parent;
  const fn = head.parent;
  const tail = addBlock(fn, name, fn.blocks[fn.blocks.indexOf(head) + 1]);
  tail.instructions = head.instructions.splice(head.instructions.indexOf(before));
  for (const instruction of tail.instructions) instruction.parent = tail;
  for (const successor of successors(tail)) renameIncoming(successor, head, tail);
  Builder.atEnd(head).br(tail);
  return tail;
}

/**
 * Sends the edges from `sources` to `target` through a new block, and returns that. The new block gets a phi for each
 * one of `target` whose values on those edges differ; with `allPhis`, for every one, in the same order.
 */
export function splitPredecessors(target: Block, sources: readonly Block[], name: string, allPhis = false): Block {
  const middle = addBlock(target.parent, name, target);
  const builder = Builder.atEnd(middle);
  for (const phi of phisOf(target)) {
    const entries = takeIncoming(phi, (from) => sources.includes(from));
    const [[first]] = entries;
    const needsPhi = allPhis || entries.some(([value]) => !sameValue(value, first));
    addIncoming(phi, needsPhi ? builder.phi(phi.type, entries, derivedName(phi, "in")) : first, middle);
  }
  for (const source of sources) retarget(terminatorOf(source), target, middle);
  builder.br(target);
  return middle;
}
