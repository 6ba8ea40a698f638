/** The conditions on data that cost a register tile more than they cost the source's loops. */
import { accessKey, type Expression, type Statement } from "@hedron/scop";
import { bodyOf, certainNodes } from "../../analysis/accesses.ts";

/** A tile compares reals in several steps, so that a NaN raises no flag. A minimum or maximum needs none. */
export function comparesQuietly(statement: Statement, node: Expression): boolean {
  if (node.kind !== "operation" || node.opcode !== "fcmp") return false;
  const choosesOperand = (user: Expression): boolean =>
    user.kind === "operation" &&
    user.opcode === "select" &&
    user.operands[0] === node &&
    user.operands.slice(1).every((arm) => node.operands.some((operand) => isSame(operand, arm)));
  return !bodyOf(statement).some(choosesOperand);
}

function isSame(a: Expression, b: Expression): boolean {
  return a === b || (a.kind === "read" && b.kind === "read" && accessKey(a.access) === accessKey(b.access));
}

/** Whether a scalar tile has a branch for each point, where LLVM's own loop may compute both arms and select. */
export function branchesOnData(statement: Statement): boolean {
  const certain = certainNodes(statement);
  const isGuarded = (node: Expression): boolean =>
    !certain.has(node) && node.type.kind === "float" && (node.kind === "operation" || node.kind === "call");
  return bodyOf(statement).some((node) => isGuarded(node) || comparesQuietly(statement, node));
}
