import { equal } from "@hedron/polyhedra";
import { accessKey, readsOf, type Statement } from "@hedron/scop";
import type { Dataflow } from "../dataflow.ts";
import { byPosition, runsRightAfter } from "./edits.ts";
import { alwaysStores, hasEffects, replaceNodes } from "./expressions.ts";

/**
 * Makes one statement of consecutive updates of a cell, as LLVM does where it knows that arrays are apart:
 *
 *     C[i] += x[0];  C[i] += x[1];        becomes        C[i] = C[i] + x[0] + x[1];
 */
export function fuseUpdates(flow: Dataflow): Dataflow {
  const fused: Statement[] = [];
  let previous: Statement | undefined;
  for (const statement of flow.scop.statements.toSorted(byPosition)) {
    const both =
      previous && runsRightAfter(flow, previous, statement)
        ? fuse(flow, fused[fused.length - 1], statement)
        : undefined;
    if (both === undefined) fused.push(statement);
    else fused[fused.length - 1] = both;
    previous = statement;
  }
  return fused.length === flow.scop.statements.length ? flow : flow.with(fused);
}

function fuse({ known }: Dataflow, first: Statement, second: Statement): Statement | undefined {
  const { write } = first;
  const cell = accessKey(write);
  if (accessKey(second.write) !== cell || second.predicate || hasEffects(first)) return undefined;
  const reads = readsOf(second).filter(({ access }) => access.array === write.array);
  const isServed = reads.every((read) => {
    if (accessKey(read.access) === cell) return alwaysStores(first, read);
    const meets = read.access.subscripts.map((value, d) => equal(value, write.subscripts[d]));
    return second.domain
      .intersect(known)
      .and(...meets)
      .isEmpty();
  });
  if (!isServed) return undefined;
  return replaceNodes(second, (node) =>
    node.kind === "read" && accessKey(node.access) === cell ? first.value : undefined,
  );
}
