import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";

/** What the original loops spend on allocating and releasing buffers. */
export function heapCycles(problem: Problem): number {
  const { scop, sizes } = problem;
  const counts = scop.arrays.map(({ name, storage }) => {
    const depth = storage.kind === "temporary" && storage.allocation?.isOnHeap ? storage.allocation.depth : undefined;
    const writer = depth === undefined ? undefined : scop.statements.find(({ write }) => write.array === name);
    const spans = writer ? sizes.shapeOf(writer).spans.slice(0, depth) : [0];
    return spans.reduce((product, span) => product * span, 1);
  });
  return counts.reduce((a, b) => a + b, 0) * machineOf(problem).rates.allocation;
}
