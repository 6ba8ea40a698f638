/** Making instructions, and asking about them. */

import type { Attributes } from "./attributes.ts";
import type {
  BinaryInstruction,
  Block,
  Call,
  CastInstruction,
  Instruction,
  InstructionBase,
  Invoke,
  Load,
  Phi,
  Store,
  Value,
} from "./graph.ts";
import {
  type BinaryOpcode,
  type CastOpcode,
  castOpcodes,
  type Flag,
  fastMathFlags,
  floatOpcodes,
  integerOpcodes,
} from "./opcodes.ts";
import type { Type } from "./types.ts";

const noFlags: ReadonlySet<Flag> = new Set();

export function flagSet(flags: Iterable<Flag>): ReadonlySet<Flag> {
  const set = new Set(flags);
  if (set.has("fast")) for (const flag of fastMathFlags) set.add(flag);
  return set.size === 0 ? noFlags : set;
}

type OwnFields<T> = T extends Instruction ? Omit<T, keyof InstructionBase> : never;

/** Makes an instruction that belongs to `parent` but is not yet in its list. */
export function createInstruction<T extends OwnFields<Instruction>>(
  parent: Block,
  type: Type,
  operands: Value[],
  fields: T,
): InstructionBase & T {
  const base: InstructionBase = {
    kind: "instruction",
    type,
    name: "",
    operands,
    blocks: [],
    flags: noFlags,
    metadata: new Map(),
    parent,
  };
  return Object.assign(base, fields);
}

const binaries: ReadonlySet<string> = new Set([...integerOpcodes, ...floatOpcodes]);
const casts: ReadonlySet<string> = new Set(castOpcodes);
const terminators: ReadonlySet<string> = new Set([
  ...["br", "switch", "ret", "unreachable", "invoke", "resume", "indirectbr", "callbr"],
  ...["catchswitch", "catchret", "cleanupret"],
]);

export function isBinaryOpcode(opcode: string): opcode is BinaryOpcode {
  return binaries.has(opcode);
}

export function isCastOpcode(opcode: string): opcode is CastOpcode {
  return casts.has(opcode);
}

export function isBinary(instruction: Instruction): instruction is BinaryInstruction {
  return binaries.has(instruction.opcode);
}

export function isCast(instruction: Instruction): instruction is CastInstruction {
  return casts.has(instruction.opcode);
}

/** LLVM's name for the instruction, also when it is opaque. */
export function mnemonicOf(instruction: Instruction): string {
  return instruction.opcode === "opaque" ? instruction.mnemonic : instruction.opcode;
}

export function isTerminator(instruction: Instruction): boolean {
  return terminators.has(mnemonicOf(instruction)) || (instruction.opcode === "opaque" && instruction.blocks.length > 0);
}

export function isAccess(instruction: Instruction): instruction is Load | Store {
  return instruction.opcode === "load" || instruction.opcode === "store";
}

export function addressOf(access: Load | Store): Value {
  return access.operands[access.opcode === "load" ? 0 : 1];
}

/** The type that is loaded or stored. */
export function accessedType(access: Load | Store): Type {
  return access.opcode === "load" ? access.type : access.operands[0].type;
}

export function incomingValue(phi: Phi, from: Block): Value | undefined {
  return phi.operands[phi.blocks.indexOf(from)];
}

export function addIncoming(phi: Phi, value: Value, from: Block): void {
  phi.operands.push(value);
  phi.blocks.push(from);
}

export function callArguments(call: Call | Invoke): Value[] {
  return call.operands.slice(0, call.argumentAttributes.length);
}

export function calleeOf(call: Call | Invoke): Value {
  return call.operands[call.operands.length - 1];
}

/** Absent for an indirect call or inline assembly. */
export function calleeName(call: Call | Invoke): string | undefined {
  const callee = calleeOf(call);
  return callee.kind === "function" ? callee.name : undefined;
}

/** The callee's function attributes, overridden by the call site's. */
export function callAttributes(call: Call | Invoke): Attributes {
  const callee = calleeOf(call);
  return callee.kind === "function" ? callee.attributes.with(...call.attributes.list) : call.attributes;
}

/** The attributes of one argument, from the callee's parameter and the call site. */
export function callArgumentAttributes(call: Call | Invoke, index: number): Attributes {
  const callee = calleeOf(call);
  const parameter = callee.kind === "function" ? callee.parameters[index] : undefined;
  return parameter?.attributes.with(...call.argumentAttributes[index].list) ?? call.argumentAttributes[index];
}
