/**
 * Puts a guarded kernel call beside each region:
 *
 *     start → guard ─ false → the region ─┐
 *               └──── true ─→ results ────┴→ join → end
 *
 * All regions go through each step together, so that their order does not matter: blocks are split until starts and
 * ends are edges, then come the joins, then the guards, and last the phis for live-outs. Where regions
 * nest, they may share a start or an end, so the inner join is made first and the outer guard first.
 */
import { postOrderFrom, successors } from "../analysis/control-flow.ts";
import { LoopInfo } from "../analysis/loops.ts";
import { specializedNode, subprogramOf } from "../core/debug-info.ts";
import type { Block, Instruction, IrFunction, MetadataNode, Value } from "../core/graph.ts";
import { addIncoming, callArguments, calleeName } from "../core/instructions.ts";
import { addBlock, instructionsOf, phisOf, terminatorOf } from "../core/module.ts";
import { arrayType, functionType, i1, i64, ptr, sameType } from "../core/types.ts";
import { Builder } from "./builder.ts";
import type { ReplaceRegion } from "./edits.ts";
import { allowForKernelCalls, placeWithParent } from "./inheritance.ts";
import { linkInto, linkLibrary } from "./link.ts";
import { markOptimized, moveLoopId, startOnLine } from "./loop-edits.ts";
import { blockOfUse, SsaBuilder, SsaVariable } from "./ssa-builder.ts";
import { derivedName, splitBlock, splitPredecessors } from "./surgery.ts";

const falsifiedByCalls = ["memory", "nofree", "nosync", "nocallback", "speculatable"];

interface Site {
  readonly edit: ReplaceRegion;
  /** The region starts on the edge from this terminator to `first`. */
  entering: Instruction;
  readonly first: Block;
  /** The region ends on its edges into this block. */
  readonly after: Block;
  readonly members: Set<Block>;
}

/** A value of the region, with what stands for it when the kernel ran. */
interface LiveOut {
  readonly variable: SsaVariable;
  readonly members: ReadonlySet<Block>;
}

/** Throws if the edit contradicts itself. */
export function checkReplacement(edit: ReplaceRegion): void {
  const entry = edit.kernel.functions.get(edit.entry);
  if (!entry) throw new Error(`the kernel module has no function '@${edit.entry}'`);
  if (edit.epilogue && !edit.kernel.functions.has(edit.epilogue))
    throw new Error(`the kernel module has no function '@${edit.epilogue}'`);
  const pointers = [...edit.liveOuts, ...(edit.epilogue ? [edit.epilogue] : [])].map(() => ptr);
  const expected = functionType(i1, [...edit.arguments.map(({ type }) => type), ...pointers]);
  if (!sameType(entry.functionType, expected)) {
    throw new Error(`kernel '@${edit.entry}' has type ${entry.functionType.text}, but is called as ${expected.text}`);
  }
  const missing = edit.end.kind === "edges" && phisOf(edit.end.to).find((phi) => !edit.liveOuts.includes(phi));
  if (missing) throw new Error(`phi '%${missing.name}' at the end of the region is not among the live-outs`);
}

export function replaceRegions(fn: IrFunction, edits: readonly ReplaceRegion[]): void {
  const sites = isolate(edits);
  const loops = new LoopInfo(fn);
  const locations = sites.map((site) => callLocation(fn, site, loops));
  for (const loop of loops.all) {
    if (!sites.some(({ members }) => loop.blocks.every((block) => members.has(block)))) continue;
    markOptimized(loop);
    if (loop.children.length === 0 && fn.parent.triple?.startsWith("x86_64")) startOnLine(loop);
  }
  dropBypassedLifetimes(fn, sites);
  const latchJoins = new Set<Block>();
  const joins = sites
    .toReversed()
    .map((site) => addJoin(site, sites, loops, latchJoins))
    .reverse();
  const liveOuts = new Map<Value, LiveOut>();
  for (const [index, site] of sites.entries()) {
    const guard = addGuard(site, joins[index], locations[index], liveOuts);
    for (const inner of sites.slice(index + 1))
      if (inner.first === site.first && inner.entering === site.entering) inner.entering = terminatorOf(guard);
  }
  repairUses(fn, liveOuts);
  if (edits.length > 0) allowForKernelCalls(fn);
  if (edits.some((edit) => edit.addsCalls)) fn.attributes = fn.attributes.without(...falsifiedByCalls);
}

/** A kernel bypasses the lifetime markers of its region, so a slot that has one there loses all of them. */
function dropBypassedLifetimes(fn: IrFunction, sites: readonly Site[]): void {
  const slotOf = (instruction: Instruction): Value | undefined =>
    instruction.opcode === "call" && calleeName(instruction)?.startsWith("llvm.lifetime.")
      ? callArguments(instruction).at(-1)
      : undefined;
  const bypassed = sites.flatMap(({ members }) => [...members].flatMap((block) => block.instructions));
  const slots = new Set<Value | undefined>(bypassed.flatMap((instruction) => slotOf(instruction) ?? []));
  for (const block of fn.blocks) block.instructions = block.instructions.filter((other) => !slots.has(slotOf(other)));
}

