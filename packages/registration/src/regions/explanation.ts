import { addressOf, type Instruction, isAccess, type Value } from "@hedron/ir";
import type { Rejection } from "@hedron/scop-detection";
import { globalName } from "../report/symbols.ts";
import { type FunctionContext, placeOfNest } from "./context.ts";

/** Detection's reason, with what the host knows of the obstacle: its line, and the variable that it goes through. */
export function explain({ nest, instruction, message }: Omit<Rejection, "reason">, context: FunctionContext): string {
  if (instruction === nest) return message;
  const line = lineBeside(nest, instruction, context);
  const array = arrayOf(instruction, context);
  return [line && `at line ${line}`, array && `in an access to '${array}'`, message].filter(Boolean).join(", ");
}

/** A line of the nest's own file: for an obstacle inlined from a header, that of the call. */
function lineBeside(nest: Instruction, obstacle: Instruction, context: FunctionContext): number | undefined {
  const file = context.locate(placeOfNest(context, nest.parent))?.file;
  return [context.locate(obstacle), ...context.callSites(obstacle)].find((place) => place?.file === file)?.line;
}

function arrayOf(instruction: Instruction, context: FunctionContext): string | undefined {
  if (!isAccess(instruction)) return undefined;
  const base = baseOf(addressOf(instruction));
  return base.kind === "global" ? globalName(base.name, context) : context.variableName(base);
}

export function baseOf(address: Value): Value {
  const isOffset =
    address.kind === "constant-gep" || (address.kind === "instruction" && address.opcode === "getelementptr");
  return isOffset ? baseOf(address.operands[0]) : address;
}
