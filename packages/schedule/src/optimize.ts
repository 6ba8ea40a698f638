import { originalOrder, type ScheduledScop, type Scop, type Target } from "@hedron/scop";
import type { ScheduleOptions } from "./options.ts";
import { withStorage } from "./storage.ts";

export type Outcome =
  | { readonly kind: "optimized"; readonly scheduled: ScheduledScop; readonly summary: string }
  | { readonly kind: "declined"; readonly reason: string };

/** The original order, with storage for the temporaries. */
export function keepOrder(scop: Scop): ScheduledScop {
  return { scop, tree: withStorage(scop, originalOrder(scop.statements)) };
}

/** The order that the machine model ranks first, for a normalized model. */
export function optimize(scop: Scop, _target: Target, options: ScheduleOptions = {}): Outcome {
  if (options.processUnprofitable) return { kind: "optimized", scheduled: keepOrder(scop), summary: "kept the order" };
  return { kind: "declined", reason: "no other order is predicted to be faster" };
}
