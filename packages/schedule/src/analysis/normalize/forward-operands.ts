import type { Polyhedron } from "@hedron/polyhedra";
import { type Expression, nodesOf, type Statement } from "@hedron/scop";
import { type Dataflow, regionsOfNodes } from "../dependences/dataflow.ts";
import { mapStatements, scalarsOf } from "./edits.ts";
import { hasEffect, replaceNodes } from "./expressions.ts";
import { evaluatedIn, sameValue } from "./same-value.ts";
import { spellingsOf } from "./spellings.ts";

/**
 * Replaces a read of a scalar by one expression that has its value in every instance: a cell that still holds it, or
 * cheap arithmetic. That undoes hoisting, store forwarding and load PRE:
 *
 *     t = A[0];  for (j …) { B[j] = t + A[j + 1];  t = A[j + 1]; }        reads A[j] in place of t.
 *
 * A distinction of cases goes the same way, if one of its arms is right for all of them. No written value changes,
 * so all replacements are valid together. The writes that lose their readers stay.
 */
export function forwardScalars(flow: Dataflow): Dataflow {
  const scalars = new Set(scalarsOf(flow.scop));
  const isScalar = (node: Expression): boolean => node.kind === "read" && scalars.has(node.access.array);
  return mapStatements(flow, (statement) => {
    if (!nodesOf(statement.predicate, statement.value).some((node) => isScalar(node) || node.kind === "piecewise"))
      return statement;
    const regions = regionsOfNodes(statement);
    return replaceNodes(statement, (node) => {
      const guesses = guessesFor(flow, statement, node, isScalar(node));
      return guesses.find((guess) =>
        (regions.get(node) ?? []).every((region) => isRight(flow, statement, node, guess, region)),
      );
    });
  });
}

function guessesFor(flow: Dataflow, statement: Statement, node: Expression, isScalar: boolean): Expression[] {
  if (node.kind === "read" && isScalar) return spellingsOf(flow, statement, node, flow.sources(statement, node.access));
  if (node.kind !== "piecewise" || nodesOf(node).some(hasEffect)) return [];
  return node.cases.map(({ value }) => value).filter((value) => value.kind === "read");
}

export function isRight(
  flow: Dataflow,
  statement: Statement,
  node: Expression,
  guess: Expression,
  region: Polyhedron,
): boolean {
  return sameValue(flow, evaluatedIn(statement, node), evaluatedIn(statement, guess), region.intersect(flow.known));
}
