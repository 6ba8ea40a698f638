/** What an instruction may do besides computing its result. Each answer errs towards "may". */

import type { Instruction } from "../core/graph.ts";
import { callAttributes, isTerminator } from "../core/instructions.ts";

function callMemory(instruction: Instruction): string {
  if (instruction.opcode !== "call" || instruction.bundles.length > 0) return "readwrite";
  return callAttributes(instruction).get("memory") ?? "readwrite";
}

/** A volatile or atomic load counts as a write, since it orders other accesses. */
export function mayWriteMemory(instruction: Instruction): boolean {
  switch (instruction.opcode) {
    case "load":
      return instruction.volatile || instruction.atomic !== undefined;
    case "call":
      return callMemory(instruction).includes("write");
    default:
      return instruction.opcode === "store" || instruction.opcode === "invoke" || instruction.opcode === "opaque";
  }
}

/** Whether the instruction has to stay even if its result is not used. */
export function mayHaveSideEffects(instruction: Instruction): boolean {
  if (isTerminator(instruction) || mayWriteMemory(instruction)) return true;
  if (instruction.opcode !== "call") return false;
  const attributes = callAttributes(instruction);
  return !attributes.has("nounwind") || !attributes.has("willreturn") || instruction.tail === "musttail";
}

/** Whether the result depends on the operands alone, and there is no other effect than perhaps a trap. */
export function isPure(instruction: Instruction): boolean {
  const { opcode } = instruction;
  if (opcode === "phi" || opcode === "alloca" || opcode === "load" || mayHaveSideEffects(instruction)) return false;
  return opcode !== "call" || (callMemory(instruction) === "none" && !callAttributes(instruction).has("convergent"));
}

/** Whether the instruction may run where the program would not have run it. */
export function isSpeculatable(instruction: Instruction): boolean {
  if (!isPure(instruction)) return false;
  if (instruction.opcode === "call") {
    const promises = [instruction.resultAttributes, ...instruction.argumentAttributes];
    return callAttributes(instruction).has("speculatable") && !promises.some((set) => set.has("noundef"));
  }
  if (!["sdiv", "udiv", "srem", "urem"].includes(instruction.opcode)) return true;
  const divisor = instruction.operands[1];
  return divisor.kind === "integer" && divisor.value > 0n && divisor.type.bits > 1;
}
