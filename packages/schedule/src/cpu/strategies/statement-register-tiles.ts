/** Register tiles for one statement: alone, around a short piece of a sum, or inside packed blocks. */
import type { Placement, ScheduleTree } from "@hedron/scop";
import { freeDirections, tileLoop } from "../../analysis/rows.ts";
import {
  type Candidate,
  candidateOf,
  fixedRows,
  type Group,
  isTiled,
  type Strategy,
} from "../../planner/search/candidate.ts";
import { oncePerGroup } from "../../planner/search/groups.ts";
import { Origins } from "../../planner/search/origins.ts";
import { fitsRegisterTiles } from "../cost/operations.ts";
import { machineOf } from "../machine.ts";
import { counterAlong } from "../tiles/cache-tiles.ts";
import { packedBlocks } from "../tiles/packing.ts";
import { carriesInnermost, type Kernel, kernelsAround, lanesFor, type Subject } from "../tiles/register-tiles.ts";
import { innerRowsOf, isWorthTiling, leafUnder, outerOrders, subjectOf } from "../tiles/subject.ts";

export const registerTiled: (group: Group) => Candidate[] = oncePerGroup((group) => {
  const subject = subjectOf(group);
  if (subject === undefined || group.search.options.registerTiling === false || !fitsRegisterTiles(subject.statement))
    return [];
  const innerRows = innerRowsOf(subject);
  const kernels = shortlist(innerRows.flatMap((innerRow) => kernelsAround(subject, innerRow)));
  const strips = innerRows.flatMap((innerRow) => inStrips(subject, innerRow));
  return [...strips, ...kernels.flatMap((kernel) => aroundKernel(subject, kernel))].map((tree) =>
    candidateOf(group.search, group.place, tree, group.statements),
  );
});

export const statementRegisterTiles: Strategy = { applies: isWorthTiling, propose: registerTiled };

/** A kernel that computes this much slower than the best cannot make up for it by waiting less for memory. */
function shortlist(kernels: readonly Kernel[]): Kernel[] {
  const guesses = kernels
    .map(({ cycles }) => cycles)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const limit = Math.min(guesses[0] * 2 + 0.3, guesses[mostKernels - 1] ?? Number.POSITIVE_INFINITY);
  return kernels.filter(({ cycles }) => cycles === 0 || cycles <= limit);
}

const mostKernels = 5;

/**
 * An independent innermost loop as vectors of our own. LLVM does as well on a long one, but it finishes a short one
 * in scalar code, and gives up on a square root that may set errno.
 */
function inStrips(subject: Subject, innerRow: Placement | undefined): ScheduleTree[] {
  const { search, statement, rest } = subject;
  if (innerRow === undefined || rest.length > 0 || carriesInnermost(subject, innerRow)) return [];
  const { depth, direction } = counterAlong(statement, innerRow);
  const lanes = lanesFor(search, [statement], innerRow);
  const [outer] = outerOrders(subject, [innerRow]);
  const isAdjacent =
    search.problem.stepBytes(statement.write, direction) === search.problem.array(statement.write.array).cellBytes;
  if (lanes < 2 || outer === undefined || !isAdjacent || !machineOf(search.problem).hasMasks) return [];
  const [free] = freeDirections(statement, [...fixedRows(subject.place), ...outer.map(({ values }) => values)]);
  if (free === undefined || free.some((change, d) => (change !== 0n) !== (d === depth))) return [];
  // The loops outside have fixed any counters that the row is skewed by.
  const values = new Origins(search, [statement]).counterRow(depth);
  return [
    leafUnder(statement, [
      ...outer,
      tileLoop(values, lanes),
      { kind: "jam", dimensions: [{ values, size: lanes }], lanes },
    ]),
  ];
}

/** With this many steps of the inner loop at a time, a column walk becomes as many row streams. */
const shortSum = 8;

function aroundKernel(subject: Subject, kernel: Kernel): ScheduleTree[] {
  const { search, statement, rest } = subject;
  const { tile, loops, innerRow } = kernel;
  const [outer] = outerOrders(subject, [
    ...tile.dimensions.map(({ values }) => values),
    ...(innerRow ? [innerRow] : []),
  ]);
  if (outer === undefined) return [];
  const tiles = tile.dimensions.map(({ values, size }) => tileLoop(values, size));
  const trees = [leafUnder(statement, [...outer, ...tiles, tile, ...loops])];
  if (search.options.tiling === false || rest.length > 0) return trees;
  if (tiles.length === 1 && tile.lanes > 1 && (loops[0].holdsWrite || isTiled(subject.place)))
    trees.push(leafUnder(statement, [...outer, tileLoop(loops[0].values, shortSum), ...tiles, tile, ...loops]));
  const packed = loops[0].holdsWrite && packedBlocks(subject, outer, kernel, leafUnder(statement, loops));
  return packed ? [...trees, packed] : trees;
}
