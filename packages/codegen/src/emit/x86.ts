/** The instructions of x86 that LLVM does not select from portable IR. */
import {
  type FloatPredicate,
  i1,
  i8,
  i32,
  integerConstant,
  integerType,
  type Value,
  vectorType,
  withShapeOf,
  zeroOf,
} from "@hedron/ir";
import { accessKey, type Expression, type Extension, type Target } from "@hedron/scop";
import type { Assignment } from "../ast/nodes.ts";
import type { Frame } from "./frame.ts";
import { asFusedSum } from "./rounding.ts";
import { yes } from "./writer.ts";

/** AVX's codes for the comparisons that a quiet NaN leaves silent. */
const quietPredicates: Partial<Record<FloatPredicate, number>> = {
  olt: 17,
  ole: 18,
  ugt: 22,
  uge: 21,
  ult: 25,
  ule: 26,
  oge: 29,
  ogt: 30,
};
const currentRounding = 4;

/** Nothing unless the operands fill one register of the target. */
export function quietComparison(
  { writer, kernel }: Frame,
  predicate: FloatPredicate,
  operands: readonly Value[],
): Value | undefined {
  const { type } = operands[0];
  const code = quietPredicates[predicate];
  if (type.kind !== "vector" || type.element.kind !== "float" || code === undefined) return undefined;
  const { length, element } = type;
  const suffix = element.text === "float" ? "ps" : element.text === "double" ? "pd" : undefined;
  const bits = length * element.bits;
  const extension = bits === 256 ? "avx" : bits === 512 ? "avx512f" : undefined;
  if (!suffix || !extension || !kernel.target.extensions?.includes(extension)) return undefined;
  const { ir } = writer;
  return writer.pure(`quiet ${predicate}`, operands, () => {
    if (bits === 512) {
      const rest = [integerConstant(i32, code), writer.splat(yes, length), integerConstant(i32, currentRounding)];
      return ir.callNamed(`llvm.x86.avx512.mask.cmp.${suffix}.512`, vectorType(i1, length), [...operands, ...rest]);
    }
    const outcome = ir.callNamed(`llvm.x86.avx.cmp.${suffix}.256`, type, [...operands, integerConstant(i8, code)]);
    const lanes = withShapeOf(type, integerType(element.bits));
    return writer.compare("slt", writer.cast("bitcast", outcome, lanes), zeroOf(lanes));
  });
}

/**
 * The parts of `cell = fma(a, b, cell)`, if it is one instruction. On x86 that raises no flag while the cell holds a
 * quiet NaN, not even for 0·∞.
 */
export function silencedSum(
  { architecture, fusion }: Target,
  { write, value }: Assignment,
): { step: Expression; held: Expression } | undefined {
  if (architecture !== "x86" || !fusion?.types.includes(value.type.text)) return undefined;
  if ((value.kind !== "call" && value.kind !== "operation") || value.flags.includes("reassoc")) return undefined;
  const operands =
    value.kind === "operation"
      ? asFusedSum(value)?.operands
      : /^llvm\.fm(a|uladd)\b/.test(value.callee)
        ? value.operands
        : undefined;
  const held = operands?.[2];
  return held?.kind === "read" && accessKey(held.access) === accessKey(write) ? { step: value, held } : undefined;
}

/** For vectors of 16 bits with twice that many lanes: the sum of each two neighbouring products. Nothing if the target lacks it. */
export function pairwiseProducts(
  { writer, kernel }: Frame,
  lanes: number,
): ((a: Value, b: Value) => Value) | undefined {
  const has = (extension: Extension): boolean => kernel.target.extensions?.includes(extension) ?? false;
  const name =
    lanes === 16 && has("avx512bw") ? "avx512.pmaddw.d.512" : lanes === 8 && has("avx2") ? "avx2.pmadd.wd" : undefined;
  return name && ((a, b) => writer.ir.callNamed(`llvm.x86.${name}`, vectorType(i32, lanes), [a, b]));
}
