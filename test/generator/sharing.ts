/** Chooses which arrays of a call share memory, within what the language allows. */
import type { Call } from "./calls.ts";
import { bytesOf, type Nest } from "./nest.ts";
import type { Random } from "./random.ts";
import { type ArrayStorage, hasRows } from "./storage.ts";
import { arraysOf, isLocal, readArrays, roles, writtenArrays } from "./syntax.ts";

/** Arrays in one buffer. It starts with values of the first one's type, and ends with those of the last one's. */
export interface Sharing {
  readonly arrays: readonly ArrayStorage[];
  /** The last array overwrites the first one's table of rows, and not its cells. */
  readonly isInTable?: boolean;
}

export function sharingsOf(nest: Nest, all: readonly ArrayStorage[], { placement }: Call, random: Random): Sharing[] {
  const arrays = all.filter((array) => mayOverlap(nest, array));
  if (placement === "overlapping") {
    const lent = arrays.filter((array) => !ownsCells(array));
    const types = [...new Set(lent.map(({ element }) => element))];
    return types.map((type) => ({ arrays: lent.filter(({ element }) => element === type) }));
  }
  const choices = placement === "paired" ? pairs(nest, arrays) : placement === "reused" ? reuses(nest, arrays) : [];
  return choices.length > 0 ? [random.pick(choices)] : [];
}

/** In Fortran, only pointers and targets of assumed shape may be changed under another name. */
function mayOverlap({ language, isRestrict, body }: Nest, { name, layout }: ArrayStorage): boolean {
  if (isLocal(body, name)) return false;
  if (language !== "fortran") return !isRestrict;
  return ["pointer", "component"].includes(layout) || (!isRestrict && ["assumed-shape", "strided"].includes(layout));
}

/** Others may point into a vector, but two vectors are always apart. */
export function ownsCells({ layout }: ArrayStorage): boolean {
  return ["vector", "nested-vectors", "matrix"].includes(layout);
}

/** A written array with another of its type. Those that only steer the nest are the easiest to forget, and come thrice. */
function pairs({ body }: Nest, arrays: readonly ArrayStorage[]): Sharing[] {
  const steering: readonly string[] = [roles.condition, roles.keys, roles.limit, roles.table];
  return arrays
    .filter(({ name }) => writtenArrays(body).has(name))
    .flatMap((written) =>
      arrays
        .filter((other) => other !== written && other.element === written.element)
        .filter((other) => !ownsCells(other) || !ownsCells(written))
        .flatMap((other) => Array<Sharing>(steering.includes(other.name) ? 3 : 1).fill({ arrays: [other, written] })),
    );
}

/** In C, a store gives allocated memory a new type. That is valid once the last read of the old one is over. */
function reuses({ body, language, relay }: Nest, arrays: readonly ArrayStorage[]): Sharing[] {
  if (language !== "c" || relay) return [];
  const uses = body.map((statement) => arraysOf([statement]));
  const endsBefore = (early: string, late: string): boolean =>
    uses.findLastIndex((used) => used.has(early)) < uses.findIndex((used) => used.has(late));
  const isRotated = body.some((statement) => statement.kind === "loop" && statement.rotated);
  const inputs = isRotated ? [] : arrays.filter(({ name }) => !writtenArrays(body).has(name));
  return arrays
    .filter(({ name }) => !readArrays(body).has(name))
    .flatMap((output) =>
      inputs
        .filter((input) => endsBefore(input.name, output.name))
        .flatMap((input) => {
          // What is left of half an address would differ from run to run.
          const fitsTable = hasRows(input.layout) && bytesOf[output.element] === 8;
          return [{ arrays: [input, output] }, ...(fitsTable ? [{ arrays: [input, output], isInTable: true }] : [])];
        }),
    );
}
