/** Where data decide which rows are used, the pointers of the others need not exist. */
import type { Block, Value } from "@hedron/ir";
import { Affine, equal, Polyhedron, type Variable } from "@hedron/polyhedra";
import { evaluationsOf, nodesOf, raggedTestOf, variablesOfNode } from "@hedron/scop";
import { Decline } from "../decline.ts";
import type { Frame } from "../emit/frame.ts";
import { no, yes } from "../emit/writer.ts";
import { conditionFor, isKnownOnEntry } from "./on-entry.ts";
import { holdsSomewhere, looksUp } from "./scans.ts";

/**
 * Gives a function that emits the search for a read of the row to which the variables `row` are bound. The search
 * ends at the first read that it finds.
 */
export function searchForUse(
  frame: Frame,
  array: string,
  row: readonly Variable[],
  { context, fallback }: { readonly context: Polyhedron; readonly fallback: Block },
): () => Value {
  const { writer, kernel } = frame;
  const unknown = new Decline(
    `data decide which rows of ${array} are used, so their pointers cannot be loaded to test them for overlap`,
  );
  const searches = evaluationsOf(kernel.scop).flatMap((evaluation) => {
    if (evaluation.write?.array === array) throw unknown;
    return nodesOf(evaluation.predicate, evaluation.value).flatMap((read) => {
      if (read.kind !== "read" || read.access.array !== array) return [];
      const value = conditionFor(read, evaluation);
      if (!isKnownOnEntry(kernel.scop, value) || raggedTestOf(value) || looksUp(value)) throw unknown;
      const mentioned = nodesOf(value).flatMap(variablesOfNode);
      const inRow = Polyhedron.of(row.map((name, d) => equal(Affine.variable(name), read.access.subscripts[d])));
      const points = evaluation.domain
        .intersect(inRow)
        .project(evaluation.counters.filter((name) => !mentioned.includes(name)));
      return points.pieces.map((domain) => ({ value, domain }));
    });
  });
  return () =>
    searches.reduce(
      (found, search) =>
        writer.choose(
          found,
          () => yes,
          () => holdsSomewhere(frame, search, context, fallback),
        ),
      no,
    );
}
