/**
 * Simplifies the control-flow graph by local rules, until none applies. No rule merges two loops, gives a loop a
 * further latch or entrance, or leaves an `llvm.loop` node on the branch of another loop.
 */
import { predecessorMap, reversePostOrder, successors } from "../analysis/control-flow.ts";
import { isSpeculatable } from "../analysis/effects.ts";
import { LoopInfo } from "../analysis/loops.ts";
import { UseLists } from "../analysis/uses.ts";
import type { Block, Instruction, IntegerConstant, IrFunction, Value } from "../core/graph.ts";
import { addIncoming, incomingValue } from "../core/instructions.ts";
import { phisOf, terminatorOf } from "../core/module.ts";
import { poison, sameValue } from "../core/values.ts";
import { Builder } from "../edit/builder.ts";
import { renameIncoming, replaceValues, retarget, takeIncoming } from "../edit/surgery.ts";

/** How many instructions of one arm may run in vain so that a branch becomes a `select`. */
const speculationLimit = 4;

export function simplifyCfg(fn: IrFunction): boolean {
  let changed = removeUnreachableBlocks(fn);
  while (new Round(fn).run()) {
    changed = true;
    removeUnreachableBlocks(fn);
  }
  return changed;
}

function removeUnreachableBlocks(fn: IrFunction): boolean {
  const reachable = new Set(reversePostOrder(fn));
  const isStub = (block: Block): boolean =>
    block.addressTaken === true && block.instructions[0]?.opcode === "unreachable";
  const dead = new Set(fn.blocks.filter((block) => !reachable.has(block) && !isStub(block)));
  if (dead.size === 0) return false;
  for (const block of reachable) for (const phi of phisOf(block)) takeIncoming(phi, (from) => dead.has(from));
  fn.blocks = fn.blocks.filter((block) => !dead.has(block) || block.addressTaken);
  for (const block of dead) {
    block.instructions = [];
    Builder.atEnd(block).unreachable();
  }
  return true;
}

function isPlainBranch({ opcode }: Instruction): boolean {
  return opcode === "br" || opcode === "switch";
}

/** The target of an unconditional branch that closes no loop with metadata. */
function jumpTarget(block: Block): Block | undefined {
  const { opcode, blocks, metadata } = terminatorOf(block);
  return opcode === "br" && blocks.length === 1 && !metadata.has("llvm.loop") ? blocks[0] : undefined;
}

function chosenTarget({ opcode, operands, blocks }: Instruction, selector: IntegerConstant): Block {
  if (opcode === "br") return blocks[selector.value === 0n ? 1 : 0];
  return blocks[
    Math.max(
      0,
      operands.findLastIndex((label, k) => k > 0 && sameValue(label, selector)),
    )
  ];
}

function replaceByJump(block: Block, target: Block): Instruction {
  const old = block.instructions.pop();
  const builder = Builder.atEnd(block);
  builder.location = old?.metadata.get("dbg");
  return Object.assign(builder.br(target), { debugRecords: old?.debugRecords });
}

/** One sweep over the blocks. A rule marks the blocks around it, and the facts gathered here hold for the others. */
class Round {
  private readonly predecessors: Map<Block, Block[]>;
  private readonly loops: LoopInfo;
  private readonly uses: UseLists;
  private readonly touched = new Set<Block>();
  private readonly replacements = new Map<Value, Value>();

  constructor(private readonly fn: IrFunction) {
    this.predecessors = predecessorMap(fn);
    this.loops = new LoopInfo(fn);
    this.uses = new UseLists(fn);
  }

  run(): boolean {
    const order = reversePostOrder(this.fn);
    // A folded branch can make a loop vanish, so the other rules wait for a fresh round.
    if (order.filter((block) => isPlainBranch(terminatorOf(block)) && this.foldBranch(block)).length > 0) return true;
    for (const block of order) {
      if (this.touched.has(block) || !isPlainBranch(terminatorOf(block))) continue;
      const next = successors(block);
      const around = [block, ...this.sources(block), ...next, ...next.flatMap(successors)];
      if (around.some((neighbour) => this.touched.has(neighbour))) continue;
      if (this.absorbSuccessor(block) || this.formSelects(block) || this.bypassEmpty(block) || this.thread(block)) {
        for (const neighbour of around) this.touched.add(neighbour);
      }
    }
    replaceValues(this.fn, this.replacements);
    return this.touched.size > 0;
  }

  private sources(block: Block): Block[] {
    return this.predecessors.get(block) ?? [];
  }

  private isCycleEntry(block: Block): boolean {
    return this.loops.loopAt(block) !== undefined || this.loops.irreducibleBlocks.has(block);
  }

