/** Instructions as nodes of the model's expression graphs. */
import {
  callArguments,
  calleeName,
  type DataLayout,
  type Instruction,
  i1,
  i64,
  ptr,
  type Type,
  type Value,
} from "@hedron/ir";
import type { Expression } from "@hedron/scop";
import { addressStep } from "./memory/pointers.ts";
import { errnoOf } from "./regions/effects.ts";

export function integerLiteral(type: Type, value: bigint): Expression {
  return { kind: "constant", type, text: type === i1 ? String(value !== 0n) : String(value) };
}

/** The constant, if its text stands alone. Any value refines `undef` and `poison`. */
export function literalOf(value: Value): Expression | undefined {
  if (value.kind === "integer") return integerLiteral(value.type, value.value);
  if (value.kind !== "constant" || value.text.includes("@")) return undefined;
  return { kind: "constant", type: value.type, text: value.text };
}

export function operation(opcode: string, type: Type, ...operands: Expression[]): Expression {
  return { kind: "operation", type, opcode, flags: [], operands };
}

export function comparison(predicate: string, left: Expression, right: Expression): Expression {
  return { kind: "operation", type: i1, opcode: "icmp", flags: [], predicate, operands: [left, right] };
}

/** Sign-extends or truncates an integer. */
export function resized(value: Expression, type: Type): Expression {
  if (value.type.kind !== "integer" || type.kind !== "integer" || value.type.bits === type.bits) return value;
  return operation(value.type.bits < type.bits ? "sext" : "trunc", type, value);
}

/** constant + Σ index·scale as an `i64`. */
export function scaledSum(constant: bigint, terms: readonly { index: Expression; scale: bigint }[]): Expression {
  const products = terms.map(({ index, scale }) =>
    scale === 1n ? resized(index, i64) : operation("mul", i64, resized(index, i64), integerLiteral(i64, scale)),
  );
  if (constant !== 0n || products.length === 0) products.push(integerLiteral(i64, constant));
  return products.reduce((total, term) => operation("add", i64, total, term));
}

export function displaced(pointer: Expression, bytes: Expression): Expression {
  return operation("inttoptr", ptr, operation("add", i64, operation("ptrtoint", i64, pointer), bytes));
}

/** The operands that a pure instruction or a library call computes with. */
export function argumentsOf(instruction: Instruction): Value[] {
  return instruction.opcode === "call" ? callArguments(instruction) : instruction.operands;
}

/** The node of a pure instruction or a library call. */
export function operationOf(
  origin: Instruction,
  given: readonly string[],
  layout: DataLayout,
  expressionOf: (operand: Value) => Expression,
): Expression {
  const { type } = origin;
  // The model says itself which products are fused.
  const flags = given.filter((flag) => flag !== "contract" || given.includes("reassoc"));
  const step = addressStep(origin, layout);
  if (step) {
    const terms = step.indices.map(({ index, scale }) => ({ index: expressionOf(index), scale }));
    return displaced(expressionOf(step.pointer), scaledSum(step.bytes, terms));
  }
  const operands = argumentsOf(origin).map(expressionOf);
  if (origin.opcode === "call") {
    const effect = errnoOf(origin).length > 0 ? "errno" : "none";
    return { kind: "call", type, callee: calleeName(origin) ?? "", flags, effect, operands, origin };
  }
  const predicate = "predicate" in origin ? { predicate: origin.predicate } : {};
  return { kind: "operation", type, opcode: origin.opcode, flags, ...predicate, operands, origin };
}
