/** What each opcode requires of the number and the types of its operands. */

import type { Call, CastInstruction, GetElementPtr, Instruction, Invoke } from "../core/graph.ts";
import { callArguments, isCast } from "../core/instructions.ts";
import { floatOpcodes } from "../core/opcodes.ts";
import { i1, sameType, scalarType, type Type, voidType, withShapeOf } from "../core/types.ts";

type Kind = Type["kind"];

/** For each cast, the kinds that it converts, and the sign of the change in width if that is prescribed. */
const castRules: Readonly<Record<string, readonly [from: Kind, to: Kind, growth?: number]>> = {
  trunc: ["integer", "integer", -1],
  zext: ["integer", "integer", 1],
  sext: ["integer", "integer", 1],
  fptrunc: ["float", "float", -1],
  fpext: ["float", "float", 1],
  fptoui: ["float", "integer"],
  fptosi: ["float", "integer"],
  uitofp: ["integer", "float"],
  sitofp: ["integer", "float"],
  ptrtoint: ["pointer", "integer"],
  ptrtoaddr: ["pointer", "integer"],
  inttoptr: ["integer", "pointer"],
  addrspacecast: ["pointer", "pointer"],
};

function isMadeOf(type: Type, kind: Kind): boolean {
  return scalarType(type).kind === kind;
}

function bitsOf(type: Type): number {
  if (type.kind === "vector") return type.length * bitsOf(type.element);
  return type.kind === "integer" || type.kind === "float" ? type.bits : 0;
}

function allSame(...types: readonly Type[]): boolean {
  return types.every((type) => sameType(type, types[0]));
}

export function isWellTyped(instruction: Instruction): boolean {
  const { type, blocks } = instruction;
  const types = instruction.operands.map((operand) => operand.type);
  const [first = voidType, second = voidType, third = voidType] = types;
  if (types.some((operand) => operand.kind === "void")) return false;
  switch (instruction.opcode) {
    case "icmp":
      return allSame(first, second) && (isMadeOf(first, "integer") || isMadeOf(first, "pointer"));
    case "fcmp":
      return allSame(first, second) && isMadeOf(first, "float");
    case "fneg":
      return allSame(type, first) && isMadeOf(type, "float");
    case "freeze":
    case "insertvalue":
      return allSame(type, first);
    case "phi":
      return allSame(type, ...types);
    case "select":
      return allSame(type, second, third) && (first === i1 || allSame(first, withShapeOf(type, i1)));
    case "load":
      return first.kind === "pointer" && type.kind !== "void";
    case "store":
      return second.kind === "pointer";
    case "alloca":
      return types.every((count) => count.kind === "integer");
    case "getelementptr":
      return isMadeOf(first, "pointer") && hasValidIndices(instruction);
    case "call":
    case "invoke":
      return matchesSignature(instruction);
    case "extractelement":
      return first.kind === "vector" && allSame(type, first.element) && second.kind === "integer";
    case "insertelement":
      return first.kind === "vector" && allSame(second, first.element) && third.kind === "integer";
    case "shufflevector":
      return first.kind === "vector" && allSame(first, second) && third.kind === "vector";
    case "br":
      return blocks.length === types.length + 1 && types.every((condition) => condition === i1);
    case "switch":
      return first.kind === "integer" && allSame(...types) && blocks.length === types.length;
    case "ret":
      return allSame(first, instruction.parent.parent.functionType.result);
    case "extractvalue":
    case "unreachable":
    case "opaque":
      return true;
    default: {
      if (isCast(instruction)) return isValidCast(instruction, first);
      const isFloat = floatOpcodes.some((opcode) => opcode === instruction.opcode);
      return allSame(type, first, second) && isMadeOf(type, isFloat ? "float" : "integer");
    }
  }
}

function isValidCast({ opcode, type }: CastInstruction, source: Type): boolean {
  if (opcode === "bitcast")
    return bitsOf(source) === bitsOf(type) || type.kind === "opaque" || source.kind === "opaque";
  const [from, to, growth] = castRules[opcode];
  return (
    isMadeOf(source, from) &&
    isMadeOf(type, to) &&
    allSame(withShapeOf(source, i1), withShapeOf(type, i1)) &&
    (growth === undefined || Math.sign(bitsOf(type) - bitsOf(source)) === growth)
  );
}

function hasValidIndices({ sourceType, operands }: GetElementPtr): boolean {
  let current: Type | undefined = sourceType;
  for (const index of operands.slice(2)) {
    if (current?.kind === "struct" && index.type.kind === "vector") return true;
    if (current?.kind === "struct")
      current = index.kind === "integer" ? current.fields?.[Number(index.value)] : undefined;
    else current = current?.kind === "array" || current?.kind === "vector" ? current.element : undefined;
  }
  return current !== undefined && operands.slice(1).every((index) => isMadeOf(index.type, "integer"));
}

function matchesSignature(call: Call | Invoke): boolean {
  const { result, parameters, variadic } = call.functionType;
  const args = callArguments(call);
  return (
    allSame(call.type, result) &&
    (variadic ? args.length >= parameters.length : args.length === parameters.length) &&
    parameters.every((parameter, index) => allSame(parameter, args[index].type))
  );
}
