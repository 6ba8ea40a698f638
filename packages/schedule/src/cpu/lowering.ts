/** How each innermost loop, register tile and packed copy becomes instructions. These choices change no order. */
import {
  type Access,
  depthOf,
  mapTree,
  mostFields,
  type Placement,
  type ScheduleTree,
  type Scop,
  type TileLowering,
} from "@hedron/scop";
import { accessesOf, bodyOf } from "../analysis/accesses.ts";
import { followsOtherLoop, hasHolesAlong } from "../analysis/bounds.ts";
import { isCostly } from "../analysis/normalize/expressions.ts";
import type { ScheduleOptions } from "../planner/options.ts";
import { type Box, directionOf, fillOf, leavesOf, type Nest, nestOf } from "../planner/workload/boxes.ts";
import { moves } from "../planner/workload/directions.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { lookUpsIn, spreadOf } from "./cost/look-ups.ts";
import { widestBits } from "./cost/operations.ts";
import { pairsSteps } from "./cost/widening-sums.ts";
import { withPrefetches } from "./prefetch.ts";
import { streamLanesOf, withPairedRows } from "./streams.ts";
import { narrowWidths, transposedBlock } from "./tiles/edges.ts";

/** Gathers and scatters cost as much for one active lane as for all, and several times what scalar code does. */
const forLanesApart: TileLowering = { transposes: transposedBlock, edgesByPoint: true };
/** A tile's sums are loaded before its loop can start, so a miss there stalls it. Fewer are not worth the requests. */
const fewestPrefetchedSums = 8;

export function withDetails(problem: Problem, scop: Scop, tree: ScheduleTree, options: ScheduleOptions): ScheduleTree {
  const root = nestOf(problem, scop.statements, tree);
  const boxes = leavesOf(root).flatMap((leaf) => leaf.boxes);
  const streams = new Map(options.vectorize === false || options.vectorLanes ? [] : streamsIn(problem, root));
  const scalarRows = new Set(boxes.flatMap((box) => scalarRowOf(problem, box, boxes) ?? []));
  const leavesRowsToLlvm = options.registerTiling === false || options.vectorize === false;
  const briefRows = new Set(leavesRowsToLlvm ? [] : boxes.flatMap((box) => briefRowOf(problem, box) ?? []));
  const lowered = mapTree(withPrefetches(problem, scop, tree), (node) => {
    if (node.kind === "band") {
      const members = node.members.map((member) => {
        const streamLanes =
          node.child.kind === "band" || member !== node.members.at(-1) ? undefined : streams.get(member.values);
        return scalarRows.has(member.values)
          ? { ...member, staysScalar: true }
          : streamLanes
            ? { ...member, streamLanes }
            : briefRows.has(member.values) && node.child.kind !== "band" && member === node.members.at(-1)
              ? { ...member, singleVectors: true }
              : member;
      });
      return { ...node, members };
    }
    if (node.kind === "pack") return { ...node, lowering: options.isLean ? { edgesByPoint: true } : forLanesApart };
    if (node.kind !== "jam" || node.lanes === 1) return node;
    const { dimensions, lanes } = node;
    const below = boxes.filter(({ statement }) => dimensions[0].values.has(statement.name));
    const holdsSums = below.some(({ steps }) => steps.some(({ member }) => member?.holdsWrite));
    const vectors = dimensions.reduce((points, { size }) => points * size, 1) / lanes;
    const widths = holdsSums ? narrowWidths(dimensions[dimensions.length - 1].size, lanes) : [];
    const lowering = {
      ...(below.some((box) => mayHaveLanesApart(problem, box)) && forLanesApart),
      ...(widths.length > 0 && { narrowWidths: widths }),
      ...(holdsSums && vectors >= fewestPrefetchedSums && { prefetchesSums: true }),
      ...(holdsSums &&
        below.some(({ statement }) => pairsSteps(problem.target, statement, lanes)) && { pairsSteps: true }),
      ...(below.some((box) => mayFindRuns(problem, box)) && { testsForRuns: true }),
    };
    return { ...node, lowering };
  });
  return options.registerTiling === false || options.isLean ? lowered : withPairedRows(problem, boxes, lowered);
}

function streamsIn(problem: Problem, nest: Nest): [Placement, number][] {
  const inner = nest.children.flatMap((child) => streamsIn(problem, child));
  const lanes =
    nest.loop &&
    streamLanesOf(
      problem,
      leavesOf(nest).flatMap(({ boxes }) => boxes),
      nest.loop,
    );
  return nest.loop && lanes ? [[nest.loop.values, lanes]] : inner;
}

/**
 * The row of an innermost loop whose domain has holes, whose stores leave gaps, or that the source has further out and
 * along which cells lie far apart. The model counts on scalar code there. Told that the loop is independent, LLVM would use gathers, which
 * can take five times as long.
 */
function scalarRowOf(problem: Problem, box: Box, all: readonly Box[]): Placement | undefined {
  const { statement, steps, jam } = box;
  const inner = steps.at(-1);
  if (jam || inner === undefined) return undefined;
  if (hasHolesAlong(statement, directionOf(box, inner))) return inner.member?.values;
  const { write } = statement;
  const { cellBytes: bytes, temporaryUses: isBuffer } = problem.array(write.array);
  const writers = all.filter(
    (other) => other.steps.at(-1)?.member === inner.member && other.statement.write.array === write.array,
  );
  const leavesGaps = !isBuffer && problem.stepBytes(write, directionOf(box, inner)) > writers.length * bytes;
  if (leavesGaps && !bodyOf(statement).some(isCostly)) return inner.member?.values;
  if (inner.counter === depthOf(statement) - 1) return undefined;
  const isFarApart = (access: Access): boolean => {
    const { cellBytes, temporaryUses } = problem.array(access.array);
    return !temporaryUses && problem.stepBytes(access, directionOf(box, inner)) > mostFields * cellBytes;
  };
  return accessesOf(statement).some(isFarApart) ? inner.member?.values : undefined;
}

/** LLVM would take four vectors at a time, and leave half of that to scalar code on average. */
const fewVectors = 24;

/** The row of an independent innermost loop that is only a few vectors long, and whose length varies. */
function briefRowOf(problem: Problem, box: Box): Placement | undefined {
  const { statement, steps, jam } = box;
  const inner = steps.at(-1);
  if (
    jam ||
    !inner?.member?.independent ||
    (problem.sizes.isExact(statement) && !followsOtherLoop(statement, inner.counter))
  )
    return undefined;
  const lanes = problem.target.vectorBits / widestBits(statement);
  // A domain that fills little of its box is a band.
  const width = 2 * fillOf(problem, box) * problem.sizes.shapeOf(statement).spans[inner.counter];
  return Math.min(inner.trips, width) <= fewVectors * lanes ? inner.member.values : undefined;
}

function mayFindRuns(problem: Problem, box: Box): boolean {
  const lanes = box.jam?.steps.at(-1);
  const direction = lanes ? directionOf(box, lanes) : [];
  return lookUpsIn(box.statement).some((read) => spreadOf(problem, read, direction) === "from a table");
}

/** A temporary gets its layout later. */
function mayHaveLanesApart(problem: Problem, box: Box): boolean {
  const lanes = box.jam?.steps.at(-1);
  const direction = lanes ? directionOf(box, lanes) : [];
  return accessesOf(box.statement).some((access) => {
    const { cellBytes, temporaryUses } = problem.array(access.array);
    return (
      moves(access, direction) && (temporaryUses !== undefined || problem.stepBytes(access, direction) !== cellBytes)
    );
  });
}
