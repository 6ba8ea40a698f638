import type { Target } from "@hedron/scop";

/** What the cost model knows of the target. Its rates are those of a current out-of-order core, in cycles. */
export interface Machine {
  /**
   * The width of register tiles: AVX-512 pays there even on cores where LLVM prefers half of it. LLVM's own vector
   * loops count as this wide too, because a loop that only streams gains nothing by the width alone on those cores.
   */
  readonly tileBits: number;
  readonly registers: number;
  readonly fusedMultiplyAdd: boolean;
  readonly hasMasks: boolean;
  readonly canAllocate: boolean;
  /** Nearest first: the bytes that a loop can count on, and the cycles that a streamed line takes to enter. */
  readonly caches: readonly { readonly bytes: number; readonly cyclesPerLine: number }[];
}

export const lineBytes = 64;

/** Cells up to this far apart are fields of one element, as in a pixel or a fluid's state. LLVM loads those together. */
export const mostFields = 8;

export function machineOf(target: Target): Machine {
  const [first, second, third] = target.caches;
  const hasAvx512 = target.architecture === "x86" && target.vectorRegisters === 32;
  return {
    tileBits: hasAvx512 ? 512 : target.vectorBits,
    registers: target.vectorRegisters,
    fusedMultiplyAdd: target.fusedMultiplyAdd,
    hasMasks: target.maskedMemory,
    canAllocate: target.hasScratchMemory,
    caches: [
      { bytes: first * 0.9, cyclesPerLine: 1.5 },
      { bytes: second * 0.75, cyclesPerLine: 2 },
      // Other cores share the last level.
      { bytes: Math.max(second, third / 4), cyclesPerLine: 4 },
    ],
  };
}
