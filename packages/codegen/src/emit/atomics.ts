import { type Builder, createInstruction, type Value } from "@hedron/ir";

/** Changes the integer at `address` in one step, without ordering other accesses, and gives its old value. */
export function atomically(ir: Builder, operation: "add" | "xchg", address: Value, operand: Value): Value {
  const pieces = [
    `atomicrmw ${operation} ptr `,
    { operand: 0 },
    `, ${operand.type.text} `,
    { operand: 1 },
    " monotonic",
  ];
  const fields = { opcode: "opaque", mnemonic: "atomicrmw", pieces } as const;
  return ir.insert(createInstruction(ir.block, operand.type, [address, operand], fields));
}
