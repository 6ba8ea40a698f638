/** What the partial tiles at the ends of a register tile's loops cost beyond full ones. */
import { type Access, accessKey, readsOf, widestLaneGap } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { hasHolesAlong } from "../../analysis/bounds.ts";
import { type Box, fillOf, isSlanted } from "../../planner/workload/boxes.ts";
import { moves } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";
import { narrowWidths, transposedBlock } from "../tiles/edges.ts";
import type { Motion } from "./body.ts";
import { branchesOnData } from "./conditions.ts";

export interface Edges {
  /** The share of a full tile's arithmetic that the average tile does. A narrow last one has fewer vectors. */
  readonly work: number;
  /** The further cycles of the average tile: for each step of its loop, and for each execution of that loop. */
  readonly step: number;
  readonly setup: number;
}

const none: Edges = { work: 1, step: 0, setup: 0 };

/** Of a loop of 20 iterations in tiles of 8, two tiles are full and one has a rest of 4. */
interface Division {
  readonly tiles: number;
  /** The share of the tiles that are partial. */
  readonly partial: number;
  readonly rest: number;
}

function divide(problem: Problem, box: Box, counter: number, size: number): Division {
  const { sizes } = problem;
  const span = counter < 0 ? 1 : sizes.shapeOf(box.statement).spans[counter];
  const tiles = Math.ceil(span / size);
  // The sizes of a large call are a guess, and so is what they leave over.
  const rest = sizes === sizes.large && !sizes.isExact(box.statement) ? size / 2 : span % size;
  if (!isSlanted(problem, box)) return { tiles, partial: rest > 0 ? 1 / tiles : 0, rest };
  const inRow = Math.max(1, tiles * Math.max(1 / 3, fillOf(problem, box)));
  return { tiles, partial: Math.min(1, (rest > 0 ? 1.5 : 1) / inRow), rest: Math.min(span, size) / 2 };
}

/** `trips` are those of the loop inside the tile. */
export function edgesOf(problem: Problem, box: Box, motion: Motion, trips: number): Edges {
  const { jam, statement } = box;
  const [across, lanes] = [motion.points.at(-1), motion.lanes];
  if (jam === undefined || across === undefined) return none;
  const { rates, leastMaskedBytes } = machineOf(problem);
  const divisions = jam.steps.map((step) => divide(problem, box, step.counter, step.trips));
  // Where a congruence leaves holes, every tile is partial.
  const hasHoles = hasHolesAlong(statement, across.direction);
  const partial = hasHoles ? 1 : 1 - divisions.reduce((full, division) => full * (1 - division.partial), 1);
  const vectors = motion.points.reduce((count, { size }) => count * size, 1) / lanes;
  if (lanes === 1) {
    const branches = branchesOnData(statement) ? rates.branchOnData : 0;
    return { work: 1, step: vectors * (partial * rates.testedPoint + branches), setup: 0 };
  }

  const last = divisions[divisions.length - 1];
  const width = motion.holdsWrite ? narrowWidths(across.size, lanes).find((each) => each >= last.rest) : undefined;
  const narrowing = (width ?? across.size) / across.size;
  const inLanes = accessesOf(statement).filter(
    (access) =>
      moves(access, across.direction) && !motion.packed.has(accessKey(access)) && !motion.inRegisters.has(access.array),
  );
  const isScattered = (access: Access): boolean =>
    problem.stepBytes(access, across.direction) > widestLaneGap * problem.array(access.array).cellBytes;
  const inLoop = inLanes.filter((access) => !motion.holdsWrite || access !== statement.write);
  const scattered = inLoop.filter(isScattered).length;
  // Around held sums scattered lanes are gathered. Elsewhere the points run one by one.
  const apart = motion.holdsWrite
    ? scattered * narrowing * across.size * rates.gatheredLane
    : Math.sign(scattered) * last.rest * rates.edgePoint;
  const masked = narrowing * vectors * rates.maskedVector * (1 + inLoop.length) * (motion.points.length > 1 ? 0.25 : 1);
  // Without an instruction for it, a masked transfer tests and moves each lane by itself.
  const byLane = ({ array }: Access): number =>
    problem.array(array).cellBytes < leastMaskedBytes ? lanes * rates.emulatedMask : 0;
  const emulated = inLoop.reduce((sum, access) => sum + ((narrowing * across.size) / lanes) * byLane(access), 0);
  const leftOver = inLoop
    .filter(
      (access) =>
        isScattered(access) && problem.stepBytes(access, motion.inner ?? []) === problem.array(access.array).cellBytes,
    )
    .reduce(
      (sum, access) => sum + (1 - last.partial) * across.size * stepsLeftOver(problem, box, access, motion, trips),
      0,
    );
  // Someone will soon load the end of the row, and the store to it is masked.
  const endsRow =
    !motion.holdsWrite && motion.inner === undefined ? (hasHoles ? 1 : last.partial) * rates.maskedRowEnd : 0;
  const reload = hasHoles ? rates.holedReload : rates.maskedReload;
  const stores =
    inLanes.some((access) => accessKey(access) === accessKey(statement.write)) && !isScattered(statement.write)
      ? (statement.predicate ? 1 : partial) * narrowing * vectors * Math.max(0, rates.maskedStore - rates.store)
      : 0;
  const stall = waitsForMaskedStore(problem, box, motion) ? reload : 0;
  return {
    work: 1 - last.partial * (1 - narrowing),
    step:
      partial * masked +
      last.partial * emulated +
      last.partial * apart +
      (statement.predicate || hasHoles ? 1 : last.partial) * stall +
      endsRow +
      (motion.holdsWrite ? 0 : stores),
    setup:
      (motion.holdsWrite ? partial * narrowing * vectors * (rates.maskedSum + 2 * byLane(statement.write)) : 0) +
      (motion.holdsWrite ? stores : 0) +
      leftOver * rates.leftOverLane,
  };
}

/** The steps that are too few for a transposed block. They put their vectors together lane by lane. */
function stepsLeftOver(problem: Problem, box: Box, { array }: Access, { lanes }: Motion, trips: number): number {
  const depth = Math.min(transposedBlock.steps, lanes, transposedBlock.bytes / problem.array(array).cellBytes);
  const isGuess =
    isSlanted(problem, box) || (problem.sizes === problem.sizes.large && !problem.sizes.isExact(box.statement));
  return isGuess ? Math.min(trips, depth / 2) : trips % depth;
}

/** A load cannot take its lanes from a masked store that is still on its way, even if it only spans the idle ones. */
function waitsForMaskedStore(problem: Problem, { statement }: Box, motion: Motion): boolean {
  const { write } = statement;
  const { inner, points, holdsWrite, inRegisters } = motion;
  if (holdsWrite || inRegisters.has(write.array)) return false;
  // Where the domain has holes, every store is masked, and the next vector's neighbours lie in it.
  const readsSameArray = readsOf(statement).some(({ access }) => access.array === write.array);
  const hasHoles = hasHolesAlong(statement, points[points.length - 1].direction);
  if (inner === undefined || hasHoles) return hasHoles && readsSameArray;
  const tileBytes = points[points.length - 1].size * problem.array(write.array).cellBytes;
  const isReloaded = statement.predicate !== undefined || readsSameArray;
  return isReloaded && problem.data.stepBytes(write, inner) < tileBytes;
}
