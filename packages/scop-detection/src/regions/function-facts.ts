import {
  type Block,
  type DataLayout,
  DominatorTree,
  type IrFunction,
  Loop,
  LoopInfo,
  PostDominatorTree,
  predecessorMap,
  reversePostOrder,
  successors,
  UseLists,
} from "@hedron/ir";
import type { CutCall } from "../lowering/complex-products.ts";
import { noObligations, type Obligations } from "../respelling/obligations.ts";
import { Buffers } from "./buffers.ts";
import { Failures } from "./failures.ts";
import { Modes } from "./modes.ts";

/** A vertex of the acyclic graph that one loop level forms once its inner loops are collapsed. */
export type Node = Block | Loop;

/** The analyses of one function that all its regions share. */
export class FunctionFacts {
  readonly layout: DataLayout;
  readonly dominators: DominatorTree;
  readonly failures: Failures;
  /** As if no check failed. */
  readonly postDominators: PostDominatorTree;
  readonly loops: LoopInfo;
  readonly modes: Modes;
  readonly uses: UseLists;
  readonly buffers: Buffers;
  private readonly order: ReadonlyMap<Block, number>;
  private readonly predecessors: ReadonlyMap<Block, Block[]>;

  constructor(
    readonly fn: IrFunction,
    readonly cutCalls: readonly CutCall[],
    /** See `DetectionOptions.basic`. */
    readonly isBasic: boolean,
    readonly keepsAllocations: boolean,
    readonly obligations: Obligations = noObligations(),
  ) {
    this.layout = fn.parent.dataLayout;
    this.dominators = new DominatorTree(fn);
    this.loops = new LoopInfo(fn, this.dominators);
    this.modes = new Modes(this.loops, this.layout);
    this.uses = new UseLists(fn);
    const inLoops = this.loops.topLevel.flatMap(({ blocks }) => blocks.flatMap(({ instructions }) => instructions));
    this.buffers = new Buffers(this.loops, this.uses, isBasic || keepsAllocations ? [] : inLoops);
    this.order = new Map(reversePostOrder(fn).map((block, index) => [block, index]));
    this.predecessors = predecessorMap(fn);
    this.failures = new Failures(fn, this.loops, (block) => this.predecessorsOf(block));
    this.postDominators = new PostDominatorTree(fn, (from, to) => this.failures.targetOf(from) === to);
  }

  /** Where control goes from a block, or on leaving a loop, unless a check fails. Each block is given once. */
  successorsOf(node: Node): Block[] {
    if (node instanceof Loop) return [...new Set(this.exitsOf(node).map(({ to }) => to))];
    return [...new Set(successors(node))].filter((to) => to !== this.failures.targetOf(node));
  }

  /** The edges out of a loop, except those of failed checks. */
  exitsOf(loop: Loop): { from: Block; to: Block }[] {
    return loop.exitEdges().filter(({ from, to }) => to !== this.failures.targetOf(from));
  }

  /** The reachable ones, each once. */
  predecessorsOf(block: Block): Block[] {
    return [...new Set(this.predecessors.get(block))].filter((from) => this.order.has(from));
  }

  /** The blocks and loops directly in a loop or in the function, in topological order. */
  nodesIn(level: Loop | undefined): Node[] {
    return (level?.blocks ?? [...this.order.keys()]).flatMap((block): Node[] => {
      const loop = this.loops.loopFor(block);
      if (loop === level) return [block];
      return loop?.header === block && loop.parent === level ? [loop] : [];
    });
  }

  /** The place in reverse post-order. */
  rankOf(block: Block): number {
    return this.order.get(block) ?? Number.POSITIVE_INFINITY;
  }
}

export function firstBlockOf(node: Node): Block {
  return node instanceof Loop ? node.header : node;
}

export function blocksOf(node: Node): readonly Block[] {
  return node instanceof Loop ? node.blocks : [node];
}

export function loopsAmong(nodes: readonly Node[]): Loop[] {
  return nodes.filter((node) => node instanceof Loop);
}
