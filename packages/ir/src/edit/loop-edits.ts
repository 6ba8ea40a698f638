import type { Loop, LoopInfo } from "../analysis/loops.ts";
import type { Block, Instruction, Metadata, MetadataNode } from "../core/graph.ts";
import { loopProperty, withLoopProperties } from "../core/loop-metadata.ts";
import { metadataTuple } from "../core/metadata.ts";
import { terminatorOf } from "../core/module.ts";
import { optimizedLoopProperty, type SetLoopMetadata } from "./edits.ts";

const parallelProperty = "llvm.loop.parallel_accesses";

/** Gives the loop a new `llvm.loop` node, on each of its latches. */
export function changeLoopProperties(loop: Loop, properties: readonly Metadata[], remove?: readonly string[]): void {
  const id = withLoopProperties(loop.id, properties, remove);
  for (const latch of loop.latches) terminatorOf(latch).metadata.set("llvm.loop", id);
}

export function markOptimized(loop: Loop): void {
  changeLoopProperties(loop, [loopProperty(optimizedLoopProperty)]);
}

/** A guard moves the original loops, and one that comes to span two lines of code can take a tenth longer. */
export function startOnLine(loop: Loop): void {
  if (!loop.properties().has("llvm.loop.align")) changeLoopProperties(loop, [loopProperty("llvm.loop.align", 64)]);
}

export function isOptimized(loop: Loop): boolean {
  return loop.properties().has(optimizedLoopProperty);
}

/** Hands the `llvm.loop` node to the block that now closes the loop. */
export function moveLoopId(oldLatches: readonly Block[], latch: Block): void {
  for (const { metadata } of oldLatches.map(terminatorOf)) {
    const id = metadata.get("llvm.loop");
    if (id) terminatorOf(latch).metadata.set("llvm.loop", id);
    metadata.delete("llvm.loop");
  }
}

/** A group is a distinct empty tuple; an access in several groups lists them in a tuple. */
function joinAccessGroup(access: Instruction, group: MetadataNode): void {
  const current = access.metadata.get("llvm.access.group");
  const others = current && (current.operands.length === 0 ? [current] : current.operands);
  access.metadata.set("llvm.access.group", others ? metadataTuple([...others, group]) : group);
}

export function setLoopMetadata(loops: LoopInfo, edit: SetLoopMetadata): void {
  const loop = loops.loopAt(edit.header);
  if (!loop) throw new Error(`block '%${edit.header.name}' is not the header of a loop`);
  const properties = [...edit.properties];
  if (edit.parallelAccesses) {
    const group = metadataTuple([], true);
    for (const access of edit.parallelAccesses) joinAccessGroup(access, group);
    properties.push(loopProperty(parallelProperty, ...(loop.properties().get(parallelProperty) ?? []), group));
  }
  changeLoopProperties(loop, properties, edit.remove);
}
