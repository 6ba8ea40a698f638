import type { Affine } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  type BandMember,
  counter,
  type Expression,
  type Placement,
  placementOf,
  type Statement,
} from "@hedron/scop";
import { accessesOf, bodyOf } from "../../analysis/accesses.ts";
import type { Dependence } from "../../analysis/dependences/dependences.ts";
import { insideOf, isCarriedBy } from "../../analysis/dependences/distances.ts";
import { freeDirections, mapPlacement, slopesOf } from "../../analysis/rows.ts";
import {
  fixedRows,
  isJam,
  loopIn,
  type Place,
  type RegisterTile,
  type Search,
} from "../../planner/search/candidate.ts";
import { moves } from "../../planner/workload/directions.ts";
import { bodyCost, type Motion } from "../cost/body.ts";
import { recurrenceLatency } from "../cost/latency.ts";
import { hasVectorTypes, operationCost, widestBits } from "../cost/operations.ts";
import { lineBytes, machineOf } from "../machine.ts";
import { counterAlong, spanAlong, tileLimit } from "./cache-tiles.ts";

/** One statement, in a permutable band. */
export interface Subject {
  readonly search: Search;
  readonly place: Place;
  readonly statement: Statement;
  readonly band: readonly Placement[];
  /** The loops inside a band that does not cover the statement, in a fixed order. */
  readonly rest: readonly BandMember[];
}

/** The innermost part of a nest: a register tile around some loops. */
export interface Kernel {
  readonly tile: RegisterTile;
  /** The row of the band that goes inside the tile, if one does. */
  readonly innerRow?: Placement;
  /** That row, then the subject's rest. */
  readonly loops: readonly BandMember[];
  /** A first guess at the cycles for each instance, with operands at hand. */
  readonly cycles: number;
}

/** Whether the row carries a dependence even when it is the innermost of its band. */
export function carriesInnermost({ place, band }: Subject, row: Placement): boolean {
  const others = band.filter((other) => other !== row);
  return insideOf(place.dependences, others).some((dependence) => isCarriedBy(dependence, row));
}

/** For each choice of rows to unroll and to put in lanes, the tile sizes that use the registers best. */
export function kernelsAround(subject: Subject, innerRow: Placement | undefined): Kernel[] {
  const { search, statement, band } = subject;
  const usable = band.filter((row) => row !== innerRow && spanAlong(search, statement, row) > 1);
  const free = usable.filter((row) => !carriesInnermost(subject, row));
  const kernels: Kernel[] = [];
  for (const row of free) {
    kernels.push(sized(subject, [row], 1, innerRow));
    const width = lanesFor(search, [statement], row);
    if (width < 2 || isBetterAlong(subject, innerRow, row)) continue;
    kernels.push(sized(subject, [row], width, innerRow));
    if (innerRow === undefined || !moves(statement.write, counterAlong(statement, innerRow).direction)) {
      kernels.push(
        ...free
          .filter((other) => other !== row && sharesOperand(subject, other) && mayJamBoth(subject, [other, row]))
          .map((other) => sized(subject, [other, row], width, innerRow)),
      );
    }
  }
  if (innerRow && subject.rest.length === 0 && !statement.reduction && carriesInnermost(subject, innerRow)) {
    kernels.push(...usable.filter((row) => !free.includes(row)).flatMap((row) => wavefronts(subject, row, innerRow)));
  }
  return kernels;
}

/** Where the inner loop is free and walks the rows, lanes across them would only add transposes. */
function isBetterAlong(subject: Subject, innerRow: Placement | undefined, row: Placement): boolean {
  const { search, statement, rest } = subject;
  if (innerRow === undefined || rest.length > 0 || carriesInnermost(subject, innerRow)) return false;
  const isAdjacent = (along: Placement, access: Access): boolean =>
    search.problem.stepBytes(access, counterAlong(statement, along).direction) <=
    search.problem.array(access.array).cellBytes;
  return (
    spanAlong(search, statement, innerRow) >= 64 &&
    !isAdjacent(row, statement.write) &&
    accessesOf(statement).every((access) => isAdjacent(innerRow, access))
  );
}

