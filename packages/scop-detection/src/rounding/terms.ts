/** Products as terms of sums. A sign changes no rounding, so negations are looked through. */
import type { Instruction, UseLists, Value } from "@hedron/ir";

export function isProduct(value: Value): value is Instruction {
  return value.kind === "instruction" && value.opcode === "fmul";
}

export function isSum({ opcode }: Instruction): boolean {
  return opcode === "fadd" || opcode === "fsub";
}

export function withoutSign(value: Value): Value {
  return value.kind === "instruction" && value.opcode === "fneg" ? withoutSign(value.operands[0]) : value;
}

/** The users of the value and of its negations, but for those negations. */
export function consumersOf(value: Instruction, uses: UseLists): Instruction[] {
  return uses.usersOf(value).flatMap((user) => (user.opcode === "fneg" ? consumersOf(user, uses) : [user]));
}
