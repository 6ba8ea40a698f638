/** Which instructions a model can stand for, judged one by one. */
import {
  asInteger,
  type Call,
  callAttributes,
  calleeName,
  type Instruction,
  isAccess,
  isBinary,
  isCast,
  type Loop,
  mnemonicOf,
  phisOf,
  type Type,
} from "@hedron/ir";
import { Declined } from "../rejection.ts";
import { arrayInLoop, callRejection } from "./call-rejection.ts";
import { type Errno, libraryErrorsOf } from "./library.ts";
import { hasPlainSignature } from "./signatures.ts";

export type CallKind =
  /** Tells the optimizer something and does nothing. */
  | { readonly kind: "hint" }
  | { readonly kind: "block"; readonly operation: "memset" | "memcpy" | "memmove" }
  /** A function of its arguments, which may also set `errno` to one of these values. */
  | { readonly kind: "function"; readonly errno: readonly Errno[] }
  | { readonly kind: "unknown" };

const hint = /^llvm\.(assume|dbg\.|lifetime\.|experimental\.noalias\.scope\.decl|donothing|prefetch|pseudoprobe)/;

export function classifyCall(call: Call): CallKind {
  const name = calleeName(call);
  if (name === undefined) return { kind: "unknown" };
  if (hint.test(name)) return { kind: "hint" };
  for (const operation of ["memset", "memcpy", "memmove"] as const) {
    if (name.startsWith(`llvm.${operation}.p0`)) return { kind: "block", operation };
  }
  if (!hasPlainSignature(call)) return { kind: "unknown" };
  const attributes = callAttributes(call);
  if (!attributes.has("nounwind") || attributes.has("convergent")) return { kind: "unknown" };
  const errno = libraryErrorsOf(call);
  // Later phases take a call of `sqrt` for the square root.
  if (!errno && /^sqrtf?$/.test(name)) return { kind: "unknown" };
  if (attributes.get("memory") === "none" && attributes.has("willreturn")) return { kind: "function", errno: [] };
  // The library's functions all return, though a front end's IR does not say so yet.
  return errno ? { kind: "function", errno } : { kind: "unknown" };
}

/** The values that the instruction may store in `errno`. */
export function errnoOf(instruction: Instruction): readonly Errno[] {
  const call = instruction.opcode === "call" ? classifyCall(instruction) : undefined;
  return call?.kind === "function" ? call.errno : [];
}

/** Whether the result depends on the operands alone, and nothing else happens except, perhaps, a fault. */
export function isPure(instruction: Instruction): boolean {
  if (instruction.opcode === "call") {
    const call = classifyCall(instruction);
    return call.kind === "function" && call.errno.length === 0;
  }
  const others = ["icmp", "fcmp", "fneg", "select", "freeze", "getelementptr"];
  return isBinary(instruction) || isCast(instruction) || others.includes(instruction.opcode);
}

/** Whether a pure instruction must not run where the original would not run it. */
export function mayFault(instruction: Instruction): boolean {
  if (instruction.opcode === "call") return !callAttributes(instruction).has("speculatable");
  if (!["sdiv", "udiv", "srem", "urem"].includes(instruction.opcode)) return false;
  const divisor = instruction.operands[1];
  return divisor.kind !== "integer" || divisor.value <= 0n;
}

/** Whether it may raise a floating-point flag, which a program can test or turn into a trap. */
export function mayRaiseFlag(instruction: Instruction): boolean {
  const { opcode, type, operands } = instruction;
  if (opcode === "call") return [type, ...operands.map((operand) => operand.type)].some(({ kind }) => kind === "float");
  return ["fadd", "fsub", "fmul", "fdiv", "frem", "fptrunc", "fptosi", "fptoui"].includes(opcode);
}

function isScalar(type: Type): boolean {
  if (type.kind === "pointer") return type.addressSpace === 0;
  return type.kind === "integer" || type.kind === "float";
}

/** Why no region can hold the instruction, if none can. */
export function obstacleIn(instruction: Instruction): Declined | undefined {
  if (instruction.opcode === "call" || instruction.opcode === "invoke") {
    const call = instruction.opcode === "call" ? classifyCall(instruction) : undefined;
    if (!call || call.kind === "unknown") return callRejection(instruction);
    const flag = call.kind === "block" ? instruction.operands[3] : undefined;
    return flag?.kind === "integer" && flag.value !== 0n ? new Declined("volatile-or-atomic", instruction) : undefined;
  }
  if (instruction.opcode === "alloca")
    return new Declined("unsupported-instruction", instruction, arrayInLoop, "declare-before");
  const types = [instruction.type, ...instruction.operands.map(({ type }) => type)];
  if (types.some(({ kind }) => kind === "vector")) {
    const detail = "on a vector type";
    return new Declined("unsupported-instruction", instruction, detail, "scalar-elements");
  }
  if (isAccess(instruction)) {
    if (instruction.volatile || instruction.atomic) return new Declined("volatile-or-atomic", instruction);
  } else if (!["phi", "br", "switch"].includes(instruction.opcode) && !isPure(instruction)) {
    const mnemonic = mnemonicOf(instruction);
    return ["atomicrmw", "cmpxchg", "fence"].includes(mnemonic)
      ? new Declined("volatile-or-atomic", instruction)
      : new Declined("unsupported-instruction", instruction, mnemonic);
  }
  const odd = types.find((type) => type.kind !== "void" && !isScalar(type));
  return odd && new Declined("unsupported-instruction", instruction, `a value of type ${odd.text}`);
}

/** Under a forced vectorize hint LLVM may reorder a floating-point recurrence, and no other order gives its bits. */
export function reordersFloats(loop: Loop): boolean {
  const properties = loop.properties();
  const setting = (name: string): bigint => asInteger(properties.get(`llvm.loop.vectorize.${name}`)?.[0]) ?? 0n;
  const isForced = setting("enable") !== 0n || setting("width") > 1n;
  return isForced && phisOf(loop.header).some(({ type }) => type.kind === "float");
}
