import { type Block, successors, terminatorOf } from "@hedron/ir";
import { IntegerSet } from "@hedron/polyhedra";
import type { Modelling } from "../modelling.ts";
import { Declined } from "../rejection.ts";

const mostConditions = 24;

/** Learns what the branches on the way to the region say about the parameters. */
export function learnContext({ region, conditions, premises, presumed }: Modelling): void {
  const { dominators, loops } = region.facts;
  const edges: [from: Block, to: Block][] = region.start.kind === "edge" ? [[region.head, region.start.to]] : [];
  for (let from = dominators.parentOf(region.head); from; from = dominators.parentOf(from)) {
    const source = from;
    if (region.isBorrowed(terminatorOf(source))) continue;
    const targets = [...new Set(successors(source))];
    const to = targets.find((target) => dominators.edgeDominates(source, target, region.head));
    if (to && targets.length > 1) edges.push([source, to]);
  }
  // The exit test of an earlier loop says nothing about sizes.
  const isAround = (block: Block): boolean => {
    const loop = loops.loopFor(block);
    return !loop || loop.contains(region.nests[0]);
  };
  const relevant = edges.filter(([from]) => isAround(from)).slice(0, mostConditions);
  for (const [from, to] of relevant.reverse()) {
    const condition = conditions.ofEdge(from, to);
    if (condition && presumed.values.size > 0 && premises.isEmpty(condition.holds))
      throw new Declined("false-assumption");
    if (!condition?.needs.every((need) => premises.meets(need, IntegerSet.universe))) continue;
    const facts = condition.holds.intersect(premises.context).hull();
    if (!facts.isEmpty()) premises.learn(facts);
  }
}
