import { accessKey, type Call, type Expression, nodesOf, type Operation, type Statement } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { mapStatements } from "./edits.ts";
import { writesEachCellOnce } from "./expressions.ts";

/**
 * Marks the updates `write = write ⊕ x` whose order cannot change the bits: those by an associative and commutative
 * operation on integers. A chain (write ⊕ x) ⊕ y becomes write ⊕ (x ⊕ y). In another order a partial result may
 * overflow where none did, so ⊕ loses `nsw`, `nuw` and `disjoint`.
 */
export function markReductions(flow: Dataflow): Dataflow {
  return mapStatements(flow, (given) => {
    // The rewrites since an earlier run may have changed what a marked statement does.
    const statement = given.reduction === undefined ? given : { ...given, reduction: undefined };
    const repeats = (writer: Statement): boolean => !writesEachCellOnce(writer);
    return (flow.writersOf(statement.write.array).some(repeats) && asReduction(statement)) || statement;
  });
}

function operatorOf(node: Expression): string | undefined {
  if (node.type.kind !== "integer") return undefined;
  if (node.kind === "operation") return /^(add|mul|and|or|xor)$/.test(node.opcode) ? node.opcode : undefined;
  return node.kind === "call" && /^llvm\.[su](min|max)\./.test(node.callee) ? node.callee : undefined;
}

function asReduction(statement: Statement): Statement | undefined {
  const { write, value, predicate } = statement;
  const reduction = operatorOf(value);
  if (reduction === undefined) return undefined;
  const isOwnCell = (node: Expression): boolean => node.kind === "read" && accessKey(node.access) === accessKey(write);
  const readsOwnCell = (node: Expression | undefined): boolean => nodesOf(node).some(isOwnCell);

  const terms: Expression[] = [];
  let rest = value;
  while (operatorOf(rest) === reduction) {
    const [left, right] = (rest as Operation | Call).operands;
    const onTheLeft = readsOwnCell(left);
    terms.unshift(onTheLeft ? right : left);
    rest = onTheLeft ? left : right;
  }
  if (!isOwnCell(rest) || [predicate, ...terms].some(readsOwnCell)) return undefined;
  const combine = (a: Expression, b: Expression): Expression => ({
    ...(value as Operation | Call),
    flags: [],
    operands: [a, b],
  });
  return { ...statement, value: combine(rest, terms.reduce(combine)), reduction };
}
