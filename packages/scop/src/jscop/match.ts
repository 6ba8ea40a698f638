/** What it takes to say that the parts of a file are those of a region. */
import { type Affine, equal, type IntegerSet } from "@hedron/polyhedra";
import type { Access } from "../expression.ts";
import type { NamedArray } from "./arrays.ts";
import type { FunctionPiece } from "./functions.ts";

/** A file in the model's own variables. */
export interface Match {
  readonly context: IntegerSet;
  /** What an edited access may name. */
  readonly arrays: ReadonlyMap<string, NamedArray>;
  /** In the model's order. */
  readonly statements: readonly MatchedStatement[];
}

export interface MatchedStatement {
  /** The place of the statement in the file. */
  readonly key: string;
  readonly schedule: readonly FunctionPiece[];
  readonly edits: readonly EditedAccess[];
}

export interface EditedAccess {
  readonly key: string;
  /** An index into the statement's `listedAccesses`. */
  readonly replaces: number;
  readonly pieces: readonly FunctionPiece[];
}

export function areEqualOn(instances: IntegerSet, a: readonly Affine[], b: readonly Affine[]): boolean {
  const agree = (value: Affine, d: number): boolean =>
    value.equals(b[d]) || instances.pieces.every((piece) => piece.implies(equal(value, b[d])));
  return a.length === b.length && a.every(agree);
}

export function namesSameCells(a: Access, b: Access, instances: IntegerSet): boolean {
  return a.array === b.array && areEqualOn(instances, a.subscripts, b.subscripts);
}
