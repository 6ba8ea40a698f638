/**
 * In `if (x < best[i]) { best[i] = x; where[i] = k; }` the first store spoils the condition, which the second must then
 * take from a scalar. If the second goes first, each can test the cells for itself, and no scalar ties them together.
 */
import { depthOf, type Statement, sharedDepth } from "@hedron/scop";
import { bodyOf } from "../accesses.ts";
import type { Dataflow } from "../dependences/dataflow.ts";
import { timeOf } from "../dependences/nearest-touch.ts";
import { beside, byPosition, mapStatements, renumbered, scalarsOf } from "./edits.ts";
import { alwaysStores, hasEffects, isCostly, ownInstance, replaceNodes } from "./expressions.ts";
import { isRight } from "./forward-operands.ts";
import { keepsDependences } from "./interference.ts";

export function moveCompanionsFirst(start: Dataflow): Dataflow {
  return start.scop.statements.reduce((flow, { name }) => {
    const statement = flow.scop.statements.find((each) => each.name === name);
    return (statement && movedFirst(flow, statement)) ?? flow;
  }, start);
}

function movedFirst(flow: Dataflow, companion: Statement): Dataflow | undefined {
  const { predicate } = companion;
  if (predicate?.kind !== "read" || !scalarsOf(flow.scop).includes(predicate.access.array)) return undefined;
  const [test, ...others] = flow.writersOf(predicate.access.array);
  if (!test || others.length > 0 || !alwaysStores(test, predicate) || byPosition(test, companion) >= 0)
    return undefined;
  if ([test, companion].some((each) => depthOf(each) !== sharedDepth(test, companion) || hasEffects(each)))
    return undefined;
  if (bodyOf(test).some(isCostly)) return undefined;
  const position = beside(test, 0.5);
  // Times are integers, so all places are doubled to make room.
  const doubled = (places: readonly number[]): number[] => places.map((place) => 2 * place);
  const spread = flow.scop.statements.map((each) => ({ ...each, position: doubled(each.position) }));
  const early = timeOf(doubled(position), ownInstance(companion));
  if (!keepsDependences(flow.with(spread), spread[flow.scop.statements.indexOf(companion)], early)) return undefined;
  const moved = flow.with(
    renumbered(flow.scop.statements.map((each) => (each === companion ? { ...each, position } : each))),
  );
  const reader = moved.scop.statements.find(({ name }) => name === companion.name) ?? companion;
  if (!isRight(moved, reader, predicate, test.value, reader.domain)) return undefined;
  return mapStatements(moved, (each) =>
    each === reader ? replaceNodes(each, (node) => (node === predicate ? test.value : undefined)) : each,
  );
}
