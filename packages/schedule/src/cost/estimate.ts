import { spend } from "@hedron/polyhedra";
import type { ScheduleTree, Statement } from "@hedron/scop";
import { computeCycles } from "./compute.ts";
import { memoryCycles } from "./memory.ts";
import type { CostModel } from "./model.ts";
import { nestOf } from "./nest.ts";
import { shareOut, slowdownBy } from "./sharing.ts";

export interface Estimate {
  readonly cycles: number;
  /** The part of them spent waiting for memory. */
  readonly memory: number;
  /** The cycles on one thread, with all data at hand. */
  readonly compute: number;
}

const stepsPerStatement = 200;

/** The time that the tree takes to run its statements. Good for ranking trees, not for predicting seconds. */
export function estimate(model: CostModel, statements: readonly Statement[], tree: ScheduleTree): Estimate {
  spend(stepsPerStatement * statements.length);
  const nest = nestOf(model, statements, tree);
  const memory = memoryCycles(model, nest);
  const compute = computeCycles(model, nest);
  if (!model.hasThreads) return { cycles: compute + memory, memory, compute };
  const slowdown = slowdownBy(memory, compute);
  const share = shareOut(model, nest, slowdown).cycles / (compute * slowdown);
  // Cores multiply the arithmetic, but they share the way to memory.
  const waiting = memory * Math.max(share, 0.5);
  return { cycles: compute * share + waiting, memory: waiting, compute };
}
