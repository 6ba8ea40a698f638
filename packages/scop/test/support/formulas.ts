/** The values of formulas and tests at a point. */
import type { Point } from "@hedron/polyhedra";
import type { Formula, Test } from "../../src/index.ts";

export function evaluateFormula(formula: Formula, point: Point): bigint {
  if (formula.kind === "affine") return formula.value.evaluate(point);
  const values = formula.operands.map((operand) => evaluateFormula(operand, point));
  if (formula.kind === "sum") return values.reduce((a, b) => a + b, 0n);
  if (formula.kind === "product") return values.reduce((a, b) => a * b, 1n);
  return values.reduce((a, b) => (a < b === (formula.kind === "min") ? a : b));
}

export function passes(test: Test, point: Point): boolean {
  if (test.kind === "within") return test.set.contains(point);
  if (test.kind === "atMost") return evaluateFormula(test.left, point) <= evaluateFormula(test.right, point);
  return test.operands[test.kind === "all" ? "every" : "some"]((operand) => passes(operand, point));
}
