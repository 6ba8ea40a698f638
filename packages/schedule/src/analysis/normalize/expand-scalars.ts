import { equal } from "@hedron/polyhedra";
import { arrayNamed, rewriteAccesses, type Statement, sharedDepth } from "@hedron/scop";
import { agreeOn } from "../case-splits.ts";
import type { Dataflow } from "../dependences/dataflow.ts";
import { counterValue } from "../rows.ts";
import { beside, isLiveOut, nameSupply, renumbered, scalarsOf, touches } from "./edits.ts";
import { ownInstance, readOf } from "./expressions.ts";

/**
 * Gives each scalar a subscript for each loop around all its accesses across which no value flows. The last write
 * before a read has the reader's counters in those loops, so it is also the last write to the reader's cell; but
 * the iterations of those loops no longer share a cell, and need not keep their order.
 */
export function expandAlongPrivateLoops(start: Dataflow): Dataflow {
  return scalarsOf(start.scop).reduce((flow, scalar) => {
    const loops = privateLoops(flow, scalar);
    if (loops.length === 0) return flow;
    return isLiveOut(flow.scop, scalar) ? expandLiveOut(flow, scalar, loops) : expand(flow, scalar, scalar, loops);
  }, start);
}

function privateLoops(flow: Dataflow, scalar: string): number[] {
  const web = flow.scop.statements.filter((statement) => touches(statement, scalar));
  if (web.some(({ write, value }) => write.array === scalar && value.kind === "indirectWrite")) return [];
  const sources = web.flatMap((reader) => flow.sourcesIn(reader, scalar)).filter(({ writer }) => writer);
  if (sources.length === 0 && isLiveOut(flow.scop, scalar)) return [];
  const depth = Math.min(...web.map((statement) => sharedDepth(web[0], statement)));
  return [...Array(depth).keys()].filter((loop) =>
    sources.every(({ where, instance }) => agreeOn(where, [instance[loop]], [counterValue(loop)])),
  );
}

function expand(flow: Dataflow, scalar: string, name: string, loops: readonly number[]): Dataflow {
  const { scop } = flow;
  const cell = { array: name, subscripts: loops.map(counterValue) };
  const expanded = { ...arrayNamed(scop, scalar), name, rank: loops.length };
  return flow.after({
    ...scop,
    arrays:
      name === scalar
        ? scop.arrays.map((array) => (array.name === name ? expanded : array))
        : [...scop.arrays, expanded],
    statements: scop.statements.map((statement) =>
      touches(statement, scalar)
        ? rewriteAccesses(statement, (access) => (access.array === scalar ? cell : access))
        : statement,
    ),
  });
}

/** The expansion gets a new name, and the last write alone is followed by a copy to the live-out. */
function expandLiveOut(flow: Dataflow, scalar: string, loops: readonly number[]): Dataflow {
  const name = nameSupply(flow.scop.arrays)(scalar);
  const freshName = nameSupply(flow.scop.statements);
  const copies = flow.finalSources(scalar).flatMap(({ where, writer, instance }): Statement[] => {
    if (writer === undefined) return [];
    const isLast = ownInstance(writer).map((value, depth) => equal(value, instance[depth]));
    // Storage is sized from the domains alone, so the copy keeps the writer's bounds, whatever is assumed.
    const domain = writer.domain
      .intersect(where.gist(flow.known))
      .and(...isLast)
      .withoutRedundancy();
    const value = readOf({ array: name, subscripts: loops.map(counterValue) }, writer.value);
    return [{ name: freshName(writer.name), position: beside(writer, 0.5), domain, write: writer.write, value }];
  });
  const expanded = expand(flow, scalar, name, loops);
  return expanded.with(renumbered([...expanded.scop.statements, ...copies]));
}