/** The prefetchers follow about this many rows, and more would not have registers for their addresses. */
const mostRowsAtOnce = 16;

/** How many iterations of the row may run in lanes at once. */
function mostLanes({ problem }: Search, statements: readonly Statement[], row: Placement): number {
  const walksRows = statements.some((statement) =>
    accessesOf(statement).some(
      (access) =>
        !problem.array(access.array).temporaryUses &&
        problem.stepBytes(access, counterAlong(statement, row).direction) >= 4 * lineBytes,
    ),
  );
  return walksRows ? mostRowsAtOnce : Infinity;
}

/** A register's worth, or fewer along a row that is shorter than that. */
export function lanesFor(search: Search, statements: readonly Statement[], row: Placement): number {
  const { problem, options } = search;
  if (options.vectorize === false || !statements.every(hasVectorTypes)) return 1;
  const needed =
    2 ** Math.ceil(Math.log2(Math.max(...statements.map((statement) => spanAlong(search, statement, row)))));
  return options.vectorLanes ?? Math.min(needed, machineOf(problem).tileBits / Math.max(...statements.map(widestBits)));
}

/** Two rows that are each free may carry a dependence together. Only loops of their band are sure to keep its order. */
function mayJamBoth({ place, band, rest }: Subject, rows: readonly Placement[]): boolean {
  if (rest.length === 0) return true;
  const others = band.filter((row) => !rows.includes(row));
  return !insideOf(place.dependences, others).some((dependence) => rows.some((row) => isCarriedBy(dependence, row)));
}

function sharesOperand({ statement }: Subject, row: Placement): boolean {
  return accessesOf(statement).some((access) => !moves(access, counterAlong(statement, row).direction));
}

/**
 * Eight rows and their neighbours overflow a set of the first cache when a row's length is near a power of two, and
 * each point then takes about this long. Only a longer chain is worth that risk.
 */
const crowdedSetCycles = 16;

/** Where both rows carry chains, each point of the tile runs one step behind the last, which leaves them independent. */
function wavefronts({ search, statement }: Subject, row: Placement, innerRow: Placement): Kernel[] {
  const inner = { values: mapPlacement(innerRow, (value) => value.plus(placementOf(row, statement.name))) };
  const { direction } = counterAlong(statement, innerRow);
  const stepAlong = (change: readonly number[]): number => search.problem.stepBytes(statement.write, change);
  // Down the columns, every step would start on a new line, and behind row pointers load a pointer for each point.
  const across = stepAlong(counterAlong(statement, row).direction);
  if (across > 0 && stepAlong(direction) > across) return [];
  const isLong =
    recurrenceLatency(machineOf(search.problem).rates, [{ statement, motion: { inner: direction } }]) >=
    crowdedSetCycles;
  const chains = (isLong ? [4, 8] : [4]).map((size) => [size, 1]);
  return [...chains, ...wavefrontVectors(search, [statement], row)].map(([size, lanes]) => ({
    tile: {
      kind: "jam",
      dimensions: [{ values: row, size: scaledTile([size], lanes, search.options.registerTileScale)[0] }],
      lanes,
    },
    innerRow,
    loops: [inner],
    cycles: 0,
  }));
}

/** The points and lanes of wavefronts whose rows are lanes. They move through transposes, and so cannot be masked. */
export function wavefrontVectors(search: Search, statements: readonly Statement[], row: Placement): number[][] {
  const lanes = Math.min(mostRowsAtOnce, lanesFor(search, statements, row));
  if (lanes < 4 || statements.some(({ predicate }) => predicate)) return [];
  // Each row of each table is a stream from memory.
  const tables = new Set(
    statements.flatMap(accessesOf).flatMap(({ array, subscripts }) => (subscripts.length > 1 ? array : [])),
  );
  const takesTwo = 2 * lanes * Math.max(1, tables.size) <= mostRowsAtOnce;
  return (takesTwo ? [lanes, 2 * lanes] : [lanes]).map((size) => [size, lanes]);
}

