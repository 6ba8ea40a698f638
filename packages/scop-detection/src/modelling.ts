/** The analyses of one region. They call on each other: bounds are values, and values depend on trip counts. */
import type { Block, Instruction, Loop, Phi, Value } from "@hedron/ir";
import type { IntegerSet } from "@hedron/polyhedra";
import type { Check, Edge, Incoming, LoopRange, Reach } from "./control/edges.ts";
import type { Arithmetic } from "./evolution/arithmetic.ts";
import type { Invariants } from "./evolution/invariants.ts";
import type { Parameters } from "./evolution/parameters.ts";
import type { Premises } from "./evolution/premises.ts";
import type { Choice, Condition, Symbolic } from "./evolution/symbolic.ts";
import type { Names } from "./names.ts";
import type { Presumptions } from "./presumptions.ts";
import type { Region } from "./regions/region.ts";

export interface Modelling {
  readonly region: Region;
  /** The branches on data that are presumed always to go one way, and where to. */
  readonly presumedEdges: ReadonlyMap<Block, Block>;
  readonly presumed: Presumptions;
  readonly names: Names;
  readonly premises: Premises;
  readonly invariants: Invariants;
  readonly parameters: Parameters;
  readonly control: ControlFlow;
  readonly evolution: Evolution;
  readonly inductions: Inductions;
  readonly conditions: Conditions;
}

/** Where each block runs, as a set of counters and parameters. */
export interface ControlFlow {
  readonly checks: Check[];
  follow(): void;
  /** The blocks that may run, in program order and without the head. */
  liveBlocks(): Block[];
  isLive(block: Block): boolean;
  hasVisited(block: Block): boolean;
  reachOf(block: Block): Reach;
  /** A set that contains the block's domain, as far as that is known yet. */
  around(block: Block): IntegerSet;
  firstCountOf(loop: Loop): Symbolic | undefined;
  rangeOf(loop: Loop): LoopRange | undefined;
  edgesInto(block: Block): readonly Edge[];
  edge(from: Block, to: Block): Edge | undefined;
  edgesFrom(block: Block): Edge[];
  /** The phi's operands, except those on edges that are known to be dead. */
  possibleIncoming(phi: Phi): Incoming[];
  /** Whether counters and parameters alone tell which of the edges is taken. */
  areDisjoint(edges: readonly Edge[]): boolean;
}

/** Integers as functions of the counters. */
export interface Evolution {
  /** The value as code in `scope` sees it: the loops that have been left stand at their last iteration. */
  at(value: Value, scope: Loop | undefined): Symbolic | undefined;
  /** The value if the choices go that way. Without one, `open` is a further choice by data that it depends on. */
  supposing(
    choices: readonly Choice[],
    value: Value,
    scope: Loop | undefined,
  ): { value?: Symbolic; open?: Instruction };
  leave(inside: Symbolic, from: Block, scope: Loop | undefined): Symbolic | undefined;
  /** After new premises, under which a minimum or a choice may have only one case left. */
  reconsider(): void;
  /** Fails for now, because control flow has not been followed far enough. */
  tooEarly(): undefined;
  arithmetic(bits: number, block: Block): Arithmetic;
  /** The bytes that a `getelementptr` adds. */
  bytesOf(address: Value, scope: Loop | undefined): Symbolic | undefined;
  /** a - b in bytes, for pointers into one object. */
  pointerGap(a: Value, b: Value, scope: Loop | undefined): Symbolic | undefined;
}

/** The phis of loop headers as functions of the counters. */
export interface Inductions {
  valueOf(phi: Phi): Symbolic | undefined;
  /**
   * The first value of the loop's counter. The counter is the most used variable with a step of 1, or the negative of
   * one with a step of -1, so that bounds and subscripts read like the source. Otherwise it starts at 0.
   */
  firstCountOf(loop: Loop): Symbolic;
  /** The low bits of a counter that LLVM has widened with zeros although it may start below zero, if it is one. */
  beforeWidening(value: Value, bits: number, scope: Loop | undefined): Symbolic | undefined;
  /** The number of iterations before the current one. */
  elapsed(loop: Loop): Symbolic | undefined;
}

/** Truth values as sets of counters and parameters. */
export interface Conditions {
  /** Where control goes from a block to one of its successors, if that does not depend on data. */
  ofEdge(from: Block, to: Block): Condition | undefined;
  /** Where an `i1` that `user` sees is true. */
  of(value: Value, user: Block): Condition | undefined;
}
