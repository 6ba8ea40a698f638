/** How LLVM spells some integer operations. */
import { calleeName, type Instruction, i64 } from "@hedron/ir";

/** `smax` for a call of `llvm.smax.i32`; empty for anything but an intrinsic. */
export function intrinsicName(instruction: Instruction): string {
  const name = instruction.opcode === "call" ? calleeName(instruction) : undefined;
  return /^llvm\.(.*)\.i\d+$/.exec(name ?? "")?.[1] ?? "";
}

/** LLVM spells the zero extension of a truncated value as a mask. */
export function isZeroExtension({ opcode, operands: [, mask] }: Instruction): boolean {
  return opcode === "and" && mask.kind === "integer" && [2n ** 31n - 1n, 2n ** 32n - 1n].includes(mask.value);
}

/** The whole address of a pointer, as an integer. */
export function isAddressCast({ opcode, type }: Instruction): boolean {
  return (opcode === "ptrtoint" || opcode === "ptrtoaddr") && type === i64;
}
