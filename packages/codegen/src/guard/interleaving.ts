/**
 * Overlap tests for arrays whose ranges of addresses interleave. Modulo a period, the strides that are multiples of it
 * vanish, and each array covers an arc of a circle. The arrays are apart if their arcs are.
 */
import type { Value } from "@hedron/ir";
import { abs } from "@hedron/polyhedra";
import { arrayNamed, constantOf, type Formula } from "@hedron/scop";
import { layoutOf } from "../emit/addresses.ts";
import type { Frame } from "../emit/frame.ts";
import { constant, type Integer } from "../emit/integers.ts";
import { int64 } from "../emit/writer.ts";
import { constantFormula } from "../formulas.ts";
import { byteRange, type Extent, type Span } from "./extents.ts";

export interface Footprint {
  readonly array: string;
  readonly extent: Extent;
  readonly span: Span;
}

/** Two blocks of one matrix, or two sections of one array. The period is the greater of their outermost strides. */
export function areSideBySide(frame: Frame, first: Footprint, second: Footprint): Value {
  const { writer, integers } = frame;
  const pitches = [first, second].map(({ array }) =>
    integers.magnitude(integers.formula(layoutOf(frame.kernel, array).strides[0] ?? constantFormula(0))),
  );
  const period = integers.extremum("max", integers.extremum("max", pitches[0], pitches[1]), constant(1));
  // Without its outermost dimension a range starts in the same place, modulo that stride, and is shorter.
  const [a, b] = [first, second].map(
    (
      {
        extent: {
          sides: [side],
        },
        span,
      },
      k,
    ) => {
      const covered = side ? integers.multiply(pitches[k], integers.subtract(side.last, side.first)) : constant(0);
      const dropped = integers.select(integers.atMost(period, pitches[k]), covered, constant(0));
      return { start: span.start, length: writer.binary("sub", span.length, integers.wrapped(dropped)) };
    },
  );
  const size = integers.wrapped(integers.extremum("min", period, constant(longestPeriod)));
  const [from, to] = [a, b].map(({ start }) => writer.binary("urem", start, size));
  const ahead = writer.binary(
    "add",
    writer.binary("sub", to, from),
    writer.select(writer.compare("ult", to, from), size, int64(0)),
  );
  return writer.all([
    integers.atMost(period, constant(longestPeriod)),
    writer.compare("ule", a.length, ahead),
    writer.compare("ule", b.length, writer.binary("sub", size, ahead)),
  ]);
}

const longestPeriod = 1n << 62n;

/** Two fields of one array of structures, which have one base. Any constant stride may be the structure's size. */
export function areDifferentFields(frame: Frame, first: Footprint, second: Footprint): Value {
  const { writer, integers, kernel } = frame;
  const strides = [first, second].flatMap(({ array }) => layoutOf(kernel, array).strides);
  const smallest = arrayNamed(kernel.scop, first.array).cellBytes + arrayNamed(kernel.scop, second.array).cellBytes;
  const sizes = new Set(strides.map((stride) => abs(constantOf(stride) ?? 0n)).filter((size) => size >= smallest));
  const areApartModulo = (size: bigint): Value => {
    const [a, b] = [first, second].map((field) => arcOf(frame, field, size));
    const distance = integers.subtract(b.start, a.start);
    const ahead = integers.subtract(distance, integers.multiply(integers.floorDivide(distance, size), constant(size)));
    return writer.all([
      integers.atMost(a.length, ahead),
      integers.atMost(integers.add(ahead, b.length), constant(size)),
    ]);
  };
  return writer.any([...sizes].map(areApartModulo));
}

function arcOf(frame: Frame, { array, extent }: Footprint, size: bigint): { start: Integer; length: Integer } {
  const { offset, strides } = layoutOf(frame.kernel, array);
  const [start, ...steps] = [offset, ...strides].map((bytes) => (isMultiple(bytes, size) ? constantFormula(0) : bytes));
  const [low, high] = byteRange(frame, extent, start, steps, arrayNamed(frame.kernel.scop, array).cellBytes);
  return { start: low, length: frame.integers.subtract(high, low) };
}

/** May miss that it is. */
function isMultiple(formula: Formula, size: bigint): boolean {
  if (formula.kind === "affine")
    return (
      formula.value.constant % size === 0n && formula.value.terms.every(({ coefficient }) => coefficient % size === 0n)
    );
  const multiples = formula.operands.filter((operand) => isMultiple(operand, size));
  return multiples.length >= (formula.kind === "product" ? 1 : formula.operands.length);
}
