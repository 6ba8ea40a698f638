/** The functions and targets for which no new code can be made. */
import type { IrFunction } from "@hedron/ir";

/**
 * Their back ends lower any vector, and multiply the guard's wide integers without a helper library. BPF, VE, SPARC and
 * WebAssembly fail in one or the other. IR that names no target is for the machine at hand.
 */
const supportedArchitecture =
  /^((x86_64|amd64|aarch64|arm64|riscv64|(powerpc|ppc)64|s390x|loongarch64|mips(isa)?64)|$)/;

/** Calls in such a function switch the processor's mode or save its matrix state, and it may lack ordinary vectors. */
const matrixMode = /^aarch64_(pstate_sm_\w+|\w+_(za|zt0)|za_state_agnostic)$/;

export function obstacleInFunction({ attributes, convention, parent }: IrFunction): string | undefined {
  const triple = parent.triple ?? "";
  const features = (attributes.get("target-features") ?? "").split(",");
  if (attributes.has("strictfp")) return "it uses strict floating-point semantics";
  if (/^(nvptx|amdgcn|r600|spir)/.test(triple)) return "it is GPU code";
  if (parent.dataLayout.pointerBits() !== 64) return "its pointers are not 64 bits wide";
  if (!supportedArchitecture.test(triple)) return `new code cannot be built for ${triple.split("-")[0]}`;
  if (features.includes("-m") && !features.includes("+zmmul")) return "its processor cannot multiply";
  if (convention === "x86_intrcc" || attributes.has("interrupt") || attributes.has("no_caller_saved_registers")) {
    return "it handles interrupts, and must save every register that new code would use";
  }
  return attributes.list.some(({ name }) => matrixMode.test(name))
    ? "it runs in a streaming or matrix mode"
    : undefined;
}
