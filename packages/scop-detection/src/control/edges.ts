/** What following the control flow finds out. */
import type { Block, Instruction, Value } from "@hedron/ir";
import type { Affine, IntegerSet, Polyhedron, Variable } from "@hedron/polyhedra";

/** When code runs. If that also depends on data, it runs on only part of its domain. */
export interface Reach {
  readonly domain: IntegerSet;
  /** The earliest block that runs under the same condition on data, if there is such a condition. */
  readonly guarded?: Block;
}

/** An edge that may be taken. One that leaves a loop has its domain in the counters outside that loop. */
export interface Edge extends Reach {
  readonly from: Block;
  readonly to: Block;
  /** The branch at `from` decides by data. */
  readonly isDataDependent: boolean;
}

export interface Incoming {
  readonly from: Block;
  readonly value: Value;
}

export interface LoopRange {
  /** Over the outer counters: where the loop is entered, and its last count there. */
  readonly entry: IntegerSet;
  readonly last: readonly Bound[];
  /** The iterations. */
  readonly domain: IntegerSet;
  /** The domain of an edge from an exiting block whose own domain is given. */
  domainOf(from: Block, to: Block, reached: IntegerSet): IntegerSet;
}

export interface Bound {
  readonly where: Polyhedron;
  readonly value: Affine;
}

export interface Check {
  readonly branch: Instruction;
  /** The parameters that decide it, if the known premises imply that it passes. */
  readonly parameters: readonly Variable[] | undefined;
  /** Set for a check on data, which the guard must make ahead of the nest: where it goes if it fails. */
  readonly failure?: Block;
}
