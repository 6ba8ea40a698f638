import type { Block, IrFunction } from "../core/graph.ts";
import { terminatorOf } from "../core/module.ts";

/** One entry for each edge, so a block may repeat. */
export function successors(block: Block): readonly Block[] {
  return terminatorOf(block)?.blocks ?? [];
}

/** Each predecessor once. Scans the function: for many queries take `predecessorMap`. */
export function predecessors(block: Block): Block[] {
  return block.parent.blocks.filter((candidate) => successors(candidate).includes(block));
}

/** Each block's predecessors, each once and in the function's order, unreachable ones included. */
export function predecessorMap(fn: IrFunction): Map<Block, Block[]> {
  const map = new Map(fn.blocks.map((block): [Block, Block[]] => [block, []]));
  for (const block of fn.blocks) {
    for (const successor of successors(block)) {
      const list = map.get(successor);
      if (list && list.at(-1) !== block) list.push(block);
    }
  }
  return map;
}

/** The nodes reachable from `root`, each after those that a depth-first search reaches from it. */
export function postOrderFrom<T>(root: T, next: (node: T) => readonly T[]): T[] {
  const order: T[] = [];
  const seen = new Set([root]);
  const stack = [{ node: root, pending: [...next(root)] }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const node = top.pending.pop();
    if (node === undefined) {
      order.push(top.node);
      stack.pop();
    } else if (!seen.has(node)) {
      seen.add(node);
      stack.push({ node, pending: [...next(node)] });
    }
  }
  return order;
}

/** The reachable blocks, each before its successors except along edges that close a cycle. */
export function reversePostOrder(fn: IrFunction): Block[] {
  return postOrderFrom(fn.blocks[0], successors).reverse();
}
