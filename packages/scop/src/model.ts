import type { Instruction, ReplaceRegion, Type, Value } from "@hedron/ir";
import type { Affine, IntegerSet, Polyhedron, Variable } from "@hedron/polyhedra";
import type { Access, Expression } from "./expression.ts";
import type { Formula, Test } from "./formula.ts";

/**
 * The model of a region: statements that each write one cell, in a stated order. Where the context and the
 * assumptions hold, running them has the effect of the region, and two accesses touch the same memory
 * only if they name the same array with equal subscripts (or if neither array is written).
 */
export interface Scop {
  /** In evaluation order. */
  readonly inputs: readonly Input[];
  readonly parameters: readonly Parameter[];
  /** What is known of the parameters on entry, without a test. It omits the ranges of their types. */
  readonly context: Polyhedron;
  /** Tested at run time; if one fails, the original loops run. */
  readonly assumptions: readonly Assumption[];
  readonly arrays: readonly ScopArray[];
  readonly statements: readonly Statement[];
  /**
   * Writes that no longer run because they store what the cell holds, or go to a buffer instead. That rests on the
   * assumptions, whose tests therefore still count these cells as written.
   */
  readonly idleWrites?: readonly Statement[];
  /** The arrays in memory that nothing reads after the region. */
  readonly privateArrays?: readonly string[];
  /** Absent from a model that was read from text. */
  readonly site?: Site;
}

/** Where the region lies in its function. */
export interface Site extends Pick<ReplaceRegion, "start" | "end" | "blocks" | "fusedProducts" | "roundedProducts"> {
  /** The terminator of the header of each outermost loop, in execution order: remarks take their locations. */
  readonly nests: readonly Instruction[];
  /** Values used after the region, each the final content of a temporary of rank 0. */
  readonly liveOuts: readonly { readonly instruction: Instruction; readonly array: string }[];
}

/** A value that is the same throughout the region. */
export interface Input {
  readonly name: string;
  readonly type: Type;
  readonly source:
    | { readonly kind: "host"; readonly value: Value }
    /** From earlier inputs and cells that the region leaves alone. Evaluated only `when` that cannot fault; else zero. */
    | { readonly kind: "computed"; readonly value: Expression; readonly when: IntegerSet }
    /** The length in bytes of all these rows. If they differ or are empty, the original loops run. */
    | { readonly kind: "rowLength"; readonly rows: readonly RowRange[] }
    /** Whether the `i1` is true, on entry, at some point of `domain`. If no earlier scan is true, the original reads these cells. */
    | {
        readonly kind: "scan";
        readonly value: Expression;
        readonly domain: Polyhedron;
        /** The original reads the same cells whatever the answer, so the search can wait for the tests of rows. */
        readonly isInert?: true;
      }
    /** The greatest of 1 and the `i64`'s values on entry over `domain`, where the original reads these cells. */
    | { readonly kind: "greatest"; readonly value: Expression; readonly domain: Polyhedron }
    /** The address of a table of `i64`. Entry k is the sum of the first k values, on entry, along a domain of one counter. */
    | { readonly kind: "runningSums"; readonly value: Expression; readonly domain: Polyhedron };
}

/**
 * Rows that, like a `std::vector`, hold pointers to their start and end. Row k, for 0 ≤ k < count, has the first at
 * the input `table` plus offset + k·step bytes, and the second `gap` bytes on. The region leaves both alone.
 */
export interface RowRange {
  readonly table: string;
  readonly offset: Affine;
  readonly step: bigint;
  readonly count: Affine;
  readonly gap: bigint;
  /** Outside this set the original might not read the pointers, and it runs instead. */
  readonly when: IntegerSet;
}

/** The variable that stands for an integer input, read as signed or unsigned. */
export interface Parameter {
  readonly name: Variable;
  readonly input: string;
  readonly signed: boolean;
}

export interface ScopArray {
  readonly name: string;
  readonly rank: number;
  /** The size of a cell. Reads and writes of several types may share it. */
  readonly cellBytes: number;
  readonly storage: Memory | Temporary;
  /** In the original loops, LLVM cannot tell that the innermost one walks over adjacent cells. */
  readonly isObscure?: boolean;
}

/** The program's memory: cell `s` lies at base + offset + Σ s[d]·strides[d], in bytes. */
export interface Memory {
  readonly kind: "memory";
  readonly base:
    | { readonly kind: "input"; readonly name: string }
    /** A row pointer, read from the array `table` at this array's leading subscripts, whose strides are zero. */
    | { readonly kind: "rows"; readonly table: string };
  readonly offset: Formula;
  readonly strides: readonly Formula[];
  /** Of every cell, in bytes. */
  readonly alignment: number;
}

/**
 * Storage of our own, for an SSA value, its expansion, or a buffer that the loops allocate. One of rank 0 is a local variable;
 * any other gets its layout from a `local` node of the schedule tree.
 */
export interface Temporary {
  readonly kind: "temporary";
  readonly type: Type;
  /** Set for a buffer, which the original allocates in each iteration of `depth` loops. */
  readonly allocation?: { readonly depth: number; readonly isOnHeap: boolean };
}

export type Assumption = { readonly reason: string } & (
  | { readonly kind: "holds"; readonly test: Test }
  /**
   * The memory that the region touches through one array is apart from what it touches through the other.
   * `tagsDiffer` is set where alias tags suggest as much, without proving it.
   */
  | { readonly kind: "disjoint"; readonly arrays: readonly [string, string]; readonly tagsDiffer?: boolean }
  /** Different subscripts that the region uses name cells that do not overlap. */
  | { readonly kind: "oneToOne"; readonly array: string }
);

/** `if (predicate) write = value`, for each point of the domain. All reads come before the write. */
export interface Statement {
  readonly name: string;
  /**
   * The place in the original order, one entry longer than the statement is deep. Instance (i0, i1, …) runs
   * at time (position[0], i0, position[1], i1, …), compared lexicographically. Two statements have the same
   * position only if their domains are disjoint.
   */
  readonly position: readonly number[];
  /** Over `counter(0)`, `counter(1)`, … and the parameters; bounded. A union is several statements. */
  readonly domain: Polyhedron;
  readonly write: Access;
  readonly value: Expression;
  /** A data-dependent `i1`. Where it is false, nothing is written and `value` is not evaluated. */
  readonly predicate?: Expression;
  /** The instances of all such statements keep their order, as scatters must, and calls that may set different `errno` values. */
  readonly ordered?: boolean;
  /** Set if the statement is `write = write ⊕ x` and any order of the operands gives the same bits: ⊕'s opcode or callee. */
  readonly reduction?: string;
  /** So many of its outer loops lead to blocks that the planner has made. The search keeps them, and begins inside. */
  readonly keptLoops?: number;
  readonly origin?: Instruction;
}
