/**
 * Integers and pointers as piecewise polynomials in counters and parameters.
 *
 * A w-bit value is only *congruent* to its polynomial, modulo 2^w. Sums, products and truncations keep congruence, so
 * they need no care. Whatever reads the bits as a number (an extension, a comparison, a division) needs the polynomial
 * to lie in the signed or unsigned range. Either wrap flags show that, or it becomes a `Need`, which travels with the
 * value and is proved or assumed only when a bound, a condition or an address turns out to use it.
 */
import type { Instruction, Load } from "@hedron/ir";
import { type Affine, type IntegerSet, Polyhedron, spend, type Variable } from "@hedron/polyhedra";
import type { Invariant } from "./invariants.ts";
import { Polynomial } from "./polynomial.ts";

/** What a pointer is an offset from. Equal keys mean the same array, though perhaps different rows of it. */
export type Base =
  | { readonly kind: "fixed"; readonly key: string; readonly pointer: Invariant }
  /** The pointer that `load` finds at `table + offset`. */
  | {
      readonly kind: "row";
      readonly key: string;
      readonly load: Load;
      readonly table: Base;
      readonly offset: Polynomial;
    };

export interface Piece {
  readonly where: Polyhedron;
  /** For a pointer, the bytes from its base. */
  readonly value: Polynomial;
  readonly base?: Base;
}

/** least ≤ value ≤ greatest must hold wherever the value is used within `where`. */
export interface Need {
  readonly where: Polyhedron;
  readonly value: Polynomial;
  readonly least?: bigint;
  readonly greatest?: bigint;
  /** What the user is told has been assumed, unless it is that nothing wraps around. */
  readonly reason?: string;
}

export interface Symbolic {
  /** Within the domain of the instruction they are disjoint and leave nothing out. */
  readonly pieces: readonly Piece[];
  readonly needs: readonly Need[];
  /** Whether the polynomial equals the value read as signed, and as unsigned. */
  readonly signed: boolean;
  readonly unsigned: boolean;
}

/** An `i1` that is true exactly on a set. */
export interface Condition {
  readonly holds: IntegerSet;
  readonly needs: readonly Need[];
}

/**
 * One way that data can decide. For a phi, `operand` is the one that arrives. For a `select`, or an extension of a
 * truth value, it is 1 if the condition holds and 2 if not.
 */
export interface Choice {
  readonly chooser: Instruction;
  readonly operand: number;
}

export const inexact = { signed: false, unsigned: false } as const;

export function whole(value: Polynomial, base?: Base): Symbolic {
  return { pieces: [{ where: Polyhedron.universe, value, base }], needs: [], ...inexact };
}

export function constant(value: bigint): Symbolic {
  return { ...whole(Polynomial.constant(value)), signed: true, unsigned: value >= 0n };
}

export function asConstant({ pieces }: Symbolic): bigint | undefined {
  return pieces.length === 1 && !pieces[0].base ? pieces[0].value.asConstant : undefined;
}

export function mapValues(operand: Symbolic, change: (value: Polynomial) => Polynomial): Symbolic {
  const pieces = operand.pieces.map((piece) => ({ ...piece, value: change(piece.value) }));
  return { pieces, needs: operand.needs, ...inexact };
}

export function allNeeds(...operands: readonly { readonly needs: readonly Need[] }[]): Need[] {
  return [...new Set(operands.flatMap(({ needs }) => needs))];
}

/** The pairs of pieces that meet, with the set on which they do. */
export function overlaps(a: Symbolic, b: Symbolic): { where: Polyhedron; left: Piece; right: Piece }[] {
  spend(a.pieces.length * b.pieces.length);
  return a.pieces
    .flatMap((left) => b.pieces.map((right) => ({ where: left.where.intersect(right.where), left, right })))
    .filter(({ where }) => a.pieces.length === 1 || b.pieces.length === 1 || !where.isEmpty());
}

/** The result has the base of the left operand. */
export function combine(a: Symbolic, b: Symbolic, operation: (x: Polynomial, y: Polynomial) => Polynomial): Symbolic {
  const pieces = overlaps(a, b).map(({ where, left, right }) => ({
    where,
    value: operation(left.value, right.value),
    base: left.base,
  }));
  return { pieces, needs: allNeeds(a, b), ...inexact };
}

export function sum(a: Symbolic, b: Symbolic): Symbolic {
  return combine(a, b, (x, y) => x.plus(y));
}

export function difference(a: Symbolic, b: Symbolic): Symbolic {
  return combine(a, b, (x, y) => x.minus(y));
}

export function product(a: Symbolic, b: Symbolic): Symbolic {
  return combine(a, b, (x, y) => x.times(y));
}

export function restrictNeeds(needs: readonly Need[], to: IntegerSet): Need[] {
  return needs.flatMap((need) => to.pieces.map((piece) => ({ ...need, where: need.where.intersect(piece) })));
}

/** Each value on its set. The sets are disjoint. */
export function byCases(cases: readonly { readonly where: IntegerSet; readonly value: Symbolic }[]): Symbolic {
  return {
    pieces: cases.flatMap(({ where, value }) =>
      where.disjointPieces().flatMap((part) => value.pieces.map((p) => ({ ...p, where: p.where.intersect(part) }))),
    ),
    needs: cases.flatMap(({ where, value }) => restrictNeeds(value.needs, where)),
    signed: cases.every(({ value }) => value.signed),
    unsigned: cases.every(({ value }) => value.unsigned),
  };
}

function substituteBase(base: Base, values: ReadonlyMap<Variable, Affine>): Base {
  if (base.kind === "fixed") return base;
  return { ...base, table: substituteBase(base.table, values), offset: base.offset.substitute(values) };
}

export function substitute(operand: Symbolic, values: ReadonlyMap<Variable, Affine>): Symbolic {
  const replaced = <Part extends Piece | Need>(part: Part): Part => ({
    ...part,
    where: part.where.substitute(values),
    value: part.value.substitute(values),
  });
  return {
    ...operand,
    pieces: operand.pieces.map((piece) => ({
      ...replaced(piece),
      base: piece.base && substituteBase(piece.base, values),
    })),
    needs: operand.needs.map(replaced),
  };
}

/** Equal exactly for the same address. */
export function baseIdentity(base: Base | undefined): string {
  return base?.kind === "row" ? `${baseIdentity(base.table)}[${base.offset.key}]` : (base?.key ?? "");
}

export function pieceKey({ value, base }: Piece): string {
  return `${baseIdentity(base)}+${value.key}`;
}

export function symbolicKey({ pieces }: Symbolic): string {
  return pieces.map((piece) => `${piece.where.key}:${pieceKey(piece)}`).join(";");
}

export function mentions({ pieces }: Symbolic, name: Variable): boolean {
  return pieces.some(({ where, value }) => value.variables().includes(name) || where.variables().includes(name));
}
