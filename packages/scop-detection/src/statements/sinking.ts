/**
 * LLVM moves a loop's invariant `sqrt(i - j)` in front of the test `i >= j`, and its back end moves it behind the test
 * again. So the plain build raises no flag where the test fails, and the value's statement must not run there either.
 */
import { type Block, type Instruction, usersOf } from "@hedron/ir";
import { isPure } from "../regions/effects.ts";
import type { Region } from "../regions/region.ts";

/**
 * The last block that comes before all users of the instruction, if a branch may avoid it. It lies in the instruction's
 * own loop, or is the header of a loop just inside that.
 */
export function blockToSinkTo(
  region: Region,
  instruction: Instruction,
  blockOf: (user: Instruction) => Block,
): Block | undefined {
  const { loops, dominators, postDominators, isBasic } = region.facts;
  const { parent, type, opcode } = instruction;
  if (isBasic || type.kind !== "float" || !/^(f(add|sub|mul|div|rem)|call)$/.test(opcode) || !isPure(instruction))
    return undefined;
  const users = usersOf(instruction);
  if (users.some((user) => user.opcode === "phi" || !region.contains(user.parent))) return undefined;
  const blocks = users.map(blockOf);
  let block = blocks.at(0);
  for (; block && dominators.strictlyDominates(parent, block); block = dominators.parentOf(block)) {
    const candidate = block;
    const inner = loops.loopAt(block);
    const scope = inner ? region.parentOf(inner) : region.loopOf(block);
    if (scope === region.loopOf(parent) && blocks.every((each) => dominators.dominates(candidate, each)))
      return postDominators.postDominates(block, parent) ? undefined : block;
  }
  return undefined;
}
