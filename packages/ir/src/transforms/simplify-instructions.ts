/** Replaces instructions by constants or by values that already exist. Floating-point arithmetic is left alone. */
import { reversePostOrder } from "../analysis/control-flow.ts";
import type { Instruction, IntegerConstant, IrFunction, Value } from "../core/graph.ts";
import type { IntegerPredicate } from "../core/opcodes.ts";
import { integerConstant, sameValue, signedValue, unsignedValue } from "../core/values.ts";
import { soleIncoming } from "../edit/ssa-builder.ts";
import { removeInstructions, replaceValues, resolveValue } from "../edit/surgery.ts";

export function simplifyInstructions(fn: IrFunction): boolean {
  const replacements = new Map<Value, Value>();
  const instructions = reversePostOrder(fn).flatMap((block) => block.instructions);
  for (let known = -1; known < replacements.size; ) {
    known = replacements.size;
    for (const instruction of instructions) {
      if (replacements.has(instruction)) continue;
      instruction.operands = instruction.operands.map((operand) => resolveValue(replacements, operand));
      const simpler = instruction.opcode === "phi" ? soleIncoming(instruction, replacements) : simplified(instruction);
      if (simpler) replacements.set(instruction, simpler);
    }
  }
  replaceValues(fn, replacements);
  for (const block of fn.blocks) removeInstructions(block, (instruction) => replacements.has(instruction));
  return replacements.size > 0;
}

function isInteger(value: Value | undefined, expected: bigint): boolean {
  return value?.kind === "integer" && value.value === expected;
}

function simplified(instruction: Instruction): Value | undefined {
  const { operands, type } = instruction;
  const [a, b, c] = operands;
  if (type.kind === "integer" && a?.kind === "integer" && operands.every((operand) => operand.kind === "integer")) {
    const value = fold(instruction, a, b?.kind === "integer" ? b : a);
    if (value !== undefined) return integerConstant(type, value);
  }
  switch (instruction.opcode) {
    case "add":
    case "or":
    case "xor":
      return isInteger(b, 0n) ? a : isInteger(a, 0n) ? b : undefined;
    case "sub":
    case "shl":
    case "lshr":
    case "ashr":
      return isInteger(b, 0n) ? a : undefined;
    case "mul":
      return isInteger(b, 1n) || isInteger(a, 0n) ? a : isInteger(a, 1n) || isInteger(b, 0n) ? b : undefined;
    case "select":
      return a.kind === "integer" ? (a.value === 0n ? c : b) : sameValue(b, c) ? b : undefined;
    case "sext":
      return a.kind === "instruction" && a.opcode === "trunc" && a.flags.has("nsw") && a.operands[0].type === type
        ? a.operands[0]
        : undefined;
    case "icmp": {
      // C widens a comparison to `int`, and tests that against zero.
      const isTest =
        instruction.predicate === "ne" && isInteger(b, 0n) && a.kind === "instruction" && a.opcode === "zext";
      return isTest && a.operands[0].type === type ? a.operands[0] : undefined;
    }
    default:
      return undefined;
  }
}

function compare(predicate: IntegerPredicate, left: IntegerConstant, right: IntegerConstant): boolean {
  const [x, y] = [left, right].map(predicate[0] === "s" ? signedValue : unsignedValue);
  if (x === y) return predicate !== "ne" && !predicate.endsWith("t");
  return predicate === "ne" || (predicate !== "eq" && predicate[1] === (x < y ? "l" : "g"));
}

/** Where the instruction would give poison, any value will do. A division that would trap is not folded. */
function fold(instruction: Instruction, left: IntegerConstant, right: IntegerConstant): bigint | undefined {
  const [x, y] = [signedValue(left), signedValue(right)];
  const [ux, uy] = [unsignedValue(left), unsignedValue(right)];
  const shift = uy % BigInt(left.type.bits);
  switch (instruction.opcode) {
    case "add":
      return x + y;
    case "sub":
      return x - y;
    case "mul":
      return x * y;
    case "and":
      return x & y;
    case "or":
      return x | y;
    case "xor":
      return x ^ y;
    case "shl":
      return x << shift;
    case "ashr":
      return x >> shift;
    case "lshr":
      return ux >> shift;
    case "sdiv":
      return y === 0n ? undefined : x / y;
    case "srem":
      return y === 0n ? undefined : x % y;
    case "udiv":
      return y === 0n ? undefined : ux / uy;
    case "urem":
      return y === 0n ? undefined : ux % uy;
    case "sext":
    case "trunc":
      return x;
    case "zext":
      return ux;
    case "icmp":
      return compare(instruction.predicate, left, right) ? 1n : 0n;
    default:
      return undefined;
  }
}
