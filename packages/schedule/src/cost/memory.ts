import { type Access, accessKey } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { slopesOf } from "../rows.ts";
import { lineBytes } from "./machine.ts";
import type { CostModel } from "./model.ts";
import { type Box, directionOf, executionsOf, leavesOf, type Nest } from "./nest.ts";

/** What one array needs during one execution of a node. */
interface Demand {
  /** Bytes of cache. */
  readonly footprint: number;
  /** Lines fetched over all executions, if each fetches its footprint once; weighted by how badly they stream. */
  readonly traffic: number;
}

type Demands = ReadonlyMap<string, Demand>;

const pageFaultCyclesPerByte = 0.4;
/** Larger blocks come from the kernel as fresh pages. */
const recycledHeapBytes = 1 << 20;

/**
 * The cycles that the nest waits for memory. For each cache: a loop whose single iteration fits fetches each
 * line once for each execution; any other node fetches what its children do.
 */
export function memoryCycles(model: CostModel, root: Nest): number {
  const leaves = new Map(leavesOf(root).map(({ boxes: [box] }) => [box.statement, box]));
  const known = new Map<Nest, Demands>();
  const demands = (nest: Nest): Demands => {
    const result = known.get(nest) ?? demandsOf(model, nest, (box) => leaves.get(box.statement) ?? box, demands);
    known.set(nest, result);
    return result;
  };
  const total = (nest: Nest, field: keyof Demand): number =>
    [...demands(nest).values()].reduce((sum, demand) => sum + demand[field], 0);
  const fetched = (nest: Nest, capacity: number): number =>
    nest.children.length === 0 || total(nest.loop ? nest.children[0] : nest, "footprint") <= capacity
      ? total(nest, "traffic")
      : nest.children.reduce((sum, child) => sum + fetched(child, capacity), 0);

  let cycles = packingCycles(model, root);
  for (const { bytes, cyclesPerLine } of model.machine.caches) {
    if (total(root, "footprint") > bytes) cycles += fetched(root, bytes) * cyclesPerLine;
  }
  for (const [name, { footprint }] of demands(root)) {
    if (model.array(name).temporaryUses && footprint > recycledHeapBytes) cycles += footprint * pageFaultCyclesPerByte;
  }
  return cycles;
}

function demandsOf(model: CostModel, nest: Nest, leafOf: (box: Box) => Box, demands: (nest: Nest) => Demands): Demands {
  const result = new Map<string, Demand>();
  for (const box of nest.boxes) {
    const executions = executionsOf(model, box);
    const own = new Map<string, Demand>();
    for (const group of groupsOf(box)) {
      const leaf = leafOf(box);
      const isPacked = leaf.packed.has(accessKey(group[0]));
      const { lines, runBytes } = touched(model, group, box.extents, isPacked);
      const weight = isPacked ? 1 : 1 + (2.5 * lineBytes) / Math.max(lineBytes, streamedBytes(model, group[0], leaf));
      const writeBack = group.includes(box.statement.write) ? 1.5 : 1;
      // Short runs at a long stride compete for few sets, and each needs a TLB entry.
      const crowding = runBytes < 4 * lineBytes && lines > 32 ? 2 : 1;
      const before = own.get(group[0].array) ?? { footprint: 0, traffic: 0 };
      own.set(group[0].array, {
        footprint: before.footprint + lines * lineBytes * crowding,
        traffic: before.traffic + executions * lines * weight * writeBack,
      });
    }
    // Statements under one node are taken to use the same part of an array.
    for (const [name, { footprint, traffic }] of own) {
      const other = result.get(name) ?? { footprint: 0, traffic: 0 };
      result.set(name, { footprint: Math.max(footprint, other.footprint), traffic: Math.max(traffic, other.traffic) });
    }
  }
  for (const name of nest.reusable) {
    const homes = nest.children.filter((child) => child.reusable.has(name) && demands(child).has(name));
    const inner = homes.length === 1 && demands(homes[0]).get(name);
    if (inner) result.set(name, { footprint: inner.footprint, traffic: 0 });
  }
  return result;
}

const groups = new WeakMap<object, Access[][]>();

/** The statement's accesses, those together that differ only by constants, as the points of a stencil do. */
function groupsOf({ statement }: Box): Access[][] {
  let result = groups.get(statement);
  if (result === undefined) {
    const byShape = new Map<string, Access[]>();
    for (const access of accessesOf(statement)) {
      const key = `${access.array}:${access.subscripts.map((value) => slopesOf(value).join()).join(";")}`;
      byShape.set(key, [...(byShape.get(key) ?? []), access]);
    }
    result = [...byShape.values()];
    groups.set(statement, result);
  }
  return result;
}

/** The lines that a group of accesses touches in a box, and the length of the contiguous runs that they form. */
function touched(
  model: CostModel,
  group: readonly Access[],
  extents: readonly number[],
  isPacked: boolean,
): { lines: number; runBytes: number } {
  const { cellBytes, strides, temporaryUses } = model.array(group[0].array);
  const counted = new Set<number>();
  const ranges = group[0].subscripts.map((value, d) => {
    const offsets = group.map(({ subscripts }) => Number(subscripts[d].constant));
    let range = 1 + Math.min(Math.max(...offsets) - Math.min(...offsets), 2 * group.length);
    for (const [depth, slope] of slopesOf(value).entries()) {
      if (slope === 0 || counted.has(depth)) continue;
      range += Math.abs(slope) * (extents[depth] - 1);
      counted.add(depth);
    }
    return { range, stride: Math.abs(strides[d]) };
  });
  if (isPacked || temporaryUses) {
    const runBytes = ranges.reduce((bytes, { range }) => bytes * range, cellBytes);
    return { lines: runBytes / lineBytes, runBytes };
  }
  let [runBytes, runs] = [cellBytes, 1];
  for (const { range, stride } of ranges.sort((a, b) => a.stride - b.stride)) {
    if (runs === 1 && stride <= runBytes + lineBytes) runBytes += stride * (range - 1);
    else runs *= range;
  }
  return { lines: (runs * (runBytes + lineBytes - cellBytes)) / lineBytes, runBytes };
}

/** The prefetchers follow about this many rows at once. */
const streams = 16;

/** How many adjacent bytes the access reads before it jumps. */
function streamedBytes(model: CostModel, access: Access, leaf: Box): number {
  let [bytes, rows] = [model.array(access.array).cellBytes, 1];
  for (const step of [...leaf.steps, ...(leaf.jam?.steps ?? [])].reverse()) {
    const distance = model.stepBytes(access, directionOf(leaf, step)) * step.stride;
    if (distance <= Math.max(bytes, lineBytes)) bytes = Math.max(bytes, distance * step.trips);
    else rows *= step.trips;
    if (rows > streams) break;
  }
  return bytes;
}

const packCyclesPerCell = 1;

function packingCycles(model: CostModel, nest: Nest): number {
  const inner = nest.children.reduce((sum, child) => sum + packingCycles(model, child), 0);
  const box = nest.boxes.find(({ statement }) => statement.name === nest.pack?.statement);
  if (nest.pack === undefined || box === undefined) return inner;
  const cells =
    touched(model, [nest.pack.read], box.extents, true).runBytes / model.array(nest.pack.read.array).cellBytes;
  return inner + executionsOf(model, box) * (cells * packCyclesPerCell + 200);
}
