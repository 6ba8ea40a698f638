import { type Access, arrayNamed, type Scop, type Target } from "@hedron/scop";
import { slopesOf } from "../rows.ts";
import { type Use, usesOf } from "../storage.ts";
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

  constructor(
    private readonly scop: Scop,
    readonly sizes: Sizes,
    target: Target,
    readonly hasThreads: boolean,
  ) {
    this.machine = machineOf(target);
  }

  array(name: string): ArrayFacts {
    const facts = this.arrays.get(name) ?? this.describe(name);
    this.arrays.set(name, facts);
    return facts;
  }

  /** How many bytes the access moves in one step along the direction. */
  stepBytes(access: Access, direction: Direction): number {
    const { strides } = this.array(access.array);
    const bytes = access.subscripts.reduce((sum, value, d) => sum + dot(slopesOf(value), direction) * strides[d], 0);
    return Math.abs(bytes);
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

export function moves(access: Access, direction: Direction): boolean {
  return access.subscripts.some((value) => dot(slopesOf(value), direction) !== 0);
}
