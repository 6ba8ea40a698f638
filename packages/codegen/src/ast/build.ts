import { knownBehindGuard, type ScheduledScop } from "@hedron/scop";
import type { Ast } from "./nodes.ts";
import { scan } from "./scan.ts";
import { skeletonOf, statementsIn } from "./skeleton.ts";

/** Loops that run the instances in the tree's order, wherever the model's context and assumptions hold. */
export function buildAst(scheduled: ScheduledScop): Ast {
  const { skeleton, buffers } = skeletonOf(scheduled);
  const context = knownBehindGuard(scheduled.scop);
  const live = new Set(statementsIn(skeleton));
  return {
    buffers,
    body: scan(skeleton, { buffers, context, live, fixed: new Map(), isPartial: false, inTiledLoop: false }),
  };
}
