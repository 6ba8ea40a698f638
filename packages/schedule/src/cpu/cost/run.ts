import type { Statement } from "@hedron/scop";
import { mayReassociate } from "../../analysis/accesses.ts";
import { moves } from "../../planner/workload/directions.ts";
import type { Motion } from "./body.ts";
import type { Edges } from "./edges.ts";

/** A statement in its innermost loop. */
export interface Run {
  readonly statement: Statement;
  readonly motion: Motion;
  readonly iterations: number;
  readonly trips: number;
  /** Executions of the loop for which its registers are set up once. */
  readonly rounds: number;
  /** Each execution of the loop starts from the last result of the one before. */
  readonly followsLast: boolean;
  readonly edges: Edges;
}

export function isOrderFree({ statement, motion }: Run): boolean {
  return (
    !moves(statement.write, motion.inner ?? []) &&
    (statement.reduction !== undefined || mayReassociate(statement.value))
  );
}
