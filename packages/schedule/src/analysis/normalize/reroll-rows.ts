/**
 * Restores a loop along a row that LLVM has unrolled completely: `s[0] += a * b[0]; … s[15] += a * b[15];` becomes
 * `s[j] += a * b[j]`. The plain build bundles such copies into vectors again, which only a loop shows the cost model.
 */
import { atLeast, lessThan } from "@hedron/polyhedra";
import { depthOf, type Statement } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { counterValue } from "../rows.ts";
import { byPosition, haveSameInstances, standsRightAfter } from "./edits.ts";
import { hasEffects, sameCell, shapeOf, spelledAlike } from "./expressions.ts";
import { deepened, extrapolated, sliceOf } from "./reroll.ts";

/** Fewer are the fields of an element, and lanes had better run across the elements. */
const fewestCopies = 8;

export function rerollRows(flow: Dataflow): Dataflow {
  const sorted = flow.scop.statements.toSorted(byPosition);
  const result: Statement[] = [];
  for (let next = 0; next < sorted.length; ) {
    const { rolled, count } = rollFrom(flow, sorted.slice(next)) ?? { rolled: sorted[next], count: 1 };
    result.push(rolled);
    next += count;
  }
  return result.length === sorted.length ? flow : flow.with(result);
}

function rollFrom(flow: Dataflow, statements: readonly Statement[]): { rolled: Statement; count: number } | undefined {
  const [first, second] = statements;
  const isAlike = (copy: Statement | undefined): boolean =>
    copy?.write.array === first.write.array &&
    shapeOf(copy.value) === shapeOf(first.value) &&
    copy.predicate === undefined &&
    !hasEffects(copy);
  const depth = depthOf(first);
  const [last] = first.write.subscripts.slice(-1);
  if (depth === 0 || !last || !Array.from({ length: fewestCopies }, (_, k) => statements[k]).every(isAlike))
    return undefined;

  const step = counterValue(depth);
  const body = {
    ...extrapolated(deepened(first, depth), deepened(second, depth), step),
    write: { ...first.write, subscripts: first.write.subscripts.with(-1, last.plus(step)) },
  };
  const isCopy = (index: number): boolean => {
    const [copy, slice] = [statements[index], sliceOf(body, depth, index)];
    return (
      isAlike(copy) &&
      (index === 0 || standsRightAfter(flow, statements[index - 1], copy)) &&
      haveSameInstances(copy, first, flow.known) &&
      sameCell(slice.write, copy.write, copy.domain) &&
      spelledAlike(slice.value, copy.value, copy.domain)
    );
  };
  let count = 0;
  while (isCopy(count)) count++;
  const sharesPlace = (copy: Statement): boolean =>
    flow.scop.statements.some((other) => other !== copy && byPosition(other, copy) === 0);
  if (count < fewestCopies || statements.slice(0, count).some(sharesPlace)) return undefined;
  return { rolled: { ...body, domain: first.domain.and(atLeast(step, 0), lessThan(step, count)) }, count };
}
