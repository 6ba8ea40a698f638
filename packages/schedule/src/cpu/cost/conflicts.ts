/** Rows whose distance is a multiple of a page share one set of the first cache, which has only a few ways. */
import { type Box, directionOf, leavesOf, type Nest } from "../../planner/workload/boxes.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";
import { groupsByArray } from "./footprint.ts";

const [wayBytes, ways] = [4096, 8];

/** The cycles lost where the rows of a register tile evict each other before their lines are used up. */
export function conflictCycles(problem: Problem, root: Nest): number {
  // The sizes of a large call are a guess.
  const boxes = leavesOf(root).map(({ boxes: [box] }) => box);
  const known = boxes.filter(
    ({ statement }) => problem.sizes !== problem.sizes.large || problem.sizes.isExact(statement),
  );
  return known.reduce((sum, box) => sum + problem.sizes.shapeOf(box.statement).instances * missCycles(problem, box), 0);
}

/** For each instance. */
function missCycles(problem: Problem, box: Box): number {
  if (box.jam?.steps.length !== 1) return 0;
  const [points] = box.jam.steps;
  const direction = directionOf(box, points);
  const rowsInSet = [...groupsByArray(problem, box.statement).values()].flat().reduce((rows, { access, key }) => {
    const distance = box.packed.has(key) ? 0 : problem.data.stepBytes(access, direction);
    const share = [1, 2, 4].find((sets) => distance > 0 && distance % (wayBytes / sets) === 0);
    return share && problem.array(access.array).isFlat ? rows + (box.extents[points.counter] ?? 1) / share : rows;
  }, 0);
  return Math.min(2, Math.max(0, rowsInSet / ways - 1)) * machineOf(problem).rates.setConflict;
}
