/**
 * A fork is a branch on a mode that chooses between nests, as a library's `if (transpose) … else …` does. Those
 * never run together, so one model of them all would only multiply their cases and make each wait on the others' tests.
 * A branch on sizes is no fork: LLVM copies nests for sizes of zero, and the model drops those copies.
 */
import { type Block, Loop, terminatorOf } from "@hedron/ir";
import { type FunctionFacts, firstBlockOf } from "./function-facts.ts";
import { testOf } from "./modes.ts";

/** The forks among the blocks that lie directly in a loop or in the function. */
export function forksIn(facts: FunctionFacts, level: Loop | undefined): Set<Block> {
  const forks = new Set<Block>();
  /** The nests that can follow within one iteration of the level, one bit for each. */
  const ahead = new Map<Block, bigint>();
  let nextBit = 1n;
  for (const node of facts.nodesIn(level).toReversed()) {
    const arms = facts.successorsOf(node).map((to) => ahead.get(to) ?? 0n);
    let nests = arms.reduce((all, arm) => all | arm, 0n);
    if (!(node instanceof Loop)) {
      const chooses = arms.some((a) => arms.some((b) => (a & ~b) !== 0n && (b & ~a) !== 0n));
      if (chooses && testOf(terminatorOf(node)).some((test) => facts.modes.involves(test))) forks.add(node);
    } else {
      nests |= nextBit;
      nextBit <<= 1n;
    }
    ahead.set(firstBlockOf(node), nests);
  }
  return forks;
}
