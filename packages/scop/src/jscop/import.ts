import { f32, f64, i8, i16, i32, i64, type Type } from "@hedron/ir";
import { atLeast, equal, IntegerSet, lessThan, type Polyhedron } from "@hedron/polyhedra";
import { type Access, accessKey } from "../expression.ts";
import type { Assumption, Scop, ScopArray, Statement } from "../model.ts";
import type { ScheduledScop } from "../schedule-tree.ts";
import { rewriteBody } from "../statement.ts";
import { readCases, type StatementCase } from "./cases.ts";
import { arrayNames, elementTypeOf, type JscopDocument, JscopError, listedAccesses, parseJscop } from "./document.ts";
import { padded, treeOfFlatSchedule } from "./flat-schedule.ts";
import { NotationReader } from "./functions.ts";

export interface Imported extends ScheduledScop {
  readonly changedAccesses: number;
}

/**
 * The model with the file's accesses and new arrays, and the file's schedule, which is not yet checked and has no
 * storage for temporaries. What the file's context adds to the model's is tested at run time. Throws `JscopError`.
 */
export function importJscop(scop: Scop, text: string): Imported {
  const document = parseJscop(text);
  const reader = new NotationReader(scop, document.context);
  const cases = readCases(scop, document, reader);
  const arrays = readArrays(scop, document.arrays ?? []);
  const times = cases.map(({ statement, schedule }) => [statement.name, schedule.values] as const);
  const changes = cases.map((each) => withAccesses(scop, each, reader, arrays));
  const isKnown = IntegerSet.of(scop.context).isSubsetOf(reader.context);
  const stated: Assumption = {
    kind: "holds",
    reason: "the imported context",
    test: { kind: "within", set: reader.context },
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

/** An array as the file names it. Only one that the file creates has `sizes`. */
interface NamedArray {
  readonly array: ScopArray;
  readonly type: string;
  readonly sizes?: readonly number[];
}

const newArrayTypes: readonly (readonly [Type, number])[] = [
  [i8, 1],
  [i16, 2],
  [i32, 4],
  [i64, 8],
  [f32, 4],
  [f64, 8],
];

function readArrays(scop: Scop, listed: NonNullable<JscopDocument["arrays"]>): Map<string, NamedArray> {
  const names = arrayNames(scop);
  const described = (array: ScopArray): NamedArray => ({ array, type: elementTypeOf(scop, array.name) });
  const arrays = new Map(scop.arrays.map((array) => [`${names.get(array.name)}`, described(array)]));
  const existing = scop.arrays.filter(({ rank }) => rank > 0).map(described);
  if (listed.length > 0 && listed.length < existing.length) {
    throw new JscopError("arrays", `has ${listed.length} entries, but the region has ${existing.length}`);
  }
  for (const [index, entry] of listed.entries()) {
    const known = existing.at(index);
    if (known && (known.type !== entry.type || known.array.rank !== entry.sizes.length)) {
      const own = `${names.get(known.array.name)}, with ${known.array.rank} dimensions of ${known.type}`;
      throw new JscopError(`arrays[${index}]`, `does not match the region's ${own}`);
    }
    if (!known && arrays.has(entry.name)) throw new JscopError(`arrays[${index}].name`, `${entry.name} exists already`);
    arrays.set(entry.name, known ?? newArray(`arrays[${index}]`, entry));
  }
  return arrays;
}

function newArray(key: string, { name, sizes, type }: NonNullable<JscopDocument["arrays"]>[number]): NamedArray {
  const [element, cellBytes = 0] = newArrayTypes.find(([{ text }]) => text === type) ?? [];
  if (!element) throw new JscopError(`${key}.type`, `expected ${newArrayTypes.map(([{ text }]) => text).join(", ")}`);
  if (!sizes.every((size) => /^[1-9]\d{0,8}$/.test(size))) {
    throw new JscopError(`${key}.sizes`, "a new array needs constant, positive sizes");
  }
  const array: ScopArray = {
    name: `new.${name}`,
    rank: sizes.length,
    cellBytes,
    storage: { kind: "temporary", type: element },
  };
  return { array, type, sizes: sizes.map(Number) };
}

function withAccesses(
  scop: Scop,
  { key, statement, accesses: listed }: StatementCase,
  reader: NotationReader,
  arrays: ReadonlyMap<string, NamedArray>,
): { statement: Statement; changedKeys: string[] } {
  const own = listedAccesses(statement);
  const keys = own.map((_, index) => `${key}.accesses[${index}].relation`);
  const domain = statement.domain.intersect(scop.context);
  const accesses = own.map(({ access }, index): Access => {
    const place = keys[index];
    const { name, values } = listed[index];
    const target = arrays.get(name);
    if (target === undefined) throw new JscopError(place, `there is no array ${name}`);
    const changed = { array: target.array.name, subscripts: values };
    if (values.length === target.array.rank && namesSameCells(access, changed, domain)) return access;
    const problem = misfit(changed, elementTypeOf(scop, access.array), target, reader.context.intersect(domain));
    if (problem) throw new JscopError(place, `${name} ${problem}`);
    return changed;
  });
  const reads = new Map(own.slice(0, -1).map(({ access }, index) => [accessKey(access), accesses[index]]));
  const body = rewriteBody(statement, (node) =>
    node.kind === "read" ? { ...node, access: reads.get(accessKey(node.access)) ?? node.access } : node,
  );
  const changedKeys = keys.filter((_, index) => accesses[index] !== own[index].access);
  // A statement with other accesses may no longer update its own cell.
  return {
    statement:
      changedKeys.length === 0 ? statement : { ...body, write: accesses[own.length - 1], reduction: undefined },
    changedKeys,
  };
}

function namesSameCells(a: Access, b: Access, domain: Polyhedron): boolean {
  return a.array === b.array && a.subscripts.every((value, d) => domain.implies(equal(value, b.subscripts[d])));
}

function misfit({ subscripts }: Access, type: string, target: NamedArray, domain: IntegerSet): string | undefined {
  if (subscripts.length !== target.array.rank) return `has ${target.array.rank} dimensions, not ${subscripts.length}`;
  if (type !== target.type) return `holds ${target.type}, but the access is to ${type}`;
  const bounds = target.sizes?.flatMap((size, d) => [atLeast(subscripts[d], 0), lessThan(subscripts[d], size)]) ?? [];
  const fits = bounds.every((bound) => domain.pieces.every((piece) => piece.implies(bound)));
  return fits ? undefined : "is too small for this access; bound the parameters in the context";
}
