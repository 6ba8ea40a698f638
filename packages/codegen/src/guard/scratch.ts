/** The memory of the buffers: a few KiB on the stack, and the rest in one block from the runtime. */
import { type Block, Builder, instructionsOf, ptr, type Value, zeroOf } from "@hedron/ir";
import { constantOf } from "@hedron/scop";
import type { Buffer } from "../ast/nodes.ts";
import { Decline } from "../decline.ts";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";
import { allocate, release } from "../emit/runtime.ts";
import { product } from "../formulas.ts";

const stackBytes = 4096;
/** A run that needs more takes the fallback. */
const heapBytes = 1n << 30n;
const cacheLine = 64n;
const mostKept = 7;

/** The sizes of the buffers that go on the stack: all scalars, then those of constant size, the smallest first. */
export function stackBuffers(buffers: readonly Buffer[], frameLimit = Infinity): Map<string, number> {
  // The rest of a limited frame is for what the back end spills.
  const mostBytes = Math.min(stackBytes, frameLimit / 4);
  const fixed = buffers.flatMap(({ name, extents, cellBytes }) => {
    const cells = constantOf(product(extents));
    return cells === undefined
      ? []
      : [{ name, bytes: Math.max(1, Math.ceil(Number(cells) * cellBytes)), isScalar: extents.length === 0 }];
  });
  const sizes = new Map<string, number>();
  let used = 0;
  for (const { name, bytes, isScalar } of fixed.sort((a, b) => a.bytes - b.bytes)) {
    if (!isScalar && used + bytes > mostBytes) continue;
    if (!isScalar) used += bytes;
    sizes.set(name, bytes);
  }
  return sizes;
}

/** Gives each other buffer its address, on a cache line, with a part for each thread if it needs one. Returns the block. */
export function allocateHeapBuffers(frame: Frame, fallback: Block): Value | undefined {
  const { kernel, writer, integers, values } = frame;
  const buffers = kernel.buffers.filter(({ name }) => !kernel.onStack.has(name));
  if (buffers.length === 0) return undefined;
  if (!kernel.target.hasScratchMemory)
    throw new Decline("the new loops need scratch memory, which only hosted code on Linux gets");
  const team = values.get("team");
  let total: Integer = constant(0);
  const offsets = buffers.map(({ name, extents, cellBytes, perThread }) => {
    const counts = extents.map((extent) => integers.extremum("max", integers.formula(extent), constant(0)));
    const bytes = counts.reduce((a, b) => integers.multiply(a, b), constant(Math.ceil(cellBytes)));
    const lines = integers.floorDivide(integers.add(bytes, constant(cacheLine - 1n)), cacheLine);
    const slice = integers.multiply(lines, constant(cacheLine));
    const offset = integers.wrapped(total);
    if (perThread && team) values.set(`slice ${name}`, integers.wrapped(slice));
    total = integers.add(total, perThread && team ? integers.multiply(slice, integers.from(team, false)) : slice);
    return offset;
  });
  writer.require(integers.atMost(total, constant(heapBytes)), fallback);
  const block = allocate(frame, integers.wrapped(total));
  writer.require(writer.compare("ne", block, zeroOf(ptr)), fallback);
  for (const [index, { name }] of buffers.entries()) values.set(`buffer ${name}`, writer.offset(block, offsets[index]));
  return block;
}

/** Scratch memory, or null. `releaseOnReturn` must follow once the function is complete. */
export function allocateUntilReturn(frame: Frame, bytes: Value): Value {
  const { ir } = frame.writer;
  const slot = ir.alloca(ptr);
  const { instructions } = slot.parent;
  Builder.before(instructions.find(({ opcode }) => opcode !== "alloca") ?? slot).store(zeroOf(ptr), slot);
  if (frame.kept.push(slot) > mostKept) throw new Decline(`the guard would need over ${mostKept} tables`);
  const block = allocate(frame, bytes, frame.kept.length);
  ir.store(block, slot);
  return block;
}

export function releaseOnReturn(frame: Frame): void {
  const { ir } = frame.writer;
  for (const end of instructionsOf(ir.fn).filter(({ opcode }) => opcode === "ret"))
    for (const slot of frame.kept) release(frame, ir.positionBefore(end).load(ptr, slot));
}
