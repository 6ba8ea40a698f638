/** Splits one subscript into several at constant row lengths: 1200·i + j - 1199 is [i - 1][j + 1]. */
import { Affine, abs, ceilDiv, floorDiv, type IntegerSet } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import { type Polynomial, varies } from "../evolution/polynomial.ts";
import type { Modelling } from "../modelling.ts";
import { Declined } from "../rejection.ts";
import { declaredRowsOf } from "./pointers.ts";
import type { Reference } from "./references.ts";

/** One subscript for each reference. */
export interface Dimension {
  readonly stride: Polynomial;
  readonly subscripts: readonly Affine[];
}

/** An absent end is unbounded. */
interface Interval {
  readonly least?: bigint;
  readonly greatest?: bigint;
}

interface Split {
  readonly row: Affine;
  readonly column: Affine;
  readonly columns: Interval;
}

/** Where the columns' range depends on parameters, a smaller coefficient is a step, as in A[2·i + k], unless a type declares that row. */
const shortestOpenRow = 8n;

export function splitByConstants(
  modelling: Modelling,
  references: readonly Reference[],
  dimension: Dimension,
  lenient = false,
): Dimension[] {
  const coefficients = dimension.subscripts
    .flatMap((subscript) => [subscript, withoutRemainders(subscript)])
    .flatMap(({ terms }) => terms.map(({ coefficient }) => abs(coefficient)));
  const ranges = new Map<string, Interval>();
  const rangeOf = (value: Affine, domain: IntegerSet): Interval => {
    const key = `${value.key} ${domain.pieces.map((piece) => piece.key)}`;
    const range = ranges.get(key) ?? intervalOf(modelling, value, domain);
    ranges.set(key, range);
    return range;
  };
  const candidates = [...new Set(coefficients)]
    .filter((length) => length > 1n)
    .map((length) => {
      const splits = dimension.subscripts.map((subscript, k) =>
        splitAt(length, subscript, (column) => rangeOf(column, references[k].domain)),
      );
      return { length, splits, cost: costOf(splits) };
    })
    .sort((a, b) => a.cost - b.cost || Number(a.length - b.length));
  const isDeclared = (length: bigint): boolean => {
    const { stride } = dimension;
    const { layout, isBasic } = modelling.region.facts;
    const bytes = stride.degree > 0 || isBasic ? undefined : stride.constantTerm * length;
    return references.every(({ instruction }) => declaredRowsOf(instruction, layout).some((row) => row === bytes));
  };
  const best = candidates.find(({ length, splits }) => fits(length, splits, references, isDeclared(length)));
  if (!best) {
    const flat = lenient
      ? undefined
      : candidates.map(({ length, splits }) => flatMisfit(length, splits, references))[0];
    if (flat && modelling.region.nests.length > 1) throw new Declined("irregular-shape", flat.instruction);
    return [dimension];
  }
  const rows = { stride: dimension.stride.scaled(best.length), subscripts: best.splits.map(({ row }) => row) };
  const columns = { stride: dimension.stride, subscripts: best.splits.map(({ column }) => column) };
  return [rows, columns].flatMap((part) => splitByConstants(modelling, references, part, lenient));
}

/** Ignores rounding where a floor is part of a remainder: 1201·i - 2·⌊i/2⌋, which is 1200·i + i mod 2, gives 1200·i. */
export function withoutRemainders({ terms }: Affine): Affine {
  return Affine.sum(
    terms.map(({ atom, coefficient }) =>
      atom.kind === "floor" && coefficient % atom.denominator === 0n
        ? atom.numerator.times(coefficient / atom.denominator)
        : Affine.ofAtom(atom).times(coefficient),
    ),
  );
}

