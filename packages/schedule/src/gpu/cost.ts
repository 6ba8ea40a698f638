/**
 * The time of a kernel, in cycles of the CPU. It is its launches, and the longer of two: moving and computing
 * everything at the device's full rate, and the steps that one thread takes in turn.
 */
import type { Affine } from "@hedron/polyhedra";
import { type Access, accessKey, type Placement, placementOf, type Statement } from "@hedron/scop";
import { accessesOf, bodyOf, isSlowOperation } from "../analysis/accesses.ts";
import { freeDirections, slopesOf } from "../analysis/rows.ts";
import type { Problem } from "../planner/workload/problem.ts";

/** Round figures for a card of 300 GB/s and 250 G double operations a second, beside a CPU at 3 GHz. None is fitted. */
export const rates = {
  launch: 15_000,
  /** One instance of a thread that has the device nearly to itself: a wait for memory, of which two or three overlap. */
  step: 500,
  byte: 0.01,
  operation: 0.012,
  /** Through the host's staging memory and the bus. */
  copiedByte: 1,
  /** For each array: allocating, freeing and the start of its copies. */
  array: 300_000,
} as const;

/** The threads that load together. */
export const warp = 32;
/** What a load moves if its neighbours in the warp are elsewhere. */
const sectorBytes = 32;
/** The share of an access that reaches memory if other threads, or other accesses of the statement, bring the same lines. */
const missesOfShared = 0.125;
const operationsOfSlow = 16;

export interface Kernel {
  readonly statements: readonly Statement[];
  /** The host's loops around it. */
  readonly outer: readonly Placement[];
  /** The rows that go to threads, the one along x first. */
  readonly parallel: readonly Placement[];
  /** By the key of an access: how many instances one load of it serves, where shared memory or a register keeps it. */
  readonly reuse: ReadonlyMap<string, number>;
}

/** The number of values of the row. */
export function tripsOf({ sizes }: Problem, statements: readonly Statement[], row: Placement): number {
  const tripsIn = (statement: Statement): number =>
    slopesOf(placementOf(row, statement.name)).reduce(
      (trips, slope, depth) => trips + Math.abs(slope) * (sizes.shapeOf(statement).spans[depth] - 1),
      1,
    );
  return Math.max(...statements.map(tripsIn));
}

/** The innermost counter that the row moves, or -1. */
export function leadingDepth(row: Placement, { name }: Statement): number {
  return slopesOf(placementOf(row, name)).findLastIndex(Boolean);
}

/** How the counters differ between neighbours along x. In a wavefront, several do. */
function directionOfX(statement: Statement, { outer, parallel: [x, ...others] }: Kernel): readonly bigint[] {
  const moves = (direction: readonly bigint[]): boolean => stepOf(placementOf(x, statement.name), direction) > 0;
  return (x && freeDirections(statement, [...outer, ...others]).findLast(moves)) ?? [];
}

function stepOf(value: Affine, direction: readonly bigint[]): number {
  return Math.abs(sum(slopesOf(value).map((slope, depth) => slope * Number(direction[depth] ?? 0n))));
}

/** For each thread. A device's arrays are dense. */
function bytesMoved(problem: Problem, { array, subscripts }: Access, direction: readonly bigint[]): number {
  const { cellBytes } = problem.scop.arrays.find(({ name }) => name === array) ?? { cellBytes: 8 };
  const steps = subscripts.map((value) => stepOf(value, direction));
  if (steps.slice(0, -1).some(Boolean)) return sectorBytes;
  return Math.min(sectorBytes, cellBytes * (steps.at(-1) || missesOfShared));
}

/** Whether the kernel is the only user of the temporary, which then needs no memory. */
function isOwn({ scop }: Problem, statements: readonly Statement[], array: string): boolean {
  const isUser = (statement: Statement): boolean => accessesOf(statement).some((access) => access.array === array);
  return (
    scop.arrays.some(({ name, storage }) => name === array && storage.kind === "temporary") &&
    scop.statements.every((statement) => statements.includes(statement) || !isUser(statement))
  );
}

/** At the device's full rate. */
export function throughputOf(problem: Problem, kernel: Kernel): number {
  const { statements, reuse } = kernel;
  const cyclesOf = (statement: Statement): number => {
    const direction = directionOfX(statement, kernel);
    const accesses = accessesOf(statement).filter(({ array }) => !isOwn(problem, statements, array));
    const bytes = accesses.map((access, at) => {
      const isRepeated = accesses.slice(0, at).some(({ array }) => array === access.array);
      const served = reuse.get(accessKey(access)) ?? 1;
      return (bytesMoved(problem, access, direction) * (isRepeated ? missesOfShared : 1)) / served;
    });
    const operations = bodyOf(statement).map((node) =>
      isSlowOperation(node) ? operationsOfSlow : Number(node.kind === "operation" || node.kind === "call"),
    );
    const each = Math.max(sum(bytes) * rates.byte, sum(operations) * rates.operation);
    return problem.sizes.shapeOf(statement).instances * each;
  };
  return sum(statements.map(cyclesOf));
}

/** With `launchCycles` for each launch. */
export function cyclesOf(problem: Problem, kernel: Kernel, launchCycles: number): number {
  const { statements, outer, parallel } = kernel;
  const instancesOf = (statement: Statement): number => problem.sizes.shapeOf(statement).instances;
  const threadsOf = (statement: Statement): number => {
    const freedom = (count: number): number =>
      freeDirections(statement, [...outer, ...parallel.slice(0, count)]).length;
    return product(parallel.map((row, at) => (freedom(at + 1) < freedom(at) ? tripsOf(problem, [statement], row) : 1)));
  };
  const trips = product(outer.map((row) => tripsOf(problem, statements, row)));
  const launches = Math.min(trips, sum(statements.map(instancesOf)));
  const steps = Math.max(launches, sum(statements.map((each) => instancesOf(each) / threadsOf(each))));
  return launches * launchCycles + Math.max(throughputOf(problem, kernel), steps * rates.step);
}

export function sum(values: readonly number[]): number {
  return values.reduce((a, b) => a + b, 0);
}

function product(values: readonly number[]): number {
  return values.reduce((a, b) => a * b, 1);
}
