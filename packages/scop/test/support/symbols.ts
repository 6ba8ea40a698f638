/** Symbolic values as 32-bit hashes of the terms that they stand for. */
import type { Call, Operation } from "../../src/index.ts";

function mix(state: number, word: number): number {
  const a = Math.imul(state ^ Math.imul(word, 0x9e3779b1), 0x85ebca6b);
  const b = Math.imul(a ^ (a >>> 15), 0xc2b2ae35);
  return (b ^ (b >>> 13)) + 0x27d4eb2f;
}

export function symbol(name: string, operands: readonly number[] = []): number {
  let state = 1;
  for (let index = 0; index < name.length; index++) state = mix(state, name.charCodeAt(index));
  return operands.reduce(mix, state) | 0;
}

/** The content of a temporary that was never written. */
export const undefinedValue = symbol("undefined");

export function isTrue(value: number): boolean {
  return (value & 1) === 1;
}

export function integerSymbol(bits: number, value: bigint): number {
  return bits === 1 ? Number(value & 1n) : symbol(`${BigInt.asIntN(bits, value)}`);
}

/** Only the integer operations that are associative and commutative are so here. */
export function applySymbol(node: Operation | Call, operands: readonly number[]): number {
  const name = node.kind === "call" ? node.callee : `${node.opcode}${node.predicate ?? ""}`;
  const [a, b, c] = operands;
  if (name === "select") return isTrue(a) ? b : c;
  if (node.type.text === "i1" && /^(and|or|xor)$/.test(name))
    return 1 & (name === "and" ? a & b : name === "or" ? a | b : a ^ b);
  if (!/^(add|mul|and|or|xor|llvm\.[su](min|max)\..*)$/.test(name))
    return symbol(`${name} ${node.type.text}`, operands);
  // Addition, conjugated by an involution that depends on the operation.
  const key = symbol(name);
  const flip = (value: number): number => value ^ (value >>> 16) ^ (key & 0xffff);
  return flip(flip(a) + flip(b) + key);
}
