/**
 * Edits: what a pass asks its host to do to a function. They are plain data that names the host's values by object.
 * `applyEdits` carries them out in TypeScript; the bridge turns them into integers and carries them out in LLVM.
 *
 * The edits of one function are stated against the same, unedited, function and compose: a live-out of one
 * replacement may be an argument of the next, and the end of one may be the start of the next. A replacement
 * may also lie within an earlier one, and then changes the original code that the earlier one falls back to.
 */
import type { Block, Instruction, Metadata, Module, Value } from "../core/graph.ts";

export type RegionStart =
  | { readonly kind: "before"; readonly instruction: Instruction }
  | { readonly kind: "edge"; readonly from: Block; readonly to: Block };

export type RegionEnd =
  /** Not a phi, and in a block all of whose paths come through the region. */
  | { readonly kind: "before"; readonly instruction: Instruction }
  /** The region's edges into `to`, which may have other predecessors. Each phi of `to` is a live-out. */
  | { readonly kind: "edges"; readonly to: Block };

/**
 * At `start`, call `i1 entry(arguments…, one pointer per live-out)`. If it returns true, load the live-outs and go
 * on at `end`; otherwise run the original region, whose loops get the property `optimizedLoopProperty`.
 */
export interface ReplaceRegion {
  readonly kind: "replace-region";
  readonly start: RegionStart;
  readonly end: RegionEnd;
  readonly blocks: readonly Block[];
  /** Holds `entry`, and any further functions, declarations, globals, constructors and destructors. */
  readonly kernel: Module;
  readonly entry: string;
  /**
   * A function `void(ptr)` of the kernel, to be called at `end` whichever loops have run. The entry then takes one more
   * pointer, to two `i64` that it fills for this function.
   */
  readonly epilogue?: string;
  readonly arguments: readonly Value[];
  /** The region's instructions that are used after it, and the phis of `end.to`. */
  readonly liveOuts: readonly Instruction[];
  /**
   * The IR text of modules that define what the kernel declares, each after those that it needs. Their `linkonce`
   * definitions join the host once, and keep their own attributes.
   */
  readonly libraries?: readonly string[];
  /** The kernel calls a runtime, so the host function loses `memory`, `nofree`, `nosync` and the like. */
  readonly addsCalls: boolean;
  /** Each `fmul` of the host whose users, through `fneg`, are sums that become `llvm.fma`, as they are in the kernel. */
  readonly fusedProducts?: readonly Instruction[];
  /** Each `fmul` of the host that loses the flag `contract`. */
  readonly roundedProducts?: readonly Instruction[];
}

/** Changes the `llvm.loop` node on each latch of the loop at `header`. */
export interface SetLoopMetadata {
  readonly kind: "set-loop-metadata";
  readonly header: Block;
  /** Each is a tuple that starts with a name, and replaces the property of that name. See `loopProperty`. */
  readonly properties: readonly Metadata[];
  /** Names of properties to drop. */
  readonly remove?: readonly string[];
  /** Puts these instructions in a new access group, and names that in `llvm.loop.parallel_accesses`. */
  readonly parallelAccesses?: readonly Instruction[];
}

/** Moves `before` and what follows it to a new block. */
export interface SplitBlock {
  readonly kind: "split-block";
  readonly before: Instruction;
  readonly name?: string;
}

/** Adds the functions, globals, constructors and destructors of `module`, as for a kernel. */
export interface AddDefinitions {
  readonly kind: "add-definitions";
  readonly module: Module;
}

export type Edit = ReplaceRegion | SetLoopMetadata | SplitBlock | AddDefinitions;

/** The `llvm.loop` property of a fallback loop or a generated one: it is not to be optimized again. */
export const optimizedLoopProperty = "hedron.optimized";

/** The string attribute of a function that an edit added: it is not to be optimized again. */
export const generatedFunctionAttribute = "hedron.generated";
