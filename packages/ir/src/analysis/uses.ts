import type { Argument, Block, Instruction, Value } from "../core/graph.ts";
import { instructionsOf } from "../core/module.ts";

/** Who uses each argument, instruction and global in a function, as it was at construction. */
export class UseLists {
  private readonly users = new Map<Value, Instruction[]>();

  /** Give a loop to see only the users within it. */
  constructor(scope: { readonly blocks: readonly Block[] }) {
    for (const block of scope.blocks) {
      for (const user of block.instructions) {
        for (const operand of user.operands) {
          const list = this.users.get(operand);
          if (!list) this.users.set(operand, [user]);
          else if (list.at(-1) !== user) list.push(user);
        }
      }
    }
  }

  /** Each user once, in the function's order. */
  usersOf(value: Value): readonly Instruction[] {
    return this.users.get(value) ?? [];
  }
}

/** Scans the function: for many queries take `UseLists`. */
export function usersOf(value: Argument | Instruction): Instruction[] {
  const fn = value.kind === "argument" ? value.parent : value.parent.parent;
  return instructionsOf(fn).filter((user) => user.operands.includes(value));
}
