/** Decides whether a system has an integer point. */
import { hermiteNormalForm, transpose } from "../matrix.ts";
import { thinDirection } from "./basis-reduction.ts";
import type { System } from "./encoding.ts";
import { presolve } from "./presolve.ts";
import { add, narrow, negate, negated, opposite, plusConstant, quotient, type Row, unitRow } from "./row.ts";
import { Tableau } from "./tableau.ts";

/** Branching on variables settles easy systems at once, but need not end on thin or unbounded ones. */
const BRANCHES_PER_VARIABLE = 4;

export function hasIntegerPoint(system: System): boolean {
  const reduced = presolve(system.outputs.length === 0 ? system : { ...system, outputs: [] });
  if (reduced === undefined) return false;
  if (reduced.inequalities.every((row) => row[0] >= 0)) return true;
  const tableau = Tableau.of(reduced.width, reduced.inequalities);
  if (!tableau.restore()) return false;
  return branch(tableau) ?? searchSlices(reduced, tableau);
}

/** The tableau of a system at a feasible sample, if it has a rational point. */
export function feasibleTableau({ width, equalities, inequalities }: System): Tableau | undefined {
  const tableau = Tableau.of(width, [...equalities, ...equalities.map(negated), ...inequalities]);
  return tableau.restore() ? tableau : undefined;
}

/** Breadth-first branch and bound from a feasible sample; `undefined` if it reaches its limit. */
function branch(root: Tableau): boolean | undefined {
  if (root.fractionalVariable() < 0) return true;
  const open = [root];
  for (const [index, tableau] of open.entries()) {
    if (index === BRANCHES_PER_VARIABLE * root.width) return undefined;
    const variable = tableau.fractionalVariable();
    const above = plusConstant(unitRow(tableau.width, variable + 1), negate(tableau.ceiling(variable)));
    for (const side of [above, opposite(above)]) {
      const half = tableau.clone();
      half.add(side, "nonNegative");
      if (!half.restore()) continue;
      if (half.fractionalVariable() < 0) return true;
      open.push(half);
    }
  }
  return false;
}

/**
 * Lenstra's method: cut the polytope into the integer slices across a direction in which it is thin. If it is thin in
 * no direction, then it has an integer point, and the slices near its middle have one too.
 */
function searchSlices(system: System, tableau: Tableau): boolean {
  const polytope = boundedPart(system, tableau);
  if (polytope.inequalities.length < system.inequalities.length || polytope.width < system.width) {
    return hasIntegerPoint(polytope);
  }
  const direction = thinDirection(system);
  const forward = tableau.add(direction, "free");
  tableau.minimize(forward);
  const low = tableau.ceiling(forward);
  tableau.minimize(tableau.add(negated(direction), "free"));
  const high = tableau.floor(forward);
  const hasPointAt = (value: number | bigint): boolean =>
    hasIntegerPoint({ ...system, equalities: [plusConstant(direction, negate(value))] });
  let down = quotient(add(low, high), 2);
  for (let up = add(down, 1); down >= low || up <= high; down = add(down, -1), up = add(up, 1)) {
    if ((down >= low && hasPointAt(down)) || (up <= high && hasPointAt(up))) return true;
  }
  return false;
}

/**
 * A polytope that has an integer point exactly if the system has. Some ray of the system increases all the inequalities
 * that are unbounded above and keeps the others constant, so the former can be dropped. A unimodular change of
 * variables then removes the directions on which the rest do not depend.
 */
function boundedPart({ width, inequalities }: System, tableau: Tableau): System {
  const bounded = inequalities.filter((row) => tableau.minimize(tableau.add(negated(row), "free")));
  const coefficients = bounded.map((row) => row.slice(1).map(BigInt));
  const { hermite, rank } = hermiteNormalForm(transpose(coefficients, width - 1));
  const columns = hermite.slice(0, rank);
  const rows = bounded.map((row, i): Row => [row[0], ...columns.map((column) => narrow(column[i]))]);
  return { width: rank + 1, equalities: [], inequalities: rows, outputs: [] };
}
