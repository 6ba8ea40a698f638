import type { Polyhedron } from "@hedron/polyhedra";
import type { ScheduledScop, Scop, Test } from "@hedron/scop";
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

export function knownBehindGuard({ context, assumptions }: Scop): Polyhedron {
  return assumptions
    .flatMap((assumption) => (assumption.kind === "holds" ? convexParts(assumption.test) : []))
    .reduce((known, part) => known.intersect(part), context);
}

/** Polyhedra that all hold if the test passes. */
export function convexParts(test: Test): readonly Polyhedron[] {
  if (test.kind === "within") return test.set.pieces.length === 1 ? test.set.pieces : [];
  return test.kind === "all" ? test.operands.flatMap(convexParts) : [];
}
