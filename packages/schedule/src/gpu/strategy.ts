import type { Placement, ScheduleTree, Statement } from "@hedron/scop";
import type { Dependence } from "../analysis/dependences/dependences.ts";
import type { Problem } from "../planner/workload/problem.ts";
import type { Kernel } from "./cost.ts";

/** Statements that are to be one kernel. */
export interface Group {
  readonly problem: Problem;
  readonly statements: readonly Statement[];
  /** The host's loops around them. */
  readonly outer: readonly Placement[];
  /** Those that the host's loops leave. */
  readonly dependences: readonly Dependence[];
  /** Up to three rows that carry none of them, for the axes x, y and z. */
  readonly parallel: readonly Placement[];
}

/** Gives the tree below the launch, if the strategy applies. */
export type Strategy = (group: Group) => { readonly tree: ScheduleTree; readonly reuse: Kernel["reuse"] } | undefined;
