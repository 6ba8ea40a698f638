import { spend } from "@hedron/polyhedra";
import { longestRowsOf, type ScheduleTree, type Statement } from "@hedron/scop";
import type { Estimate } from "../../planner/estimate.ts";
import { nestOf } from "../../planner/workload/boxes.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { computeCycles } from "./compute.ts";
import { heapCycles } from "./heap.ts";
import { memoryCycles } from "./memory.ts";
import { endsRaggedLoops } from "./ragged-loops.ts";
import { shareOut, slowdownBy } from "./sharing.ts";

const stepsPerStatement = 200;
/** Ranks a tree last if it would run every sparse row to the length of the longest, which no code is generated for. */
const prohibitive = 1000;

/** The time that the tree takes to run its statements. Good for ranking trees, not for predicting seconds. */
export function estimate(problem: Problem, statements: readonly Statement[], tree: ScheduleTree): Estimate {
  spend(stepsPerStatement * statements.length);
  const nest = nestOf(problem, statements, tree);
  const compute = computeCycles(problem, nest) + (problem.isOriginal ? heapCycles(problem) : 0);
  const memory = memoryCycles(problem, nest, compute);
  if (longestRowsOf(problem.scop).length > 0 && !problem.isOriginal && !endsRaggedLoops(nest))
    return { cycles: prohibitive * compute + memory, memory, compute: prohibitive * compute };
  if (!problem.hasThreads) return { cycles: compute + memory, memory, compute };
  const slowdown = slowdownBy(memory, compute);
  const share = shareOut(problem, nest, slowdown).cycles / (compute * slowdown);
  // Cores multiply the arithmetic, but they share the way to memory.
  const waiting = memory * Math.max(share, 0.5);
  return { cycles: compute * share + waiting, memory: waiting, compute };
}
