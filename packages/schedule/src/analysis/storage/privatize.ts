import { equal, IntegerSet, type Polyhedron, type Variable } from "@hedron/polyhedra";
import {
  type Access,
  counter,
  countersOf,
  rewriteAccesses,
  type Scop,
  type ScopArray,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { accessesOf, typeAsTemporary } from "../accesses.ts";
import { agreeOn } from "../case-splits.ts";
import { Dataflow } from "../dependences/dataflow.ts";
import { primed } from "../dependences/dependences.ts";
import { beside, nameSupply, reads, renumbered, touches } from "../normalize/edits.ts";
import { readOf } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";

/**
 * Replaces the program's scratch arrays, which each iteration of some outer loops fills before it reads them, by
 * temporaries with a copy for each iteration. If later code may read the array, the last value of each
 * cell is still stored to it. Returns the same model if it has no such array.
 */
export function privatizeScratch(scop: Scop, keepsEveryStore = false): Scop {
  return scop.arrays
    .filter(({ storage, rank }) => storage.kind === "memory" && rank > 0)
    .reduce((model, array) => privatize(model, array, keepsEveryStore), scop);
}

function privatize(scop: Scop, array: ScopArray, keepsEveryStore: boolean): Scop {
  const type = typeAsTemporary(scop, array.name);
  if (type === undefined) return scop;
  const web = scop.statements.filter((statement) => touches(statement, array.name));
  const writers = web.filter(({ write }) => write.array === array.name);
  const subscripts = web
    .flatMap(accessesOf)
    .flatMap((access) => (access.array === array.name ? access.subscripts : []));
  const shared = Math.min(...web.map((statement) => sharedDepth(web[0], statement)));
  const repeating = [...Array(shared).keys()].filter(
    (depth) => !subscripts.some((value) => value.mentions(counter(depth))),
  );
  // Copies for the steps of a time loop would free nothing: its other arrays order the steps anyway.
  const indexesResult = (depth: number): boolean =>
    web.some(({ write }) => write.subscripts.some((value) => value.mentions(counter(depth))));
  if (!repeating.some(indexesResult) || writers.every((writer) => reads(writer, array.name))) return scop;

  const flow = Dataflow.of(scop);
  const sources = web.flatMap((reader) => flow.sourcesIn(reader, array.name));
  if (sources.length === 0 || sources.some(({ writer }) => writer === undefined)) return scop;
  const loops = repeating
    .filter((depth) => sources.every(({ where, instance }) => agreeOn(where, [instance[depth]], [counterValue(depth)])))
    .map(counterValue);
  if (loops.length === 0) return scop;

  const name = nameSupply(scop.arrays)(array.name);
  const inCopy = (access: Access): Access =>
    access.array === array.name ? { array: name, subscripts: [...loops, ...access.subscripts] } : access;
  const isSeenLater = keepsEveryStore || !scop.privateArrays?.includes(array.name);
  const lastStores = isSeenLater ? lastStoresOf(flow, writers, shared, inCopy) : [];
  return {
    ...scop,
    arrays: [...scop.arrays, { ...array, name, rank: array.rank + loops.length, storage: { kind: "temporary", type } }],
    idleWrites: isSeenLater ? scop.idleWrites : [...(scop.idleWrites ?? []), ...writers],
    statements: renumbered([
      ...scop.statements.map((statement) => (web.includes(statement) ? rewriteAccesses(statement, inCopy) : statement)),
      ...lastStores,
    ]),
  };
}

/** Each beside the write that it repeats. Several would clutter the loops, so they become one copy if their cells allow. */
function lastStoresOf(
  flow: Dataflow,
  writers: readonly Statement[],
  shared: number,
  inCopy: (cell: Access) => Access,
): Statement[] {
  const freshName = nameSupply(flow.scop.statements);
  const store = (writer: Statement, write: Access, position: number[], domain: Polyhedron): Statement => ({
    name: freshName(writer.name),
    position,
    // The ranges of buffers come from the domains alone, so the bounds that only an assumption implies must stay.
    domain: domain.gist(flow.scop.context).withExplicitEqualities(),
    write,
    value: readOf(inCopy(write), writer.value),
  });
  const finals = writers.flatMap((writer) =>
    flow.fates(writer, "writes").flatMap(({ kind, where }) => (kind === "final" ? { writer, where } : [])),
  );
  const cells = finals.length > 2 ? cellsOf(finals, shared, flow.known) : undefined;
  if (cells === undefined)
    return finals.map(({ writer, where }) => store(writer, writer.write, beside(writer, 0.5), where));
  const [{ position, write }] = writers;
  const subscripts = write.subscripts.map((_, d) => counterValue(shared + d));
  const atEnd = [...position.slice(0, shared), flow.scop.statements.length, ...subscripts.map(() => 0)];
  return [store(writers[0], { ...write, subscripts }, atEnd, cells)];
}

/** Over the shared counters, and then a counter for each subscript. Absent unless the cells are one convex set. */
function cellsOf(
  finals: readonly { writer: Statement; where: Polyhedron }[],
  shared: number,
  known: Polyhedron,
): Polyhedron | undefined {
  const images = finals.map(({ writer, where }) => {
    const inner = countersOf(writer).slice(shared);
    const aside = (name: Variable): Variable => (inner.includes(name) ? primed(name) : name);
    const atCell = writer.write.subscripts.map((value, d) => equal(counterValue(shared + d), value.rename(aside)));
    return {
      graph: where
        .rename(aside)
        .intersect(known)
        .and(...atCell),
      hidden: inner.map(primed),
    };
  });
  const cells = IntegerSet.of(...images.flatMap(({ graph, hidden }) => graph.project(hidden).pieces));
  const hull = IntegerSet.of(...images.map(({ graph, hidden }) => graph.shadow(hidden))).hull();
  return IntegerSet.of(hull.intersect(known)).isSubsetOf(cells) ? hull : undefined;
}
