/**
 * Restores a short loop around others that LLVM has unrolled completely. With 3 copies, `c[3i] = …; c[3i + 1] = …;
 * c[3i + 2] = …` becomes `c[i][j] = …` for j < 3, as a longer loop of the same source would have been modelled.
 */
import { Affine, atLeast, lessThan } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  affineFormula,
  arraysReadIn,
  constantOf,
  counter,
  countersOf,
  depthOf,
  nodesOf,
  rewriteAccesses,
  type Scop,
  type ScopArray,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { byPosition } from "../normalize/edits.ts";
import { spelledAlike } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";

/** The model itself, unless all of its body is copies of its first statements. */
export function withRolledCopies(scop: Scop): Scop {
  const statements = scop.statements.toSorted(byPosition);
  const isPlain = ({ predicate, ordered, value }: Statement): boolean =>
    !predicate && !ordered && nodesOf(value).every(({ kind }) => kind !== "indirectRead");
  const sharesPlaces = statements.some((each, at) => at > 0 && byPosition(each, statements[at - 1]) === 0);
  if (scop.idleWrites?.length || sharesPlaces || !statements.every(isPlain)) return scop;
  const depth = Math.min(...statements.map((each) => sharedDepth(each, statements[0])));
  for (let length = 1; 2 * length <= statements.length; length++) {
    const count = statements.length / length;
    const body = Number.isInteger(count) ? rolled(statements, length, depth) : undefined;
    if (body) return withSplitRows({ ...scop, statements: body }, depth, count) ?? scop;
  }
  return scop;
}

function rolled(statements: readonly Statement[], length: number, depth: number): Statement[] | undefined {
  const body = statements.slice(0, length);
  const steps = body.map((first, at) => stepsBetween(first, statements[at + length]));
  const moved = (statement: Statement, at: number, copy: Affine): Statement => {
    const own = accessesOf(statement).map(accessKey);
    return rewriteAccesses(statement, (access) => {
      const step = steps[at][own.indexOf(accessKey(access))];
      return { ...access, subscripts: access.subscripts.map((value, d) => value.plus(copy.times(step?.[d] ?? 0n))) };
    });
  };
  const isCopy = (statement: Statement, place: number): boolean => {
    const at = place % length;
    const expected = moved(body[at], at, Affine.constant((place - at) / length));
    return (
      depthOf(statement) === depthOf(expected) &&
      (place === 0 ||
        sharedDepth(statement, statements[place - 1]) === (at === 0 ? depth : sharedDepth(body[at], body[at - 1]))) &&
      `${statement.domain}` === `${expected.domain}` &&
      statement.reduction === expected.reduction &&
      accessKey(statement.write) === accessKey(expected.write) &&
      spelledAlike(statement.value, expected.value, statement.domain)
    );
  };
  if (!statements.every(isCopy)) return undefined;
  const copy = counterValue(depth);
  return body.map((statement, at) => {
    const inner = countersOf(statement).slice(depth);
    const deeper = substituteStatement(statement, new Map(inner.map((name, d) => [name, counterValue(depth + d + 1)])));
    return {
      ...moved(deeper, at, copy),
      position: statement.position.toSpliced(depth, 0, 0),
      domain: deeper.domain.and(atLeast(copy, 0), lessThan(copy, statements.length / length)),
    };
  });
}

/** For each access of the first statement, by how much the constants of its subscripts differ in the second. */
function stepsBetween(first: Statement, second: Statement): bigint[][] {
  const others = accessesOf(second);
  return accessesOf(first).map(({ subscripts }, at) =>
    subscripts.map(({ constant }, d) => (others[at]?.subscripts[d]?.constant ?? constant) - constant),
  );
}

/** Each array in which the new counter j occurs only as `count·x + j`, with x not 0, gets the subscripts `[x][j]`. */
function withSplitRows(scop: Scop, depth: number, count: number): Scop | undefined {
  const copy = counterValue(depth);
  const accesses = scop.statements.flatMap(accessesOf);
  const rowOf = ({ subscripts }: Access): Affine => subscripts[subscripts.length - 1].minus(copy);
  const isFlat = (access: Access): boolean =>
    access.subscripts.at(-1)?.mentions(counter(depth)) === true && !rowOf(access).isConstant;
  const flat = new Set(accesses.filter(isFlat).map(({ array }) => array));
  const fits = (access: Access): boolean =>
    !rowOf(access).mentions(counter(depth)) && rowOf(access).floorDiv(count).times(count).equals(rowOf(access));
  const isReadOnEntry = scop.inputs.some(
    ({ source }) =>
      source.kind === "rowLength" ||
      (source.kind !== "host" && arraysReadIn(source.value).some((name) => flat.has(name))),
  );
  const hasRows = scop.arrays.some(({ storage }) => storage.kind === "memory" && storage.base.kind === "rows");
  if (isReadOnEntry || hasRows || !accesses.every((access) => !flat.has(access.array) || fits(access)))
    return undefined;
  const arrays = scop.arrays.flatMap((array) => (flat.has(array.name) ? (split(array, count) ?? []) : array));
  const statements = scop.statements.map((statement) =>
    rewriteAccesses(statement, (access) =>
      flat.has(access.array)
        ? { ...access, subscripts: [...access.subscripts.slice(0, -1), rowOf(access).floorDiv(count), copy] }
        : access,
    ),
  );
  return arrays.length === scop.arrays.length ? { ...scop, arrays, statements } : undefined;
}

function split(array: ScopArray, count: number): ScopArray | undefined {
  const { storage } = array;
  const step = storage.kind === "memory" ? constantOf(storage.strides[array.rank - 1]) : undefined;
  if (storage.kind !== "memory" || step === undefined) return undefined;
  const strides = storage.strides.toSpliced(-1, 0, affineFormula(Affine.constant(step * BigInt(count))));
  return { ...array, rank: array.rank + 1, storage: { ...storage, strides } };
}
