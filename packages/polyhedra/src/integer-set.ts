import type { Affine, Point, Variable } from "./affine.ts";
import { Polyhedron, pending } from "./polyhedron.ts";

/** A finite union of polyhedra, which may overlap. Immutable. */
export class IntegerSet {
  static readonly empty: IntegerSet = new IntegerSet([]);
  static readonly universe: IntegerSet = new IntegerSet([Polyhedron.universe]);
  private constructor(readonly pieces: readonly Polyhedron[]) {}
  static of(...pieces: readonly Polyhedron[]): IntegerSet {
    return new IntegerSet(pieces);
  }
  union(other: IntegerSet | Polyhedron): IntegerSet {
    return pending(other);
  }
  intersect(other: IntegerSet | Polyhedron): IntegerSet {
    return pending(other);
  }
  subtract(other: IntegerSet | Polyhedron): IntegerSet {
    return pending(other);
  }
  complement(): IntegerSet {
    return pending();
  }
  /** Eliminates `variables` exactly. */
  project(variables: readonly Variable[]): IntegerSet {
    return pending(variables);
  }
  /** Eliminates `variables` cheaply from each piece. The result may be larger than the projection. */
  shadow(variables: readonly Variable[]): IntegerSet {
    return pending(variables);
  }
  substitute(replacements: ReadonlyMap<Variable, Affine>): IntegerSet {
    return pending(replacements);
  }
  rename(newName: (name: Variable) => Variable): IntegerSet {
    return pending(newName);
  }
  variables(): Variable[] {
    return pending();
  }
  isEmpty(): boolean {
    return pending();
  }
  isSubsetOf(other: IntegerSet | Polyhedron): boolean {
    return pending(other);
  }
  equals(other: IntegerSet | Polyhedron): boolean {
    return pending(other);
  }
  contains(point: Point): boolean {
    return pending(point);
  }
  disjointPieces(): readonly Polyhedron[] {
    return pending();
  }
  coalesce(): IntegerSet {
    return pending();
  }
  gist(context: IntegerSet | Polyhedron): IntegerSet {
    return pending(context);
  }
  /** The constraints of the pieces that hold for all pieces. */
  hull(): Polyhedron {
    return pending();
  }
  toString(): string {
    return pending();
  }
}
