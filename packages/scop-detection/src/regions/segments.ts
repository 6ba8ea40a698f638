/** Cuts one loop level into runs of single-entry single-exit segments without obstacles. */
import { type Block, isOptimized, Loop, terminatorOf } from "@hedron/ir";
import { Declined } from "../rejection.ts";
import { obstacleIn, reordersFloats } from "./effects.ts";
import { obstacleInExits } from "./exits.ts";
import { forksIn } from "./forks.ts";
import { blocksOf, type FunctionFacts, firstBlockOf, type Node } from "./function-facts.ts";

/** The fewest nodes, from the first one on, that are entered only there and lead only to `exit`. */
export interface Segment {
  readonly nodes: readonly Node[];
  readonly exit: Block;
}

export class Segmenter {
  private readonly obstacles = new Map<Node, Declined | undefined>();
  private readonly forks = new Map<Loop | undefined, ReadonlySet<Block>>();

  constructor(private readonly facts: FunctionFacts) {}

  /** Why no region can hold the node, as far as single instructions and the shape of its loops tell. */
  obstacleIn(node: Node): Declined | undefined {
    if (!this.obstacles.has(node)) {
      this.obstacles.set(node, node instanceof Loop ? this.obstacleInLoop(node) : this.obstacleInBlock(node));
    }
    return this.obstacles.get(node);
  }

  /** A buffer can be left out only with the whole loop that allocates it. */
  private obstacleInBlock(block: Block, isLoopWhole = false): Declined | undefined {
    if (this.facts.loops.irreducibleBlocks.has(block) || block.addressTaken) {
      return new Declined("irregular-control-flow", terminatorOf(block));
    }
    for (const instruction of block.instructions) {
      if (isLoopWhole && this.facts.buffers.bookkeeping.has(instruction)) continue;
      const obstacle = obstacleIn(instruction);
      if (obstacle) return obstacle;
    }
    return undefined;
  }

  private obstacleInLoop(loop: Loop): Declined | undefined {
    const here = terminatorOf(loop.header);
    if (isOptimized(loop)) return new Declined("already-optimized", here);
    if (reordersFloats(loop)) return new Declined("vectorize-hint", here);
    for (const node of this.facts.nodesIn(loop)) {
      const obstacle = node instanceof Loop ? this.obstacleIn(node) : this.obstacleInBlock(node, true);
      if (obstacle) return obstacle;
    }
    return obstacleInExits(this.facts, loop);
  }

  /** The longest run of segments that starts at `first` and stays among `available`, which are keyed by first block. */
  runFrom(first: Node, available: ReadonlyMap<Block, Node>): Segment[] {
    const canStart =
      first instanceof Loop
        ? !this.obstacleIn(first) && first.entering.length === 1 && this.canDivert(first.entering[0])
        : this.isBranch(first) && !this.isFork(first) && !this.facts.loops.irreducibleBlocks.has(first);
    const run: Segment[] = [];
    const taken = new Set<Block>();
    for (let next = canStart ? first : undefined; next; ) {
      const segment = this.segmentFrom(next, available, taken);
      if (!segment) break;
      run.push(segment);
      next = this.addable(segment.exit, available, taken);
    }
    return run;
  }

  /** Whether a guard can go on the block's edge into a loop, which may also follow a call that can throw. */
  private canDivert(block: Block): boolean {
    return this.isBranch(block) || terminatorOf(block).opcode === "invoke";
  }

  private isBranch(block: Block): boolean {
    return ["br", "switch"].includes(terminatorOf(block).opcode);
  }

  private isFork(node: Node): boolean {
    if (node instanceof Loop) return false;
    const level = this.facts.loops.loopFor(node);
    const forks = this.forks.get(level) ?? forksIn(this.facts, level);
    this.forks.set(level, forks);
    return forks.has(node);
  }

  /** The node at the block, if it is clean and is reached only from what is taken. */
  private addable(block: Block, available: ReadonlyMap<Block, Node>, taken: ReadonlySet<Block>): Node | undefined {
    const node = available.get(block);
    if (!node || taken.has(block) || this.obstacleIn(node) || this.isFork(node)) return undefined;
    const sources = node instanceof Loop ? node.entering : this.facts.predecessorsOf(node);
    return sources.every((from) => taken.has(from)) && !(node === block && this.facts.loops.loopAt(block))
      ? node
      : undefined;
  }

  /** Adds nodes in topological order until one target is left. A loop with several entries cannot start a region. */
  private segmentFrom(first: Node, available: ReadonlyMap<Block, Node>, taken: Set<Block>): Segment | undefined {
    const nodes: Node[] = [];
    const targets = new Set<Block>();
    for (let node: Node | undefined = first; node; ) {
      nodes.push(node);
      targets.delete(firstBlockOf(node));
      for (const block of blocksOf(node)) taken.add(block);
      for (const target of this.facts.successorsOf(node)) targets.add(target);
      const ordered = [...targets].sort((a, b) => this.facts.rankOf(a) - this.facts.rankOf(b));
      node = ordered.map((target) => this.addable(target, available, taken)).find((next) => next);
      if (targets.size === 1 && !(node instanceof Loop && node.entering.length > 1)) return { nodes, exit: ordered[0] };
    }
    return undefined;
  }
}
