/** The compiler flags that would lift a restriction on a region that is modelled. */
import { type Expression, nodesOf, printAccess, type Scop, type Statement } from "@hedron/scop";

/** A clause to append to the region's remark; empty if no flag would help. */
export function flagAdvice({ statements }: Scop, transformed: boolean): string {
  const call = statements
    .flatMap(({ predicate, value }) => nodesOf(predicate, value))
    .find((node) => node.kind === "call" && node.effect === "errno");
  const onErrno = call?.kind === "call" ? `; ${call.callee} may set errno, which -fno-math-errno would rule out` : "";
  const hasOrderedSum = !transformed && statements.some(isOrderedSum);
  return `${onErrno}${hasOrderedSum ? "; -ffast-math would let LLVM reorder and vectorize the floating-point sum" : ""}`;
}

/** Whether it adds to a floating-point scalar, in an order that must be kept. */
function isOrderedSum({ write, value }: Statement): boolean {
  const isTotal = (node: Expression): boolean =>
    node.kind === "read" && printAccess(node.access) === printAccess(write);
  const isSum =
    (value.kind === "operation" && ["fadd", "fsub"].includes(value.opcode)) ||
    (value.kind === "call" && value.callee.startsWith("llvm.fmuladd."));
  if (!isSum || value.flags.some((flag) => flag === "reassoc" || flag === "fast")) return false;
  return write.subscripts.length === 0 && value.operands.some(isTotal);
}
