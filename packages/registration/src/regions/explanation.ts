import { addressOf, type Instruction, type Value } from "@hedron/ir";
import type { Rejection } from "@hedron/scop-detection";
import type { FunctionContext } from "./context.ts";

/** Detection's reason, with what the host knows of the obstacle: its line, and the variable that it goes through. */
export function explain({ nest, instruction, message }: Rejection, context: FunctionContext): string {
  if (instruction === nest) return message;
  const line = context.locate(instruction)?.line;
  const array = arrayOf(instruction, context);
  return [line && `at line ${line}`, array && `in an access to '${array}'`, message].filter(Boolean).join(", ");
}

function arrayOf(instruction: Instruction, context: FunctionContext): string | undefined {
  if (instruction.opcode !== "load" && instruction.opcode !== "store") return undefined;
  const base = baseOf(addressOf(instruction));
  return base.kind === "global" ? base.name : context.variableName(base);
}

export function baseOf(address: Value): Value {
  const isOffset =
    address.kind === "constant-gep" || (address.kind === "instruction" && address.opcode === "getelementptr");
  return isOffset ? baseOf(address.operands[0]) : address;
}
