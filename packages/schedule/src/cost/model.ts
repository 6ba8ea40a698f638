import { type Access, arrayNamed, type Placement, type Scop, type Target } from "@hedron/scop";
import { memo } from "../memo.ts";
import { slopesOf } from "../rows.ts";
import { rowOfCell, type Use, usesOf } from "../storage.ts";
import { type Machine, machineOf } from "./machine.ts";
import type { Sizes } from "./sizes.ts";

export interface ArrayFacts {
  readonly cellBytes: number;
  /** Bytes from one value of each subscript to the next. */
  readonly strides: readonly number[];
  /** It lies in the program's memory, and no row pointer has to be loaded for an address. */
  readonly isFlat: boolean;
  /** Set for a temporary. */
  readonly temporaryUses?: readonly Use[];
}

/** A change of each counter. */
export type Direction = readonly number[];

/** Stands for any distance at which no two cells share a page. */
const farApart = 8192;

/** The machine, and the sizes assumed for one region. */
export class CostModel {
  readonly machine: Machine;
  private readonly arrays = new Map<string, ArrayFacts>();
  private readonly byteSlopes = new Map<Access, readonly number[]>();
  private readonly privacy = new Map<Placement, Map<string, boolean>>();

  constructor(
    private readonly scop: Scop,
    readonly sizes: Sizes,
    target: Target,
    readonly hasThreads: boolean,
  ) {
    this.machine = machineOf(target);
  }

  array(name: string): ArrayFacts {
    return this.arrays.get(name) ?? memo(this.arrays, name, () => this.describe(name));
  }

  /** How many bytes the access moves in one step along the direction. */
  stepBytes(access: Access, direction: Direction): number {
    const slopes = this.byteSlopes.get(access) ?? memo(this.byteSlopes, access, () => this.bytesByCounter(access));
    return Math.abs(dot(slopes, direction));
  }

  /** Whether each cell of the temporary is used under only one value of the row. */
  isPrivateTo(row: Placement, temporary: string): boolean {
    const answers = memo(this.privacy, row, () => new Map());
    return memo(answers, temporary, () => rowOfCell(row, this.array(temporary).temporaryUses ?? []) !== undefined);
  }

  private bytesByCounter({ array, subscripts }: Access): number[] {
    const { strides } = this.array(array);
    const slopes = subscripts.map(slopesOf);
    return Array.from({ length: Math.max(0, ...slopes.map(({ length }) => length)) }, (_, depth) =>
      slopes.reduce((sum, each, d) => sum + (each[depth] ?? 0) * strides[d], 0),
    );
  }

  private describe(name: string): ArrayFacts {
    const { storage, cellBytes, rank } = arrayNamed(this.scop, name);
    if (storage.kind === "temporary") {
      const strides = Array.from({ length: rank }, (_, d) => cellBytes * farApart ** (rank - 1 - d));
      return { cellBytes, strides, isFlat: false, temporaryUses: usesOf(this.scop.statements, name) };
    }
    return {
      cellBytes,
      isFlat: storage.base.kind === "input",
      strides: storage.strides.map((stride, d) => this.sizes.valueOf(stride) || farApart * (rank - d)),
    };
  }
}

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
