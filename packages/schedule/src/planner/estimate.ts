import type { ScheduleTree, Statement } from "@hedron/scop";
import type { Problem } from "./workload/problem.ts";

export interface Estimate {
  readonly cycles: number;
  /** The part of them spent waiting for memory. */
  readonly memory: number;
  /** The cycles on one thread, with all data at hand. */
  readonly compute: number;
}

/** A target's cost model: the time that the tree takes to run these statements, at the problem's sizes. */
export type CostModel = (problem: Problem, statements: readonly Statement[], tree: ScheduleTree) => Estimate;