function isolate(edits: readonly ReplaceRegion[]): Site[] {
  const terminators = edits.map(({ start }) => (start.kind === "edge" ? terminatorOf(start.from) : undefined));
  const branchesTo = new Map<Instruction, Instruction>();
  const branchTo = (instruction: Instruction): Instruction => {
    const head = instruction.parent;
    if (!branchesTo.has(instruction)) {
      splitBlock(instruction);
      branchesTo.set(instruction, terminatorOf(head));
    }
    return branchesTo.get(instruction) ?? terminatorOf(head);
  };
  const bounds = edits.map((edit, index) => {
    const { start, end } = edit;
    const entering =
      start.kind === "before" ? branchTo(start.instruction) : (terminators[index] ?? terminatorOf(start.from));
    const first = start.kind === "before" ? entering.blocks[0] : start.to;
    return { edit, entering, first, after: end.kind === "before" ? branchTo(end.instruction).blocks[0] : end.to };
  });
  return bounds.map((site) => {
    const inside = (block: Block): Block[] => successors(block).filter((next) => next !== site.after);
    return { ...site, members: new Set(postOrderFrom(site.first, inside)) };
  });
}

/** Where the region's first loop starts. A call in a function with debug information must have some location. */
function callLocation(fn: IrFunction, { members }: Site, loops: LoopInfo): MetadataNode | undefined {
  const scope = subprogramOf(fn);
  if (!scope) return undefined;
  const start = loops.all.find((loop) => members.has(loop.header))?.id?.operands[1];
  if (start?.kind === "node" && start.tag === "DILocation") return start;
  return specializedNode("DILocation", { line: "0", scope });
}

function addJoin(site: Site, sites: readonly Site[], loops: LoopInfo, latchJoins: Set<Block>): Block {
  const { members, first, after } = site;
  const exiting = after.parent.blocks.filter((block) => members.has(block) && successors(block).includes(after));
  if (exiting.length === 0) throw new Error(`the region does not reach its end, '%${after.name}'`);
  // The join takes over as the latch of a loop around the region.
  const isLatch = (block: Block): boolean => loops.isBackEdge(block, after) && loops.loopFor(block)?.header === after;
  const latches = exiting.filter((block) => isLatch(block) || latchJoins.has(block));
  const join = splitPredecessors(after, exiting, "hedron.join", true);
  moveLoopId(latches, join);
  if (latches.length > 0) latchJoins.add(join);
  for (const outer of sites.slice(0, sites.indexOf(site))) if (outer.members.has(first)) outer.members.add(join);
  for (const next of sites) {
    if (next.first === after && members.has(next.entering.parent)) next.entering = terminatorOf(join);
  }
  return join;
}

function addGuard(site: Site, join: Block, location: MetadataNode | undefined, liveOuts: Map<Value, LiveOut>): Block {
  const { edit, first, after, members } = site;
  const fn = first.parent;
  const entry = edit.kernel.functions.get(edit.entry) as IrFunction;
  const epilogue = edit.epilogue === undefined ? undefined : edit.kernel.functions.get(edit.epilogue);
  entry.linkage = "internal";
  for (const library of edit.libraries ?? []) linkLibrary(fn.parent, library);
  placeWithParent(edit.kernel, fn);
  linkInto(fn.parent, edit.kernel, fn);

  const guard = splitPredecessors(first, [site.entering.parent], "hedron.guard");
  const results = addBlock(fn, "hedron.results", join);
  guard.instructions.pop();
  const builder = Builder.atEnd(guard);
  builder.location = location;
  const slots = edit.liveOuts.map(({ type }) => builder.alloca(type, { name: "hedron.out" }));
  const word = epilogue ? [builder.alloca(arrayType(i64, 3), { name: "hedron.words" })] : [];
  builder.condBr(builder.call(entry, [...edit.arguments, ...slots, ...word], [], "hedron.ran"), results, first);
  if (epilogue) Object.assign(Builder.before(terminatorOf(join)), { location }).call(epilogue, word);
  builder.positionAtEnd(results);
  const loads = edit.liveOuts.map((value, k) =>
    builder.load(value.type, slots[k], { name: derivedName(value, "new") }),
  );
  builder.br(join);

  const provide = (value: Value, load: Value): void => {
    if (value.kind !== "instruction" || !members.has(value.parent)) return;
    const variable = liveOuts.get(value)?.variable ?? new SsaVariable(value.type, derivedName(value, "merged"));
    if (variable.definitions.has(results)) return;
    variable.definitions.set(value.parent, value).set(results, load);
    liveOuts.set(value, { variable, members });
  };
  for (const [k, value] of edit.liveOuts.entries()) provide(value, loads[k]);
  for (const [position, merge] of phisOf(join).entries()) {
    const load = loads[edit.liveOuts.indexOf(phisOf(after)[position])];
    // A value that leaves only through a phi may still be an argument of the next region.
    if (merge.operands.every((value) => value === merge.operands[0])) provide(merge.operands[0], load);
    addIncoming(merge, load, results);
  }
  return guard;
}

function repairUses(fn: IrFunction, liveOuts: ReadonlyMap<Value, LiveOut>): void {
  const ssa = new SsaBuilder(fn);
  for (const user of instructionsOf(fn)) {
    for (const [index, operand] of user.operands.entries()) {
      const liveOut = liveOuts.get(operand);
      const block = blockOfUse(user, index);
      if (liveOut && !liveOut.members.has(block)) user.operands[index] = ssa.valueAtEnd(liveOut.variable, block);
    }
  }
  ssa.finish();
}
