import { atLeast, IntegerSet, lessThan } from "@hedron/polyhedra";
import { type Access, accessKey } from "../expression.ts";
import type { Assumption, Scop, Statement } from "../model.ts";
import type { ScheduledScop } from "../schedule-tree.ts";
import { rewriteBody } from "../statement.ts";
import type { NamedArray } from "./arrays.ts";
import { type StatementCase, splitIntoCases } from "./cases.ts";
import { elementTypeOf, JscopError, listedAccesses, parseJscop } from "./document.ts";
import { padded, treeOfFlatSchedule } from "./flat-schedule.ts";
import { type Match, namesSameCells } from "./match.ts";
import { matchOwnFile } from "./own-file.ts";
import { isPollys, matchPollyFile } from "./polly-file.ts";

export interface Imported extends ScheduledScop {
  readonly changedAccesses: number;
}

/**
 * The model with the file's accesses and new arrays, and the file's schedule, which is not yet checked and has no
 * storage for temporaries. What the file's context adds to the model's is tested at run time. Throws `JscopError`.
 */
export function importJscop(scop: Scop, text: string): Imported {
  const document = parseJscop(text);
  if (document.statements.length !== scop.statements.length) {
    const counts = `has ${document.statements.length} entries, but the region has ${scop.statements.length}`;
    throw new JscopError("statements", counts);
  }
  const match = (isPollys(document) ? matchPollyFile : matchOwnFile)(scop, document);
  const { context, arrays } = match;
  const cases = splitIntoCases(scop, match.statements);
  const times = cases.map(({ statement, schedule }) => [statement.name, schedule.values] as const);
  const changes = cases.map((each) => withAccesses(scop, each, match));
  const isKnown = IntegerSet.of(scop.context).isSubsetOf(context);
  const stated: Assumption = {
    kind: "holds",
    reason: "the imported context",
    test: { kind: "within", set: context },
  };
  const result: Scop = {
    ...scop,
    assumptions: isKnown ? scop.assumptions : [stated, ...scop.assumptions],
    arrays: [...scop.arrays, ...[...arrays.values()].flatMap(({ array, sizes }) => (sizes ? array : []))],
    statements: changes.map(({ statement }) => statement),
  };
  const changedAccesses = new Set(changes.flatMap(({ changedKeys }) => changedKeys)).size;
  return { scop: result, tree: treeOfFlatSchedule(result, padded(times)), changedAccesses };
}

function withAccesses(
  scop: Scop,
  { statement, edits }: StatementCase,
  { context, arrays }: Match,
): { statement: Statement; changedKeys: string[] } {
  const own = listedAccesses(statement);
  const domain = context.intersect(statement.domain.intersect(scop.context));
  const accesses = own.map(({ access }) => access);
  const changedKeys: string[] = [];
  for (const { key, replaces, piece } of edits) {
    const target = arrays.get(piece.name);
    if (target === undefined) throw new JscopError(key, `there is no array ${piece.name}`);
    const changed = { array: target.array.name, subscripts: piece.values };
    if (namesSameCells(accesses[replaces], changed, domain)) continue;
    const problem = misfit(changed, elementTypeOf(scop, accesses[replaces].array), target, domain);
    if (problem) throw new JscopError(key, `${piece.name} ${problem}`);
    accesses[replaces] = changed;
    changedKeys.push(key);
  }
  const reads = new Map(own.slice(0, -1).map(({ access }, index) => [accessKey(access), accesses[index]]));
  const body = rewriteBody(statement, (node) =>
    node.kind === "read" ? { ...node, access: reads.get(accessKey(node.access)) ?? node.access } : node,
  );
  // A statement with other accesses may no longer update its own cell.
  return {
    statement:
      changedKeys.length === 0 ? statement : { ...body, write: accesses[own.length - 1], reduction: undefined },
    changedKeys,
  };
}

function misfit({ subscripts }: Access, type: string, target: NamedArray, domain: IntegerSet): string | undefined {
  if (subscripts.length !== target.array.rank) return `has ${target.array.rank} dimensions, not ${subscripts.length}`;
  if (type !== target.type) return `holds ${target.type}, but the access is to ${type}`;
  const bounds = target.sizes?.flatMap((size, d) => [atLeast(subscripts[d], 0), lessThan(subscripts[d], size)]) ?? [];
  const fits = bounds.every((bound) => domain.pieces.every((piece) => piece.implies(bound)));
  return fits ? undefined : "is too small for this access; bound the parameters in the context";
}
