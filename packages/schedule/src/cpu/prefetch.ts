import type { Affine } from "@hedron/polyhedra";
import { type Access, counter, type ScheduleTree, type Scop } from "@hedron/scop";
import { counterValue } from "../analysis/rows.ts";
import { type Box, isPrefetched, leavesOf, nestOf, type Step } from "../planner/workload/boxes.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { groupsByArray, touched } from "./cost/footprint.ts";
import { lineBytes, machineOf } from "./machine.ts";

// A register tile walks many rows at once, or down the columns. The processor's prefetchers start anew on each row and
// page, so such a tile asks for the rows that follow its own.

const rowsAhead = 8;

/** The tree with prefetches in the leaves whose tiles pass over an array that the second cache cannot hold. */
export function withPrefetches(problem: Problem, scop: Scop, tree: ScheduleTree): ScheduleTree {
  const boxes = leavesOf(nestOf(problem, scop.statements, tree)).flatMap((leaf) => leaf.boxes.filter(isPrefetched));
  const wanted = new Map<Box, Access[]>();
  // The last statement of a strip finds its own rows in the cache, and so has the time to fetch the next ones.
  for (const box of boxes.toReversed()) {
    const isFetched = ({ array }: Access): boolean =>
      [...wanted].some(([later, cells]) => shareStrip(later, box) && cells.some((cell) => cell.array === array));
    const cells = largeAccesses(problem, box).flatMap((access) => cellAhead(problem, box, access) ?? []);
    wanted.set(
      box,
      cells.filter((cell) => !isFetched(cell)),
    );
  }
  const byName = new Map([...wanted].map(([{ statement }, cells]) => [statement.name, cells]));
  const mark = (node: ScheduleTree): ScheduleTree => {
    if (node.kind === "sequence") return { ...node, children: node.children.map(mark) };
    if (node.kind !== "leaf") return { ...node, child: mark(node.child) };
    const prefetches = byName.get(node.statement);
    return prefetches?.length ? { ...node, prefetches } : node;
  };
  return mark(tree);
}

function shareStrip(a: Box, b: Box): boolean {
  const isShared = ({ member }: Step): boolean => b.steps.some((step) => step.member === member);
  return a.steps.some((step) => step.stride > 1 && step.stride <= 2 * rowsAhead && isShared(step));
}

/** The address of a later row behind row pointers would take a load, which might fault. */
function largeAccesses(problem: Problem, { statement, packed }: Box): Access[] {
  const { spans } = problem.sizes.shapeOf(statement);
  return [...groupsByArray(problem, statement).values()]
    .flat()
    .filter(({ access, key }) => problem.array(access.array).isFlat && !packed.has(key))
    .filter((group) => touched(problem, group, spans, false).lines * lineBytes > 2 * machineOf(problem).caches[1].bytes)
    .map(({ access }) => access);
}

/** One cell of a later line. The points of a tile that share a line name the same cell, and so share the request. */
function cellAhead(problem: Problem, { jam, steps, extents }: Box, access: Access): Access | undefined {
  const [points, inner] = [jam?.steps[0], steps.at(-1)];
  if (points === undefined || inner === undefined) return undefined;
  const { cellBytes } = problem.array(access.array);
  const [pointBytes, innerBytes] = [points, inner].map((step) =>
    problem.stepBytes(
      access,
      extents.map((_, depth) => (depth === step.counter ? 1 : 0)),
    ),
  );
  const [point, position] = [points, inner].map((step) => counterValue(step.counter));
  const perLine = Math.min(points.trips, Math.floor(lineBytes / cellBytes));
  if (perLine < 1 || Math.min(pointBytes, innerBytes) !== cellBytes || Math.max(pointBytes, innerBytes) <= lineBytes)
    return undefined;
  const firstInLine = point.floorDiv(perLine).times(perLine);
  const moved = (...values: readonly [Step, Affine][]): Access => {
    const replacement = new Map(values.map(([step, value]) => [counter(step.counter), value]));
    return { array: access.array, subscripts: access.subscripts.map((value) => value.substitute(replacement)) };
  };
  if (pointBytes === cellBytes) return moved([points, firstInLine], [inner, position.plus(rowsAhead)]);
  // The rows of the next tile take turns, so each is asked for once while the loop crosses a line.
  return moved([points, firstInLine.plus(points.trips).plus(position.mod(perLine))]);
}
