import { depthOf, readsOf, type Statement } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { mapStatements, reads } from "./edits.ts";
import { alwaysStores, hasEffects, instantiate, replaceNodes } from "./expressions.ts";
import { isRight } from "./forward-operands.ts";

/**
 * Removes a buffer that one loop fills and one loop reads, cell for cell, where the operands are still unchanged then.
 * flang spells `a(i:j) = a(i:j) + b` that way whenever it cannot tell that a and b are apart.
 */
export function inlineBuffers(start: Dataflow): Dataflow {
  const buffers = start.scop.arrays.filter(({ storage }) => storage.kind === "temporary" && storage.allocation);
  return buffers.reduce((flow, { name }) => {
    const writers = flow.writersOf(name);
    const readers = flow.scop.statements.filter((statement) => reads(statement, name));
    const merged = writers.length === 1 && readers.length === 1 ? inline(flow, writers[0], readers[0]) : undefined;
    if (merged === undefined) return flow;
    return mapStatements(flow, (each) => (each === writers[0] ? [] : each === readers[0] ? merged : each));
  }, start);
}

function inline(flow: Dataflow, writer: Statement, reader: Statement): Statement | undefined {
  const [read, ...others] = readsOf(reader).filter(({ access }) => access.array === writer.write.array);
  const isPlain = others.length === 0 && writer !== reader && alwaysStores(writer, read) && !hasEffects(writer);
  if (!isPlain || depthOf(writer) !== depthOf(reader)) return undefined;
  const [source, ...further] = flow.sources(reader, read.access);
  if (source?.writer === undefined || further.length > 0) return undefined;
  const value = instantiate(writer.value, source.instance);
  if (!isRight(flow, reader, read, value, reader.domain)) return undefined;
  return replaceNodes(reader, (node) => (node === read ? value : undefined));
}
