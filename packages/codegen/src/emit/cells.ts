/** Telling the cells of two accesses apart, lane by lane, from their subscripts alone. */
import type { Access } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { lane, upTo } from "./lanes.ts";

/** In lane l, the subscript is symbolic + constant + step·l. */
interface Coordinate {
  /** The key of the symbolic part; absent if the lane is inside a floor. */
  readonly symbolic: string | undefined;
  readonly constant: bigint;
  readonly step: bigint;
  /** The range of constant + step·l. */
  readonly least: bigint;
  readonly greatest: bigint;
}

export class Cells {
  /** 1 if all lanes name the same cell. */
  readonly count: number;
  private readonly coordinates: readonly Coordinate[];

  constructor(
    readonly access: Access,
    lanes: number,
  ) {
    this.count = access.subscripts.some((subscript) => subscript.mentions(lane)) ? lanes : 1;
    this.coordinates = access.subscripts.map((subscript) => {
      const { constant } = subscript;
      const step = subscript.coefficient(lane);
      const last = constant + step * BigInt(lanes - 1);
      const symbolic = occursInFloor(subscript, lane) ? undefined : subscript.without(lane).minus(constant).key;
      return { symbolic, constant, step, least: step < 0n ? last : constant, greatest: step < 0n ? constant : last };
    });
  }

  /** One for each cell, equal only for the same cell; none if the subscripts are not linear in the lane. */
  keys(): string[] {
    if (this.coordinates.some(({ symbolic }) => symbolic === undefined)) return [];
    const keyAt = (index: number): string =>
      this.coordinates.map(({ symbolic, constant, step }) => `${symbolic}+${constant + step * BigInt(index)}`).join();
    return upTo(this.count).map((index) => `${this.access.array}[${keyAt(index)}]`);
  }

  /** False only if no cell is in both. */
  mayMeet(other: Cells): boolean {
    if (this.access.array !== other.access.array) return false;
    if (this.coordinates.some((own, dimension) => areApart(own, other.coordinates[dimension]))) return false;
    const comparable = this.comparableWith(other);
    return upTo(this.count).some((index) => matchingLane(comparable, index, other.count) !== undefined);
  }

  /** The lane of `other` that surely names this single cell. */
  laneIn(other: Cells): number | undefined {
    if (this.count > 1 || this.access.array !== other.access.array) return undefined;
    const comparable = this.comparableWith(other);
    return comparable.length === this.coordinates.length ? matchingLane(comparable, 0, other.count) : undefined;
  }

  private comparableWith(other: Cells): [Coordinate, Coordinate][] {
    return this.coordinates
      .map((own, dimension): [Coordinate, Coordinate] => [own, other.coordinates[dimension]])
      .filter(([a, b]) => a.symbolic !== undefined && a.symbolic === b.symbolic);
  }
}

/** Whether the ranges that two subscripts cover in their lanes are disjoint. */
function areApart(a: Coordinate, b: Coordinate): boolean {
  return a.symbolic !== undefined && a.symbolic === b.symbolic && (a.greatest < b.least || b.greatest < a.least);
}

/** A lane of the second coordinates, of `count`, in which all equal the first in lane `index`. */
function matchingLane(pairs: readonly [Coordinate, Coordinate][], index: number, count: number): number | undefined {
  const gap = ([a, b]: [Coordinate, Coordinate]): bigint => a.constant + a.step * BigInt(index) - b.constant;
  const moving = pairs.find(([, b]) => b.step !== 0n);
  const candidate = moving ? gap(moving) / moving[1].step : 0n;
  const fits =
    candidate >= 0n && candidate < BigInt(count) && pairs.every((pair) => gap(pair) === candidate * pair[1].step);
  return fits ? Number(candidate) : undefined;
}
