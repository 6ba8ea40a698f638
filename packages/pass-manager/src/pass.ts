/** What a plugin is made of: levels, passes and analyses. Levels and analyses are identified by their names. */
import type { Block, Edit, Instruction, IrFunction, Module } from "@hedron/ir";
import type { Preserved } from "./preserved.ts";

/** A kind of unit that passes run on: module, function, loop, or one that a plugin adds. */
export interface Level<Unit> {
  /** Also the name of its adaptor in pipeline text. */
  readonly name: string;
  /** Names a unit in logs and errors. */
  describe(unit: Unit): string;
}

/** A level whose units lie within those of another. */
export interface NestedLevel<Unit, Outer> extends Level<Unit> {
  readonly outer: Level<Outer>;
  outerUnit(unit: Unit): Outer;
  /** The units that an adaptor visits, in order. */
  units(outer: Outer, context: PassContext): readonly Unit[];
  /** The name of the outer level's analysis that owns this level's analyses. */
  readonly proxyName: string;
  /** The analysis that makes the units. When it is invalidated, so is the proxy and all that it owns. */
  readonly source?: Analysis<Outer, unknown>;
  /** Asked before each pass: the unit as it is now, or nothing if it is gone and its remaining passes are skipped. */
  refresh?(unit: Unit, context: PassContext): Unit | undefined;
  /**
   * The passes change the IR directly, so what they do not preserve is invalidated on the outer levels too. Without
   * this they may change only their unit's own data, and the IR by submitting edits.
   */
  readonly changesIr?: boolean;
}

export interface Analysis<Unit, Result> {
  readonly name: string;
  readonly level: Level<Unit>;
  readonly description?: string;
  /** Depends only on blocks and edges, so `Preserved.controlFlow` keeps it. */
  readonly controlFlowOnly?: boolean;
  /** The result is dropped along with any other that this asks for. */
  run(unit: Unit, context: PassContext): Result;
}

export interface Pass<Unit> {
  /** As written in pipeline text, parameters included. */
  readonly name: string;
  /** Runs even on `optnone` functions. */
  readonly required?: boolean;
  /** Called once for a module, before any pass runs. */
  initialize?(module: Module, context: PassContext): void;
  run(unit: Unit, context: PassContext): Preserved;
  /** Called once for a module, after all passes have run. */
  finalize?(module: Module, context: PassContext): void;
  /** Set by an adaptor. */
  readonly nested?: { readonly level: Level<unknown>; readonly passes: Pipeline<unknown> };
}

export type Pipeline<Unit> = readonly Pass<Unit>[];

export interface Remark {
  /** An `error` fails the compile once the pipeline has run. */
  readonly kind: "passed" | "missed" | "analysis" | "warning" | "error";
  /** What `-Rpass=` and `-pass-remarks=` match. */
  readonly pass: string;
  /** An identifier for optimization records. */
  readonly name?: string;
  readonly message: string;
  /** Gives the source location. A loop's header stands for the loop. */
  readonly at?: Instruction | Block | IrFunction;
}

export interface PassContext {
  /** The result of an analysis of this or any other level, computed if it is not cached. */
  get<Unit, Result>(analysis: Analysis<Unit, Result>, unit: Unit): Result;
  getCached<Unit, Result>(analysis: Analysis<Unit, Result>, unit: Unit): Result | undefined;
  remark(remark: Remark): void;
  /** Writes text as it is, with no added newline. */
  print(text: string, stream?: "stdout" | "stderr"): void;
  /**
   * Asks for a change to the current function; in `initialize`, `finalize` or a module pass, only for added
   * definitions. Edits take effect together when the current function-level pass or adaptor returns.
   */
  submit(edit: Edit): void;
  /** Runs passes on a unit, with instrumentation and invalidation. For adaptors. */
  runPasses<Unit>(level: Level<Unit>, passes: Pipeline<Unit>, unit: Unit): void;
}

export function isNested<Unit>(level: Level<Unit>): level is NestedLevel<Unit, unknown> {
  return "outer" in level;
}
