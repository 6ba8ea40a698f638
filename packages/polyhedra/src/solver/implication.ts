/** Many questions of the form "does this inequality follow?", answered from one tableau. */
import type { Affine } from "../affine.ts";
import { type Constraint, nonNegativeSides } from "../constraint.ts";
import { encode } from "./encoding.ts";
import { feasibleTableau, hasIntegerPoint } from "./feasibility.ts";
import { presolve } from "./presolve.ts";
import { content, divided, dot, opposite, type Row } from "./row.ts";

/** With "rational", e ≥ 0 counts as implied only if no rational point has e ≤ -1. That is cheaper, and misses some. */
export type Precision = "integer" | "rational";

/** For each expression, whether it is non-negative at all integer points of the constraints. */
export function areNonNegative(constraints: readonly Constraint[], expressions: readonly Affine[]): boolean[] {
  if (expressions.length === 0) return [];
  const system = presolve(encode(constraints, expressions));
  const tableau = system && feasibleTableau(system);
  if (system === undefined || tableau === undefined) return expressions.map(() => true);
  const witnesses: Row[] = [];
  return system.outputs.map((output) => {
    if (witnesses.some((point) => dot(output, point) < 0)) return false;
    const violation = opposite(tightened(output));
    const trial = tableau.clone();
    trial.add(violation, "nonNegative");
    if (!trial.restore()) return true;
    const point = trial.integerSample();
    if (point === undefined) return !hasIntegerPoint({ ...system, inequalities: [...system.inequalities, violation] });
    witnesses.push(point);
    return false;
  });
}

/**
 * Drops each of `candidates`, in their order, that follows from `context` and the candidates still left.
 * Returns the ones that stay, or `undefined` if the whole is found to be empty.
 */
export function irredundant(
  candidates: readonly Constraint[],
  context: readonly Constraint[],
  precision: Precision,
): Set<Constraint> | undefined {
  const sides = candidates.map(nonNegativeSides);
  const system = presolve(encode(context, sides.flat()));
  if (system === undefined) return undefined;
  const rows = system.outputs.map(tightened);
  let tableau = feasibleTableau({ ...system, inequalities: [...rows, ...system.inequalities] });
  if (tableau === undefined) return undefined;

  let next = 0;
  const rowNumbers = sides.map((group) => group.map(() => next++));
  const kept = new Set(candidates.keys());
  const othersAdmit = (candidate: number, violation: Row): boolean => {
    const equalities: Row[] = [];
    const inequalities = [violation, ...system.inequalities];
    for (const other of kept) {
      const first = rowNumbers[other][0];
      if (other === candidate) continue;
      if (candidates[other].kind === "zero") equalities.push(system.outputs[first]);
      else inequalities.push(rows[first]);
    }
    return hasIntegerPoint({ width: system.width, equalities, inequalities, outputs: [] });
  };
  const sole = soleBounds([...rows, ...system.inequalities], system.width);
  for (const [candidate, numbers] of rowNumbers.entries()) {
    if (numbers.some((number) => sole.has(rows[number]))) continue;
    const without: typeof tableau = tableau.clone();
    for (const number of numbers) without.release(system.width - 1 + number);
    const isNeeded = numbers.some((number) => {
      const violation = opposite(rows[number]);
      const trial = without.clone();
      trial.add(violation, "nonNegative");
      if (!trial.restore()) return false;
      return precision === "rational" || trial.fractionalVariable() < 0 || othersAdmit(candidate, violation);
    });
    if (isNeeded) continue;
    kept.delete(candidate);
    tableau = without;
  }
  return new Set(candidates.filter((_, index) => kept.has(index)));
}

function tightened(row: Row): Row {
  return divided(row, content(row, 1));
}

/** The rows that alone bound some variable on one side. Without one its variable could run off, so it is needed. */
function soleBounds(rows: readonly Row[], width: number): Set<Row> {
  const sole = new Set<Row>();
  for (let column = 1; column < width; column++) {
    let lower: Row | "several" | undefined;
    let upper: Row | "several" | undefined;
    for (let i = 0; i < rows.length; i++) {
      const entry = rows[i][column];
      if (entry > 0) lower = lower ? "several" : rows[i];
      else if (entry < 0) upper = upper ? "several" : rows[i];
    }
    if (typeof lower === "object") sole.add(lower);
    if (typeof upper === "object") sole.add(upper);
  }
  return sole;
}
