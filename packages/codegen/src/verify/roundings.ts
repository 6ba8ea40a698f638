/** The copy of the original loops rounds as the plain build does, whatever LLVM makes of the copy. */
import { calleeName, type Flag, type Instruction, type Value } from "@hedron/ir";
import type { Frame } from "../emit/frame.ts";
import { emitFusedSum, multiplyAdd, roundedProduct } from "../emit/rounding.ts";
import { Writer } from "../emit/writer.ts";

/** The value of an instruction whose rounding LLVM would otherwise choose. `copyOf` gives those of its operands. */
export function roundedAsPlain(
  frame: Frame,
  original: Instruction,
  copyOf: (value: Value) => Value,
): Value | undefined {
  const { kernel } = frame;
  const { fusedProducts = [], roundedProducts = [] } = kernel.scop.site ?? {};
  // The copy's blocks are not the writer's scopes, so nothing that was emitted earlier may be reused.
  const writer = new Writer(frame.writer.ir.fn);
  writer.ir.positionAtEnd(frame.writer.ir.block);
  const { opcode, operands } = original;
  const flags: Flag[] = [...original.flags].filter((flag) => flag !== "contract");
  if (original.flags.has("reassoc")) return undefined;
  if (original.opcode === "call" && calleeName(original)?.startsWith("llvm.fmuladd."))
    return multiplyAdd({ writer, kernel }, operands.slice(0, 3).map(copyOf), flags);
  if (opcode === "fmul") {
    const product = writer.binary(opcode, copyOf(operands[0]), copyOf(operands[1]), flags);
    return roundedProducts.includes(original) ? roundedProduct({ writer, kernel }, product, flags) : product;
  }
  if (opcode !== "fadd" && opcode !== "fsub") return undefined;
  for (const [side, operand] of operands.entries()) {
    let [term, negatesProduct] = [operand, opcode === "fsub" && side === 1];
    for (; term.kind === "instruction" && term.opcode === "fneg"; [term] = term.operands)
      negatesProduct = !negatesProduct;
    if (term.kind !== "instruction" || !fusedProducts.includes(term)) continue;
    const signs = { negatesProduct, negatesAddend: opcode === "fsub" && side === 0 };
    return emitFusedSum(writer, signs, [...term.operands, operands[1 - side]].map(copyOf), flags);
  }
  return undefined;
}
