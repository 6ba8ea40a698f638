/** What the plugin needs from its host besides the pass manager. LLVM answers through the bridge; `hedron opt` from the IR. */
import type { LoopProbe, Runtime } from "@hedron/codegen";
import type { Block, Edit, Instruction, IrFunction, Loop, SourceLocation, Value } from "@hedron/ir";
import type { PassBuilder, Pipeline } from "@hedron/pass-manager";
import type { Fusion } from "@hedron/scop";
import type { BackEnd, PlainBuild } from "@hedron/scop-detection";

/** An instruction, or the header of a loop, which stands for that loop. */
export type Place = Instruction | Block;

/** What is counted or said once for a whole module. */
export class ModuleState {
  regionsTransformed = 0;
  hasFault = false;
  hasRunOut = false;
  readonly warnings = new Set<string>();

  constructor(readonly name: string) {}
}

/** A C++ symbol's qualified name, without a function's result and parameters; the symbol itself if it cannot be read. */
export type Demangler = (symbol: string) => string;

/** What is known of the time that a function takes. */
export interface Heat {
  /** The source file's name, or nothing for a function of which the linker keeps any one copy. */
  readonly home: string;
  /** A digest of its instructions. */
  readonly shape: string;
  /** A digest of its target and of the options that bear on its plans. */
  readonly settings: string;
  /**
   * What shows that all of it is cold: an attribute, a profile in the tuning file, or LLVM's counts. Or else it is hot,
   * but a profile has settled that new code does not help.
   */
  readonly coldness?: "attribute" | "profile" | "counts" | "settled";
  /** From LLVM's profile, by the loop's header. */
  readonly counts: ReadonlyMap<Block, { readonly trips: number; readonly isCold: boolean }>;
}

/** What a host offers for a profile's build. */
export interface Prober {
  probe(header: Block, probe: LoopProbe): void;
  /** Unless a fault undoes the edits of this function. */
  onceEdited(action: () => void): void;
  /** The folder that the place's file name starts from, and the function that it was inlined from. */
  originOf(place: Place): { readonly folder?: string; readonly inlinedFrom?: string };
}

export interface HostFunction {
  readonly module: ModuleState;
  readonly vectors?: VectorFacts;
  readonly fusion?: Fusion;
  readonly sequel?: BackEnd["sequel"];
  /** Absent if the host has no back end. */
  readonly plainBuild?: () => PlainBuild | undefined;
  /** The strings of `__attribute__((annotate(…)))`. */
  readonly annotations: readonly string[];
  /** False if the host shows the function only for the sake of remarks. Then it must not change. */
  readonly promising: boolean;
  readonly heat?: Heat;
  readonly prober?: Prober;
  locate(place: Place): SourceLocation | undefined;
  /** The calls through which the instruction was inlined, innermost first. */
  callSites(instruction: Instruction): readonly SourceLocation[];
  /** The name in the source of the variable that holds the value, if debug information gives one. */
  variableName(value: Value): string | undefined;
  /** As `layer->shape.stride`, if debug types tell. Absent if the host does not read them. */
  readonly memberReadBy?: (load: Instruction) => string | undefined;
  readonly demangle: Demangler;
  /** What would be wrong with the function after these edits, if anything. */
  objectionTo(edits: readonly Edit[]): string | undefined;
  /** IR text that holds the function and can be read on its own. */
  text(): string;
}

export interface Host {
  readonly runtime: Runtime;
  describe(fn: IrFunction, loopAt: (header: Block) => Loop | undefined): HostFunction;
  /** The passes that turn a front end's IR into loops that detection can read. */
  canonicalization(builder: PassBuilder): Pipeline<IrFunction>;
}

/** From LLVM's `TargetTransformInfo`. */
export interface VectorFacts {
  readonly vectorBits: number;
  readonly vectorRegisters: number;
}
