/**
 * A block computes a square of sums, whose operands vary along one side each, as in a matrix product. For each few
 * steps of the sum it copies the operands to shared memory once, and each thread updates its sums in registers:
 *
 *     grid ⌊i/64⌋, ⌊j/64⌋;  64 × 64 sums on 16 × 16 threads, held over
 *       for ⌊k/16⌋:  pack A[16][64], B[16][64];  barrier;  for k: C[i][j] += A[i][k] · B[k][j];  barrier
 *
 * Each sum gets its terms in the source's order.
 */
import { Affine } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  affineFormula,
  arrayNamed,
  type BandMember,
  counter,
  countersOf,
  type Placement,
  placementOf,
  type ScheduleTree,
  type Statement,
} from "@hedron/scop";
import { accessesOf, certainReads } from "../../analysis/accesses.ts";
import { slopesOf, sourceLoop, tileLoop } from "../../analysis/rows.ts";
import { leadingDepth, sum, tripsOf } from "../cost.ts";
import type { Group, Strategy } from "../strategy.ts";
import { canHold } from "./points.ts";

const [side, threads] = [64, 16];
/** The steps of the sum between two barriers, by preference. */
const depths = [16, 8];
/** The least that OpenCL promises. */
const sharedBytes = 32 * 1024;
/** A longer row puts the cells of a column in different banks. */
const rowCells = side + 1;

export const stagedTiles: Strategy = (group) => {
  const { problem, statements, outer, parallel, dependences } = group;
  const [statement] = statements;
  const rows = [...outer, ...parallel];
  if (statements.length > 1 || parallel.length < 2 || !isPlainSum(statement, rows)) return undefined;
  if (!canHold(statement, rows, dependences)) return undefined;
  const fixed = rows.map((row) => leadingDepth(row, statement));
  const serial = countersOf(statement).flatMap((_, depth) =>
    fixed.includes(depth) ? [] : sourceLoop(statements, depth),
  );
  const [across, down, ...planes] = parallel;
  const steps = serial.at(-1);
  if (steps === undefined || [across, down].some((row) => tripsOf(problem, statements, row) < side / 2))
    return undefined;

  const operands = [operandsAlong(group, down, across, steps), operandsAlong(group, across, down, steps)];
  const bytes = sum(operands.flat().map(({ read }) => arrayNamed(problem.scop, read.array).cellBytes));
  const depth = depths.find((each) => each * rowCells * bytes <= sharedBytes);
  if (depth === undefined || operands.some(({ length }) => length === 0)) return undefined;
  if (tripsOf(problem, statements, steps) < depth / 2) return undefined;

  const dimension = (row: Placement, size: number, extent: number) => ({
    index: placementOf(row, statement.name).mod(size),
    extent: affineFormula(Affine.constant(extent)),
  });
  const staged = operands.flat().reduceRight(
    (child, { read, row }): ScheduleTree => {
      const layout = [dimension(steps, depth, depth), dimension(row, side, rowCells)];
      return { kind: "pack", statement: statement.name, read, layout, child };
    },
    { kind: "barrier", child: band([{ values: steps }], { kind: "leaf", statement: statement.name }) },
  );
  const [first, ...inner] = [...serial.slice(0, -1).map((values) => ({ values })), tileLoop(steps, depth)];
  const tile: ScheduleTree = {
    kind: "jam",
    lanes: 1,
    dimensions: [down, across].map((values, at) => ({ values, size: side, spread: { axis: 1 - at, threads } })),
    child: band([{ ...first, holdsWrite: true }, ...inner], staged),
  };
  const blocks = [tileLoop(across, side), tileLoop(down, side), ...planes.map((values) => ({ values }))];
  const grid = blocks.map((member, axis) => ({ ...member, grid: { axis, threads: 1 } })).reverse();
  const kept = [statement.write, ...operands.flat().map(({ read }) => read)];
  return { tree: band(grid, tile), reuse: new Map(kept.map((access) => [accessKey(access), side])) };
};

function band(members: readonly BandMember[], child: ScheduleTree): ScheduleTree {
  return { kind: "band", members, permutable: false, child };
}

/** Each row is one counter, and no equation ties the counters. */
function isPlainSum({ name, domain, predicate }: Statement, rows: readonly Placement[]): boolean {
  const isCounter = (row: Placement): boolean => slopesOf(placementOf(row, name)).filter(Boolean).join() === "1";
  return !predicate && rows.every(isCounter) && domain.constraints.every(({ kind }) => kind !== "zero");
}

/** The reads that move with `row` and `steps`, but not with `other`. */
function operandsAlong(
  { statements: [statement] }: Group,
  row: Placement,
  other: Placement,
  steps: Placement,
): { read: Access; row: Placement }[] {
  const movesWith = ({ subscripts }: Access, each: Placement): boolean =>
    subscripts.some((value) => value.mentions(counter(leadingDepth(each, statement))));
  return accessesOf(statement)
    .filter((read) => certainReads(statement).has(accessKey(read)))
    .filter((read) => movesWith(read, row) && movesWith(read, steps) && !movesWith(read, other))
    .map((read) => ({ read, row }));
}
