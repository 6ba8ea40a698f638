import type { Access, Statement } from "@hedron/scop";
import { memo } from "../memo.ts";
import { type AccessGroup, groupOf, groupsByArray, touched } from "./footprint.ts";
import { lineBytes } from "./machine.ts";
import type { CostModel, Direction } from "./model.ts";
import { type Box, directionOf, executionsOf, isPrefetched, leavesOf, type Nest, reachOf } from "./nest.ts";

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

const pageFaultCyclesPerByte = 0.4;
/** Larger blocks come from the kernel as fresh pages. */
const recycledHeapBytes = 1 << 20;

/**
 * The cycles that the nest waits for memory. For each cache: a loop whose single iteration fits fetches each
 * line once for each execution; any other node fetches what its children do.
 */
export function memoryCycles(model: CostModel, root: Nest): number {
  const walks = new Map(leavesOf(root).map(({ boxes: [leaf] }) => [leaf.statement, walksOf(model, leaf)]));
  const known = new Map<Nest, Demands>();
  const demands = (nest: Nest): Demands => memo(known, nest, () => demandsOf(model, nest, walks, demands));
  const fetched = (nest: Nest, capacity: number): number =>
    nest.children.length === 0 || demands(nest.loop ? nest.children[0] : nest).footprint <= capacity
      ? demands(nest).traffic
      : nest.children.reduce((sum, child) => sum + fetched(child, capacity), 0);

  let cycles = packingCycles(model, root);
  for (const { bytes, cyclesPerLine } of model.machine.caches) {
    // Data that only just exceeds the share that loops count on still stays in the cache, most of it.
    if (demands(root).footprint > bytes * 1.3) cycles += fetched(root, bytes) * cyclesPerLine;
  }
  for (const [name, { footprint }] of demands(root).byArray) {
    if (model.array(name).temporaryUses && footprint > recycledHeapBytes) cycles += footprint * pageFaultCyclesPerByte;
  }
  return cycles;
}

function demandsOf(
  model: CostModel,
  nest: Nest,
  walks: ReadonlyMap<Statement, readonly Walk[]>,
  demands: (nest: Nest) => Demands,
): Demands {
  const result = new Map<string, Demand>();
  for (const box of nest.boxes) {
    const executions = executionsOf(model, box);
    const reach = reachOf(model, box);
    for (const { array, groups } of walks.get(box.statement) ?? []) {
      let footprint = 0;
      let traffic = 0;
      for (let i = 0; i < groups.length; i++) {
        const { group, isPacked, weight } = groups[i];
        const { lines, runBytes } = touched(model, group, reach, isPacked);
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
  readonly groups: readonly { readonly group: AccessGroup; readonly isPacked: boolean; readonly weight: number }[];
}

function walksOf(model: CostModel, leaf: Box): Walk[] {
  const steps = [...leaf.steps, ...(leaf.jam?.steps ?? [])]
    .reverse()
    .map((step) => ({ stride: step.stride, trips: step.trips, direction: directionOf(leaf, step) }));
  const prefetches = isPrefetched(leaf);
  return [...groupsByArray(model, leaf.statement)].map(([array, groups]) => ({
    array,
    groups: groups.map((group) => {
      const isPacked = leaf.packed.has(group.key);
      const restart = prefetches && model.array(array).isFlat ? shortRestart : longRestart;
      const lines = Math.max(1, streamedBytes(model, group.access, steps) / lineBytes);
      const jumping = isPacked ? 1 : 1 + Math.min(shortRestart, restart / lines);
      return { group, isPacked, weight: jumping * (group.access === leaf.statement.write ? writeBack : 1) };
    }),
  }));
}

const writeBack = 1.5;
/** The lines' worth of time that a jump costs, if the code itself asks for what follows, and if the processor must guess. */
const [shortRestart, longRestart] = [2.5, 12];

/** The prefetchers follow about this many rows at once. */
const streams = 16;

/** How many adjacent bytes the access reads before it jumps. */
function streamedBytes(
  model: CostModel,
  access: Access,
  innermostFirst: readonly { stride: number; trips: number; direction: Direction }[],
): number {
  let bytes = model.array(access.array).cellBytes;
  let rows = 1;
  for (let i = 0; i < innermostFirst.length && rows <= streams; i++) {
    const step = innermostFirst[i];
    const distance = model.stepBytes(access, step.direction) * step.stride;
    if (distance <= Math.max(bytes, lineBytes)) bytes = Math.max(bytes, distance * step.trips);
    else rows *= step.trips;
  }
  return bytes;
}

const packCyclesPerCell = 1;

function packingCycles(model: CostModel, nest: Nest): number {
  const inner = nest.children.reduce((sum, child) => sum + packingCycles(model, child), 0);
  const box = nest.pack && nest.boxes.find(({ statement }) => statement.name === nest.pack?.statement);
  if (nest.pack === undefined || box === undefined) return inner;
  const cells =
    touched(model, groupOf(model, [nest.pack.read]), box.extents, true).runBytes /
    model.array(nest.pack.read.array).cellBytes;
  return inner + executionsOf(model, box) * (cells * packCyclesPerCell + 200);
}
