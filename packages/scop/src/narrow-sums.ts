/** Sums of 32 bits whose terms are products of values that fit in 16. One instruction of x86 makes and adds two such terms. */
import { accessKey, type Expression } from "./expression.ts";
import type { Statement } from "./model.ts";

type Range = readonly [least: number, greatest: number];

/** The one or two factors of the term that the statement adds to its cell, if it is such a sum. */
export function narrowFactorsOf({
  write,
  value,
  predicate,
}: Pick<Statement, "write" | "value" | "predicate">): readonly Expression[] | undefined {
  if (predicate || value.type.text !== "i32" || value.kind !== "operation" || value.opcode !== "add") return undefined;
  const own = value.operands.findIndex((node) => node.kind === "read" && accessKey(node.access) === accessKey(write));
  if (own < 0) return undefined;
  const term = value.operands[1 - own];
  const factors = term.kind === "operation" && term.opcode === "mul" ? term.operands : [term];
  return factors.every((factor) => rangeOf(factor, 0)) ? factors : undefined;
}

/** A filter's taps or a distance take few operations. */
const deepest = 4;

/** Nothing unless the node, and each below it, is arithmetic on widened cells that stays within 16 signed bits. */
function rangeOf(node: Expression, depth: number): Range | undefined {
  const range = depth <= deepest && node.type.text === "i32" ? unboundedRangeOf(node, depth) : undefined;
  return range && range[0] >= -(2 ** 15) && range[1] < 2 ** 15 ? range : undefined;
}

function unboundedRangeOf(node: Expression, depth: number): Range | undefined {
  if (node.kind === "constant") return /^-?\d+$/.test(node.text) ? [Number(node.text), Number(node.text)] : undefined;
  if (node.kind !== "operation" && node.kind !== "call") return undefined;
  const [first, second] = node.operands;
  if (node.kind === "call") {
    const range = node.callee.startsWith("llvm.abs.") ? rangeOf(first, depth + 1) : undefined;
    return range && [0, Math.max(-range[0], range[1])];
  }
  if (node.opcode === "sext" || node.opcode === "zext") {
    if (first.kind !== "read" || !/^i(8|16)$/.test(first.type.text)) return undefined;
    const count = first.type.text === "i8" ? 2 ** 8 : 2 ** 16;
    return node.opcode === "zext" ? [0, count - 1] : [-count / 2, count / 2 - 1];
  }
  const [a, b] = /^(add|sub)$/.test(node.opcode) ? [first, second].map((each) => rangeOf(each, depth + 1)) : [];
  if (!a || !b) return undefined;
  return node.opcode === "add" ? [a[0] + b[0], a[1] + b[1]] : [a[0] - b[1], a[1] - b[0]];
}
