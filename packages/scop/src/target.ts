/** The machine that the code will run on. */
export interface Target {
  readonly architecture: "x86" | "aarch64" | "other";
  /** LLVM's name for the CPU, as in `znver4`. */
  readonly cpu: string;
  readonly vectorBits: number;
  readonly vectorRegisters: number;
  /** Vector loads and stores under a mask are single instructions. */
  readonly maskedMemory: boolean;
  readonly fusedMultiplyAdd: boolean;
  /** Those whose instructions new code may name. Sanitizers do not know them all, so there are none under one. */
  readonly extensions?: readonly Extension[];
  /** Absent if the IR leaves the CPU to a later compile. */
  readonly fusion?: Fusion;
  /** Data cache sizes in bytes, nearest first. */
  readonly caches: readonly [number, number, number];
  /** False under `-ffreestanding` and without an operating system: no call to a library may be added. */
  readonly hosted: boolean;
  /** Set if the code will be instrumented by MemorySanitizer or ThreadSanitizer. */
  readonly sanitizer?: "memory" | "thread";
  /** New code can get memory beyond the stack. */
  readonly hasScratchMemory: boolean;
  readonly hasThreads: boolean;
  /** Numbers of the cost model, by name, in place of those in the CPU's data file. The fit tries its own so. */
  readonly rates?: Readonly<Record<string, number>>;
}

/** LLVM's names for sets of x86 instructions. Those of AVX-512 count only with registers of that width. */
export const extensions = ["avx", "avx2", "avx512f", "avx512bw"] as const;
export type Extension = (typeof extensions)[number];

/** When the back end rounds a product and a sum only once. */
export interface Fusion {
  /** The scalar types, as LLVM spells them, for which it fuses `llvm.fmuladd` and may fuse under `contract`. */
  readonly types: readonly string[];
  /** It needs no `contract`, as under clang's `-ffp-contract=fast`. */
  readonly ignoresFlags: boolean;
}

/** In elements: up to this step between lanes, loading the gaps as well and dropping them beats loading lane by lane. */
export const widestLaneGap = 4;

/** Cells up to this far apart are fields of one element, as in a pixel or a fluid's state. LLVM loads those together. */
export const mostFields = 8;
