/** Loop-closed SSA form: a value of a loop is used outside it only by phis in its exit blocks. */
import { predecessorMap, successors } from "../analysis/control-flow.ts";
import type { DominatorTree } from "../analysis/dominators.ts";
import type { Loop, LoopInfo } from "../analysis/loops.ts";
import { UseLists } from "../analysis/uses.ts";
import type { Block, Instruction } from "../core/graph.ts";
import { addIncoming } from "../core/instructions.ts";
import { Builder } from "../edit/builder.ts";
import { blockOfUse, SsaBuilder, SsaVariable } from "../edit/ssa-builder.ts";
import { derivedName } from "../edit/surgery.ts";

export function formLcssa(loops: LoopInfo, dominators: DominatorTree): boolean {
  // Inner loops go first: the phis that close them are values of the loops around.
  return loops.all.toReversed().filter((loop) => closeLoop(loop, dominators)).length > 0;
}

function closeLoop(loop: Loop, dominators: DominatorTree): boolean {
  const { fn } = dominators;
  const uses = new UseLists(fn);
  const predecessors = predecessorMap(fn);
  const ssa = new SsaBuilder(fn);
  const isOutside = (block: Block): boolean => !loop.contains(block) && dominators.isReachable(block);
  const outerUses = (value: Instruction, users: readonly Instruction[]) =>
    users.flatMap((user) =>
      user.operands.flatMap((operand, k) => (operand === value && isOutside(blockOfUse(user, k)) ? [{ user, k }] : [])),
    );
  let changed = false;
  for (const value of loop.blocks.flatMap((block) => block.instructions)) {
    // A token cannot pass through a phi.
    if (value.type.kind === "opaque" || outerUses(value, uses.usersOf(value)).length === 0) continue;
    const variable = new SsaVariable(value.type, derivedName(value, "lcssa"));
    const exits = loop.exitBlocks().filter((exit) => dominators.isAvailableAt(value, exit.instructions[0]));
    const phis = exits.map((exit) => {
      const phi = Builder.atEnd(exit).phi(value.type, [], variable.name);
      for (const from of predecessors.get(exit) ?? []) {
        for (const to of successors(from)) if (to === exit) addIncoming(phi, value, from);
      }
      variable.definitions.set(exit, phi);
      return phi;
    });
    for (const { user, k } of outerUses(value, [...uses.usersOf(value), ...phis])) {
      user.operands[k] = ssa.valueAtEnd(variable, blockOfUse(user, k));
    }
    changed = true;
  }
  ssa.finish();
  return changed;
}
