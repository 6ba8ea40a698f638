/** What Fortran's `contiguous` attribute would tell about the arrays of a nest. */
import { addressOf, type Block, instructionsOf, isAccess, type Value } from "@hedron/ir";
import { type Cell, cellAt, underlyingPointer } from "../memory/pointers.ts";
import { firstStrideOffset } from "../memory/usual-strides.ts";
import type { FunctionFacts } from "./function-facts.ts";

/** The loads of the first strides of the arrays that the blocks access, each with the size of an element. */
export function contiguousStridesIn({ fn, layout }: FunctionFacts, blocks: readonly Block[]): Map<Value, bigint> {
  const sourceOf = (value: Value): Cell | undefined =>
    value.kind === "instruction" && value.opcode === "load" ? cellAt(addressOf(value), layout) : undefined;
  const loads = instructionsOf(fn).filter(({ opcode, type }) => opcode === "load" && type.kind === "integer");
  const strides = new Map<Value, bigint>();
  for (const access of blocks.flatMap(({ instructions }) => instructions.filter(isAccess))) {
    const data = sourceOf(underlyingPointer(addressOf(access), layout));
    if (data === undefined) continue;
    const { type } = access.opcode === "load" ? access : access.operands[0];
    for (const load of loads) {
      const cell = sourceOf(load);
      if (cell?.pointer === data.pointer && cell.bytes === data.bytes + BigInt(firstStrideOffset))
        strides.set(load, BigInt(layout.sizeOf(type)));
    }
  }
  return strides;
}
