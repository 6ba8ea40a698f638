import type { Access, Statement } from "@hedron/scop";
import { certainReads, withinItsRow } from "../../analysis/accesses.ts";
import { memo } from "../../memo.ts";
import {
  type Box,
  directionOf,
  executionsOf,
  isPrefetched,
  leavesOf,
  type Nest,
  reachOf,
} from "../../planner/workload/boxes.ts";
import type { Direction } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { lineBytes, machineOf } from "../machine.ts";
import { conflictCycles } from "./conflicts.ts";
import { type AccessGroup, groupsByArray, touched } from "./footprint.ts";
import { packingCycles, relayoutCycles } from "./packing.ts";

/** What one array needs during one execution of a node. */
interface Demand {
  /** Bytes of cache. */
  readonly footprint: number;
  /** Lines fetched over all executions, if each fetches its footprint once; weighted by how badly they stream. */
  readonly traffic: number;
}

/** Those of all arrays, summed. */
interface Demands extends Demand {
  readonly byArray: ReadonlyMap<string, Demand>;
}

/** Larger blocks come from the kernel as fresh pages. */
const recycledHeapBytes = 1 << 20;

/**
 * The cycles that the nest waits for memory. For each cache: a loop whose single iteration fits fetches each
 * line once for each execution; any other node fetches what its children do. `work` is the cycles of arithmetic.
 */
export function memoryCycles(problem: Problem, root: Nest, work: number): number {
  const walks = new Map(leavesOf(root).map(({ boxes: [leaf] }) => [leaf.statement, walksOf(problem, leaf)]));
  const known = new Map<Nest, Demands>();
  const demands = (nest: Nest): Demands => memo(known, nest, () => demandsOf(problem, nest, walks, demands));
  const fetched = (nest: Nest, capacity: number): number =>
    nest.children.length === 0 || demands(nest.loop ? nest.children[0] : nest).footprint <= capacity
      ? demands(nest).traffic
      : nest.children.reduce((sum, child) => sum + fetched(child, capacity), 0);

  let cycles = packingCycles(problem, root) + relayoutCycles(problem, root) + conflictCycles(problem, root);
  const isPlain = leavesOf(root).every(({ boxes: [leaf] }) => leaf.jam === undefined);
  const { caches, rates } = machineOf(problem);
  for (const [level, { bytes, cyclesPerLine }] of caches.entries()) {
    // Data that only just exceeds the share that loops count on still stays in the cache, most of it.
    if (demands(root).footprint <= bytes * 1.3) continue;
    const waiting = fetched(root, bytes) * cyclesPerLine;
    // Loops without register tiles leave the core idle enough to fetch from the second cache meanwhile.
    cycles += isPlain && level === 0 ? waiting ** 2 / (waiting + work * rates.hidingWork) : waiting;
  }
  for (const [name, { footprint }] of demands(root).byArray) {
    if (problem.array(name).temporaryUses && footprint > recycledHeapBytes) cycles += footprint * rates.pageFault;
  }
  return cycles;
}

function demandsOf(
  problem: Problem,
  nest: Nest,
  walks: ReadonlyMap<Statement, readonly Walk[]>,
  demands: (nest: Nest) => Demands,
): Demands {
  const result = new Map<string, Demand>();
  for (const box of nest.boxes) {
    const executions = executionsOf(problem, box);
    const reach = reachOf(problem, box);
    for (const { array, groups } of walks.get(box.statement) ?? []) {
      let footprint = 0;
      let traffic = 0;
      for (let i = 0; i < groups.length; i++) {
        const { group, isPacked, weight, share } = groups[i];
        const { lines: all, runBytes } = touched(problem, group, reach, isPacked);
        const lines = all * share;
        // Short runs at a long stride compete for few sets, and each needs a TLB entry.
        footprint += lines * lineBytes * (runBytes < 4 * lineBytes && lines > 32 ? 2 : 1);
        traffic += executions * lines * weight;
      }
      // Statements under one node are taken to use the same part of an array.
      const other = result.get(array);
      result.set(array, {
        footprint: Math.max(footprint, other?.footprint ?? 0),
        traffic: Math.max(traffic, other?.traffic ?? 0),
      });
    }
  }
  for (const name of nest.reusable) {
    const homes = nest.children.filter((child) => child.reusable.has(name) && demands(child).byArray.has(name));
    const inner = homes.length === 1 && demands(homes[0]).byArray.get(name);
    if (inner) result.set(name, { footprint: inner.footprint, traffic: 0 });
  }
  const total = { footprint: 0, traffic: 0, byArray: result };
  result.forEach(({ footprint, traffic }) => {
    total.footprint += footprint;
    total.traffic += traffic;
  });
  return total;
}

/** How a statement goes through one array. */
interface Walk {
  readonly array: string;
  readonly groups: readonly {
    readonly group: AccessGroup;
    readonly isPacked: boolean;
    /** How many streamed lines one of its lines counts as, and the share of its lines that is fetched at all. */
    readonly weight: number;
    readonly share: number;
  }[];
}

function walksOf(problem: Problem, leaf: Box): Walk[] {
  const steps = [...leaf.steps, ...(leaf.jam?.steps ?? [])]
    .reverse()
    .map((step) => ({ stride: step.stride, trips: step.trips, direction: directionOf(leaf, step) }));
  const prefetches = isPrefetched(leaf);
  const { rates } = machineOf(problem);
  return [...groupsByArray(problem, leaf.statement)].map(([array, groups]) => ({
    array,
    groups: groups.map((group) => {
      const isPacked = leaf.packed.has(group.key);
      const restart = prefetches && problem.array(array).isFlat ? rates.prefetchedJump : rates.jump;
      const lines = Math.max(1, streamedBytes(problem, group.access, steps) / lineBytes);
      // The buffer of a block has no gaps between its rows.
      const isDense = isPacked || (leaf.statement.keptLoops && problem.array(array).temporaryUses);
      const jumping = isDense ? 1 : 1 + Math.min(rates.prefetchedJump, restart / lines);
      const isWrite = group.access === leaf.statement.write;
      // Scalar code fetches no line for a read that a branch skips.
      const isSkipped =
        !isWrite && leaf.jam === undefined && !certainReads(withinItsRow(leaf.statement)).has(group.key);
      const weight = jumping * (isWrite ? rates.writeBack : 1);
      return { group, isPacked, weight, share: isSkipped ? rates.skippedLines : 1 };
    }),
  }));
}

/** The prefetchers follow about this many rows at once. */
const streams = 16;

/** How many adjacent bytes the access reads before it jumps. */
function streamedBytes(
  problem: Problem,
  access: Access,
  innermostFirst: readonly { stride: number; trips: number; direction: Direction }[],
): number {
  let bytes = problem.array(access.array).cellBytes;
  let rows = 1;
  for (let i = 0; i < innermostFirst.length && rows <= streams; i++) {
    const step = innermostFirst[i];
    const distance = problem.data.stepBytes(access, step.direction) * step.stride;
    if (distance <= Math.max(bytes, lineBytes)) bytes = Math.max(bytes, distance * step.trips);
    else rows *= step.trips;
  }
  return bytes;
}
