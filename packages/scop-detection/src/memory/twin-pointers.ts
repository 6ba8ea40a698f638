/**
 * After a store that might have changed `m->rows`, LLVM loads it again, and a nest may use both copies. As two arrays
 * they would always overlap. So pointers from one cell are taken to be one pointer, which the guard confirms.
 */
import { addressOf, type Instruction, isAccess, type Load, type Value } from "@hedron/ir";
import type { Region } from "../regions/region.ts";
import { cellAt, underlyingPointer } from "./pointers.ts";

/** An array, its table of rows, and the object that holds the table. */
const longestChain = 3;

/** The loads before the region from which its addresses derive, unless their cells are seen to change afterwards. */
export function pointerLoadsOf(region: Region): Load[] {
  const { layout } = region.facts;
  const found = new Set<Load>();
  const seen = new Set<Value>();
  const follow = (address: Value, links: number): void => {
    const pointer = underlyingPointer(address, layout);
    if (pointer.kind !== "instruction" || seen.has(pointer)) return;
    seen.add(pointer);
    if (pointer.opcode === "phi" && region.contains(pointer.parent))
      for (const operand of pointer.operands) follow(operand, links);
    if (pointer.opcode !== "load" || pointer.volatile || pointer.atomic || links === longestChain) return;
    if (!region.contains(pointer.parent)) found.add(pointer);
    if (!region.isSealed(pointer)) follow(pointer.operands[0], links + 1);
  };
  for (const access of region.blocks.flatMap(({ instructions }) => instructions.filter(isAccess)))
    follow(addressOf(access), 0);
  const { dominators } = region.facts;
  return [...found].filter((load) => dominators.dominates(load.parent, region.head) && !isSetLater(region, load));
}

function isSetLater({ facts, head }: Region, load: Load): boolean {
  const own = cellAt(load.operands[0], facts.layout);
  const setsCell = ({ opcode, operands }: Instruction): boolean => {
    const cell = opcode === "store" ? cellAt(operands[1], facts.layout) : undefined;
    return cell?.pointer === own.pointer && cell.bytes === own.bytes;
  };
  const between = new Set([head]);
  for (const block of between) {
    if (block.instructions.slice(block === load.parent ? block.instructions.indexOf(load) : 0).some(setsCell))
      return true;
    if (block !== load.parent) for (const predecessor of facts.predecessorsOf(block)) between.add(predecessor);
  }
  return false;
}
