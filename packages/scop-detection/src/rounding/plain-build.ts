import type { Instruction, IrFunction } from "@hedron/ir";

/** What becomes of a function without Hedron, once LLVM has vectorized and unrolled it and selected instructions. */
export interface PlainBuild {
  readonly fn: IrFunction;
  /** The instruction of the host's function that this one derives from; of a bundle, that of one lane. */
  originOf(instruction: Instruction): Instruction | undefined;
  /** Whether its lanes stand for different instructions of the host, and not for iterations of one. */
  isBundle(instruction: Instruction): boolean;
  /** LLVM's names for the machine instructions that were selected for it, as in `VFMADD213PDYr`. */
  selectedFor(instruction: Instruction): readonly string[];
}
