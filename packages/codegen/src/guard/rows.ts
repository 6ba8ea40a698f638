/**
 * The overlap test for arrays behind row pointers.
 *
 * One pass over the rows settles the usual case: each array's rows rise or fall, and the arrays lie in stretches of
 * their own. Otherwise, as when rows were allocated in turns or have been swapped, all rows are sorted by address.
 * Only the row pointers that the original loads are loaded.
 */
import { type Block, ptr, type Value, zeroOf } from "@hedron/ir";
import { Affine, equal, IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { accessKey, arrayNamed, type Expression, rewriteBody, type Scop } from "@hedron/scop";
import { baseOf, layoutOf, plainRowLoader } from "../emit/addresses.ts";
import type { Frame } from "../emit/frame.ts";
import { allocate, release } from "../emit/runtime.ts";
import { type Cell, int64, no, yes } from "../emit/writer.ts";
import { areApart, byteRange, extentOf, forEachPoint, isOneToOne, type Span, spanOf } from "./extents.ts";
import { type Box, boxesOf, type Use, usesOf } from "./footprint.ts";
import { intervalBytes, intervalsAreApart, storeInterval } from "./intervals.ts";
import { searchForUse } from "./used-rows.ts";

/** One array that must be one-to-one, or two that must be apart. */
export type Claim = readonly [string] | readonly [string, string];

export interface RowSetting {
  readonly context: Polyhedron;
  readonly fallback: Block;
}

/** Bounds the memory that sorting takes. */
const mostSortedRows = 1 << 22;

/** The claims are about arrays behind row pointers. Gives the stretch of memory that holds the rows of each. */
export function requireRowsApart(frame: Frame, claims: readonly Claim[], setting: RowSetting): Map<string, Span> {
  const { writer, kernel } = frame;
  const isOneToOneClaimed = (array: string): boolean =>
    claims.some((claim) => claim.length === 1 && claim[0] === array);
  const pieces = new Map(
    [...new Set(claims.flat())].map((array) => [array, piecesOf(frame, array, setting, isOneToOneClaimed(array))]),
  );
  const count = writer.cell(int64(0), "rows");
  const surveys = new Map(
    [...pieces].map(([array, forEach]) => [array, survey(frame, forEach, count, setting.fallback)]),
  );
  const plainly = claims.map((claim) => {
    const [first, second] = claim.flatMap((array) => surveys.get(array) ?? []);
    return second === undefined ? first.isMonotonic : areApart(frame, first.hull, second.hull);
  });
  const hulls = new Map([...surveys].map(([array, { hull }]) => [array, hull]));
  if (!kernel.target.hasScratchMemory) {
    writer.require(writer.all(plainly), setting.fallback);
    return hulls;
  }
  writer.when(writer.not(writer.all(plainly)), () => {
    const total = count.get();
    writer.require(writer.compare("ule", total, int64(mostSortedRows)), setting.fallback);
    const bytes = writer.binary("mul", total, int64(intervalBytes));
    const block = allocate(frame, writer.binary("mul", bytes, int64(2)));
    writer.require(writer.compare("ne", block, zeroOf(ptr)), setting.fallback);
    const exclusive = exclusiveArrays(kernel.scop, claims);
    count.set(int64(0));
    for (const [array, forEach] of pieces) {
      forEach((span) => {
        const index = count.get();
        storeInterval(writer, block, index, span, exclusive.has(array));
        count.set(writer.binary("add", index, int64(1)));
      });
    }
    const apart = intervalsAreApart(frame, block, writer.offset(block, bytes), total);
    release(frame, block);
    writer.require(apart, setting.fallback);
  });
  return hulls;
}

export function holdsForAllRows(frame: Frame, array: string, test: (row: Span) => Value, setting: RowSetting): Value {
  const { writer } = frame;
  const holds = writer.cell(yes);
  piecesOf(frame, array, setting, false)((row) => holds.set(writer.all([holds.get(), test(row)])));
  return holds.get();
}

/** The arrays whose rows may overlap nothing at all: enough of them that every claim follows. */
function exclusiveArrays({ statements }: Scop, claims: readonly Claim[]): Set<string> {
  const written = new Set(statements.map(({ write }) => write.array));
  return new Set(claims.map((claim) => claim.find((array) => written.has(array)) ?? claim[0]));
}

/** Emits `visit` for each row that an array touches. */
type Pieces = (visit: (span: Span) => void) => void;

function piecesOf(frame: Frame, array: string, { context, fallback }: RowSetting, oneToOne: boolean): Pieces {
  const { writer, kernel } = frame;
  const { scop } = kernel;
  const { base, offset, strides } = layoutOf(kernel, array);
  if (base.kind !== "rows") throw new Error(`${array} has no rows`);
  const { rank, cellBytes } = arrayNamed(scop, array);
  const leading = arrayNamed(scop, base.table).rank;
  const row = Array.from({ length: leading }, (_, d) => `#row${d}`);
  const inRow = ({ domain, counters, subscripts }: Use): Use => ({
    domain: domain.and(...row.map((name, d) => equal(Affine.variable(name), subscripts[d]))),
    counters,
    subscripts: subscripts.slice(leading),
  });
  const uses = usesOf(scop, array);
  const boxes = boxesOf(uses.map(inRow), context, "exact");
  const surelyLoaded = boxesOf(
    usesOf(withRowReads(scop, base.table), base.table, "surely").map(inRow),
    context,
    "exact",
  );
  const isSure = whenAny(boxes).intersect(context).isSubsetOf(whenAny(surelyLoaded));
  const isLoaded = isSure ? () => yes : searchForUse(frame, array, row, { context, fallback });
  const rowBoxes = boxesOf(
    uses.map((use) => ({ ...use, subscripts: use.subscripts.slice(0, leading) })),
    context,
    "loose",
  );
  const visitRow = (visit: (span: Span) => void): void => {
    const extent = extentOf(frame, boxes, rank - leading);
    writer.when(isSure ? extent.touched : writer.choose(extent.touched, isLoaded, () => no), () => {
      if (oneToOne) writer.require(isOneToOne(frame, extent, strides.slice(leading), cellBytes), fallback);
      const pointer = baseOf(frame, { array, subscripts: row.map(Affine.variable) }, plainRowLoader(frame));
      visit(spanOf(frame, yes, pointer, byteRange(frame, extent, offset, strides.slice(leading), cellBytes), fallback));
    });
  };
  return (visit) => forEachPoint(frame, extentOf(frame, rowBoxes, leading), row, () => visitRow(visit));
}

/**
 * Each read through the table becomes a read of its row pointer, one node for each row. A row then counts as surely
 * loaded if both arms of a condition use it, even at different cells.
 */
function withRowReads(scop: Scop, table: string): Scop {
  const { rank } = arrayNamed(scop, table);
  const pointers = new Map<string, Expression>();
  const toPointer = (node: Expression): Expression => {
    if (node.kind !== "read") return node;
    const { storage } = arrayNamed(scop, node.access.array);
    if (storage.kind !== "memory" || storage.base.kind !== "rows" || storage.base.table !== table) return node;
    const access = { array: table, subscripts: node.access.subscripts.slice(0, rank) };
    const pointer = pointers.get(accessKey(access)) ?? { kind: "read", type: ptr, access };
    pointers.set(accessKey(access), pointer);
    return pointer;
  };
  return { ...scop, statements: scop.statements.map((statement) => rewriteBody(statement, toPointer)) };
}

function whenAny(boxes: readonly Box[]): IntegerSet {
  return boxes.reduce((all, { when }) => all.union(when), IntegerSet.empty);
}

/** The pieces are apart if each lies wholly above, or wholly below, all that came before it. */
function survey(frame: Frame, forEach: Pieces, count: Cell, fallback: Block): { hull: Span; isMonotonic: Value } {
  const { writer } = frame;
  const [lowest, highest, touched, isMonotonic] = [int64(-1), int64(0), no, yes].map((initial) => writer.cell(initial));
  forEach(({ start, length }) => {
    const end = writer.binary("add", start, length);
    writer.require(writer.compare("uge", end, start), fallback);
    const isOutside = writer.any([
      writer.compare("uge", start, highest.get()),
      writer.compare("ule", end, lowest.get()),
    ]);
    isMonotonic.set(writer.all([isMonotonic.get(), isOutside]));
    lowest.set(writer.intrinsic("llvm.umin", [lowest.get(), start]));
    highest.set(writer.intrinsic("llvm.umax", [highest.get(), end]));
    touched.set(yes);
    count.set(writer.binary("add", count.get(), int64(1)));
  });
  const start = lowest.get();
  const hull = { touched: touched.get(), start, length: writer.binary("sub", highest.get(), start) };
  return { hull, isMonotonic: isMonotonic.get() };
}
