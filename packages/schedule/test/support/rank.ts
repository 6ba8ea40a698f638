import { childrenOf, countersOf } from "@hedron/scop";
import { det, fraction, multiply, transpose } from "mathjs";

/**
 * The statements whose instances the schedule might not tell apart, by mathjs's exact arithmetic and none of ours:
 * the rows M above a statement have full column rank exactly if det(MᵀM) ≠ 0.
 */
export function rankDeficient({ scop, tree }) {
  const visit = (node, rows) => {
    if (node.kind !== "leaf") {
      const own = (node.members ?? node.dimensions ?? []).map(({ values }) => values);
      return childrenOf(node).flatMap((child) => visit(child, [...rows, ...own]));
    }
    const statement = scop.statements.find(({ name }) => name === node.statement);
    const equalities = statement.domain.constraints
      .filter(({ kind }) => kind === "zero")
      .map(({ expression }) => expression);
    const counters = countersOf(statement);
    const matrix = [...equalities, ...rows.map((row) => row.get(statement.name))]
      .filter((value) => !value.hasFloors)
      .map((value) => counters.map((name) => fraction(Number(value.coefficient(name)))));
    const isFull =
      counters.length === 0 || (matrix.length > 0 && Number(det(multiply(transpose(matrix), matrix))) !== 0);
    return isFull ? [] : [statement.name];
  };
  return visit(tree, []);
}
