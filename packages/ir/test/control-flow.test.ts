/** The analyses against their definitions, checked by searching the graph. */
import { expect, test } from "vitest";
import {
  DominatorTree,
  LoopInfo,
  PostDominatorTree,
  parseModule,
  RegionInfo,
  reversePostOrder,
  successors,
} from "../src/index.ts";
import { randomProgram, seedsUpTo } from "./random-function.ts";

const functions = [...parseModule(randomProgram(seedsUpTo(60))).functions.values()].filter(
  ({ name }) => name[0] === "f",
);

function reached(starts, avoided?) {
  const seen = new Set(starts.filter((block) => block !== avoided));
  for (const block of seen) for (const next of successors(block)) if (next !== avoided) seen.add(next);
  return seen;
}
const names = (blocks) => [...blocks].map(({ name }) => name).sort();
const returns = (block) => successors(block).length === 0;

test("A dominates B when B cannot be reached without A, and post-dominates it when no return can", () => {
  for (const fn of functions) {
    const blocks = reversePostOrder(fn);
    const [dominators, postDominators] = [new DominatorTree(fn), new PostDominatorTree(fn)];
    for (const a of blocks) {
      const without = reached([fn.blocks[0]], a);
      expect(names(blocks.filter((b) => dominators.dominates(a, b)))).toEqual(
        names(blocks.filter((b) => !without.has(b))),
      );
      const trapped = blocks.filter((b) => ![...reached([b], a)].some(returns));
      expect(names(blocks.filter((b) => postDominators.postDominates(a, b)))).toEqual(names(trapped));
    }
  }
});

test("every block on a cycle is in a loop or marked irreducible, and loops nest", () => {
  const seen = { nested: 0, irreducible: 0 };
  for (const fn of functions) {
    const loops = new LoopInfo(fn);
    const blocks = reversePostOrder(fn);
    const cyclic = blocks.filter((block) => reached([...successors(block)]).has(block));
    expect(names(blocks.filter((block) => loops.loopFor(block) || loops.irreducibleBlocks.has(block)))).toEqual(
      names(cyclic),
    );
    for (const loop of loops.all) {
      const toLatch = blocks.filter((block) => loop.latches.some((latch) => reached([block], loop.header).has(latch)));
      expect(names(loop.blocks)).toEqual(names([loop.header, ...toLatch]));
      expect(loop.depth).toBe(loops.all.filter((outer) => outer.contains(loop)).length);
      if (loop.parent) seen.nested++;
    }
    seen.irreducible += loops.irreducibleEdges.length;
  }
  expect(Math.min(seen.nested, seen.irreducible)).toBeGreaterThan(5);
});

test("a region is entered only at its entry and left only for its exit", () => {
  let count = 0;
  for (const fn of functions) {
    const info = new RegionInfo(new DominatorTree(fn), new PostDominatorTree(fn));
    const blocks = reversePostOrder(fn);
    for (const entry of blocks) {
      const exits = blocks.filter((exit) => {
        const inside = reached([entry], exit);
        const entered = blocks.filter((block) => !inside.has(block)).flatMap(successors);
        return exit !== entry && ![...inside].some(returns) && entered.every((to) => to === entry || !inside.has(to));
      });
      expect(names([...info.from(entry)].map(({ exit }) => exit))).toEqual(names(exits));
      count += exits.length;
    }
  }
  expect(count).toBeGreaterThan(100);
});

test("an endless loop has post-dominators", () => {
  const fn = parseModule("define void @f() {\n br label %a\na:\n br label %b\nb:\n br label %a\n}").functions.get("f");
  expect(new PostDominatorTree(fn).parentOf(fn.blocks[1])).toBe(fn.blocks[2]);
});
