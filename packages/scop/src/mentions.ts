/** The counters and parameters that the parts of a model mention. */
import type { Affine, Variable } from "@hedron/polyhedra";
import { type Expression, isIndirect, nodesOf } from "./expression.ts";
import type { Formula, Test } from "./formula.ts";
import type { Statement } from "./model.ts";

export function variablesOfStatement({ domain, write, predicate, value }: Statement): Variable[] {
  const inNodes = nodesOf(predicate, value).flatMap(variablesOfNode);
  return [...domain.variables(), ...variablesOfAll(write.subscripts), ...inNodes];
}

function variablesOfAll(values: readonly Affine[]): Variable[] {
  return values.flatMap((value) => value.variables());
}

/** Those of the node itself, not of its operands. */
export function variablesOfNode(node: Expression): Variable[] {
  if (node.kind === "index") return node.value.variables();
  if (node.kind === "read") return variablesOfAll(node.access.subscripts);
  if (node.kind === "piecewise") return node.cases.flatMap(({ where }) => where.variables());
  return isIndirect(node) && node.reach ? variablesOfAll([node.reach.least, node.reach.greatest]) : [];
}

export function variablesOfFormula(formula: Formula): Variable[] {
  return formula.kind === "affine" ? formula.value.variables() : formula.operands.flatMap(variablesOfFormula);
}

export function variablesOfTest(test: Test): Variable[] {
  if (test.kind === "within") return test.set.variables();
  return test.kind === "atMost"
    ? [test.left, test.right].flatMap(variablesOfFormula)
    : test.operands.flatMap(variablesOfTest);
}
