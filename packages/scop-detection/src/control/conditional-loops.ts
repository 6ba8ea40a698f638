/**
 * Loops under a condition on data, as in `if (a[i][k] != 0) for (j…)`. Such a test saves work on sparse data, where the
 * original loops are best. The model is for dense data: it presumes that the loop is never skipped, and a scan confirms it.
 */
import { type Block, i1, type Loop, type Phi, phisOf, terminatorOf } from "@hedron/ir";
import type { Modelling } from "../modelling.ts";
import { Declined } from "../rejection.ts";
import type { Edge } from "./edges.ts";

/** Modelling starts again, presuming that the edge is always taken. */
export class ConditionalLoop extends Error {
  constructor(readonly edge: Edge) {
    super("a loop runs under a condition on data");
  }
}

/** What to throw for a loop that runs only if the block `guarded` does. An outer loop is better modelled alone. */
export function conditionalLoop({ control, region }: Modelling, loop: Loop, guarded: Block): Error {
  const [edge, ...others] = control.edgesInto(guarded);
  const isOneTest = others.length === 0 && edge.isDataDependent && terminatorOf(edge.from).opcode === "br";
  return isOneTest && loop.children.length === 0 && region.loopOf(edge.from)
    ? new ConditionalLoop(edge)
    : new Declined("data-dependent-loop", terminatorOf(loop.header));
}

/** Sparse data take the whole region to the original loops, so it should hold no other loop that is as deep. */
export function requireMainWorkConditional({ control, region, presumedEdges }: Modelling): void {
  const { loops, dominators } = region.facts;
  const live = control.liveBlocks().flatMap((block) => loops.loopAt(block) ?? []);
  const isConditional = ({ header }: Loop): boolean =>
    [...presumedEdges].some(([from, to]) => dominators.dominates(from, header) && dominators.dominates(to, header));
  const minor = live.find(
    (loop) => isConditional(loop) && live.some((other) => !isConditional(other) && other.depth >= loop.depth),
  );
  if (minor) throw new Declined("data-dependent-loop", terminatorOf(minor.header));
}

/**
 * Whether a subscript or bound may rest on the presumption, as `p` does in `if (*p) for (…) p--`. The scan would then
 * read cells that the original never reaches if it skips a loop.
 */
export function steersCounters({ region, evolution }: Modelling, from: Block): boolean {
  const { facts } = region;
  const loop = region.loopOf(from);
  if (!loop || loop.latches.length > 1) return true;
  const isModelled = (phi: Phi): boolean =>
    phi.type === i1 || evolution.at(phi, region.loopOf(phi.parent)) !== undefined;
  const isJoin = (block: Block): boolean =>
    facts.rankOf(block) > facts.rankOf(from) &&
    (facts.loops.loopAt(block)?.entering ?? facts.predecessorsOf(block)).length > 1;
  return loop.blocks.filter(isJoin).flatMap(phisOf).some(isModelled);
}
