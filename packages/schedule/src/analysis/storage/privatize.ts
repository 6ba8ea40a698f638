import { counter, rewriteAccesses, type Scop, type ScopArray, type Statement, sharedDepth } from "@hedron/scop";
import { accessesOf, typeAsTemporary } from "../accesses.ts";
import { agreeOn } from "../case-splits.ts";
import { Dataflow } from "../dependences/dataflow.ts";
import { beside, nameSupply, reads, renumbered, touches } from "../normalize/edits.ts";
import { readOf } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";

/**
 * Replaces the program's scratch arrays, which each iteration of some outer loops fills before it reads them, by
 * temporaries with a copy for each iteration. The last value of each cell is still stored to the array itself.
 * Returns the same model if it has no such array.
 */
export function privatizeScratch(scop: Scop): Scop {
  return scop.arrays.filter(({ storage, rank }) => storage.kind === "memory" && rank > 0).reduce(privatize, scop);
}

function privatize(scop: Scop, array: ScopArray): Scop {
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
  const inCopy = (access: Statement["write"]): Statement["write"] =>
    access.array === array.name ? { array: name, subscripts: [...loops, ...access.subscripts] } : access;
  const freshName = nameSupply(scop.statements);
  const lastStores = writers.flatMap((writer) =>
    flow
      .fates(writer, "writes")
      .filter(({ kind }) => kind === "final")
      .map(({ where }): Statement => {
        const value = readOf(inCopy(writer.write), writer.value);
        return {
          name: freshName(writer.name),
          position: beside(writer, 0.5),
          // The ranges of buffers come from the domains alone, so the bounds that only an assumption implies must stay.
          domain: where.gist(scop.context),
          write: writer.write,
          value,
        };
      }),
  );
  return {
    ...scop,
    arrays: [...scop.arrays, { ...array, name, rank: array.rank + loops.length, storage: { kind: "temporary", type } }],
    statements: renumbered([
      ...scop.statements.map((statement) => (web.includes(statement) ? rewriteAccesses(statement, inCopy) : statement)),
      ...lastStores,
    ]),
  };
}
