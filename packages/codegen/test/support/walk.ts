/** Runs an AST without computing values. */
import type { Constraint, Point } from "@hedron/polyhedra";
import { evaluateFormula } from "../../../scop/test/support/formulas.ts";
import type { AstNode, Run, Tile } from "../../src/ast/nodes.ts";

function holds({ kind, expression }: Constraint, point: Point): boolean {
  return kind === "zero" ? expression.evaluate(point) === 0n : expression.evaluate(point) >= 0n;
}

function pointsOf({ dimensions }: Tile, outer: Point): Point[] {
  return dimensions.reduce(
    (points, { variable, size }) =>
      points.flatMap((point) =>
        Array.from({ length: size }, (_, index) => new Map(point).set(variable, BigInt(index))),
      ),
    [outer],
  );
}

/** Calls `visit` for each instance, in the order of execution. */
export function walk(nodes: readonly AstNode[], point: Point, visit: (run: Run, point: Point) => void): void {
  for (const node of nodes) {
    if (node.kind === "loop") {
      const last = evaluateFormula(node.upper, point);
      for (let value = evaluateFormula(node.lower, point); value <= last; value += node.step) {
        walk(node.body, new Map(point).set(node.variable, value), visit);
      }
    } else if (node.kind === "branch") {
      walk(node.conditions.every((condition) => holds(condition, point)) ? node.body : node.otherwise, point, visit);
    } else if (node.kind === "run") {
      for (const inner of pointsOf(node.tile, point)) {
        if (node.mask.every(({ expression }) => expression.evaluate(inner) >= 0n)) visit(node, inner);
      }
    } else {
      walk(node.body, point, visit);
    }
  }
}