  /** A branch on a constant, or with only one target, becomes a jump. */
  private foldBranch(block: Block): boolean {
    const branch = terminatorOf(block);
    const [selector] = branch.operands;
    if (!selector || (selector.kind !== "integer" && new Set(branch.blocks).size > 1)) return false;
    const target = selector.kind === "integer" ? chosenTarget(branch, selector) : branch.blocks[0];
    for (const successor of new Set(branch.blocks)) {
      for (const phi of phisOf(successor)) {
        const [entry] = takeIncoming(phi, (from) => from === block);
        if (successor === target) addIncoming(phi, ...entry);
      }
    }
    const jump = replaceByJump(block, target);
    const loopId = branch.metadata.get("llvm.loop");
    if (loopId && this.loops.loopFor(block)?.header === target) jump.metadata.set("llvm.loop", loopId);
    return true;
  }

  /** A block takes in a successor that only it leads to. */
  private absorbSuccessor(block: Block): boolean {
    const [next, other] = successors(block);
    if (other || next.addressTaken || this.sources(next).length > 1) return false;
    const phis = phisOf(next);
    for (const phi of phis) this.replacements.set(phi, phi.operands[0] ?? poison(phi.type));
    const records = block.instructions.pop()?.debugRecords;
    const moved = next.instructions.slice(phis.length);
    if (records) moved[0].debugRecords = [...records, ...(moved[0].debugRecords ?? [])];
    for (const instruction of moved) instruction.parent = block;
    block.instructions = block.instructions.concat(moved);
    for (const successor of successors(block)) renameIncoming(successor, next, block);
    next.instructions = [];
    return true;
  }

  /** A diamond or a triangle with short, harmless arms becomes straight code with selects. */
  private formSelects(head: Block): boolean {
    const branch = terminatorOf(head);
    if (branch.opcode !== "br" || branch.blocks.length < 2 || branch.metadata.has("llvm.loop")) return false;
    const isArm = (block: Block): boolean =>
      this.sources(block).length === 1 &&
      !block.addressTaken &&
      block.instructions.length <= speculationLimit + 1 &&
      block.instructions.slice(0, -1).every(isSpeculatable);
    const [left, right] = branch.blocks.map((block) => (isArm(block) && jumpTarget(block)) || block);
    const [first, second] = branch.blocks;
    const merge = left === right || left === second ? left : right === first ? right : undefined;
    if (!merge || this.isCycleEntry(merge)) return false;

    const ends = branch.blocks.map((block) => (block === merge ? head : block));
    const builder = Builder.before(branch);
    for (const arm of ends.filter((end) => end !== head)) {
      for (const instruction of arm.instructions.splice(0).slice(0, -1))
        builder.insert(instruction).debugRecords = undefined;
    }
    builder.location = branch.metadata.get("dbg");
    for (const phi of phisOf(merge)) {
      const [ifTrue, ifFalse] = ends.map((end) => takeIncoming(phi, (from) => from === end)[0][0]);
      const same = sameValue(ifTrue, ifFalse);
      addIncoming(phi, same ? ifTrue : builder.select(branch.operands[0], ifTrue, ifFalse, phi.flags, phi.name), head);
    }
    replaceByJump(head, merge);
    return true;
  }

  /** Sends the edges from `source` to `block` on to its successor `target`, unless a phi there could not tell them apart. */
  private redirect(source: Block, block: Block, target: Block): boolean {
    const branch = terminatorOf(source);
    if (!isPlainBranch(branch) || (phisOf(target).length > 0 && branch.blocks.includes(target))) return false;
    for (const phi of phisOf(target)) {
      const value = incomingValue(phi, block) ?? poison(phi.type);
      for (const edge of branch.blocks) if (edge === block) addIncoming(phi, value, source);
    }
    for (const phi of phisOf(block)) takeIncoming(phi, (from) => from === source);
    retarget(branch, block, target);
    return true;
  }

  /** Edges into a block that only jumps go straight to its target. */
  private bypassEmpty(block: Block): boolean {
    const target = jumpTarget(block);
    const sources = this.sources(block);
    if (!target || block.instructions.length > 1 || this.isCycleEntry(block)) return false;
    if (this.isCycleEntry(target) && (sources.length > 1 || this.loops.isBackEdge(block, target))) return false;
    return sources.filter((source) => this.redirect(source, block, target)).length > 0;
  }

  /** Where a block only branches on a phi, a predecessor that gives a constant goes straight to the chosen target. */
  private thread(block: Block): boolean {
    const [phi, branch] = block.instructions;
    if (block.instructions.length !== 2 || phi.opcode !== "phi" || branch.operands[0] !== phi) return false;
    if (this.uses.usersOf(phi).length > 1 || [block, ...branch.blocks].some((to) => this.isCycleEntry(to)))
      return false;
    const threaded = this.sources(block).filter((source) => {
      const selector = incomingValue(phi, source);
      return selector?.kind === "integer" && this.redirect(source, block, chosenTarget(branch, selector));
    });
    return threaded.length > 0;
  }
}
