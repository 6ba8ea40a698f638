import { Affine, type Matrix, nullSpace } from "@hedron/polyhedra";
import {
  type BandMember,
  counter,
  depthOf,
  isCounter,
  type Placement,
  placementOf,
  type Statement,
} from "@hedron/scop";
import { memo } from "../memo.ts";

// A row is one dimension of a schedule: an affine function for each statement.

export function counterValue(depth: number): Affine {
  return Affine.variable(counter(depth));
}

const coefficientCache = new WeakMap<Affine, number[]>();

/** How `value` moves with each counter, indexed by depth; missing entries are zero. ⌊x/d⌋ moves at 1/d of x's rate. */
export function slopesOf(value: Affine): readonly number[] {
  const known = coefficientCache.get(value);
  if (known) return known;
  const slopes: number[] = [];
  const add = (depth: number, slope: number): void => {
    while (slopes.length <= depth) slopes.push(0);
    slopes[depth] += slope;
  };
  for (const { atom, coefficient } of value.terms) {
    if (atom.kind === "floor") {
      const scale = Number(coefficient) / Number(atom.denominator);
      for (const [depth, slope] of slopesOf(atom.numerator).entries()) add(depth, slope * scale);
    } else if (isCounter(atom.name)) add(Number(atom.name.slice(1)), Number(coefficient));
  }
  coefficientCache.set(value, slopes);
  return slopes;
}

export function placement(statements: readonly Statement[], valueFor: (statement: Statement) => Affine): Placement {
  return new Map(statements.map((statement) => [statement.name, valueFor(statement)]));
}

export function sourceLoop(statements: readonly Statement[], depth: number): Placement {
  return placement(statements, () => counterValue(depth));
}

export function mapPlacement(values: Placement, change: (value: Affine, statement: string) => Affine): Placement {
  return new Map([...values].map(([name, value]) => [name, change(value, name)]));
}

export function tileLoop(values: Placement, size: number): BandMember {
  return { values: mapPlacement(values, (value) => value.floorDiv(size)), tile: { values, size } };
}

/** Whether the statement's loop is a wavefront's: over sums of the numbers of tiles, and not over its own tiles. */
export function isOverSums(member: BandMember | undefined, statement: string): boolean {
  const ownTiles = member?.tile?.values.get(statement)?.floorDiv(member.tile.size);
  return ownTiles !== undefined && !member?.values.get(statement)?.equals(ownTiles);
}

/** A basis of the directions in which the statement's instances can still differ once `rows` are fixed. */
export function freeDirections(statement: Statement, rows: readonly Placement[]): Matrix {
  const values = rows.map((row) => placementOf(row, statement.name));
  const known = memo(knownDirections, statement, () => new Map());
  return memo(known, values.map(({ key }) => key).join(), () => directionsKeeping(statement, values));
}

const knownDirections = new WeakMap<Statement, Map<string, Matrix>>();

function directionsKeeping(statement: Statement, values: readonly Affine[]): Matrix {
  const depth = depthOf(statement);
  const linearPart = (value: Affine): bigint[] =>
    Array.from({ length: depth }, (_, d) => value.coefficient(counter(d)));
  const flat = statement.domain.constraints.filter(({ kind }) => kind === "zero").map(({ expression }) => expression);
  const fixed = [...flat, ...values].filter((value) => !value.hasFloors);
  return nullSpace(fixed.map(linearPart), depth);
}

/**
 * Whether each row brings in at most one counter beyond those of the rows before it. A skewed row outside
 * the loop that it is skewed by would make that loop walk a diagonal of the arrays.
 */
export function followsSkews(statement: Statement, outer: readonly Placement[], rows: readonly Placement[]): boolean {
  const countersIn = (row: Placement): number[] =>
    slopesOf(placementOf(row, statement.name)).flatMap((slope, depth) => (slope ? [depth] : []));
  const seen = new Set(outer.flatMap(countersIn));
  return rows.every((row) => {
    const before = seen.size;
    for (const depth of countersIn(row)) seen.add(depth);
    return seen.size <= before + 1;
  });
}

/**
 * Whether the row runs through the same counters in all the statements. Inside one that does not, a loop of the source
 * would have a single iteration for each of them, at values far apart, and would step through all that lie between.
 */
export function isAligned(row: Placement, statements: readonly Statement[]): boolean {
  const [first, ...others] = statements.map(({ name }) => placementOf(row, name));
  return others.every((value) => value.minus(first).isConstant);
}
