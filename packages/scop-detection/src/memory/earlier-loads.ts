/** Loads before a region whose cells can still be read on entry, and probably hold the same values. */
import { type Block, callAttributes, calleeName, type Instruction, type Load, phisOf, type Value } from "@hedron/ir";
import { classifyCall, isPure } from "../regions/effects.ts";
import { allocator } from "../regions/library.ts";
import type { Region } from "../regions/region.ts";
import { withoutConstantOffset } from "./constant-offset.ts";

export function earlierLoadsOf(region: Region): Load[] {
  // Where a call in a loop might change a cell, LLVM reloads it behind the call, and starts with a load from far ahead.
  const carried = region.blocks
    .flatMap(phisOf)
    .flatMap(({ operands }) => operands.filter(isPlainLoad))
    .filter((load) => isStillReadable(region, load));
  return [...sinceLastWrite(region), ...carried];
}

/** Whether the load comes before the region, and its cell can be read again on entry. */
export function isStillReadable(region: Region, load: Load): boolean {
  return isPlainLoad(load) && !region.contains(load.parent) && !region.isBorrowed(load) && staysAllocated(region, load);
}

/** Whether the value comes from before the region, where on every path it was loaded from the same address. */
export function isEarlierCopy(region: Region, value: Value, reload: Load): boolean {
  const cell = withoutConstantOffset(reload.operands[0], region);
  const sources = new Set([value]);
  for (const source of sources) {
    if (source.kind === "instruction" && source.opcode === "phi") {
      for (const operand of source.operands) sources.add(operand);
      continue;
    }
    const address = isPlainLoad(source) ? withoutConstantOffset(source.operands[0], region) : undefined;
    if (address?.pointer !== cell.pointer || address.bytes !== cell.bytes) return false;
  }
  return !region.definition(value);
}

function isPlainLoad(value: Value): value is Load {
  return value.kind === "instruction" && value.opcode === "load" && !value.volatile && !value.atomic;
}

/** The loads that precede the region on every path, latest first, back to the last instruction that may write. */
export function sinceLastWrite(region: Region): Load[] {
  const loads: Load[] = [];
  const seen = new Set([region.head]);
  for (const block of seen) {
    for (const instruction of block.instructions.toReversed()) {
      if (region.isBorrowed(instruction)) return loads;
      if (isPlainLoad(instruction)) loads.push(instruction);
      else if (!isPure(instruction) && !["br", "phi", "switch"].includes(instruction.opcode)) return loads;
    }
    const predecessors = region.facts.predecessorsOf(block);
    if (predecessors.length === 1) seen.add(predecessors[0]);
  }
  return loads;
}

/** Whether nothing between the load and the region can release memory. */
function staysAllocated({ facts, head }: Region, load: Load): boolean {
  const between = new Set<Block>([head]);
  for (const block of between) {
    const from = block === load.parent ? block.instructions.indexOf(load) : 0;
    if (block.instructions.slice(from).some(mayRelease)) return false;
    if (block !== load.parent) for (const predecessor of facts.predecessorsOf(block)) between.add(predecessor);
  }
  return true;
}

function mayRelease(instruction: Instruction): boolean {
  if (instruction.opcode !== "call" && instruction.opcode !== "invoke")
    return instruction.opcode === "opaque" || ("atomic" in instruction && instruction.atomic !== undefined);
  const name = calleeName(instruction) ?? "";
  if (/^llvm\.(lifetime\.end|stackrestore)/.test(name)) return true;
  const isKnown = instruction.opcode === "call" && classifyCall(instruction).kind !== "unknown";
  const attributes = callAttributes(instruction);
  return !isKnown && !allocator.test(name) && !(attributes.has("nofree") && attributes.has("nosync"));
}
