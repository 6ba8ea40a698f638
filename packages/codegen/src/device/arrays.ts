/**
 * The arrays of a device. Each is dense: the box around the cells that the region touches, whatever their strides or
 * row pointers in the program. The host's staging memory has the same layout.
 */
import { type Block, i64, type Value } from "@hedron/ir";
import type { Variable } from "@hedron/polyhedra";
import { arrayNamed, knownBehindGuard } from "@hedron/scop";
import type { Buffer } from "../ast/nodes.ts";
import { Decline } from "../decline.ts";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";
import { int64, no } from "../emit/writer.ts";
import { type Extent, extentOf, type Span } from "../guard/extents.ts";
import { boxesOf, type Use } from "../guard/footprint.ts";
import { lookUpsOf, Reach } from "../guard/look-ups.ts";

/** Cell s is number `origin` + Σ s[d]·strides[d]. */
export interface DeviceArray {
  readonly name: string;
  readonly cellBytes: number;
  readonly strides: readonly Integer[];
  readonly origin: Value;
  readonly bytes: Integer;
}

/** Of an array on the device, in bytes. */
export interface Stretch {
  readonly offset: Value;
  readonly bytes: Value;
}

/** The one byte that a kernel sets if the CPU must do the call. */
export const failureFlag = "(failure)";

/** The name of the bytes that the look-ups in an array can reach. */
export function tableOf(array: string): string {
  return `${array} (table)`;
}

/** One of those that the host binds for its copies. */
export function isOwnVariable(name: Variable): boolean {
  return name.startsWith("#");
}

/** No device has as much. */
const mostBytes = 1n << 40n;

/** A fixed reach beyond this is only that of a subscript's type. */
const widestTable = 1n << 28n;

/** The first subscript and their number, in each dimension. */
export type Sides = readonly { readonly first: Integer; readonly count: Integer }[];

export function extentAround(frame: Frame, uses: readonly Use[], rank: number): Extent {
  return extentOf(frame, boxesOf(uses, knownBehindGuard(frame.kernel.scop), "loose"), rank);
}

export function sidesOf({ integers }: Frame, { touched, sides }: Extent): Sides {
  return sides.map(({ first, last }) => {
    const count = integers.extremum("max", integers.add(integers.subtract(last, first), constant(1)), constant(0));
    return { first: integers.select(touched, first, constant(0)), count: integers.select(touched, count, constant(0)) };
  });
}

/** `tooLarge` is where a call goes that no device could hold. */
export function denseArray(frame: Frame, name: string, cellBytes: number, sides: Sides, tooLarge: Block): DeviceArray {
  const { writer, integers } = frame;
  const strides: Integer[] = [];
  let cells = constant(1);
  for (const { count } of sides.toReversed()) {
    strides.unshift(cells);
    cells = integers.multiply(cells, count);
    writer.require(integers.atMost(cells, constant(mostBytes / BigInt(cellBytes))), tooLarge);
    cells = integers.narrowed(cells, 0n, mostBytes);
  }
  const lead = sides.reduce(
    (sum, { first }, d) => integers.add(sum, integers.multiply(first, strides[d])),
    constant(0),
  );
  const origin = integers.wrapped(integers.subtract(constant(0), lead));
  return { name, cellBytes, strides, origin, bytes: integers.multiply(cells, constant(cellBytes)) };
}

export function arrayForBuffer(frame: Frame, { name, cellBytes, extents }: Buffer, tooLarge: Block): DeviceArray {
  const { integers } = frame;
  const counts = extents.map((extent) => integers.extremum("max", integers.formula(extent), constant(0)));
  const sides = counts.map((count) => ({ first: constant(0), count }));
  return denseArray(frame, name, Math.ceil(cellBytes), sides, tooLarge);
}

/** From the first cell of a box to its last, within the array. */
export function stretchOf(frame: Frame, array: DeviceArray, extent: Extent): Stretch {
  const { writer, integers } = frame;
  const sides = sidesOf(frame, extent);
  const offsetOf = (corner: readonly Integer[]): Integer => {
    const origin = integers.from(array.origin, true);
    const cell = corner.reduce(
      (sum, value, d) => integers.add(sum, integers.multiply(value, array.strides[d])),
      origin,
    );
    return integers.from(writer.binary("mul", integers.wrapped(cell), int64(array.cellBytes)), true);
  };
  const clamped = (value: Integer, least: Integer): Integer =>
    integers.extremum("min", integers.extremum("max", value, least), array.bytes);
  const start = clamped(offsetOf(sides.map(({ first }) => first)), constant(0));
  const last = offsetOf(extent.sides.map((side) => side.last));
  const end = clamped(integers.add(last, constant(array.cellBytes)), start);
  const bytes = integers.select(extent.touched, integers.subtract(end, start), constant(0));
  return { offset: integers.wrapped(start), bytes: integers.wrapped(bytes) };
}

/** The bytes that the look-ups in `array` can reach, and their address. They keep their alignment on the device. */
export function tableFor(frame: Frame, array: string, tooLarge: Block): { table: DeviceArray; start: Value } {
  const { writer, integers, kernel } = frame;
  const { storage } = arrayNamed(kernel.scop, array);
  if (storage.kind !== "memory" || storage.base.kind !== "input") throw new Decline("a table has no single address");
  const base = frame.valueFor(`input ${storage.base.name}`);
  const address = writer.cast("ptrtoint", base, i64);
  const reach = new Reach(frame, "values", knownBehindGuard(kernel.scop), tooLarge);
  const spans = lookUpsOf({ ...kernel.scop, inputs: [] }, array).map((lookUp) => reach.span(lookUp, base));
  const isVast = ({ length }: Span): boolean => length.kind === "integer" && length.value > widestTable;
  if (reach.isUnbounded || spans.some(isVast)) throw new Decline("a table is read at addresses without bounds");
  let [isTouched, low, high] = [no, int64(0), int64(0)];
  for (const { touched, start, length } of spans) {
    const from = writer.binary("sub", start, address);
    const widened = (kind: string, old: Value, own: Value): Value =>
      writer.select(touched, writer.select(isTouched, writer.intrinsic(kind, [old, own]), own), old);
    [low, high] = [widened("llvm.smin", low, from), widened("llvm.smax", high, writer.binary("add", from, length))];
    isTouched = writer.any([isTouched, touched]);
  }
  const lead = writer.select(isTouched, writer.binary("and", writer.binary("add", address, low), int64(7)), int64(0));
  const first = integers.from(writer.binary("sub", low, lead), true);
  const count = integers.extremum("max", integers.subtract(integers.from(high, true), first), constant(0));
  const table = denseArray(frame, tableOf(array), 1, [{ first, count }], tooLarge);
  return { table, start: writer.offset(base, first.value) };
}
