import { IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { rewriteAssignment } from "./coordinates.ts";
import type { Assignment } from "./nodes.ts";

/** The assignment without the cases of piecewise values, and the tests for them, that `context` rules out. */
export function simplifyCases(assignment: Assignment, context: Polyhedron): Assignment {
  return rewriteAssignment(assignment, (node) => {
    if (node.kind !== "piecewise") return node;
    const cases = node.cases.flatMap(({ where, value }) => {
      const pieces = where.pieces.filter((piece) => !context.intersect(piece).isEmpty());
      return pieces.length === 0 ? [] : { where: IntegerSet.of(...pieces.map((piece) => piece.gist(context))), value };
    });
    return cases.length > 1 ? { ...node, cases } : (cases[0] ?? node.cases[0]).value;
  });
}
