/**
 * Shrinks a system before the simplex sees it, by the exact steps of Pugh's Omega test. Most systems that come from
 * loops vanish altogether.
 */
import { spend } from "../budget.ts";
import type { System } from "./encoding.ts";
import {
  add,
  combine,
  content,
  divided,
  type Int,
  magnitude,
  multiply,
  negate,
  negated,
  quotient,
  type Row,
  remainder,
} from "./row.ts";

/**
 * A system without equalities whose outputs take the same tuples of values over its integer points as those of the
 * given one, or `undefined` if that is found to have no integer point.
 */
export function presolve(system: System): System | undefined {
  const equalities = system.equalities.slice();
  const substituted = system.inequalities.slice();
  const outputs = system.outputs.slice();
  for (let equality = equalities.pop(); equality !== undefined; equality = equalities.pop()) {
    if (!solveEquality(equality, [equalities, substituted, outputs])) return undefined;
  }
  let rows: Row[] | undefined = [];
  for (let i = 0; i < substituted.length; i++) if (!addTightened(rows, substituted[i])) return undefined;

  let candidates: number[] = [];
  const kept = [0];
  for (let column = 1; column < system.width; column++) {
    (outputs.length > 0 && outputs.some((output) => output[column] !== 0) ? kept : candidates).push(column);
  }
  for (let before = -1; candidates.length !== before; ) {
    before = candidates.length;
    const remaining: number[] = [];
    for (let i = 0; i < candidates.length && rows.length > 0; i++) {
      const column = candidates[i];
      const fewer: Row[] | "kept" | undefined = eliminate(rows, column);
      if (fewer === undefined) return undefined;
      if (fewer === "kept") remaining.push(column);
      else rows = fewer;
    }
    candidates = remaining;
  }
  kept.push(...candidates);
  if (kept.length === system.width) return { width: system.width, equalities, inequalities: rows, outputs };
  const compact = (row: Row): Row => kept.map((column) => row[column]);
  return { width: kept.length, equalities, inequalities: rows.map(compact), outputs: outputs.map(compact) };
}

/**
 * Substitutes the general integer solution of `equality` into the rows; false if there is none. While no coefficient is
 * ±1, the unimodular change xₖ ← xₖ - Σ ⌊aⱼ/aₖ⌋·xⱼ reduces the others modulo the least one, as in Euclid's algorithm.
 */
function solveEquality(equality: Row, groups: readonly Row[][]): boolean {
  const divisor = content(equality, 1);
  if (divisor === 0) return equality[0] === 0;
  if (divisor !== 1 && remainder(equality[0], divisor) !== 0) return false;
  let row = divided(equality, divisor);
  for (;;) {
    const column = leastColumn(row);
    if (row[column] < 0) row = negated(row);
    const least = row[column];
    const change = least === 1 ? row : row.map((entry, j) => (j === column ? 0 : quotient(entry, least)));
    for (let group = 0; group < groups.length; group++) {
      const rows = groups[group];
      for (let i = 0; i < rows.length; i++) {
        if (rows[i][column] !== 0) rows[i] = combine(1, rows[i], negate(rows[i][column]), change);
      }
    }
    if (least === 1) return true;
    row = combine(1, row, negate(least), change);
  }
}

function leastColumn(row: Row): number {
  let best = 0;
  for (let column = 1; column < row.length; column++) {
    const entry = row[column];
    if (entry === 1 || entry === -1) return column;
    if (entry !== 0 && (best === 0 || magnitude(entry) < magnitude(row[best]))) best = column;
  }
  return best;
}

/** Adds `row ≥ 0` divided by the gcd of its coefficients, unless it is constant; false if it is a negative constant. */
function addTightened(rows: Row[], row: Row): boolean {
  const divisor = content(row, 1);
  if (divisor === 0) return row[0] >= 0;
  rows.push(divided(row, divisor));
  return true;
}

/** One step of Fourier-Motzkin elimination, if it is exact over the integers and does not add rows. */
function eliminate(rows: Row[], column: number): Row[] | "kept" | undefined {
  spend(1);
  let lowerCount = 0;
  let upperCount = 0;
  for (let i = 0; i < rows.length; i++) {
    const entry = rows[i][column];
    if (entry > 0) lowerCount++;
    else if (entry < 0) upperCount++;
  }
  if (lowerCount + upperCount === 0) return rows;
  if (lowerCount * upperCount > lowerCount + upperCount) return "kept";
  const result: Row[] = [];
  const lowers: Row[] = [];
  const uppers: Row[] = [];
  for (let i = 0; i < rows.length; i++) {
    const entry = rows[i][column];
    (entry === 0 ? result : entry > 0 ? lowers : uppers).push(rows[i]);
  }
  for (let i = 0; i < lowerCount; i++) {
    for (let j = 0; j < upperCount; j++) {
      const lower = lowers[i];
      const upper = uppers[j];
      const a = lower[column];
      const b = negate(upper[column]);
      const shadow = combine(b, lower, a, upper);
      if (a !== 1 && b !== 1 && !leavesRoom(shadow, a, b)) return "kept";
      if (!addTightened(result, shadow)) return undefined;
    }
  }
  return result;
}

/** Between L ≤ ax and bx ≤ U lies an integer x whenever aU - bL ≥ (a - 1)(b - 1): the dark shadow. */
function leavesRoom(shadow: Row, a: Int, b: Int): boolean {
  return content(shadow, 1) === 0 && shadow[0] >= multiply(add(a, -1), add(b, -1));
}
