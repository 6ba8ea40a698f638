import type { ScheduleTree, Scop, Statement } from "@hedron/scop";
import type { Dependence } from "../analysis/dependences/dependences.ts";
import type { CostModel } from "./estimate.ts";
import type { ScheduleOptions } from "./options.ts";
import type { Strategy } from "./search/candidate.ts";
import type { Problem } from "./workload/problem.ts";

/** All that the planner knows of a kind of processor. */
export interface Backend {
  readonly strategies: readonly Strategy[];
  readonly estimate: CostModel;
  /** The cycles that a call spends before the tree's loops start: on the guard, and on getting scratch memory. */
  entryCycles(problem: Problem, tree: ScheduleTree): number;
  /** An order for one thread, cut into independent pieces where it has none. */
  withTeamTiles(
    problem: Problem,
    statements: readonly Statement[],
    tree: ScheduleTree,
    dependences: readonly Dependence[],
  ): ScheduleTree;
  /** The tree with threads where they gain, or the same tree. One that `gainsAnyway` also gets them for longer calls. */
  withThreads(
    problem: Problem,
    statements: readonly Statement[],
    tree: ScheduleTree,
    options: ScheduleOptions,
    gainsAnyway: boolean,
  ): ScheduleTree;
  /** The tree with the choices that leave the order as it is, such as prefetches. */
  withDetails(problem: Problem, scop: Scop, tree: ScheduleTree, options: ScheduleOptions): ScheduleTree;
}
