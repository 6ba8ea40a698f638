import { spend } from "./budget.ts";
import { abs, floorDiv } from "./integers.ts";

/** A list of rows of equal length. */
export type Matrix = readonly (readonly bigint[])[];

export interface HermiteForm {
  /** `unimodular · matrix`, in row echelon form: pivots are positive and the entries above one lie in [0, pivot). */
  readonly hermite: bigint[][];
  /** Square, with determinant ±1. */
  readonly unimodular: bigint[][];
  /** The number of non-zero rows of `hermite`, which come first. */
  readonly rank: number;
}

/** The row-style Hermite normal form, by Euclid's algorithm on the rows, one column at a time. */
export function hermiteNormalForm(matrix: Matrix): HermiteForm {
  const width = matrix[0]?.length ?? 0;
  const rows = matrix.map((row, i) => [...row, ...matrix.map((_, j) => (i === j ? 1n : 0n))]);
  let rank = 0;
  for (let column = 0; column < width && rank < rows.length; column++) {
    for (let other = rank + 1; other < rows.length; other++) {
      while (rows[other][column] !== 0n) {
        if (abs(rows[rank][column]) >= abs(rows[other][column])) rows[rank] = reduced(rows[rank], rows[other], column);
        [rows[rank], rows[other]] = [rows[other], rows[rank]];
      }
    }
    if (rows[rank][column] === 0n) continue;
    if (rows[rank][column] < 0n) rows[rank] = rows[rank].map((entry) => -entry);
    for (let above = 0; above < rank; above++) rows[above] = reduced(rows[above], rows[rank], column);
    rank++;
  }
  return { hermite: rows.map((row) => row.slice(0, width)), unimodular: rows.map((row) => row.slice(width)), rank };
}

/** `row` minus the multiple of `pivot` that leaves the remainder of a floor division in `column`. */
function reduced(row: bigint[], pivot: readonly bigint[], column: number): bigint[] {
  spend(1);
  const quotient = floorDiv(row[column], pivot[column]);
  return quotient === 0n ? row : row.map((entry, index) => entry - quotient * pivot[index]);
}

export function rank(matrix: Matrix): number {
  return hermiteNormalForm(matrix).rank;
}

export function transpose(matrix: Matrix, width: number): bigint[][] {
  return Array.from({ length: width }, (_, column) => matrix.map((row) => row[column]));
}

/**
 * A basis of the lattice of integer vectors x with matrix · x = 0, one vector a row, in Hermite normal form.
 * Give `width` if the matrix may have no rows.
 */
export function nullSpace(matrix: Matrix, width: number = matrix[0]?.length ?? 0): bigint[][] {
  const { unimodular, rank } = hermiteNormalForm(transpose(matrix, width));
  return hermiteNormalForm(unimodular.slice(rank)).hermite;
}
