import { accessKey, type BandMember } from "@hedron/scop";
import { conditionOf } from "../../analysis/accesses.ts";
import { densityOf, followsOtherLoop, widthOfBand } from "../../analysis/bounds.ts";
import { memo } from "../../memo.ts";
import {
  type Box,
  directionOf,
  executionsOf,
  fillOf,
  isOnDiagonals,
  isSlanted,
  leavesOf,
  type Nest,
  type Step,
} from "../../planner/workload/boxes.ts";
import { moves } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";
import { hasLineWideVectors, readsNeighbours, streamLanesOf } from "../streams.ts";
import { bodyCost, type Motion } from "./body.ts";
import { edgesOf } from "./edges.ts";
import { recurrenceLatency } from "./latency.ts";
import { cyclesIfLlvmVectorizes } from "./llvm-vectorizer.ts";
import { isOrderFree, type Run } from "./run.ts";
import { gainWithinSum } from "./unrolled-sums.ts";

/** The cycles that the nest takes if all its data is in the first cache. */
export function computeCycles(problem: Problem, nest: Nest): number {
  return problem.hasThreads ? memo(known, nest, () => cyclesOf(problem, nest)) : cyclesOf(problem, nest);
}

/** Sharing the work among threads asks again about the parts of a nest. */
const known = new WeakMap<Nest, number>();

function cyclesOf(problem: Problem, nest: Nest): number {
  if (nest.loop && !nest.children.some(hasLoop)) return loopCycles(problem, leavesOf(nest), nest.loop);
  if (nest.children.length === 0) return loopCycles(problem, [nest], undefined);
  const inside = nest.children.reduce((sum, child) => sum + computeCycles(problem, child), 0);
  if (nest.loop === undefined) return inside;
  // Each iteration of an outer loop works out the bounds and addresses of those inside.
  const iterations = Math.max(...nest.children[0].boxes.map((box) => executionsOf(problem, box)));
  const { outerIteration, tileIteration } = machineOf(problem).rates;
  return inside + iterations * (nest.loop.tile ? tileIteration : outerIteration);
}

function hasLoop(nest: Nest): boolean {
  return nest.loop !== undefined || nest.children.some(hasLoop);
}

function loopCycles(problem: Problem, leaves: readonly Nest[], loop: BandMember | undefined): number {
  const runs = leaves.map((leaf, at) => runOf(problem, leaf, loop, leaves.slice(0, at)));
  const looped = runs.filter(({ motion }) => motion.inner);
  const once = runs.filter(({ motion }) => !motion.inner);
  const straight = once.reduce(
    (sum, run) => sum + run.iterations * (bodyCost(problem, run.statement, run.motion).cycles + run.edges.step + 1),
    0,
  );
  if (loop === undefined || looped.length === 0) return straight;
  const scalar = cyclesAsWritten(problem, looped, loop);
  const boxes = leaves.map(({ boxes: [box] }) => box);
  const shifts = boxes.some(readsNeighbours) && streamLanesOf(problem, boxes, loop) !== undefined;
  const { shiftedNeighbours, shiftedHalves } = machineOf(problem).rates;
  const share = shifts ? (hasLineWideVectors(problem) ? shiftedNeighbours : shiftedHalves) : 1;
  return straight + Math.min(scalar, share * cyclesIfLlvmVectorizes(problem, looped, loop, scalar));
}