/** Rows by vectors. Products reach the peak of two fused multiply-adds a cycle with 8 or more accumulators. */
const tileSizes = [
  [6, 4],
  [8, 3],
  [6, 3],
  [4, 4],
  [8, 2],
  [6, 2],
  [4, 3],
  [4, 2],
  [8, 1],
  [3, 2],
  [4, 1],
  [2, 2],
];
const leanTileSizes = [[4, 1]];
const vectorCounts = [[1], [2], [4], [8]];

/**
 * How many scalar iterations of the row may be interleaved. Each walks its own rows, and where their length is a power of
 * two they all share one set of the first cache, which has eight ways. Only a slow operation is worth overfilling it.
 */
export function chainCounts({ problem }: Search, statements: readonly Statement[], row: Placement): number[] {
  const walked = statements.flatMap((statement) =>
    accessesOf(statement)
      .filter(({ array }) => !problem.array(array).temporaryUses)
      .filter((access) => problem.stepBytes(access, counterAlong(statement, row).direction) >= lineBytes)
      .filter(({ subscripts }) => subscripts.length > 1),
  );
  const isSlow = (node: Expression): boolean =>
    (node.kind === "operation" || node.kind === "call") &&
    operationCost(machineOf(problem).rates, node).latency > crowdedSetCycles / 2;
  const isCrowded = new Set(walked.map(({ array }) => array)).size > 1;
  return isCrowded && !statements.some((statement) => bodyOf(statement).some(isSlow)) ? [4] : [4, 8];
}

/** A body this long has enough to overlap. More copies would gain little, and take LLVM seconds to compile. */
const mostUnrolledNodes = 1200;

/** The shapes whose copies of the statement stay within that, or else the smallest. */
function compactAmong(shapes: readonly number[][], statement: Statement): number[][] {
  const copies = shapes.map((counts) => counts.reduce((a, b) => a * b));
  const most = Math.max(Math.min(...copies), mostUnrolledNodes / bodyOf(statement).length);
  return shapes.filter((_, index) => copies[index] <= most);
}

function sized(subject: Subject, rows: readonly Placement[], lanes: number, innerRow: Placement | undefined): Kernel {
  const { search, statement, rest } = subject;
  const dependences = withinTile(subject, rows, innerRow);
  const first = innerRow
    ? [{ values: innerRow, independent: !dependences.some((dependence) => isCarriedBy(dependence, innerRow)) }]
    : [];
  const loops = [...first, ...rest];
  const holdsWrite = canHoldWrite(subject, rows, loops) && !dependences.some(readsElsewhere);
  const directions = rows.map((row) => counterAlong(statement, row).direction);
  const inner = counterAlong(statement, loops[loops.length - 1].values).direction;
  const packed = new Set(rows.length === 2 && rest.length === 0 ? accessesOf(statement).slice(1).map(accessKey) : []);
  const motionFor = (sizes: readonly number[]): Motion => ({
    inner,
    points: directions.map((direction, d) => ({ direction, size: sizes[d] })),
    lanes,
    registerBits: machineOf(search.problem).tileBits,
    packed,
    inRegisters: new Set(),
    holdsWrite,
  });
  const shapes =
    rows.length === 2
      ? search.options.isLean
        ? leanTileSizes
        : tileSizes
      : lanes > 1
        ? vectorCounts.filter(([count]) => count === 1 || count * lanes <= mostLanes(search, [statement], rows[0]))
        : chainCounts(search, [statement], rows[0]).map((count) => [count]);
  const choices = compactAmong(shapes, statement).map((counts) => counts.with(-1, counts[counts.length - 1] * lanes));
  const latency = recurrenceLatency(machineOf(search.problem).rates, [{ statement, motion: motionFor(choices[0]) }]);
  const limits = rows.map((row) => tileLimit(subject.place, statement.name, row));
  const spans = rows.map((row, d) => Math.min(limits[d], spanAlong(search, statement, row)));
  const isKnown = (d: number): boolean =>
    spans[d] <= 256 && (spans[d] === limits[d] || search.problem.sizes.isExact(statement));
  const trips = loops.reduce((count, { values }) => count * spanAlong(search, statement, values), 1);
  const time = (sizes: readonly number[]): number => {
    const { cycles, setup } = bodyCost(search.problem, statement, motionFor(sizes));
    const tiles = sizes.reduce(
      (count, size, d) => count * (isKnown(d) ? Math.ceil(spans[d] / size) : spans[d] / size + 0.5),
      1,
    );
    return tiles * (Math.max(latency, cycles + 0.5) + setup / Math.min(trips, 256));
  };
  const times = choices.map(time);
  const sizes = scaledTile(
    choices[times.findIndex((value) => value <= Math.min(...times) * 1.02)],
    lanes,
    search.options.registerTileScale,
  );
  return {
    tile: { kind: "jam", dimensions: rows.map((values, d) => ({ values, size: sizes[d] })), lanes },
    innerRow,
    cycles: Math.min(...times) / spans.reduce((volume, span) => volume * span, 1),
    loops: loops.with(0, { ...loops[0], holdsWrite }),
  };
}

