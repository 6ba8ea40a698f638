/** The values of a region that later code uses. */
import { type Block, type Instruction, type Phi, phisOf, postOrderFrom, successors, type Value } from "@hedron/ir";
import type { Edge } from "../control/edges.ts";
import type { Modelling } from "../modelling.ts";
import type { Region } from "../regions/region.ts";
import { Declined } from "../rejection.ts";

/** A value that is used after the region, and what it is on each edge out of it. */
export interface LiveOut {
  readonly instruction: Instruction;
  readonly sources: readonly { readonly edge: Edge; readonly value: Value }[];
}

/** The part of `DataFlow` that is ready before its live-outs. */
interface Flow {
  readonly instructions: readonly Instruction[];
  resolve(value: Value): Value;
  incomingOf(phi: Phi): LiveOut["sources"];
}

export function findLiveOuts({ region, control }: Modelling, flow: Flow): LiveOut[] {
  const { uses, dominators } = region.facts;
  const failing = failureCode(region);
  const isOutside = (block: Block): boolean =>
    !region.contains(block) && !failing.has(block) && dominators.isReachable(block);
  // A region that starts with the loop at the exit reads the operands of its phis.
  const next = region.facts.loops.loopAt(region.exit);
  const isLoopNext = next !== undefined && !next.contains(region.nests[0]) && next.entering.length === 1;
  const escapes = (instruction: Instruction): boolean =>
    uses
      .usersOf(instruction)
      .some((user) =>
        user.opcode === "phi" && ((user.parent === region.exit && !isLoopNext) || failing.has(user.parent))
          ? user.blocks.some((from, k) => user.operands[k] === instruction && isOutside(from))
          : isOutside(user.parent),
      );
  const leaving = control.edgesInto(region.exit);
  const inside = flow.instructions.slice(1).filter(escapes);
  return [
    ...inside.map((instruction) => ({
      instruction,
      sources: leaving.map((edge) => ({ edge, value: flow.resolve(instruction) })),
    })),
    ...phisOf(region.exit).map((phi) => ({ instruction: phi, sources: flow.incomingOf(phi) })),
  ];
}

/** The code behind the region's checks. It goes on using the original's values, so only the original may reach it. */
function failureCode(region: Region): Set<Block> {
  const failing = region.facts.failures.behind([region.head, ...region.blocks].filter((b) => region.failureOf(b)));
  if (failing.size === 0) return failing;
  const onward = postOrderFrom(region.exit, (block) => successors(block).filter((next) => !region.contains(next)));
  const shared = new Set(onward.filter((block) => failing.has(block)));
  for (const user of [...failing].flatMap((block) => block.instructions)) {
    const isStranded = (operand: Value, k: number): boolean =>
      region.definition(operand) !== undefined && shared.has(user.opcode === "phi" ? user.blocks[k] : user.parent);
    if (user.operands.some(isStranded)) throw new Declined("early-exit", user);
  }
  return failing;
}
