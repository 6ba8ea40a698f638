/** The rounding and flush-to-zero modes, which belong to a thread. */
import { i32, i64, type Value, voidType } from "@hedron/ir";
import type { Frame } from "./frame.ts";

export function readFloatModes({ kernel, writer: { ir } }: Frame): Value[] {
  const { architecture } = kernel.target;
  if (architecture === "aarch64") return [ir.callNamed("llvm.aarch64.get.fpcr", i64, [])];
  const rounding = ir.callNamed("llvm.get.rounding", i32, []);
  if (architecture === "other") return [rounding];
  const slot = ir.alloca(i32);
  ir.callNamed("llvm.x86.sse.stmxcsr", voidType, [slot]);
  return [rounding, ir.load(i32, slot)];
}

/** On x86 the rounding mode reaches the x87 unit, and the control register, set last, the vector unit. */
export function writeFloatModes({ kernel, writer: { ir } }: Frame, [first, control]: readonly Value[]): void {
  const { architecture } = kernel.target;
  ir.callNamed(architecture === "aarch64" ? "llvm.aarch64.set.fpcr" : "llvm.set.rounding", voidType, [first]);
  if (architecture !== "x86") return;
  const slot = ir.alloca(i32);
  ir.store(control, slot);
  ir.callNamed("llvm.x86.sse.ldmxcsr", voidType, [slot]);
}
