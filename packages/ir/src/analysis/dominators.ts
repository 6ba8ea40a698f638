/**
 * Dominators, by the iteration of Cooper, Harvey and Kennedy ("A Simple, Fast Dominance Algorithm", 2001): in reverse
 * post-order, a node's immediate dominator is the nearest common ancestor of its predecessors, until nothing changes.
 * A dominates B when every path from the root to B passes through A; each block dominates itself.
 */
import type { Block, Instruction, IrFunction, Value } from "../core/graph.ts";
import { postOrderFrom, predecessorMap, reversePostOrder, successors } from "./control-flow.ts";

interface TreeNode {
  /** Absent for the root, which stands before the entry or after all exits. */
  readonly block: Block | undefined;
  readonly successors: TreeNode[];
  readonly predecessors: TreeNode[];
  readonly children: TreeNode[];
  parent: TreeNode | undefined;
  /** The position in the graph's post-order; ancestors have higher ones. */
  rank: number;
  /** The subtree holds the nodes whose `last`, a position in the tree's post-order, is in [first, last]. */
  first: number;
  last: number;
}

function treeNode(block: Block | undefined): TreeNode {
  return { block, successors: [], predecessors: [], children: [], parent: undefined, rank: 0, first: 0, last: 0 };
}

function commonAncestor(a: TreeNode, b: TreeNode): TreeNode {
  let [low, high] = [a, b];
  while (low !== high) {
    if (low.rank > high.rank) [low, high] = [high, low];
    low = low.parent ?? high;
  }
  return low;
}

/** The tree of a graph that starts at `roots` and follows `next`. It holds only the blocks that are reached. */
class DominanceTree {
  private readonly nodes = new Map<Block, TreeNode>();
  private readonly root = treeNode(undefined);

  constructor(roots: readonly Block[], next: (block: Block) => readonly Block[]) {
    const order = postOrderFrom(this.root, (node) => {
      for (const block of node.block ? next(node.block) : roots) {
        const successor = this.nodes.get(block) ?? treeNode(block);
        this.nodes.set(block, successor);
        node.successors.push(successor);
        successor.predecessors.push(node);
      }
      return node.successors;
    });
    for (const [rank, node] of order.entries()) node.rank = rank;
    // Deepest first, so that the many exits of one long chain cost one walk up it, and not one each.
    for (const node of order) node.predecessors.sort((a, b) => a.rank - b.rank);
    const descending = order.reverse().slice(1);
    for (let changed = true; changed; ) {
      changed = false;
      for (const node of descending) {
        const parent = node.predecessors.filter((from) => from.parent || from === this.root).reduce(commonAncestor);
        changed ||= parent !== node.parent;
        node.parent = parent;
      }
    }
    for (const node of descending) node.parent?.children.push(node);
    for (const [position, node] of postOrderFrom(this.root, (parent) => parent.children).entries()) {
      node.last = position;
      node.first = node.children.reduce((first, child) => Math.min(first, child.first), position);
    }
  }

  has(block: Block): boolean {
    return this.nodes.has(block);
  }

  /** The immediate (post-)dominator. */
  parentOf(block: Block): Block | undefined {
    return this.nodes.get(block)?.parent?.block;
  }

  childrenOf(block: Block): Block[] {
    return this.nodes.get(block)?.children.flatMap((child) => child.block ?? []) ?? [];
  }

  nearestCommon(a: Block, b: Block): Block | undefined {
    const [nodeA, nodeB] = [this.nodes.get(a), this.nodes.get(b)];
    return nodeA && nodeB && commonAncestor(nodeA, nodeB).block;
  }

  /** No path reaches a block outside the tree, so every block is its ancestor. */
  protected isAncestor(a: Block, b: Block): boolean {
    const [nodeA, nodeB] = [this.nodes.get(a), this.nodes.get(b)];
    return !nodeB || (nodeA !== undefined && nodeA.first <= nodeB.last && nodeB.last <= nodeA.last);
  }
}

export class DominatorTree extends DominanceTree {
  private predecessors: Map<Block, Block[]> | undefined;

  constructor(readonly fn: IrFunction) {
    super([fn.blocks[0]], successors);
  }

  isReachable(block: Block): boolean {
    return this.has(block);
  }

  dominates(a: Block, b: Block): boolean {
    return this.isAncestor(a, b);
  }

  strictlyDominates(a: Block, b: Block): boolean {
    return a !== b && this.isAncestor(a, b);
  }

  /** Whether `value` has been computed on every path that reaches `point`. */
  isAvailableAt(value: Value, point: Instruction): boolean {
    if (value.kind !== "instruction") return true;
    const { parent } = point;
    if (value.opcode === "invoke")
      return value.parent !== parent && this.edgeDominates(value.parent, value.blocks[0], parent);
    if (value.parent !== parent) return this.dominates(value.parent, parent);
    return !this.has(parent) || parent.instructions.indexOf(value) < parent.instructions.indexOf(point);
  }

  /** Whether every path to `block` goes from `from` straight to `to`. */
  edgeDominates(from: Block, to: Block, block: Block): boolean {
    if (!this.dominates(to, block)) return false;
    this.predecessors ??= predecessorMap(this.fn);
    return (this.predecessors.get(to) ?? []).every((other) => other === from || this.dominates(to, other));
  }
}

/** Dominators of the reversed graph. Each block without successors is an exit, and so is one block of an endless loop. */
export class PostDominatorTree extends DominanceTree {
  /** Paths along the edges that `isIgnored` picks do not count. */
  constructor(
    readonly fn: IrFunction,
    isIgnored: (from: Block, to: Block) => boolean = () => false,
  ) {
    const reachable = reversePostOrder(fn);
    const isReachable = new Set(reachable);
    const map = predecessorMap(fn);
    const previous = (block: Block): Block[] =>
      (map.get(block) ?? []).filter((from) => isReachable.has(from) && !isIgnored(from, block));
    const exits: Block[] = [];
    const covered = new Set<Block>();
    for (const block of [...reachable.filter((block) => successors(block).length === 0), ...reachable.toReversed()]) {
      if (covered.has(block)) continue;
      exits.push(block);
      const uncovered = (to: Block): Block[] => previous(to).filter((from) => !covered.has(from));
      for (const reached of postOrderFrom(block, uncovered)) covered.add(reached);
    }
    super(exits, previous);
  }

  postDominates(a: Block, b: Block): boolean {
    return this.isAncestor(a, b);
  }
}
