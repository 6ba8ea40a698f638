/** Statements that bring cells of an array into a temporary with another layout, and back. */
import type { Type } from "@hedron/ir";
import { type Affine, equal, IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { type Access, countersOf, type ScopArray, type Statement } from "@hedron/scop";
import { primed } from "../dependences/dependences.ts";
import type { Use } from "./layout.ts";

/** The cells that the uses touch, as the values that `subscripts` then have. */
export function cellsOf(uses: readonly Use[], subscripts: readonly Affine[], context: Polyhedron): IntegerSet {
  const pieces = uses.flatMap(({ statement, access }) => {
    const counters = countersOf(statement);
    const aside = (name: string): string => (counters.includes(name) ? primed(name) : name);
    const atCell = access.subscripts.map((value, d) => equal(subscripts[d], value.rename(aside)));
    return statement.domain
      .rename(aside)
      .intersect(context)
      .and(...atCell)
      .project(counters.map(primed)).pieces;
  });
  return IntegerSet.of(...pieces).coalesce();
}

export function temporaryLike({ cellBytes }: ScopArray, name: string, rank: number, type: Type): ScopArray {
  return { name, rank, cellBytes, storage: { kind: "temporary", type } };
}

export interface Copy {
  readonly from: Access;
  readonly to: Access;
  readonly type: Type;
  readonly cells: IntegerSet;
  /** Of the first statement. Any others follow at the same depth as `place` gives. */
  readonly position: (offset: number) => readonly number[];
  readonly keptLoops: number;
}

/** One statement for each convex part of the cells. */
export function copying(
  { from, to, type, cells, position, keptLoops }: Copy,
  freshName: (stem: string) => string,
): Statement[] {
  return cells.disjointPieces().map((domain, at, all) => ({
    name: freshName("S"),
    position: position(at / all.length / 2),
    domain: domain.withoutRedundancy().withExplicitEqualities(),
    write: to,
    value: { kind: "read", type, access: from },
    keptLoops,
  }));
}
