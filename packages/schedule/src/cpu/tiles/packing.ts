import { Affine } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  affineFormula,
  type BandMember,
  type BufferDimension,
  type Placement,
  placementOf,
  type ScheduleTree,
} from "@hedron/scop";
import { accessesOf, certainReads } from "../../analysis/accesses.ts";
import { insideOf } from "../../analysis/dependences/distances.ts";
import { tileLoop } from "../../analysis/rows.ts";
import { under } from "../../planner/search/candidate.ts";
import { moves } from "../../planner/workload/directions.ts";
import { scalingsOf } from "../cost/scaled-reads.ts";
import { machineOf } from "../machine.ts";
import { counterAlong, spanAlong, tileLimit } from "./cache-tiles.ts";
import type { Kernel, Subject } from "./register-tiles.ts";

/**
 * Cache blocks around a register tile of rows × lanes, after Goto and van de Geijn, "Anatomy of high-performance
 * matrix multiplication" (2008). The operands that all rows share are copied, a block that fills half of the second
 * cache at a time, in the order in which the tiles read them; the rows then pass over that block.
 */
export function packedBlocks(
  subject: Subject,
  outer: readonly BandMember[],
  kernel: Kernel,
  body: ScheduleTree,
): ScheduleTree | undefined {
  const { search, place, statement } = subject;
  const { innerRow, tile } = kernel;
  if (innerRow === undefined || tile.dimensions.length !== 2 || !machineOf(search.problem).canAllocate)
    return undefined;
  const [rows, columns] = tile.dimensions;
  const along = (access: Access, row: Placement): boolean => moves(access, counterAlong(statement, row).direction);
  const step = (access: Access, row: Placement): number =>
    search.problem.stepBytes(access, counterAlong(statement, row).direction);
  const cellBytes = ({ array }: Access): number => search.problem.array(array).cellBytes;

  const flows = insideOf(
    place.dependences,
    outer.map(({ values }) => values),
  ).filter(({ kind }) => kind === "flow");
  const certain = certainReads(statement);
  const copyable = accessesOf(statement)
    .slice(1)
    .filter(
      (read) =>
        certain.has(accessKey(read)) && along(read, innerRow) && !search.problem.array(read.array).temporaryUses,
    )
    .filter(
      (read) =>
        !read.subscripts.some(({ hasFloors }) => hasFloors) &&
        !flows.some(({ targetAccess }) => accessKey(targetAccess) === accessKey(read)),
    );
  const shared = copyable.filter((read) => along(read, columns.values) && !along(read, rows.values));
  const ofRows = copyable.filter((read) => along(read, rows.values) && !along(read, columns.values));
  const strided = ofRows.filter((read) => step(read, innerRow) > cellBytes(read));
  const scaled = ofRows.filter(
    (read) => !strided.includes(read) && scalingsOf(search.problem.scop, statement, read).length > 0,
  );
  if (shared.length === 0 || shared.length + strided.length + scaled.length > mostCopies) return undefined;

  const knownSpan = (row: Placement): number =>
    search.problem.sizes.isExact(statement) ? spanAlong(search, statement, row) : Number.POSITIVE_INFINITY;
  const scale = search.options.cacheTileScale ?? 1;
  const depth = blockLength(knownSpan(innerRow), longestSum * scale, 1);
  const bytesPerColumn =
    Math.min(depth, tileLimit(place, statement.name, innerRow)) *
    shared.reduce((sum, read) => sum + cellBytes(read), 0);
  const widest = Math.min(widestBlock, (machineOf(search.problem).caches[1].bytes * 2) / 3 / bytesPerColumn);
  const wanted = blockLength(knownSpan(columns.values), widest * scale * scale, columns.size);
  const enclosing = tileLimit(place, statement.name, columns.values);
  const isEnclosed = enclosing <= wanted && enclosing % columns.size === 0;
  const width = isEnclosed ? enclosing : wanted;
  const height = rows.size * tilesPerStrip;
  const alongSum = wrapped(
    placementOf(innerRow, statement.name),
    Math.min(depth, tileLimit(place, statement.name, innerRow)),
  );

  const copies = (
    reads: readonly Access[],
    { values, size }: typeof rows,
    block: number,
    child: ScheduleTree,
  ): ScheduleTree => {
    const across = placementOf(values, statement.name);
    const layout = [wrapped(across.floorDiv(size), block / size), alongSum, wrapped(across, size)];
    return reads.reduce(
      (inner, read) => ({ kind: "pack", statement: statement.name, read, layout, child: inner }),
      child,
    );
  };
  const tiles = under([tileLoop(rows.values, rows.size), tileLoop(columns.values, columns.size), tile], body, [
    statement,
  ]);
  // Rows that already lie along the sum are copied as they are, only to be scaled once.
  const plainLayout = [wrapped(placementOf(rows.values, statement.name), height), alongSum];
  const scaledTiles = scaled.reduce(
    (child, read): ScheduleTree => ({ kind: "pack", statement: statement.name, read, layout: plainLayout, child }),
    tiles,
  );
  const strips = under([tileLoop(rows.values, height)], copies(strided, rows, height, scaledTiles), [statement]);
  const sums = tileLimit(place, statement.name, innerRow) <= depth ? [] : [tileLoop(innerRow, depth)];
  const blocks = isEnclosed ? [] : [tileLoop(columns.values, width)];
  return under([...outer, ...blocks, ...sums], copies(shared, columns, width, strips), [statement]);
}

const mostCopies = 4;
/** Long enough to hide the load and store of the accumulators; a tile's rows of this length fit the first cache. */
const longestSum = 256;
const widestBlock = 1024;
const tilesPerStrip = 8;

function wrapped(value: Affine, extent: number): BufferDimension {
  return { index: value.mod(extent), extent: affineFormula(Affine.constant(extent)) };
}

/** The longest multiple of `unit` up to `limit`, or less where the whole span is shorter. */
function blockLength(span: number, limit: number, unit: number): number {
  return unit * Math.max(1, Math.min(Math.floor(limit / unit), Math.ceil(span / unit)));
}
