import type { Type } from "@hedron/ir";
import { type Call, type Expression, type Operation, operandsOf, type Statement } from "@hedron/scop";
import { bodyOf, conditionOf } from "../../analysis/accesses.ts";
import type { Rates } from "../rates.ts";

export interface OperationCost {
  readonly latency: number;
  /** Slots on the arithmetic ports, of which there are two a cycle. */
  readonly slots: number;
  /** Cycles for which the divider is busy, for each 256 bits. */
  readonly divider: number;
  /** There is no vector form, so each lane pays. */
  readonly scalarOnly: boolean;
}

const simple: OperationCost = { latency: 1, slots: 1, divider: 0, scalarOnly: false };
const vectorIntrinsic =
  /^llvm\.(fmuladd|fma|fabs|abs|copysign|[su]m(in|ax)|m(in|ax)(num|imum)|floor|ceil|trunc|rint|round|nearbyint|fsh[lr]|[su](add|sub)\.sat|ctpop|bswap)/;

export function operationCost(rates: Rates, node: Operation | Call): OperationCost {
  const plain = node.type.kind === "integer" ? simple : { ...simple, latency: rates.floatLatency };
  const division = { ...simple, latency: rates.divideLatency, divider: rates.divide };
  const libraryCall = { latency: rates.libraryCall, slots: rates.libraryCall, divider: 0, scalarOnly: true };
  if (node.kind === "call") {
    if (/^(llvm\.sqrt|sqrtf?$)/.test(node.callee))
      return { ...simple, latency: rates.rootLatency, divider: rates.root };
    // Scalar code compares, and then moves.
    if (/^llvm\.[su]m(in|ax)/.test(node.callee)) return { ...simple, latency: 2 };
    return vectorIntrinsic.test(node.callee) ? plain : libraryCall;
  }
  switch (node.opcode) {
    case "fdiv":
      return division;
    case "frem":
      return libraryCall;
    case "sdiv":
    case "udiv":
    case "srem":
    case "urem":
      return node.operands[1].kind === "constant"
        ? { ...simple, latency: 6, slots: 4 }
        : { ...division, scalarOnly: true };
    case "mul":
      return { ...simple, latency: 3 };
    case "select":
    case "fneg":
      return simple;
    default:
      return plain;
  }
}

export function bitsOf(type: Type): number {
  if (type.kind === "integer") return type.bits;
  return type.kind === "float" ? type.bits : 64;
}

/** x87's `long double` or a quadruple: slow to move, and slower yet with the NaNs that idle points get. */
export function isExtended(type: Type): boolean {
  return type.kind === "float" && type.bits > 64;
}

export function fitsRegisterTiles(statement: Statement): boolean {
  return statement.value.kind !== "indirectWrite" && !bodyOf(statement).some(({ type }) => isExtended(type));
}

/** The width of the widest value that the statement handles, addresses apart. It sets how many lanes fit a register. */
export function widestBits(statement: Statement): number {
  const isData = (node: Expression): boolean =>
    node.kind !== "index" && node.kind !== "constant" && node.kind !== "input";
  const body = new Set([statement.value, conditionOf(statement) ?? statement.value]);
  for (const node of body) if (node.kind !== "indirectRead") for (const operand of operandsOf(node)) body.add(operand);
  const data = [statement.value, ...[...body].filter(isData)];
  return Math.max(8, ...data.map(({ type }) => bitsOf(type)));
}

/** Whether vectors of the statement's types exist. */
export function hasVectorTypes(statement: Statement): boolean {
  return bodyOf(statement).every(
    ({ type }) => (type.kind === "integer" || type.kind === "float") && [1, 8, 16, 32, 64].includes(bitsOf(type)),
  );
}
