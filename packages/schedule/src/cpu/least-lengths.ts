/** How long each loop of a statement must be for its new order to beat the source's. */
import { type Access, accessKey, counter, depthOf } from "@hedron/scop";
import { accessesOf } from "../analysis/accesses.ts";
import { type Box, directionOf, isSlanted, isWavefront } from "../planner/workload/boxes.ts";
import type { Problem } from "../planner/workload/problem.ts";

const shortestLoop = 4;
/** Sums that go through memory must be enough for a vector to beat one that stays in a register. */
const shortestRowOfSums = 16;
/** The processor overlaps shorter chains by itself, and prefetches short rows best in their own order. */
const shortestChain = 32;
/** Rows are transposed eight cells at a time, and what is left over goes cell by cell. */
const shortestTransposedRow = 8;

interface LeastLength {
  readonly counter: number;
  readonly least: number;
}

/** A tile that is mostly empty does the work of a full one. How empty it may be depends on what it competes with. */
export function leastLengths(problem: Problem, box: Box, speedup: number): LeastLength[] {
  const { statement, steps, jam } = box;
  const sourceInnermost = depthOf(statement) - 1;
  const last = steps.at(-1);
  const inner = { counter: last?.counter ?? -1, least: shortestLoop };
  if (jam === undefined) {
    const sumLeavesRegister = !statement.write.subscripts.some((value) => value.mentions(counter(sourceInnermost)));
    return inner.counter === sourceInnermost
      ? []
      : [sumLeavesRegister ? { ...inner, least: shortestRowOfSums } : inner];
  }
  const hasReuse = steps.filter(({ stride }) => stride === 1).length > 1;
  const chain = inner.counter === sourceInnermost && !hasReuse ? { ...inner, least: shortestChain } : inner;
  if (jam.lanes === 1) {
    // The first and the last tile of a wavefront test each point, so full ones must outnumber them.
    const tiles = isWavefront(box) ? 6 : 1;
    return [chain, ...jam.steps.map(({ counter, trips }) => ({ counter, least: trips * tiles }))];
  }

  const [lanes, ...rows] = jam.steps.toReversed();
  const scattered = scatteredAccesses(problem, box);
  if (scattered.length > 0) {
    // Partial tiles run as scalar code, and rows whose length is a power of two slow the full ones. Without a chain
    // to overlap, only a walk down long columns is slower than that.
    const tiles = last?.member?.independent ? 4 : scattered.includes(statement.write) ? 2 : 1;
    const least = inner.counter === sourceInnermost ? Math.max(chain.least, shortestTransposedRow) : chain.least;
    return [
      { counter: lanes.counter, least: lanes.trips * tiles },
      { ...chain, least },
    ];
  }
  const sum = last?.member?.holdsWrite ? [inner] : [];
  // LLVM may well vectorize the source's innermost loop; any other runs as scalar code there.
  if (lanes.counter !== sourceInnermost) {
    const width = { counter: lanes.counter, least: Math.min(lanes.trips / 4, shortestLoop) };
    return [width, ...sum.map(({ counter }) => ({ counter, least: 2 }))];
  }
  const heights = rows.map(({ counter, trips }) => ({ counter, least: trips / 2 }));
  // The source has the same vectors without the empty ones. The rows of a triangle are half as long as its side.
  const share = speedup > 1 ? Math.max(1 / 4, (isSlanted(problem, box) ? 2 : 1) / speedup) : 1 / 2;
  return [{ counter: lanes.counter, least: lanes.trips * share }, ...heights, ...(rows.length > 0 ? sum : [])];
}

/** The accesses whose lanes are not neighbours in memory. */
export function scatteredAccesses(problem: Problem, box: Box): Access[] {
  const lanes = box.jam && box.jam.lanes > 1 ? box.jam.steps.at(-1) : undefined;
  return accessesOf(box.statement).filter(
    (access) =>
      lanes !== undefined &&
      !box.packed.has(accessKey(access)) &&
      problem.stepBytes(access, directionOf(box, lanes)) > problem.array(access.array).cellBytes,
  );
}
