/**
 * When two results count as the same. They have the same bits, but for LLVM's own exceptions: all NaNs are alike,
 * `fmin` and `fmax` may give either zero, and fast-math flags let LLVM round each version in its own way.
 */
import {
  addGlobal,
  calleeName,
  type FloatFormat,
  f64,
  fastMathFlags,
  floatConstant,
  type Instruction,
  integerType,
  type Module,
  type Value,
  zeroOf,
} from "@hedron/ir";
import { type Writer, yes } from "../emit/writer.ts";

const significandBits: Readonly<Record<FloatFormat, number>> = {
  bfloat: 8,
  half: 11,
  float: 24,
  double: 53,
  x86_fp80: 64,
  ppc_fp128: 106,
  fp128: 113,
};

export class Agreement {
  /** Whether the region has no fast-math flag but `contract`. If it has, a difference proves nothing. */
  readonly isExact: boolean;
  private readonly mayFlipZeros: boolean;
  private readonly integersFollowFloats: boolean;
  /** Half the digits of the region's narrowest type. */
  private readonly tolerance: number;
  /** The largest finite term of any sum. Rounding errors scale with it, however much of the sum cancels. */
  private readonly largestTerm: Value;

  constructor(module: Module, instructions: readonly Instruction[]) {
    this.isExact = instructions.every(
      ({ flags }) => !fastMathFlags.some((flag) => flag !== "contract" && flags.has(flag)),
    );
    this.mayFlipZeros = instructions.some((each) => /^(llvm\.m(in|ax)(imum)?num\.|fm(in|ax))/.test(operatorOf(each)));
    this.integersFollowFloats = instructions.some(
      ({ type, operands }) => type.kind === "integer" && operands[0]?.type.kind === "float",
    );
    const precisions = instructions.flatMap(({ type }) => (type.kind === "float" ? significandBits[type.format] : []));
    this.tolerance = 2 ** (-Math.min(significandBits.double, ...precisions) / 2);
    this.largestTerm =
      module.globals.get("hedron.largest") ??
      addGlobal(module, "hedron.largest", f64, { initializer: zeroOf(f64), alignment: 8 });
  }

  reset({ ir }: Writer): void {
    ir.store(zeroOf(f64), this.largestTerm);
  }

  /** Emits no branch. */
  observe(writer: Writer, instruction: Instruction, operands: readonly Value[]): void {
    if (this.isExact || !/^(fadd|fsub|llvm\.(fma|fmuladd)\..*)$/.test(operatorOf(instruction))) return;
    const { ir } = writer;
    for (const term of operands.filter(({ type }) => type.kind === "float")) {
      const [size, largest] = [ir.intrinsic("llvm.fabs", [asDouble(writer, term)]), ir.load(f64, this.largestTerm)];
      const grows = ir.binary("and", ir.fcmp("ogt", size, largest), ir.fcmp("one", size, floatConstant(f64, Infinity)));
      ir.store(ir.select(grows, size, largest), this.largestTerm);
    }
  }

  holds(writer: Writer, expected: Value, actual: Value): Value {
    const { ir } = writer;
    const { type } = expected;
    if (type.kind !== "float")
      return !this.isExact && this.integersFollowFloats ? yes : writer.compare("eq", expected, actual);
    const bitsOf = (value: Value): Value => ir.cast("bitcast", value, integerType(ir.module.dataLayout.bitsOf(type)));
    const isNan = (value: Value): Value => ir.fcmp("uno", value, value);
    return writer.any([
      writer.compare("eq", bitsOf(expected), bitsOf(actual)),
      writer.all([isNan(expected), isNan(actual)]),
      ...(this.mayFlipZeros ? [ir.fcmp("oeq", expected, actual)] : []),
      ...(this.isExact ? [] : [this.areClose(writer, asDouble(writer, expected), asDouble(writer, actual))]),
    ]);
  }

  private areClose({ ir }: Writer, expected: Value, actual: Value): Value {
    const scale = ir.binary("fadd", ir.intrinsic("llvm.fabs", [expected]), ir.load(f64, this.largestTerm));
    const distance = ir.intrinsic("llvm.fabs", [ir.binary("fsub", expected, actual)]);
    return ir.fcmp("ole", distance, ir.binary("fmul", scale, floatConstant(f64, this.tolerance)));
  }
}

export function asDouble({ ir }: Writer, value: Value): Value {
  const bits = ir.module.dataLayout.bitsOf(value.type);
  return bits === 64 ? value : ir.cast(bits < 64 ? "fpext" : "fptrunc", value, f64);
}

function operatorOf(instruction: Instruction): string {
  return instruction.opcode === "call" ? (calleeName(instruction) ?? "") : instruction.opcode;
}
