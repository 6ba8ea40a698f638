/** Guesses at other ways to get the value that a read of a temporary sees. Each still needs a proof. */
import {
  depthOf,
  type Expression,
  nodesOf,
  operandsOf,
  type Read,
  type Statement,
  sharedDepth,
  substituteAccess,
} from "@hedron/scop";
import { atInstance } from "../case-splits.ts";
import type { Dataflow, Source } from "../dependences/dataflow.ts";
import { isTemporary } from "./edits.ts";
import {
  alwaysStores,
  detailKey,
  hasEffect,
  instantiate,
  isCostly,
  isFixedFrom,
  operatorKey,
  readOf,
  shapeOf,
} from "./expressions.ts";
import { sourcesAt } from "./same-value.ts";

/** The most operations that are repeated to be rid of a temporary. */
const mostRecomputed = 8;

/** Best first: what the sources copied, the cells that they were stored to as well, arithmetic, other temporaries. */
export function spellingsOf(flow: Dataflow, reader: Statement, read: Read, sources: readonly Source[]): Expression[] {
  const [copied, stored, computed, aliases]: Expression[][] = [[], [], [], []];
  const visit = ({ where, writer, instance }: Source, path: readonly Statement[]): void => {
    if (writer === undefined || path.includes(writer) || !alwaysStores(writer, read)) return;
    const { value } = writer;
    for (const { write } of twinsOf(flow, writer))
      stored.push(readOf(substituteAccess(write, atInstance(instance)), read));
    if (readsTemporary(flow, value)) {
      if (value.kind !== "read") return;
      if (path.length === 0 && value.access.array !== read.access.array) aliases.push(instantiate(value, instance));
      const earlier = sourcesAt(flow, { node: value, statement: writer, instance }, value, where);
      for (const source of earlier) visit(source, [...path, writer]);
    } else if (operandsOf(value).length === 0) {
      copied.push(instantiate(value, instance));
    } else if (sharedDepth(writer, reader) === depthOf(writer) && isCheap(value)) {
      computed.push(instantiate(value, instance));
    }
  };
  for (const source of sources) visit(source, []);
  const key = (node: Expression): string =>
    nodesOf(node)
      .map((part) => operatorKey(part) + detailKey(part))
      .join();
  // An alias for one of several sources would lengthen a loop-carried chain instead of ending it.
  const all = [...copied, ...stored, ...computed, ...(sources.length === 1 ? aliases : [])];
  return [...new Map(all.map((node) => [key(node), node])).values()];
}

/** The statements that may put the writer's value in memory, in a cell that the writer's counters name. */
function twinsOf({ scop }: Dataflow, writer: Statement): Statement[] {
  const { value } = writer;
  const mayBeSame = (other: Expression): boolean => {
    if (other.kind !== "read") return shapeOf(other) === shapeOf(value);
    return (
      other.access.array === writer.write.array || (value.kind === "read" && value.access.array === other.access.array)
    );
  };
  return scop.statements.filter(
    (other) =>
      !isTemporary(scop, other.write.array) && mayBeSame(other.value) && isFixedFrom(sharedDepth(writer, other), other),
  );
}

export function readsTemporary({ scop }: Dataflow, value: Expression): boolean {
  return nodesOf(value).some((node) => node.kind === "read" && isTemporary(scop, node.access.array));
}

function isCheap(value: Expression): boolean {
  const operations = nodesOf(value).filter((node) => operandsOf(node).length > 0);
  return operations.length <= mostRecomputed && !operations.some((node) => isCostly(node) || hasEffect(node));
}
