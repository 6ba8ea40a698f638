import { spend } from "@hedron/polyhedra";
import { depthOf, readsOf, type Statement, sharedDepth } from "@hedron/scop";
import { certainNodes } from "../accesses.ts";
import type { Dataflow } from "../dependences/dataflow.ts";
import { byPosition, haveSameInstances, isLiveOut, mapStatements, reads, scalarsOf } from "./edits.ts";
import { alwaysStores, hasEffects, replaceNodes } from "./expressions.ts";
import { isRight } from "./forward-operands.ts";

/**
 * Moves the only definition of a scalar into its only reader, in the same iteration of the same loops. Nothing is
 * evaluated more often, so divisions and calls move too. A call that may set `errno` must keep all its instances.
 */
export function inlineSingleUses(start: Dataflow): Dataflow {
  return scalarsOf(start.scop).reduce((flow, scalar) => {
    const writers = flow.writersOf(scalar);
    if (writers.length !== 1 || isLiveOut(flow.scop, scalar)) return flow;
    spend(flow.scop.statements.length >> 2);
    const readers = flow.scop.statements.filter((statement) => reads(statement, scalar));
    if (readers.length !== 1) return flow;
    const merged = inline(flow, writers[0], readers[0]);
    if (merged === undefined) return flow;
    return mapStatements(flow, (statement) =>
      statement === writers[0] ? [] : statement === readers[0] ? merged : statement,
    );
  }, start);
}

function inline(flow: Dataflow, writer: Statement, reader: Statement): Statement | undefined {
  const [read, ...others] = readsOf(reader).filter(({ access }) => access.array === writer.write.array);
  const depth = sharedDepth(writer, reader);
  if (others.length > 0 || writer.ordered || !alwaysStores(writer, read)) return undefined;
  if (depth !== depthOf(writer) || depth !== depthOf(reader) || byPosition(writer, reader) >= 0) return undefined;
  if (!reader.domain.intersect(flow.known).isSubsetOf(writer.domain)) return undefined;
  if (hasEffects(writer) && !(certainNodes(reader).has(read) && haveSameInstances(writer, reader, flow.known)))
    return undefined;
  if (!isRight(flow, reader, read, writer.value, reader.domain)) return undefined;
  return replaceNodes(reader, (node) => (node === read ? writer.value : undefined));
}