/** The sizes with the first one scaled as the user asks, in whole vectors if it is the only one. */
export function scaledTile(sizes: readonly number[], lanes: number, scale = 1): readonly number[] {
  const unit = sizes.length === 1 ? lanes : 1;
  return sizes.with(0, unit * Math.max(1, Math.round((sizes[0] / unit) * scale)));
}

/** The dependences that may join two instances of one execution of the loop inside the tile. */
function withinTile(
  { place, band }: Subject,
  rows: readonly Placement[],
  innerRow: Placement | undefined,
): readonly Dependence[] {
  return insideOf(
    place.dependences,
    band.filter((row) => row !== innerRow && !rows.includes(row)),
  );
}

export function readsElsewhere({ kind, target, targetAccess }: Dependence): boolean {
  return kind === "flow" && accessKey(targetAccess) !== accessKey(target.write);
}

/** The loop over the statement's last free row, inside a tile that is already there. */
export function loopInTile(search: Search, place: Place, statement: Statement, row: Placement): BandMember {
  const loop = loopIn(place, row);
  const points = place.above.flatMap((node) => (isJam(node) ? node.dimensions.map(({ values }) => values) : []));
  const subject = { search, place, statement, band: points, rest: [] };
  return { ...loop, holdsWrite: canHoldWrite(subject, points, [loop]) && !place.dependences.some(readsElsewhere) };
}

/** Each point of the tile has a cell of its own, the same throughout the loops. */
function canHoldWrite(
  { place, statement, band }: Subject,
  rows: readonly Placement[],
  loops: readonly BandMember[],
): boolean {
  const { subscripts } = statement.write;
  const inside = loops.map(({ values }) => values);
  const isCounter = (row: Placement): boolean =>
    slopesOf(placementOf(row, statement.name)).filter(Boolean).length === 1;
  const follows = (value: Affine, row: Placement): boolean =>
    value.mentions(counter(counterAlong(statement, row).depth));
  const hasOwnSubscript = (row: Placement): boolean =>
    subscripts.some((value) => !value.hasFloors && rows.every((other) => follows(value, other) === (other === row)));
  // An equality in the domain can make the loops move a counter that is none of theirs.
  const free = freeDirections(statement, [...fixedRows(place), ...band.filter((row) => !inside.includes(row))]);
  return (
    !free.some((direction) => moves(statement.write, direction.map(Number))) &&
    [...band, ...inside].every(isCounter) &&
    rows.every(hasOwnSubscript) &&
    !inside.some((row) => subscripts.some((value) => follows(value, row)))
  );
}
