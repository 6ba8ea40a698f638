/** The planner, joined to the one kind of processor that there is a backend for. */
import type { Scop, Target } from "@hedron/scop";
import { cpu } from "./cpu/index.ts";
import type { ScheduleOptions } from "./planner/options.ts";
import { declined, type Outcome, Planner } from "./planner/plan.ts";

export function plannerFor(scop: Scop, target: Target, options: ScheduleOptions = {}): Planner {
  return new Planner(cpu, scop, target, options);
}

/** The versions that the cost model ranks first, for a normalized model. */
export function optimize(scop: Scop, target: Target, options: ScheduleOptions = {}): Outcome {
  return scop.statements.length === 0
    ? declined("the loops compute nothing")
    : plannerFor(scop, target, options).plan();
}