function runOf(problem: Problem, leaf: Nest, loop: BandMember | undefined, earlier: readonly Nest[]): Run {
  const [box] = leaf.boxes;
  const step = box.steps.find(({ member }) => member === loop);
  const held = box.steps.findIndex(({ member }) => member?.holdsWrite);
  const motion: Motion = {
    inner: step && directionOf(box, step),
    points: (box.jam?.steps ?? []).map((point) => ({ direction: directionOf(box, point), size: point.trips })),
    lanes: box.jam?.lanes ?? 1,
    registerBits: machineOf(problem).tileBits,
    packed: isOnDiagonals(box) ? new Set([...box.packed, ...justWritten(box, earlier)]) : box.packed,
    inRegisters: leaf.reusable,
    holdsWrite: held >= 0,
  };
  const rounds = held < 0 ? 1 : box.steps.slice(held, -1).reduce((count, { trips }) => count * trips, 1);
  const outer = box.steps.at(-2);
  const followsLast =
    rounds > 1 ||
    (outer?.member?.independent === false &&
      !moves(box.statement.write, directionOf(box, outer)) &&
      !moves(box.statement.write, motion.inner ?? []));
  const iterations =
    problem.sizes.shapeOf(box.statement).instances *
    (box.jam ? 1 / usefulPoints(problem, box) : densityOf(box.statement));
  const widest =
    step && isInBand(box, step)
      ? fillOf(problem, box) * problem.sizes.shapeOf(box.statement).spans[step.counter]
      : Infinity;
  const trips = Math.max(
    1,
    Math.min((step?.trips ?? 1) * (step && isRowOfTriangle(problem, box, step) ? 0.5 : 1), widest),
  );
  return {
    statement: box.statement,
    motion,
    iterations,
    trips,
    rounds,
    followsLast,
    edges: edgesOf(problem, box, motion, trips),
  };
}

/** The keys of the reads whose vectors an earlier statement of the step has made. They need no transposition. */
function justWritten({ statement }: Box, earlier: readonly Nest[]): string[] {
  const written = earlier.map(({ boxes: [box] }) => accessKey(box.statement.write));
  return written.filter((key) => key !== accessKey(statement.write));
}

/** Such a loop is on average half as long as the triangle's side. */
function isRowOfTriangle(problem: Problem, box: Box, step: Step): boolean {
  const { statement } = box;
  const isWhole = step.trips >= problem.sizes.shapeOf(statement).spans[step.counter];
  return isWhole && !isInBand(box, step) && followsOtherLoop(statement, step.counter);
}

function isInBand({ statement }: Box, step: Step | undefined): boolean {
  return step !== undefined && widthOfBand(statement, step.counter) !== undefined;
}

/** Of the points of a register tile, how many lie in the domain on average. A slanted edge wastes half a tile more. */
function usefulPoints(problem: Problem, box: Box): number {
  const { spans } = problem.sizes.shapeOf(box.statement);
  const slantedShare = isInBand(box, box.steps.at(-1)) ? machineOf(problem).rates.bandEdge / fillOf(problem, box) : 1;
  const edgeShare = isSlanted(problem, box) ? slantedShare : 0;
  return (box.jam?.steps ?? []).reduce((points, { counter, trips }) => {
    if (counter < 0) return points;
    return (points * box.extents[counter]) / (1 + (edgeShare * trips) / spans[counter]);
  }, 1);
}

function cyclesAsWritten(problem: Problem, runs: readonly Run[], loop: BandMember): number {
  const { iterations, trips, motion } = runs.reduce((a, b) => (b.iterations > a.iterations ? b : a));
  const { rates } = machineOf(problem);
  let [busy, instructions] = [iterations * rates.loopBranch, 0];
  let entry = motion.points.length > 0 ? rates.vectorLoopEntry : rates.loopEntry;
  for (const run of runs) {
    const cost = bodyCost(problem, run.statement, run.motion);
    busy +=
      (run.iterations * (cost.cycles * run.edges.work + run.edges.step)) /
      (run.motion.points.length === 0 && isOrderFree(run) ? gainWithinSum(run.statement) : 1);
    instructions += cost.instructions;
    entry += (cost.setup * run.edges.work + run.edges.setup) / run.rounds;
  }
  const overlap = runs.some(({ followsLast }) => followsLast) ? 1 : 1 + rates.window / (trips * (instructions + 2));
  // A chain that a branch mostly skips is that much shorter.
  const taken =
    motion.points.length === 0 && runs.some(({ statement }) => conditionOf(statement)) ? rates.takenShare : 1;
  const waiting = loop.independent ? 0 : (iterations * taken * recurrenceLatency(rates, runs)) / overlap;
  return Math.max(busy, waiting) + Math.min(busy, waiting) / 10 + (iterations / trips) * entry;
}
