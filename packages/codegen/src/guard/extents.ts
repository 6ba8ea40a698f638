/** The memory that a footprint covers, computed at run time. */
import { type Block, i64, type Value } from "@hedron/ir";
import type { Variable } from "@hedron/polyhedra";
import type { Formula } from "@hedron/scop";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";
import { type LoopOptions, no } from "../emit/writer.ts";
import { defined } from "./definedness.ts";
import type { Box } from "./footprint.ts";

/** The least box around several. Its sides mean nothing unless `touched`. */
export interface Extent {
  readonly touched: Value;
  readonly sides: readonly { readonly first: Integer; readonly last: Integer }[];
}

/** `length` bytes from the address `start`, both `i64`. They mean nothing unless `touched`. */
export interface Span {
  readonly touched: Value;
  readonly start: Value;
  readonly length: Value;
}

/** No object is as large. */
const longestSpan = 1n << 61n;

export function extentOf({ writer, integers }: Frame, boxes: readonly Box[], rank: number): Extent {
  let extent: Extent = { touched: no, sides: new Array(rank).fill({ first: constant(0), last: constant(0) }) };
  for (const [index, { when, lower, upper }] of boxes.entries()) {
    const { touched, sides } = extent;
    const applies = integers.within(when);
    const widened = (kind: "min" | "max", old: Integer, bound: Formula): Integer => {
      const own = integers.formula(bound);
      return index === 0
        ? own
        : integers.select(applies, integers.select(touched, integers.extremum(kind, old, own), own), old);
    };
    extent = {
      touched: writer.any([touched, applies]),
      sides: sides.map(({ first, last }, d) => ({
        first: widened("min", first, lower[d]),
        last: widened("max", last, upper[d]),
      })),
    };
  }
  return extent;
}

/** Emits `visit` for each point of the box, with `names` bound to its coordinates. */
export function forEachPoint(
  { writer, integers }: Frame,
  { touched, sides }: Extent,
  names: readonly Variable[],
  visit: (point: readonly Value[]) => void,
  innermost: LoopOptions = {},
): void {
  const nest = (outer: readonly Value[]): void => {
    const depth = outer.length;
    if (depth === sides.length) {
      visit(outer);
      return;
    }
    const { first, last } = sides[depth];
    writer.loop(
      integers.wrapped(first),
      integers.wrapped(last),
      (value) => {
        integers.variables.set(names[depth], { value, low: first.low, high: last.high });
        nest([...outer, value]);
        integers.variables.delete(names[depth]);
      },
      depth === sides.length - 1 ? innermost : {},
    );
  };
  writer.when(touched, () => nest([]));
}

/** A stride of either sign reaches furthest at the two ends of its dimension. */
export function byteRange(
  { integers }: Frame,
  { sides }: Extent,
  offset: Formula,
  strides: readonly Formula[],
  cellBytes: number,
): [Integer, Integer] {
  let low = integers.formula(offset);
  let high = integers.add(low, constant(cellBytes));
  for (const [d, { first, last }] of sides.entries()) {
    const stride = integers.formula(strides[d]);
    const forward = integers.atMost(constant(0), stride);
    low = integers.add(low, integers.multiply(stride, integers.select(forward, first, last)));
    high = integers.add(high, integers.multiply(stride, integers.select(forward, last, first)));
  }
  return [low, high];
}

/** The bytes from base + low up to base + high. An absurd length takes the fallback. */
export function spanOf(
  frame: Frame,
  touched: Value,
  base: Value,
  [low, high]: readonly Integer[],
  fallback: Block,
): Span {
  const { writer, integers } = frame;
  const length = integers.subtract(high, low);
  writer.require(writer.any([writer.not(touched), integers.atMost(length, constant(longestSpan))]), fallback);
  const address = defined(frame, writer.cast("ptrtoint", base, i64), fallback);
  const start = writer.binary("add", address, integers.wrapped(low));
  return { touched, start, length: integers.wrapped(length) };
}

/** On the circle of addresses, each starts at or after the end of the other. This holds also if one wraps around. */
export function areApart({ writer }: Frame, a: Span, b: Span): Value {
  const clears = (first: Span, second: Span): Value =>
    writer.compare("uge", writer.binary("sub", second.start, first.start), first.length);
  return writer.any([writer.not(a.touched), writer.not(b.touched), writer.all([clears(a, b), clears(b, a)])]);
}

/**
 * Different subscripts name different bytes if each dimension that varies steps over all that the dimensions
 * with no larger a stride cover: |s_d| ≥ cell + Σ |s_e|·(last_e - first_e), over e ≠ d with |s_e| ≤ |s_d|.
 */
export function isOneToOne(
  { writer, integers }: Frame,
  { touched, sides }: Extent,
  strides: readonly Formula[],
  cellBytes: number,
): Value {
  const dimensions = sides.map(({ first, last }, d) => {
    const step = integers.magnitude(integers.formula(strides[d]));
    const width = integers.subtract(last, first);
    return { step, isFixed: integers.atMost(width, constant(0)), reach: integers.multiply(step, width) };
  });
  const separated = dimensions.map((own) => {
    const covered = dimensions
      .filter((other) => other !== own)
      .map(({ step, reach }) => integers.select(integers.atMost(step, own.step), reach, constant(0)))
      .reduce((a, b) => integers.add(a, b), constant(cellBytes));
    return writer.any([own.isFixed, integers.atMost(covered, own.step)]);
  });
  return writer.any([writer.not(touched), writer.all(separated)]);
}
