import { type Access, arrayNamed, type Scop } from "@hedron/scop";
import { slopesOf } from "../../analysis/rows.ts";
import { type Use, usesOf } from "../../analysis/storage/layout.ts";
import { memo } from "../../memo.ts";
import { type Direction, dot } from "./directions.ts";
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

/** Stands for any distance at which no two cells share a page. */
const farApart = 8192;

/** Where the cells of a region's arrays lie, at given sizes. */
export class Layouts {
  private readonly arrays = new Map<string, ArrayFacts>();
  private readonly byteSlopes = new Map<Access, readonly number[]>();

  constructor(
    private readonly scop: Scop,
    private readonly sizes: Sizes,
  ) {}

  array(name: string): ArrayFacts {
    return this.arrays.get(name) ?? memo(this.arrays, name, () => this.describe(name));
  }

  /** How many bytes the access moves in one step along the direction. */
  stepBytes(access: Access, direction: Direction): number {
    const slopes = this.byteSlopes.get(access) ?? memo(this.byteSlopes, access, () => this.bytesByCounter(access));
    return Math.abs(dot(slopes, direction));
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
