/** A loop with bounds from data can end at them only inside the loops that they depend on. Elsewhere it runs to the longest. */
import {
  counter,
  nodesOf,
  printExpression,
  raggedTestOf,
  type Statement,
  tripsOf,
  variablesOfNode,
} from "@hedron/scop";
import { slopesOf } from "../../analysis/rows.ts";
import type { Box, Nest } from "../../planner/workload/boxes.ts";

/** Whether each such loop ends at its own bounds. One row may be far longer than the rest, so nothing else is safe. */
export function endsRaggedLoops(nest: Nest): boolean {
  const { loop, children } = nest;
  if (children.length === 0) return nest.boxes.every(hasOwnLoop);
  const inside = loop ? children[0].boxes : [];
  const runsAlongRow = ({ statement, steps }: Box): boolean =>
    steps.at(-1)?.member === loop && steps.at(-1)?.counter === placeOf(statement);
  const isMixed = inside.some(runsAlongRow) && new Set(inside.map(({ statement }) => tripsText(statement))).size > 1;
  return !isMixed && children.every(endsRaggedLoops);
}

function placeOf({ predicate }: Statement): number | undefined {
  const test = raggedTestOf(predicate);
  return test && slopesOf(test.position).findLastIndex(Boolean);
}

function tripsText({ predicate }: Statement): string | undefined {
  const test = raggedTestOf(predicate);
  return test && printExpression(tripsOf(test));
}

function hasOwnLoop({ statement, steps, jam, largeSpans }: Box): boolean {
  const [test, place] = [raggedTestOf(statement.predicate), placeOf(statement)];
  if (test === undefined || place === undefined || place < 0 || largeSpans[place] <= 1) return true;
  const at = steps.findIndex((step) => step.counter === place);
  if (at < 0 || steps[at].stride > 1 || steps[at].slopes.filter(Boolean).length > 1) return false;
  const needed = nodesOf(tripsOf(test)).flatMap(variablesOfNode);
  return ![...steps.slice(at + 1), ...(jam?.steps ?? [])].some((step) => needed.includes(counter(step.counter)));
}
