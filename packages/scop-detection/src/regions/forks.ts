/**
 * A fork is a branch on a mode that chooses between nests, as a library's `if (transpose) … else …` does. Those
 * never run together, so one model of them all would only multiply their cases and make each wait on the others' tests.
 * So is a short cut for one size. Any other branch on sizes is none: LLVM copies nests for sizes of zero, and the model
 * drops those copies.
 */
import { type Block, Loop, terminatorOf, type Value } from "@hedron/ir";
import { type FunctionFacts, firstBlockOf } from "./function-facts.ts";
import { testOf } from "./modes.ts";

/** The forks among the blocks that lie directly in a loop or in the function. */
export function forksIn(facts: FunctionFacts, level: Loop | undefined): Set<Block> {
  const forks = new Set<Block>();
  /** The nests that can follow within one iteration of the level, one bit for each. */
  const ahead = new Map<Block, bigint>();
  const loops: Loop[] = [];
  for (const node of facts.nodesIn(level).toReversed()) {
    const arms = facts.successorsOf(node).map((to) => ahead.get(to) ?? 0n);
    let nests = arms.reduce((all, arm) => all | arm, 0n);
    if (node instanceof Loop) nests |= 1n << BigInt(loops.push(node) - 1);
    else {
      const among = (bits: bigint): Loop[] => loops.filter((_, at) => (bits >> BigInt(at)) & 1n);
      const choices = arms.flatMap((a) => arms.filter((b) => a & ~b && b & ~a).map((b) => [a & ~b, b & ~a]));
      const tests = choices.length > 0 ? testOf(terminatorOf(node)) : [];
      const isShortCut = (test: Value): boolean =>
        !facts.isBasic &&
        (terminatorOf(node).opcode === "switch" || picksOutSize(test)) &&
        choices.some(([one, other]) => areWrittenApart(among(one), among(other)));
      if (tests.some((test) => facts.modes.involves(test) || isShortCut(test))) forks.add(node);
    }
    ahead.set(firstBlockOf(node), nests);
  }
  return forks;
}

/** LLVM's copies of a loop keep its identity. Loops without one may be copies. */
function areWrittenApart(some: readonly Loop[], others: readonly Loop[]): boolean {
  const identities = (nests: readonly Loop[]): Loop["id"][] =>
    nests.flatMap(({ id, children }) => [id, ...identities(children)]);
  const [first, second] = [identities(some), identities(others)];
  return !second.includes(undefined) && first.every((id) => id !== undefined && !second.includes(id));
}

/** A short cut for one size, as in `if (columns == 1)` or `if (rows == columns)`. */
function picksOutSize(test: Value): boolean {
  if (test.kind !== "instruction" || test.opcode !== "icmp" || !["eq", "ne"].includes(test.predicate)) return false;
  const [, other] = test.operands;
  return other.type.kind === "integer" && (other.kind !== "integer" || other.value > 0n);
}
