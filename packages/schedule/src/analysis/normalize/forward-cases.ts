import { IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { type Expression, operandsOf, type Read, readsOf, type Statement } from "@hedron/scop";
import type { Dataflow, Source } from "../dependences/dataflow.ts";
import { isLiveOut, isTemporary, mapStatements, reads, runsRightAfter, scalarsOf } from "./edits.ts";
import { alwaysStores, readOf, replaceNodes } from "./expressions.ts";
import { isRight } from "./forward-operands.ts";
import { sourcesAt } from "./same-value.ts";
import { readsTemporary, spellingsOf } from "./spellings.ts";

const mostCases = 4;

/**
 * Replaces the reads of a scalar that only delays values which are also in memory, where that takes cases:
 *
 *     s = 0;  for (j …) { y[j] = x[j] + s;  s = y[j]; }        reads 0 if j = 0, and y[j - 1] otherwise.
 *
 * It does so only if no read of the scalar is left, but for copies to other scalars.
 */
export function forwardCases(start: Dataflow): Dataflow {
  return scalarsOf(start.scop)
    .filter((scalar) => !isLiveOut(start.scop, scalar))
    .reduce((flow, scalar) => withoutReads(storingFirst(flow, scalar), scalar) ?? flow, start);
}

/** Turns `s = e;  y[j] = s` into `y[j] = e;  s = y[j]`, where the store no longer reads the scalar. */
function storingFirst(flow: Dataflow, scalar: string): Dataflow {
  const swapped = new Map<Statement, Statement>();
  for (const store of flow.scop.statements) {
    const { write, value, predicate } = store;
    if (value.kind !== "read" || value.access.array !== scalar || predicate || isTemporary(flow.scop, write.array))
      continue;
    const definition = flow
      .writersOf(scalar)
      .find((writer) => alwaysStores(writer, value) && runsRightAfter(flow, writer, store));
    if (definition === undefined) continue;
    swapped.set(definition, { ...definition, write });
    swapped.set(store, { ...store, write: definition.write, value: readOf(write, value) });
  }
  return mapStatements(flow, (statement) => swapped.get(statement) ?? statement);
}

function withoutReads(flow: Dataflow, scalar: string): Dataflow | undefined {
  const { scop } = flow;
  const isCopy = ({ write, value }: Statement): boolean =>
    value.kind === "read" && scalarsOf(scop).includes(write.array);
  const rewritten = new Map<Statement, Statement>();
  for (const reader of scop.statements.filter((statement) => reads(statement, scalar) && !isCopy(statement))) {
    const read = readsOf(reader).find(({ access }) => access.array === scalar) as Read;
    const cases = byCases(flow, reader, read);
    if (cases === undefined) return undefined;
    rewritten.set(
      reader,
      replaceNodes(reader, (node) => (node === read ? cases : undefined)),
    );
  }
  return mapStatements(flow, (statement) => rewritten.get(statement) ?? statement);
}

function byCases(flow: Dataflow, reader: Statement, read: Read): Expression | undefined {
  const parts = copiedSources(flow, reader, read);
  const guesses = spellingsOf(flow, reader, read, flow.sources(reader, read.access)).filter(
    (guess) => operandsOf(guess).length === 0 && !readsTemporary(flow, guess),
  );
  const chosen = new Map<Expression, Polyhedron[]>();
  for (const where of parts) {
    const guess = [...chosen.keys(), ...guesses].find((value) => isRight(flow, reader, read, value, where));
    if (guess === undefined) return undefined;
    chosen.set(guess, [...(chosen.get(guess) ?? []), where]);
  }
  if (chosen.size === 0 || chosen.size > mostCases) return undefined;
  const context = reader.domain.intersect(flow.known);
  const cases = [...chosen].map(([value, pieces]) => ({
    where: IntegerSet.of(...pieces)
      .coalesce()
      .gist(context),
    value,
  }));
  return { kind: "piecewise", type: read.type, cases };
}

/** The reader's instances, divided by the statement that the value comes from before any copies between scalars. */
function copiedSources(flow: Dataflow, reader: Statement, read: Read): Polyhedron[] {
  const divide = ({ where, writer, instance }: Source, path: readonly Statement[]): Polyhedron[] => {
    const value = writer?.value;
    if (writer === undefined || path.includes(writer) || value?.kind !== "read" || !readsTemporary(flow, value))
      return [where];
    const earlier = sourcesAt(flow, { node: value, statement: writer, instance }, value, where);
    return earlier.flatMap((source) => divide(source, [...path, writer]));
  };
  return flow.sources(reader, read.access).flatMap((source) => divide(source, []));
}
