import { spend } from "@hedron/polyhedra";
import { type Access, arrayNamed, rewriteBody, type Statement } from "@hedron/scop";
import type { Dataflow, Source } from "../dependences/dataflow.ts";
import { isLiveOut, nameSupply, scalarsOf, touches } from "./edits.ts";

/**
 * Gives each web of a scalar its own temporary. A web is a smallest set of writes such that no read sees both one
 * inside and one outside: `s = 0; …; s = 0; …` is two variables that happen to have one name.
 */
export function splitWebs(start: Dataflow): Dataflow {
  return scalarsOf(start.scop).reduce(splitScalar, start);
}

function splitScalar(flow: Dataflow, scalar: string): Dataflow {
  const { scop } = flow;
  const writers = flow.writersOf(scalar);
  if (writers.length < 2) return flow;
  spend(scop.statements.length * (1 + (writers.length >> 2)));
  const writersIn = (sources: readonly Source[]): Statement[] => sources.flatMap(({ writer }) => writer ?? []);
  const seenBy = new Map(scop.statements.map((reader) => [reader, writersIn(flow.sourcesIn(reader, scalar))]));
  const seenAtExit = isLiveOut(scop, scalar) ? writersIn(flow.finalSources(scalar)) : [];
  const keepsOldValue = writers
    .filter(({ predicate }) => predicate)
    .map((writer) => [writer, ...(seenBy.get(writer) ?? [])]);

  let webs = writers.map((writer) => [writer]);
  for (const together of [...seenBy.values(), ...keepsOldValue, seenAtExit]) {
    const joined = webs.filter((web) => web.some((writer) => together.includes(writer)));
    if (joined.length > 1)
      webs = webs.flatMap((web) => (web === joined[0] ? [joined.flat()] : joined.includes(web) ? [] : [web]));
  }
  if (webs.length === 1) return flow;

  const freshName = nameSupply(scop.arrays);
  const keeper = webs.find((web) => web.includes(seenAtExit[0])) ?? webs[0];
  const names = webs.map((web) => (web === keeper ? scalar : freshName(scalar)));
  const accessFor = (writer: Statement | undefined): Access => ({
    array: names[webs.findIndex((web) => writer && web.includes(writer))] ?? scalar,
    subscripts: [],
  });
  const statements = scop.statements.map((statement) => {
    if (!touches(statement, scalar)) return statement;
    const read = accessFor(seenBy.get(statement)?.[0]);
    const renamed = rewriteBody(statement, (node) =>
      node.kind === "read" && node.access.array === scalar ? { ...node, access: read } : node,
    );
    return statement.write.array === scalar ? { ...renamed, write: accessFor(statement) } : renamed;
  });
  const added = names.filter((name) => name !== scalar).map((name) => ({ ...arrayNamed(scop, scalar), name }));
  return flow.after({ ...scop, arrays: [...scop.arrays, ...added], statements });
}
