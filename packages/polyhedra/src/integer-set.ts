import type { Affine, Point, Variable } from "./affine.ts";
import { coalesce, envelope } from "./coalescing.ts";
import { difference, isCovered } from "./difference.ts";
import { Polyhedron } from "./polyhedron.ts";
import { project, shadow } from "./projection.ts";

/** A finite union of polyhedra. Pieces may overlap, and may be empty unless an operation says otherwise. Immutable. */
export class IntegerSet {
  static readonly empty: IntegerSet = new IntegerSet([]);

  static get universe(): IntegerSet {
    return new IntegerSet([Polyhedron.universe]);
  }

  private constructor(readonly pieces: readonly Polyhedron[]) {}

  static of(...pieces: readonly Polyhedron[]): IntegerSet {
    if (pieces.some((piece) => piece.constraints.length === 0)) return IntegerSet.universe;
    return new IntegerSet([...new Set(pieces)].filter((piece) => piece !== Polyhedron.empty));
  }

  static from(set: IntegerSet | Polyhedron): IntegerSet {
    return set instanceof IntegerSet ? set : IntegerSet.of(set);
  }

  union(other: IntegerSet | Polyhedron): IntegerSet {
    return IntegerSet.of(...this.pieces, ...IntegerSet.from(other).pieces);
  }

  /** No piece of the result is empty. */
  intersect(other: IntegerSet | Polyhedron): IntegerSet {
    const others = IntegerSet.from(other).pieces;
    return this.flatMap((piece) => others.map((second) => piece.intersect(second)).filter((both) => !both.isEmpty()));
  }

  /** No piece of the result is empty, and its pieces are disjoint if those of this set are. */
  subtract(other: IntegerSet | Polyhedron): IntegerSet {
    const removed = IntegerSet.from(other).pieces;
    return this.flatMap((piece) => [...difference(piece, removed)]);
  }

  complement(): IntegerSet {
    return IntegerSet.universe.subtract(this);
  }

  /** Eliminates `variables` exactly. No piece of the result is empty. */
  project(variables: readonly Variable[]): IntegerSet {
    return this.flatMap((piece) => project(piece, variables));
  }

  /** Eliminates `variables` cheaply from each piece. The result contains the exact projection and may be larger. */
  shadow(variables: readonly Variable[]): IntegerSet {
    return this.flatMap((piece) => [shadow(piece, variables)]);
  }

  /** Replaces variables, all at once: the preimage under the replacement. */
  substitute(replacements: ReadonlyMap<Variable, Affine>): IntegerSet {
    return this.flatMap((piece) => [piece.substitute(replacements)]);
  }

  rename(newName: (name: Variable) => Variable): IntegerSet {
    return this.flatMap((piece) => [piece.rename(newName)]);
  }

  private flatMap(change: (piece: Polyhedron) => readonly Polyhedron[]): IntegerSet {
    return IntegerSet.of(...this.pieces.flatMap(change));
  }

  /** The variables that occur, also inside floors, each once. */
  variables(): Variable[] {
    return [...new Set(this.pieces.flatMap((piece) => piece.variables()))];
  }

  isEmpty(): boolean {
    return this.pieces.every((piece) => piece.isEmpty());
  }

  isSubsetOf(other: IntegerSet | Polyhedron): boolean {
    const cover = IntegerSet.from(other).pieces;
    return this.pieces.every((piece) => cover.includes(piece) || isCovered(piece, cover));
  }

  /** Whether both have the same integer points. */
  equals(other: IntegerSet | Polyhedron): boolean {
    return this.isSubsetOf(other) && IntegerSet.from(other).isSubsetOf(this);
  }

  contains(point: Point): boolean {
    return this.pieces.some((piece) => piece.contains(point));
  }

  /** Non-empty polyhedra with the same union and no common point. */
  disjointPieces(): readonly Polyhedron[] {
    return this.pieces.flatMap((piece, index) => [...difference(piece, this.pieces.slice(0, index))]);
  }

  /**
   * The same set without empty or subsumed pieces, and with pieces fused where their union is a polyhedron.
   * Each piece has explicit equalities and no redundant constraint. Disjoint pieces stay disjoint.
   */
  coalesce(): IntegerSet {
    return IntegerSet.of(...coalesce(this.pieces));
  }

  /** A simpler set that agrees with this one inside `context`: the universe if it covers a non-empty context. */
  gist(context: IntegerSet | Polyhedron): IntegerSet {
    const within = IntegerSet.from(context);
    const relevant = this.pieces.filter((piece) => !within.intersect(piece).isEmpty());
    if (relevant.length === 0) return IntegerSet.empty;
    const isConvex = relevant.length === 1 && within.pieces.length === 1;
    if (!isConvex && within.isSubsetOf(IntegerSet.of(...relevant))) return IntegerSet.universe;
    const simpler = relevant.map((piece) => gistInUnion(piece, within.pieces));
    return IntegerSet.of(...(simpler.length > 1 ? coalesce(simpler) : simpler));
  }

  /** A polyhedron that contains the set: the constraints of the pieces that hold for all pieces. */
  hull(): Polyhedron {
    const pieces = this.pieces.filter((piece) => !piece.isEmpty());
    return pieces.length > 1 ? envelope(pieces) : (pieces[0] ?? Polyhedron.empty);
  }

  /** A formula that `parseConditions` reads. */
  toString(): string {
    const isAlone = this.pieces.length === 1;
    return (
      this.pieces
        .map((piece) => (isAlone || piece.constraints.length === 1 ? `${piece}` : `(${piece})`))
        .join(" or ") || "false"
    );
  }
}

/** Drops the constraints that follow from the others in every piece of the context. */
function gistInUnion(piece: Polyhedron, contexts: readonly Polyhedron[]): Polyhedron {
  if (contexts.length === 1) return piece.gist(contexts[0]);
  let kept = piece.constraints;
  for (const constraint of piece.constraints.toReversed()) {
    const others = kept.filter((other) => other !== constraint);
    if (contexts.every((context) => context.and(...others).implies(constraint))) kept = others;
  }
  return Polyhedron.of(kept);
}
