/** In `alpha * A[i][k]` or `weight[k] * A[i][k]`, a packed copy of A holds the product, which the tile then need not compute. */
import {
  type Access,
  accessKey,
  attends,
  type Expression,
  isFusedTerm,
  operandsOf,
  type Scop,
  type Statement,
} from "@hedron/scop";
import { bodyOf } from "../../analysis/accesses.ts";

/** The operations on that read and what is fixed for its cell. None, if the read is also used as it is. */
export function scalingsOf(scop: Scop, statement: Statement, access: Access): Expression[] {
  const key = accessKey(access);
  const isRead = (node: Expression): boolean => node.kind === "read" && accessKey(node.access) === key;
  const isInvariant = (node: Expression): boolean =>
    node.kind === "constant" ||
    node.kind === "input" ||
    (node.kind === "read" && attends(scop, access, node.access)) ||
    (node.kind === "operation" && node.operands.every(isInvariant));
  const users = bodyOf(statement).filter((node) => operandsOf(node).some(isRead));
  const [only] = users;
  const isScaling =
    users.length === 1 &&
    only.kind === "operation" &&
    /^f?(mul|add|sub)$/.test(only.opcode) &&
    !isFusedTerm(only) &&
    only.operands.every((operand) => isRead(operand) || isInvariant(operand));
  return isScaling ? users : [];
}
