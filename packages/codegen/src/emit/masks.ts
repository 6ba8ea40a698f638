/** Which lanes are active. Masks stay symbolic for as long as possible, so that they can be compared. */
import { i1, intrinsicSuffix, type Value } from "@hedron/ir";
import { type Affine, atLeast } from "@hedron/polyhedra";
import { occursInFloor } from "../ast/bounds.ts";
import type { AffineMap } from "../ast/coordinates.ts";
import type { PointCondition } from "../ast/nodes.ts";
import type { Frame } from "./frame.ts";
import { combine, lane, lanesWhere } from "./lanes.ts";
import { no, truthOf, type Writer } from "./writer.ts";

/** The lanes in which all of `nonNegative` are so, and `data`, if present, is true. */
export interface Mask {
  readonly nonNegative: readonly Affine[];
  /** May be poison in the lanes that the rest excludes. */
  readonly data?: Value;
  /** Further conditions, which only floating-point operations heed: elsewhere the result is not used. */
  readonly wanted?: readonly Value[];
}

/** The lanes that are in any of the masks. */
export type MaskUnion = readonly Mask[];

export const everyLane: Mask = { nonNegative: [] };

export function isFull({ nonNegative, data }: Mask): boolean {
  return nonNegative.length === 0 && data === undefined;
}

/** The mask of one vector of a tile, or nothing if it is known to be empty. */
export function maskAt(conditions: readonly PointCondition[], at: AffineMap, lanes: number): Mask | undefined {
  const nonNegative: Affine[] = [];
  for (const { expression, shared } of conditions) {
    const value = at(expression);
    const own = value.minus(shared.terms);
    const isLinear = own.terms.every(({ atom }) => atom.key === lane) && !occursInFloor(own, lane);
    const ends = [own.constant, own.constant + own.coefficient(lane) * BigInt(lanes - 1)];
    const { least, greatest } = shared;
    if (isLinear && greatest !== undefined && ends.every((end) => greatest + end < 0n)) return undefined;
    if (!(isLinear && least !== undefined && ends.every((end) => least + end >= 0n))) nonNegative.push(value);
  }
  return { nonNegative };
}

/** Whether `condition ≥ 0` plainly follows from the mask. */
export function ensures({ nonNegative }: Mask, condition: Affine): boolean {
  return nonNegative.some((known) => condition.constant >= known.constant && condition.minus(known).isConstant);
}

/** Whether every lane of `inner` is plainly in `outer`. */
export function covers(outer: Mask, inner: Mask): boolean {
  const dataAgree = outer.data === undefined || outer.data === inner.data;
  return dataAgree && outer.nonNegative.every((condition) => ensures(inner, condition));
}

/** The conditions on which all lanes agree. */
export function uniformPart({ nonNegative }: Mask): Mask {
  return { nonNegative: nonNegative.filter((value) => !value.mentions(lane)) };
}

export function united(union: MaskUnion, mask: Mask): MaskUnion {
  if (union.some((other) => covers(other, mask))) return union;
  return [...union.filter((other) => !covers(mask, other)), mask];
}

export function restricted(writer: Writer, mask: Mask, condition: Value): Mask {
  return { ...mask, data: mask.data ? both(writer, mask.data, condition) : condition };
}

export function wanting(mask: Mask, condition: Value): Mask {
  return truthOf(condition) ? mask : { ...mask, wanted: [...(mask.wanted ?? []), condition] };
}

/** `first && second`, where `second` may be poison in the lanes in which `first` is false. */
export function both(writer: Writer, first: Value, second: Value): Value {
  const shaped = writer.shapedLike(first, second);
  return writer.select(first, shaped, writer.shapedLike(shaped, no));
}

/** An `i1` if all lanes agree, and otherwise a vector of them. */
export function maskValue(frame: Frame, union: MaskUnion, lanes: number): Value {
  const { writer } = frame;
  const values = union.map(({ nonNegative, data }) => {
    const affine = combine(
      writer,
      "all",
      nonNegative.map((value) => lanesWhere(frame, atLeast(value, 0), lanes)),
    );
    return data === undefined || truthOf(affine) === false ? affine : both(writer, affine, data);
  });
  return combine(writer, "any", values);
}

export function anyLane(writer: Writer, active: Value): Value {
  if (active.type.kind !== "vector") return active;
  const name = `llvm.vector.reduce.or.${intrinsicSuffix(active.type)}`;
  return writer.pure(name, [active], () => writer.ir.callNamed(name, i1, [active]));
}
