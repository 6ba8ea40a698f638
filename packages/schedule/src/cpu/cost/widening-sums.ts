/** The sums of narrow integers for which there is one instruction that widens, combines and adds. */
import { type Expression, narrowFactorsOf, operandsOf, type Statement, type Target } from "@hedron/scop";
import { bodyOf } from "../../analysis/accesses.ts";
import type { Rates } from "../rates.ts";
import { bitsOf } from "./operations.ts";

/** The time of LLVM's vector loop, against that of one which widens each value first. */
export function shareAfterWidening(rates: Rates, statement: Statement): number {
  if (sumsByteDistances(statement)) return rates.byteDistances;
  return sums(statement, (node) => isOnWidened(node, "mul", "sext", 16)) ? rates.shortProducts : 1;
}

/** Whether a tile of that many lanes that holds the statement's sums can take two steps at once. */
export function pairsSteps({ extensions = [] }: Target, statement: Statement, lanes: number): boolean {
  const hasInstruction = lanes === 16 ? extensions.includes("avx512bw") : lanes === 8 && extensions.includes("avx2");
  return hasInstruction && narrowFactorsOf(statement) !== undefined;
}

export function sumsByteDistances(statement: Statement): boolean {
  return sums(
    statement,
    (node) =>
      node.kind === "call" && node.callee.startsWith("llvm.abs") && isOnWidened(node.operands[0], "sub", "zext", 8),
  );
}

function sums(statement: Statement, isTerm: (node: Expression) => boolean): boolean {
  return statement.reduction === "add" && bodyOf(statement).some(isTerm);
}

function isOnWidened(node: Expression, opcode: string, widening: string, bits: number): boolean {
  const isWidened = (operand: Expression): boolean =>
    operand.kind === "operation" && operand.opcode === widening && bitsOf(operand.operands[0].type) === bits;
  return node.kind === "operation" && node.opcode === opcode && operandsOf(node).every(isWidened);
}
