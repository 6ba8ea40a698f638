import { knownBehindGuard, longestRowsOf, type ScheduledScop } from "@hedron/scop";
import { Decline } from "../decline.ts";
import { runsToLongest, withLimits } from "./limits.ts";
import type { Ast } from "./nodes.ts";
import { scan } from "./scan.ts";
import { skeletonOf, statementsIn } from "./skeleton.ts";

/** Loops that run the instances in the tree's order, wherever the model's context and assumptions hold. */
export function buildAst(scheduled: ScheduledScop): Ast {
  const { skeleton, buffers } = skeletonOf(scheduled);
  const context = knownBehindGuard(scheduled.scop);
  const live = new Set(statementsIn(skeleton));
  const body = scan(skeleton, { buffers, context, live, fixed: new Map(), isPartial: false, inTiledLoop: false });
  const longest = longestRowsOf(scheduled.scop);
  if (longest.length === 0) return { buffers, body };
  const limited = withLimits(body, context);
  if (runsToLongest(limited, longest))
    throw new Decline("in this order a loop with bounds from data would run as long as the longest row in every row");
  return { buffers, body: limited };
}
