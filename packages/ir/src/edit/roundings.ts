/** Writes down which products the original loops fuse with their sums, so that no later pass chooses otherwise. */
import { usersOf } from "../analysis/uses.ts";
import type { Instruction, IrFunction, Value } from "../core/graph.ts";
import { flagSet } from "../core/instructions.ts";
import { Builder } from "./builder.ts";
import type { ReplaceRegion } from "./edits.ts";
import { removeInstructions, replaceValues } from "./surgery.ts";

export function makeRoundingsExplicit(fn: IrFunction, edits: readonly ReplaceRegion[]): void {
  for (const product of edits.flatMap(({ roundedProducts = [] }) => roundedProducts))
    product.flags = flagSet([...product.flags].filter((flag) => flag !== "contract"));
  const replaced = new Map<Value, Value>();
  const gone = new Set<Instruction>();
  const fuseIntoUsers = (product: Instruction, term: Instruction, isNegated: boolean): void => {
    gone.add(term);
    for (const user of usersOf(term)) {
      if (user.opcode === "fneg") fuseIntoUsers(product, user, !isNegated);
      else replaced.set(user, multiplyAdd(user, product, user.operands[0] === term, isNegated));
      gone.add(user);
    }
  };
  for (const product of new Set(edits.flatMap(({ fusedProducts = [] }) => fusedProducts)))
    fuseIntoUsers(product, product, false);
  replaceValues(fn, replaced);
  for (const block of new Set([...gone].map(({ parent }) => parent)))
    removeInstructions(block, (each) => gone.has(each));
}

function multiplyAdd(sum: Instruction, product: Instruction, isLeft: boolean, isNegated: boolean): Value {
  const builder = Builder.before(sum);
  builder.location = sum.metadata.get("dbg");
  const negatedIf = (condition: boolean, value: Value): Value => (condition ? builder.unary("fneg", value) : value);
  const subtracts = sum.opcode === "fsub";
  const factor = negatedIf(isNegated !== (subtracts && !isLeft), product.operands[0]);
  const addend = negatedIf(subtracts && isLeft, sum.operands[Number(isLeft)]);
  return builder.intrinsic("llvm.fma", [factor, product.operands[1], addend]);
}
