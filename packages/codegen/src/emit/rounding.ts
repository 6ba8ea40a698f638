/** Products and sums that round as in the plain build, whatever LLVM folds, unrolls or puts side by side later. */
import { type Flag, isLocal, scalarType, type Value } from "@hedron/ir";
import { type Expression, isFusedTerm, type Operation } from "@hedron/scop";
import type { Frame } from "./frame.ts";
import { concealed } from "./opaque.ts";
import type { Writer } from "./writer.ts";

type Place = Pick<Frame, "writer" | "kernel">;

/**
 * `llvm.fmuladd` as the target computes it. Left to itself it is folded otherwise: two constant factors are rounded
 * apart from the addend, and three constants are always fused.
 */
export function multiplyAdd({ writer, kernel }: Place, operands: readonly Value[], flags: readonly Flag[]): Value {
  const [left, right, addend] = operands;
  const { fusion } = kernel.target;
  if (flags.includes("reassoc")) return writer.intrinsic("llvm.fmuladd", operands, flags);
  if (fusion === undefined) {
    const factors = isLocal(right) ? [concealed(writer, left), right] : [left, concealed(writer, right)];
    return writer.intrinsic("llvm.fmuladd", [...factors, addend], flags);
  }
  if (fusion.types.includes(scalarType(addend.type).text)) return writer.intrinsic("llvm.fma", operands, flags);
  return writer.binary("fadd", writer.binary("fmul", left, right, flags), addend, flags);
}

/** A sum with an unrounded product among its terms, as ±left·right ± addend. */
export interface FusedSum extends Signs {
  readonly operands: readonly [left: Expression, right: Expression, addend: Expression];
}

interface Signs {
  readonly negatesProduct: boolean;
  readonly negatesAddend: boolean;
}

export function asFusedSum({ opcode, operands }: Operation): FusedSum | undefined {
  const side = opcode === "fadd" || opcode === "fsub" ? operands.findIndex(isFusedTerm) : -1;
  if (side < 0) return undefined;
  let term = operands[side] as Operation;
  let negatesProduct = opcode === "fsub" && side === 1;
  for (; term.opcode === "fneg"; term = term.operands[0] as Operation) negatesProduct = !negatesProduct;
  const [left, right] = term.operands;
  return {
    operands: [left, right, operands[1 - side]],
    negatesProduct,
    negatesAddend: opcode === "fsub" && side === 0,
  };
}

export function emitFusedSum(writer: Writer, signs: Signs, operands: readonly Value[], flags: readonly Flag[]): Value {
  const [left, right, addend] = operands;
  const negatedIf = (condition: boolean, value: Value): Value =>
    condition ? writer.pure("fneg", [value], () => writer.ir.unary("fneg", value)) : value;
  const signed = [negatedIf(signs.negatesProduct, left), right, negatedIf(signs.negatesAddend, addend)];
  return writer.intrinsic("llvm.fma", signed, flags);
}

/** A back end that needs no `contract` would fuse a product with any sum that it comes to stand beside. */
export function roundedProduct({ writer, kernel }: Place, product: Value, flags: readonly Flag[]): Value {
  const { fusion } = kernel.target;
  const mayFuse = fusion?.ignoresFlags && fusion.types.includes(scalarType(product.type).text);
  return mayFuse && !flags.includes("reassoc") ? concealed(writer, product) : product;
}
