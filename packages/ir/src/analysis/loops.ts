/**
 * Natural loops. An edge latch → header is a back edge when the header dominates the latch; the loop is the header
 * and every block that reaches a latch without passing through the header. A cycle with no such edge is irreducible.
 */

import { instructionLocation, type SourceLocation, sourceLocationOf } from "../core/debug-info.ts";
import type { Block, IrFunction, Metadata, MetadataNode, Value } from "../core/graph.ts";
import { loopProperties } from "../core/loop-metadata.ts";
import { asNode } from "../core/metadata.ts";
import { terminatorOf } from "../core/module.ts";
import { postOrderFrom, predecessorMap, reversePostOrder, successors } from "./control-flow.ts";
import { DominatorTree } from "./dominators.ts";

export interface Edge {
  readonly from: Block;
  readonly to: Block;
}

export class Loop {
  parent: Loop | undefined;
  /** In reverse post-order of their headers. */
  readonly children: Loop[] = [];
  /** In reverse post-order, so the header first; those of inner loops included. */
  readonly blocks: Block[] = [];

  constructor(
    readonly header: Block,
    readonly latches: readonly Block[],
    /** The header's reachable predecessors outside the loop. */
    readonly entering: readonly Block[],
    private readonly members: ReadonlySet<Block>,
  ) {}

  /** 1 for an outermost loop. */
  get depth(): number {
    return (this.parent?.depth ?? 0) + 1;
  }

  /** The latch, if there is only one. */
  get latch(): Block | undefined {
    return this.latches.length === 1 ? this.latches[0] : undefined;
  }

  /** The only entering block, if it leads nowhere else. */
  get preheader(): Block | undefined {
    return this.entering.length === 1 && successors(this.entering[0]).length === 1 ? this.entering[0] : undefined;
  }

  /** A loop contains itself. */
  contains(inner: Block | Loop): boolean {
    return this.members.has(inner instanceof Loop ? inner.header : inner);
  }

  /** Whether `value` is an instruction of the loop. */
  defines(value: Value): boolean {
    return value.kind === "instruction" && this.members.has(value.parent);
  }

  exitEdges(): Edge[] {
    return this.blocks.flatMap((from) =>
      [...new Set(successors(from))].filter((to) => !this.members.has(to)).map((to) => ({ from, to })),
    );
  }

  exitingBlocks(): Block[] {
    return [...new Set(this.exitEdges().map((edge) => edge.from))];
  }

  exitBlocks(): Block[] {
    return [...new Set(this.exitEdges().map((edge) => edge.to))];
  }

  /** The `llvm.loop` node of the first latch that has one. */
  get id(): MetadataNode | undefined {
    return this.latches.map((latch) => terminatorOf(latch).metadata.get("llvm.loop")).find((node) => node);
  }

  /** The operands of each property in `id`, by name. */
  properties(): Map<string, Metadata[]> {
    return loopProperties(this.id);
  }

  /** Where the loop starts in the source: by its node, or else by the first instruction that has a location. */
  location(): SourceLocation | undefined {
    const start = this.id?.operands.map(asNode).find((operand) => operand?.tag === "DILocation");
    const candidates = this.blocks.flatMap((block) => block.instructions);
    return sourceLocationOf(start) ?? candidates.map(instructionLocation).find((location) => location);
  }
}

export class LoopInfo {
  readonly topLevel: Loop[] = [];
  /** Every loop, each before those inside it. */
  readonly all: Loop[] = [];
  /** Edges that close a cycle without being back edges. */
  readonly irreducibleEdges: Edge[] = [];
  /** The blocks of the cycles that those edges close. */
  readonly irreducibleBlocks = new Set<Block>();
  private readonly innermost = new Map<Block, Loop>();

  constructor(
    readonly fn: IrFunction,
    dominators = new DominatorTree(fn),
  ) {
    const order = reversePostOrder(fn);
    const position = new Map(order.map((block, index) => [block, index]));
    const map = predecessorMap(fn);
    const previous = (block: Block): Block[] => (map.get(block) ?? []).filter((from) => position.has(from));
    for (const [index, block] of order.entries()) {
      const retreating = previous(block).filter((from) => (position.get(from) ?? 0) >= index);
      const latches = retreating.filter((from) => dominators.dominates(block, from));
      for (const from of retreating) if (!latches.includes(from)) this.irreducibleEdges.push({ from, to: block });
      if (latches.length > 0) this.addLoop(block, latches, previous);
      for (let loop = this.innermost.get(block); loop; loop = loop.parent) loop.blocks.push(block);
    }
    for (const edge of this.irreducibleEdges) this.markIrreducible(edge, previous, dominators);
  }

  /** Headers arrive outermost first, so the innermost loop so far at the header is the parent. */
  private addLoop(header: Block, latches: readonly Block[], previous: (block: Block) => Block[]): void {
    const members = new Set(postOrderFrom(header, (block) => (block === header ? latches : previous(block))));
    const entering = previous(header).filter((from) => !members.has(from));
    const loop = new Loop(header, latches, entering, members);
    loop.parent = this.innermost.get(header);
    (loop.parent?.children ?? this.topLevel).push(loop);
    this.all.push(loop);
    for (const block of members) this.innermost.set(block, loop);
  }

  /** Marks the blocks on paths `to` → `from` that stay below the common dominator of the two. */
  private markIrreducible({ from, to }: Edge, previous: (block: Block) => Block[], dominators: DominatorTree): void {
    const top = dominators.nearestCommon(from, to) ?? to;
    const below = (blocks: readonly Block[]): Block[] =>
      blocks.filter((block) => dominators.strictlyDominates(top, block));
    const forward = new Set(postOrderFrom(to, (block) => below(successors(block))));
    for (const block of postOrderFrom(from, (block) => below(previous(block)))) {
      if (forward.has(block)) this.irreducibleBlocks.add(block);
    }
  }

  /** The innermost loop that holds the block. */
  loopFor(block: Block): Loop | undefined {
    return this.innermost.get(block);
  }

  /** The loop whose header this is. */
  loopAt(header: Block): Loop | undefined {
    const loop = this.innermost.get(header);
    return loop?.header === header ? loop : undefined;
  }

  isBackEdge(from: Block, to: Block): boolean {
    return this.loopAt(to)?.contains(from) ?? false;
  }
}
