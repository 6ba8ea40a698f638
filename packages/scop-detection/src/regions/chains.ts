/**
 * Every phase recurses along operands and branches. A limit on the length of such chains keeps that within the stack
 * that the bridge gives Node. It is checked first, since where a stack overflows differs from run to run.
 */
import { type Block, isTerminator, successors, terminatorOf, type Value } from "@hedron/ir";
import { Declined } from "../rejection.ts";

/** A link takes about a kilobyte of stack. */
export const longestInFunction = 10_000;

/** Several passes over a statement take time in the square of its depth. */
export const longestInRegion = 2000;

/** The objection to a chain of over `limit` instructions in the blocks, which are in topological order but for back edges. */
export function chainBeyond(limit: number, blocks: readonly Block[]): Declined | undefined {
  // For a block, the longest that ends in a branch to it.
  const lengths = new Map<Value | Block, number>();
  const longest = (sources: readonly (Value | Block)[]): number =>
    sources.reduce((most, source) => Math.max(most, lengths.get(source) ?? 0), 0);
  for (const block of blocks) {
    for (const instruction of block.instructions) {
      const followsBranches = instruction.opcode === "phi" || isTerminator(instruction);
      const length = 1 + longest(followsBranches ? [block, ...instruction.operands] : instruction.operands);
      if (length > limit) return new Declined("too-long-chain", instruction, `the limit is ${limit}`);
      lengths.set(instruction, length);
    }
    for (const next of successors(block)) lengths.set(next, longest([next, terminatorOf(block)]));
  }
  return undefined;
}
