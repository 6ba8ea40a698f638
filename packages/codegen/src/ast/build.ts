import { knownBehindGuard, type ScheduledScop } from "@hedron/scop";
import type { Ast } from "./nodes.ts";
import { planOf, statementsIn } from "./plan.ts";
import { scan } from "./scan.ts";

/** Loops that run the instances in the tree's order, wherever the model's context and assumptions hold. */
export function buildAst(scheduled: ScheduledScop): Ast {
  const { plan, buffers } = planOf(scheduled);
  const context = knownBehindGuard(scheduled.scop);
  const live = new Set(statementsIn(plan));
  return {
    buffers,
    body: scan(plan, { buffers, context, live, fixed: new Map(), isPartial: false, inTiledLoop: false }),
  };
}
