/**
 * Instructions, tagged by opcode. Every value that one uses is in `operands` and every block that it names is in
 * `blocks`, so a traversal needs no switch.
 */
import type { Attributes } from "./attributes.ts";
import type { Attachments, Metadata } from "./metadata.ts";
import type { Block } from "./module.ts";
import type { FunctionType, Type } from "./types.ts";
import type { Value } from "./values.ts";

export const integerOpcodes = [
  "add",
  "sub",
  "mul",
  "sdiv",
  "udiv",
  "srem",
  "urem",
  "shl",
  "lshr",
  "ashr",
  "and",
  "or",
  "xor",
] as const;
export const floatOpcodes = ["fadd", "fsub", "fmul", "fdiv", "frem"] as const;
export const castOpcodes = [
  "trunc",
  "zext",
  "sext",
  "fptrunc",
  "fpext",
  "fptoui",
  "fptosi",
  "uitofp",
  "sitofp",
  "ptrtoint",
  "ptrtoaddr",
  "inttoptr",
  "bitcast",
  "addrspacecast",
] as const;
export const integerPredicates = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] as const;
export const floatPredicates = [
  "false",
  "oeq",
  "ogt",
  "oge",
  "olt",
  "ole",
  "one",
  "ord",
  "ueq",
  "ugt",
  "uge",
  "ult",
  "ule",
  "une",
  "uno",
  "true",
] as const;
export const fastMathFlags = ["fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn"] as const;
/** In the order in which LLVM prints them. */
export const allFlags = [
  "inbounds",
  "nusw",
  "nuw",
  "nsw",
  "exact",
  "disjoint",
  "nneg",
  "samesign",
  ...fastMathFlags,
] as const;

export type BinaryOpcode = (typeof integerOpcodes)[number] | (typeof floatOpcodes)[number];
export type CastOpcode = (typeof castOpcodes)[number];
export type IntegerPredicate = (typeof integerPredicates)[number];
export type FloatPredicate = (typeof floatPredicates)[number];
/** The reader expands `fast`: the set then holds it and each flag that it implies. */
export type Flag = (typeof allFlags)[number];

/** `#dbg_value(…)` and its kin. The values that it mentions do not count as uses. */
export interface DebugRecord {
  /** `dbg_value`, `dbg_declare`, … */
  readonly name: string;
  readonly operands: Metadata[];
}

export interface InstructionBase {
  readonly kind: "instruction";
  /** Of the result; `void` if there is none. */
  type: Type;
  /** Without the `%`. Empty or all digits if unnamed. The printer makes names unique. */
  name: string;
  operands: Value[];
  /** A terminator's successors, or a phi's incoming blocks; otherwise empty. */
  blocks: Block[];
  flags: ReadonlySet<Flag>;
  metadata: Attachments;
  parent: Block;
  /** The records that stand just before the instruction. */
  debugRecords?: DebugRecord[];
  /** For generated code, the host instruction that it came from. */
  origin?: Instruction;
}

/** Operands: left, right. */
export interface BinaryInstruction extends InstructionBase {
  readonly opcode: BinaryOpcode;
}

export interface CastInstruction extends InstructionBase {
  readonly opcode: CastOpcode;
}

export interface IntegerCompare extends InstructionBase {
  readonly opcode: "icmp";
  predicate: IntegerPredicate;
}

export interface FloatCompare extends InstructionBase {
  readonly opcode: "fcmp";
  predicate: FloatPredicate;
}

/** Takes `operands[k]` when entered from `blocks[k]`. A block appears once for each of its edges. */
export interface Phi extends InstructionBase {
  readonly opcode: "phi";
}

interface MemoryAccess extends InstructionBase {
  /** In bytes; absent for the type's own alignment. */
  alignment: number | undefined;
  volatile: boolean;
  /** The scope and ordering of an atomic access, such as `acquire`. */
  atomic: string | undefined;
}

/** Operands: address. */
export interface Load extends MemoryAccess {
  readonly opcode: "load";
}

/** Operands: value, address. */
export interface Store extends MemoryAccess {
  readonly opcode: "store";
}

/** Operands: the number of elements, if one is given. */
export interface Alloca extends InstructionBase {
  readonly opcode: "alloca";
  allocatedType: Type;
  alignment: number | undefined;
}

/** Operands: base, then indices. */
export interface GetElementPtr extends InstructionBase {
  readonly opcode: "getelementptr";
  sourceType: Type;
}

interface CallSite extends InstructionBase {
  functionType: FunctionType;
  /** `tail`, `musttail`, `notail` or empty. */
  tail: string;
  /** Such as `fastcc`; empty for C's. */
  convention: string;
  /** Those of the call site alone; `callAttributes` adds the callee's. */
  attributes: Attributes;
  resultAttributes: Attributes;
  /** One for each argument. */
  argumentAttributes: Attributes[];
  bundles: readonly { readonly tag: string; readonly operandCount: number }[];
}

/** Operands: the arguments, those of the bundles, and last the callee. See `callArguments` and `calleeOf`. */
export interface Call extends CallSite {
  readonly opcode: "call";
}

/** Operands as for a call. Blocks: normal, unwind. */
export interface Invoke extends CallSite {
  readonly opcode: "invoke";
}

/** Operands: the aggregate, and for `insertvalue` the element. */
export interface AggregateInstruction extends InstructionBase {
  readonly opcode: "extractvalue" | "insertvalue";
  indices: readonly number[];
}

/** No operand and one block, or a condition and the blocks for true and false. */
export interface Branch extends InstructionBase {
  readonly opcode: "br";
}

/** `operands[0]` selects and `blocks[0]` is the default; case k ≥ 1 has the value `operands[k]` and `blocks[k]`. */
export interface Switch extends InstructionBase {
  readonly opcode: "switch";
}

/** Instructions with nothing but operands, which are in the order of LLVM's text. */
export interface PlainInstruction extends InstructionBase {
  readonly opcode:
    | "fneg"
    | "freeze"
    | "select"
    | "extractelement"
    | "insertelement"
    | "shufflevector"
    | "ret"
    | "unreachable";
}

/** A piece of an opaque instruction: text, or a place for one of its operands or blocks. */
export type OpaquePiece = string | { readonly operand: number } | { readonly block: number };

/** An instruction that the reader does not model (`landingpad`, `atomicrmw`, …). Its effects are unknown. */
export interface OpaqueInstruction extends InstructionBase {
  readonly opcode: "opaque";
  /** LLVM's name for it. */
  readonly mnemonic: string;
  readonly pieces: readonly OpaquePiece[];
}

export type Instruction =
  | BinaryInstruction
  | CastInstruction
  | IntegerCompare
  | FloatCompare
  | Phi
  | Load
  | Store
  | Alloca
  | GetElementPtr
  | Call
  | Invoke
  | AggregateInstruction
  | Branch
  | Switch
  | PlainInstruction
  | OpaqueInstruction;

export type Opcode = Instruction["opcode"];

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
