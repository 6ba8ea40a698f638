/**
 * Operations on the rows of a simplex tableau. A row [c, a₁, …, aₙ, d] says d·u = c + Σ aⱼ·yⱼ for its unknown u and
 * the columns yⱼ, with d > 0. In a list of rows, those of the n variables come first.
 */
import { spend } from "../budget.ts";
import {
  add,
  combine,
  commonDivisor,
  type Int,
  magnitude,
  multiply,
  negate,
  negated,
  primitive,
  quotient,
  type Row,
  remainder,
  zeros,
} from "./row.ts";

/** The row for a form of the variables. */
export function rowOfForm(rows: readonly Row[], form: Row): Row {
  const width = form.length;
  let sum = zeros(width + 1);
  sum[0] = form[0];
  sum[width] = 1;
  for (let column = 1; column < width; column++) {
    if (form[column] === 0) continue;
    const row = rows[column - 1];
    const denominator = sum[width];
    sum = combine(row[width], sum, multiply(form[column], denominator), row);
    sum[width] = multiply(denominator, row[width]);
  }
  return primitive(sum);
}

/** The point x where all columns are zero, as [d, d·x₁, …, d·xₙ] with the least d that makes these integers. */
export function scaledSample(rows: readonly Row[], width: number): Row {
  let scale: Int = 1;
  for (let variable = 0; variable < width - 1; variable++) {
    const row = rows[variable];
    if (row[width] === 1) continue;
    scale = multiply(scale, quotient(row[width], commonDivisor(row[width], multiply(scale, row[0]))));
  }
  const point: Int[] = [scale];
  for (let variable = 0; variable < width - 1; variable++) {
    point.push(quotient(multiply(rows[variable][0], scale), rows[variable][width]));
  }
  return point;
}

/** Rewrites the rows so that the unknown of `pivot` takes the place of a column. */
export function pivotRows(rows: Row[], pivot: Row, column: number): void {
  spend(1 + (rows.length >> 4));
  const last = pivot.length - 1;
  const scale = magnitude(pivot[column]);
  const change = exchangeRow(pivot, column);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i];
    if (row[column] === 0) continue;
    const updated = combine(scale, row, row[column], change);
    rows[i] = updated[last] === 1 ? updated : primitive(updated);
  }
}

/**
 * The row E with which a pivot updates every row R to |p|·R + R[column]·E, where p is `pivot[column]`.
 * It comes from solving d·u = c + Σ aⱼ·yⱼ for the column: y = (d·u - c - Σ' aⱼ·yⱼ)/p.
 */
export function exchangeRow(pivot: Row, column: number): Row {
  const last = pivot.length - 1;
  const positive = pivot[column] > 0;
  const change = positive ? negated(pivot) : pivot.slice();
  change[column] = add(change[column], positive ? pivot[last] : negate(pivot[last]));
  change[last] = 0;
  return change;
}

/**
 * Among the columns that raise a violated row, the one that raises the variables lexicographically least for each unit
 * of that row, or 0 if there is none.
 */
export function lexicographicColumn(rows: readonly Row[], violated: Row): number {
  let best = 0;
  for (let column = violated.length - 2; column > 0; column--) {
    if (violated[column] <= 0) continue;
    spend(1);
    if (best === 0) best = column;
    for (let variable = 0; best !== column; variable++) {
      const candidate = multiply(rows[variable][column], violated[best]);
      const incumbent = multiply(rows[variable][best], violated[column]);
      if (candidate > incumbent) break;
      if (candidate < incumbent) best = column;
    }
  }
  return best;
}

/**
 * If d·x = c + Σ aⱼ·yⱼ with integers x and yⱼ ≥ 0, then Σ (aⱼ mod d)·yⱼ is congruent to -c modulo d and not negative.
 * Hence (Σ (aⱼ mod d)·yⱼ - (-c mod d))/d is a non-negative integer. Returns that row, with `constant` as its first entry.
 */
export function gomoryCut(row: Row, constant: Int): Row {
  const last = row.length - 1;
  return row.map((entry, j) => (j === 0 ? constant : j === last ? entry : remainder(entry, row[last])));
}
