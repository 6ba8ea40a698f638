/** The shapes of a loop's exits that rule out a count of its iterations. */
import { type Block, type Instruction, type Loop, terminatorOf, type Value } from "@hedron/ir";
import { Declined } from "../rejection.ts";
import type { FunctionFacts } from "./function-facts.ts";

export function isTestedEachTime({ loops, dominators }: FunctionFacts, loop: Loop, exiting: Block): boolean {
  return loops.loopFor(exiting) === loop && loop.latches.every((latch) => dominators.dominates(exiting, latch));
}

export function obstacleInExits(facts: FunctionFacts, loop: Loop): Declined | undefined {
  const exiting = facts.exitsOf(loop).map(({ from }) => from);
  if (exiting.length === 0) return new Declined("unknown-trip-count", terminatorOf(loop.header));
  const regular = exiting.filter((block) => isTestedEachTime(facts, loop, block));
  // Jump threading copies the exit into a branch that only the last iteration takes. The model proves that it is so.
  const mayBeCopy = (block: Block): boolean =>
    !facts.isBasic &&
    regular.length > 0 &&
    facts.loops.loopFor(block) === loop &&
    loadsBehind(block, loop).length === 0;
  const early = exiting.find((block) => !regular.includes(block) && !mayBeCopy(block));
  const countsOnly = regular.length === 0 && exiting.every((block) => loadsBehind(block, loop).length === 0);
  if (early) return new Declined(countsOnly ? "uneven-exit" : "early-exit", terminatorOf(early));
  const counter = regular.flatMap((block) => loadsBehind(block, loop)).find((load) => isSteppedIn(loop, load, facts));
  return counter && !facts.isBasic ? new Declined("counter-in-memory", counter) : undefined;
}

/** The loop's loads from which the block's branch is computed. */
function loadsBehind(block: Block, loop: Loop): Instruction[] {
  const isInside = (value: Value): value is Instruction => value.kind === "instruction" && loop.defines(value);
  const slice = new Set(terminatorOf(block).operands.filter(isInside));
  for (const { opcode, operands } of slice)
    if (opcode !== "load") for (const operand of operands.filter(isInside)) slice.add(operand);
  return [...slice].filter(({ opcode }) => opcode === "load");
}

function isSteppedIn(loop: Loop, { operands: [address], type }: Instruction, { dominators }: FunctionFacts): boolean {
  const steps = ({ opcode, operands, parent }: Instruction): boolean =>
    opcode === "store" && operands[1] === address && loop.latches.every((latch) => dominators.dominates(parent, latch));
  return (
    type.kind === "integer" &&
    !loop.defines(address) &&
    loop.blocks.some(({ instructions }) => instructions.some(steps))
  );
}
