import { type Assumption, arraysReadIn, evaluationsOf, type Scop } from "@hedron/scop";
import type { Dataflow } from "../dependences/dataflow.ts";
import { mapStatements, renumbered } from "./edits.ts";

export function dropEmptyStatements(flow: Dataflow): Dataflow {
  return mapStatements(flow, (statement) => (statement.domain.intersect(flow.known).isEmpty() ? [] : statement));
}

/** Removes the arrays that nothing names, the assumptions about them, and the gaps between positions. */
export function dropUnusedArrays(flow: Dataflow): Dataflow {
  const { scop } = flow;
  const used = usedArrays(scop);
  const isNeeded = (assumption: Assumption): boolean => {
    if (assumption.kind === "holds") return true;
    return (assumption.kind === "disjoint" ? assumption.arrays : [assumption.array]).every((name) => used.has(name));
  };
  return flow.after({
    ...scop,
    arrays: scop.arrays.filter(({ name }) => used.has(name)),
    assumptions: scop.assumptions.filter(isNeeded),
    statements: renumbered(scop.statements),
  });
}

function usedArrays(scop: Scop): Set<string> {
  const { arrays, site } = scop;
  const used = new Set([
    ...evaluationsOf(scop).flatMap(({ role, write, predicate, value }) => [
      ...(write ? [write.array] : []),
      ...(role === "idle" ? [] : arraysReadIn(predicate, value)),
    ]),
    ...(site?.liveOuts.map(({ array }) => array) ?? []),
  ]);
  for (const name of used) {
    const storage = arrays.find((array) => array.name === name)?.storage;
    if (storage?.kind === "memory" && storage.base.kind === "rows") used.add(storage.base.table);
  }
  return used;
}
