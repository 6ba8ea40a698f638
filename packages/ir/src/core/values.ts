/** Values. Arguments, instructions, globals and functions are compared by identity, constants with `sameValue`. */

import type { Argument, Instruction, IntegerConstant, TextConstant, Value } from "./graph.ts";
import { type IntegerType, i1, sameType, type Type } from "./types.ts";

/** Wraps `value` to the width of `type`. */
export function integerConstant(type: IntegerType, value: bigint | number): IntegerConstant {
  const wide = BigInt(value);
  return { kind: "integer", type, value: type.bits === 1 ? wide & 1n : BigInt.asIntN(type.bits, wide) };
}

export function booleanConstant(value: boolean): IntegerConstant {
  return integerConstant(i1, value ? 1 : 0);
}

export function signedValue(constant: IntegerConstant): bigint {
  return BigInt.asIntN(constant.type.bits, constant.value);
}

export function unsignedValue(constant: IntegerConstant): bigint {
  return BigInt.asUintN(constant.type.bits, constant.value);
}

export function textConstant(type: Type, text: string): TextConstant {
  return { kind: "constant", type, text };
}

export function poison(type: Type): TextConstant {
  return textConstant(type, "poison");
}

/** The constant of `type` whose bits are all zero. */
export function zeroOf(type: Type): Value {
  if (type.kind === "integer") return integerConstant(type, 0);
  if (type.kind === "float" && (type.format === "float" || type.format === "double")) return floatConstant(type, 0);
  return textConstant(type, type.kind === "pointer" ? "null" : "zeroinitializer");
}

/** A `float` or `double` constant. LLVM spells both with the bits of a double. */
export function floatConstant(type: Type, value: number): TextConstant {
  if (type.text !== "float" && type.text !== "double") throw new Error(`cannot spell a constant of type ${type.text}`);
  if (Object.is(value, 0)) return textConstant(type, "0.000000e+00");
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(type.text === "float" ? Math.fround(value) : value);
  return textConstant(type, `0x${bytes.toString("hex").toUpperCase()}`);
}

/** The number that a `float` or `double` constant stands for. */
export function floatValue(value: Value): number | undefined {
  if (value.kind !== "constant" || value.type.kind !== "float") return undefined;
  if (value.text === "zeroinitializer") return 0;
  const hex = /^0x([0-9A-Fa-f]{1,16})$/.exec(value.text);
  if (hex) return Buffer.from(hex[1].padStart(16, "0"), "hex").readDoubleBE();
  return /^[-+]?\d+\./.test(value.text) ? Number(value.text) : undefined;
}

/** Whether the value belongs to a function, as opposed to being a constant or a global. */
export function isLocal(value: Value): value is Argument | Instruction {
  return value.kind === "instruction" || value.kind === "argument";
}

/** Identity, or equal constants. May answer no for two spellings of one constant. */
export function sameValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (!sameType(a.type, b.type)) return false;
  if (a.kind === "integer" && b.kind === "integer") return a.value === b.value;
  if (a.kind === "constant" && b.kind === "constant") return a.text === b.text;
  if (a.kind !== "constant-gep" || b.kind !== "constant-gep") return false;
  return (
    sameType(a.sourceType, b.sourceType) &&
    [...a.flags].join() === [...b.flags].join() &&
    a.operands.length === b.operands.length &&
    a.operands.every((operand, index) => sameValue(operand, b.operands[index]))
  );
}
