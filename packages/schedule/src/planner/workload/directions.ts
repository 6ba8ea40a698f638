/** Steps through a statement's instances, and how its subscripts follow them. */
import type { Access } from "@hedron/scop";
import { slopesOf } from "../../analysis/rows.ts";

/** A change of each counter. */
export type Direction = readonly number[];

export function dot(slopes: readonly number[], direction: Direction): number {
  let sum = 0;
  for (let depth = 0; depth < slopes.length; depth++) sum += slopes[depth] * (direction[depth] ?? 0);
  return sum;
}

export function moves({ subscripts }: Access, direction: Direction): boolean {
  for (let d = 0; d < subscripts.length; d++) if (dot(slopesOf(subscripts[d]), direction) !== 0) return true;
  return false;
}

const units: Direction[][] = [];

/** One step of one of `length` counters, or of none for -1. */
export function unitDirection(length: number, counter: number): Direction {
  units[length] ??= Array.from({ length: length + 1 }, (_, own) =>
    Array.from({ length }, (_, depth) => (depth === own - 1 ? 1 : 0)),
  );
  return units[length][counter + 1];
}
