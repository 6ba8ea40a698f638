/**
 * A fork is a branch on a mode that chooses between nests, as a library's `if (transpose) … else …` does. Those
 * never run together, so one model of them all would only multiply their cases and make each wait on the others' tests.
 * So is a short cut for one size. Any other branch on sizes is none: LLVM copies nests for sizes of zero, and the model
 * drops those copies.
 */
import { type Block, type Instruction, Loop, terminatorOf, type Value } from "@hedron/ir";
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
      if (chooses && isDeliberate(facts, terminatorOf(node))) forks.add(node);
    } else {
      nests |= nextBit;
      nextBit <<= 1n;
    }
    ahead.set(firstBlockOf(node), nests);
  }
  return forks;
}

function isDeliberate({ modes, isBasic }: FunctionFacts, branch: Instruction): boolean {
  const tests = testOf(branch);
  if (tests.some((test) => modes.involves(test))) return true;
  return !isBasic && (branch.opcode === "switch" || tests.some(picksOutSize));
}

/** A short cut for one size, as in `if (columns == 1)` or `if (rows == columns)`. */
function picksOutSize(test: Value): boolean {
  if (test.kind !== "instruction" || test.opcode !== "icmp" || !["eq", "ne"].includes(test.predicate)) return false;
  const [, other] = test.operands;
  return other.type.kind === "integer" && (other.kind !== "integer" || other.value > 0n);
}
