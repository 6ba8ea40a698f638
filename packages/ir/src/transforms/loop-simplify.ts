/** Gives loops a preheader, a single latch, and exit blocks that are reached only from inside. */
import { predecessors, successors } from "../analysis/control-flow.ts";
import { type Loop, LoopInfo } from "../analysis/loops.ts";
import type { Block, IrFunction } from "../core/graph.ts";
import { mnemonicOf } from "../core/instructions.ts";
import { firstNonPhi, terminatorOf } from "../core/module.ts";
import { moveLoopId } from "../edit/loop-edits.ts";
import { derivedName, splitPredecessors } from "../edit/surgery.ts";

export function simplifyLoops(fn: IrFunction): boolean {
  let changed = false;
  let loops = new LoopInfo(fn);
  // Inner loops go first, so that a branch that closes two loops is left closing the inner one. The blocks added for
  // one loop belong to no other of the same depth.
  for (let depth = loops.all.reduce((deepest, loop) => Math.max(deepest, loop.depth), 0); depth > 0; depth--) {
    if (loops.all.filter((loop) => loop.depth === depth && simplifyLoop(loop)).length === 0) continue;
    changed = true;
    loops = new LoopInfo(fn);
  }
  return changed;
}

/** An edge that unwinds, or that is taken by address, cannot be given a block. */
function canSplit(target: Block, sources: readonly Block[]): boolean {
  const isPad = /pad$|^catchswitch$/.test(mnemonicOf(firstNonPhi(target)));
  return !isPad && sources.every((source) => terminatorOf(source).opcode !== "opaque");
}

/** If this returns true, `loop` and those around it are out of date. */
function simplifyLoop(loop: Loop): boolean {
  const { header, latches } = loop;
  const entering = predecessors(header).filter((source) => !loop.contains(source));
  const hasPreheader = entering.length === 1 && successors(entering[0]).length === 1;
  const blockCount = header.parent.blocks.length;
  const exits = loop.exitBlocks();
  if (!hasPreheader && canSplit(header, entering))
    splitPredecessors(header, entering, derivedName(header, "preheader"));
  for (const exit of exits) {
    const sources = predecessors(exit);
    const inside = sources.filter((source) => loop.contains(source));
    if (inside.length < sources.length && canSplit(exit, inside)) {
      const dedicated = splitPredecessors(exit, inside, derivedName(exit, "loopexit"));
      // An exit that was a back edge of an outer loop takes that loop's node along.
      if (isOuterHeader(loop, exit))
        moveLoopId(
          inside.filter((source) => !closesInnerLoop(loop, source)),
          dedicated,
        );
    }
  }
  if (latches.length > 1 && canSplit(header, latches)) {
    const latch = splitPredecessors(header, latches, derivedName(header, "backedge"));
    moveLoopId(
      latches.filter((source) => !loop.children.some((inner) => closesInnerLoop(inner, source))),
      latch,
    );
  }
  return header.parent.blocks.length > blockCount;
}

function isOuterHeader(loop: Loop, block: Block): boolean {
  return loop.parent !== undefined && (loop.parent.header === block || isOuterHeader(loop.parent, block));
}

/** Whether `block` is a latch of `loop` or of one inside it. */
function closesInnerLoop(loop: Loop, block: Block): boolean {
  return loop.latches.includes(block) || loop.children.some((inner) => closesInnerLoop(inner, block));
}

/** The loop after `simplifyLoop`, and whether that changed it. */
export function inSimpleForm(loop: Loop): [loop: Loop, changed: boolean] {
  if (!simplifyLoop(loop)) return [loop, false];
  return [new LoopInfo(loop.header.parent).loopAt(loop.header) ?? loop, true];
}