function intervalOf({ premises }: Modelling, value: Affine, domain: IntegerSet): Interval {
  if (value.isConstant) return { least: value.constant, greatest: value.constant };
  const least = (objective: Affine): bigint | undefined => {
    let result: bigint | undefined;
    for (const piece of domain.pieces) {
      const minimum = piece.intersect(premises.known).rationalMinimum(objective);
      if (minimum.kind === "unbounded") return undefined;
      if (minimum.kind === "empty") continue;
      const value = ceilDiv(minimum.value.s * minimum.value.n, minimum.value.d);
      if (result === undefined || value < result) result = value;
    }
    return result;
  };
  const opposite = least(value.negated());
  return { least: least(value), greatest: opposite === undefined ? undefined : -opposite };
}

/** Each coefficient goes to the nearest multiple of the length, and the constant puts the columns in [0, length). */
function splitAt(length: bigint, subscript: Affine, rangeOf: (column: Affine) => Interval): Split {
  const nearest = (value: bigint): bigint => floorDiv(2n * value + length - (value < 0n ? 0n : 1n), 2n * length);
  const moving = Affine.ofTerms(
    subscript.terms.map(({ atom, coefficient }) => ({ atom, coefficient: nearest(coefficient) })),
  );
  const across = subscript.minus(subscript.constant).plusMultiple(moving, -length);
  const { least, greatest } = rangeOf(across);
  const margin = length / 4n < 8n ? length / 4n : 8n;
  const typical =
    least !== undefined && greatest !== undefined
      ? (least + greatest) / 2n
      : least !== undefined
        ? least + margin
        : greatest !== undefined
          ? greatest - margin
          : length / 2n;
  const rows = floorDiv(subscript.constant + typical, length);
  const shift = subscript.constant - rows * length;
  const shifted = (end: bigint | undefined): bigint | undefined => (end === undefined ? undefined : end + shift);
  return {
    row: moving.plus(rows),
    column: across.plus(shift),
    columns: { least: shifted(least), greatest: shifted(greatest) },
  };
}

/** Few terms are better, and so are columns that are not negative. */
function costOf(splits: readonly Split[]): number {
  const cost = ({ row, column, columns }: Split): number =>
    row.terms.length + column.terms.length + (columns.least === undefined || columns.least < 0n ? 2 : 0);
  return splits.reduce((total, split) => total + cost(split), 0);
}

/** Whether the columns stay within one row, or probably do. */
function fits(
  length: bigint,
  splits: readonly Split[],
  references: readonly Reference[],
  isDeclared: boolean,
): boolean {
  const areFixed = splits.every(({ column }) => column.isConstant);
  if (areFixed && (length < 64n || splits.every(({ column }) => column.equals(splits[0].column)))) return false;
  const ends = splits.flatMap(({ columns }) => [columns.least, columns.greatest]);
  const known = ends.filter((end) => end !== undefined);
  if (known.some((a) => known.some((b) => a - b >= length))) return false;
  if (known.length === ends.length) return true;
  if (isDeclared && !splits.some(({ row }) => row.hasFloors) && length < shortestOpenRow ** 2n)
    return !flatMisfit(length, splits, references);
  const isFine = ({ column }: Split): boolean =>
    column.terms.every(({ coefficient }) => abs(coefficient) * shortestOpenRow <= length);
  return length >= shortestOpenRow && splits.every(isFine) && !flatMisfit(length, splits, references);
}

/** A reference that runs over many rows with one counter. */
function flatMisfit(length: bigint, splits: readonly Split[], references: readonly Reference[]): Reference | undefined {
  return references.find(({ domain }, k) => {
    const { row, column, columns } = splits[k];
    if (length < shortestOpenRow || row.variables().some(isCounter)) return false;
    if (columns.least !== undefined && columns.greatest !== undefined)
      return columns.greatest - columns.least >= 2n * length;
    const isLongBound = ({ terms }: Affine): boolean =>
      terms.some(({ atom }) => varies(atom) && column.mentions(atom.key)) &&
      terms.some(({ atom, coefficient }) => !varies(atom) && abs(coefficient) >= length);
    return domain.pieces.some(({ constraints }) => constraints.some(({ expression }) => isLongBound(expression)));
  });
}
