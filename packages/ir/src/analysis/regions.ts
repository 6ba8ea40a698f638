/**
 * Single-entry single-exit regions. The region from `entry` to `exit` is the blocks that `entry` reaches without
 * passing through `exit`, provided that control comes in only at `entry` and can leave only for `exit`.
 */
import type { Block } from "../core/graph.ts";
import { postOrderFrom, predecessorMap, reversePostOrder, successors } from "./control-flow.ts";
import type { DominatorTree, PostDominatorTree } from "./dominators.ts";

export interface Region {
  readonly entry: Block;
  /** Not part of the region. It may have other predecessors. */
  readonly exit: Block;
  /** In reverse post-order. */
  readonly blocks: readonly Block[];
}

export class RegionInfo {
  constructor(
    private readonly dominators: DominatorTree,
    private readonly postDominators: PostDominatorTree,
  ) {}

  between(entry: Block, exit: Block): Region | undefined {
    if (entry === exit || !this.dominators.isReachable(entry)) return undefined;
    if (!this.postDominators.postDominates(exit, entry)) return undefined;
    const blocks = postOrderFrom(entry, (block) => successors(block).filter((next) => next !== exit)).reverse();
    const members = new Set(blocks);
    const hasSideEntrance = this.dominators.fn.blocks.some(
      (from) =>
        !members.has(from) &&
        this.dominators.isReachable(from) &&
        successors(from).some((to) => to !== entry && members.has(to)),
    );
    return hasSideEntrance ? undefined : { entry, exit, blocks };
  }

  /** The regions that start at `entry`, smallest first. An exit is one of the entry's post-dominators. */
  *from(entry: Block): Generator<Region> {
    for (let exit = this.postDominators.parentOf(entry); exit; exit = this.postDominators.parentOf(exit)) {
      const region = this.between(entry, exit);
      if (region) yield region;
      if (!this.dominators.dominates(entry, exit)) return;
    }
  }

  /** At each loop header the smallest region around the loop, and at any other block that branches the smallest one. */
  smallest(): Region[] {
    const predecessors = predecessorMap(this.dominators.fn);
    return reversePostOrder(this.dominators.fn).flatMap((entry) => {
      const latches = (predecessors.get(entry) ?? []).filter(
        (from) => this.dominators.isReachable(from) && this.dominators.dominates(entry, from),
      );
      if (latches.length === 0 && successors(entry).length < 2) return [];
      for (const region of this.from(entry))
        if (latches.every((latch) => region.blocks.includes(latch))) return [region];
      return [];
    });
  }
}
