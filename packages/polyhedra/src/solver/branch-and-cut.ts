/**
 * The integer lexicographic minimum by branch and cut on the lexicographic dual simplex.
 *
 * The state is a cone around the polyhedron whose apex is its lexicographic minimum. Each step exchanges one facet of
 * the cone for an inequality that the apex violates, which raises the apex. Only the variables have tableau rows, so a
 * step costs little however many inequalities there are.
 */
import { spend } from "../budget.ts";
import type { Optimum } from "../optimum.ts";
import type { System } from "./encoding.ts";
import { gomoryCut, lexicographicColumn, pivotRows, rowOfForm, scaledSample } from "./pivoting.ts";
import {
  add,
  dot,
  type Int,
  multiply,
  negate,
  negated,
  opposite,
  plusConstant,
  quotient,
  type Row,
  remainder,
  unitRow,
} from "./row.ts";
import { Tableau } from "./tableau.ts";

/**
 * Branching keeps rows sparse and usually ends after a few steps, but can multiply the nodes or follow a ray for ever.
 * Gomory cuts then take over. They in turn can crawl on large coefficients, and need not end on an empty set.
 */
const BRANCH_LIMIT = 100;
const CUT_LIMIT = 200;

interface SparseRow {
  readonly row: Row;
  /** Where the row is not zero. */
  readonly columns: readonly number[];
}

/** A part of the polyhedron, with the cone at its rational minimum. */
interface Node {
  readonly constraints: readonly SparseRow[];
  readonly rows: readonly Row[];
  /** The minimum as [d, d·x₁, …, d·xₙ]. */
  readonly apex: Row;
}

/** The outputs at the least integer point; `undefined` if there is no rational minimum, or the limits are reached. */
export function branchAndCut({ width, equalities, inequalities, outputs }: System): Optimum<Int[]> | undefined {
  const all = [...equalities, ...equalities.map(negated), ...inequalities].map(sparse);
  const bounds = all.filter(({ row, columns }) => columns.length === (row[0] === 0 ? 1 : 2));
  const cone = startingCone(width, bounds) ?? startingCone(width, all);
  if (cone === undefined) return undefined;
  const open = solve(all, cone);
  for (let step = 0; step <= BRANCH_LIMIT + CUT_LIMIT; step++) {
    // No node has a point below the least apex, so if that is integral, it is the answer.
    const node = open.sort((a, b) => compareApexes(b.apex, a.apex)).pop();
    if (node === undefined) return { kind: "empty" };
    const { constraints, rows, apex } = node;
    if (apex[0] === 1) return { kind: "bounded", value: outputs.map((output) => dot(output, apex)) };
    const column = apex.findIndex((entry) => remainder(entry, apex[0]) !== 0);
    if (step < BRANCH_LIMIT) {
      const below = plusConstant(negated(unitRow(width, column)), quotient(apex[column], apex[0]));
      for (const side of [below, opposite(below)]) open.push(...solve([...constraints, sparse(side)], rows));
    } else {
      const row = rows[column - 1];
      open.push(...solve(constraints, rows, gomoryCut(row, negate(remainder(negate(row[0]), row[width])))));
    }
  }
  return undefined;
}

/** Raises the apex of a cone past `cut` and until it satisfies the constraints. There is no node if no point does. */
function solve(constraints: readonly SparseRow[], cone: readonly Row[], cut?: Row): Node[] {
  const rows = cone.slice();
  for (let pivot = cut; ; ) {
    if (pivot !== undefined) {
      const column = lexicographicColumn(rows, pivot);
      if (column === 0) return [];
      pivotRows(rows, pivot, column);
    }
    const apex = scaledSample(rows, rows.length + 1);
    const violated = mostViolated(constraints, apex);
    if (violated === undefined) return [{ constraints, rows, apex }];
    pivot = rowOfForm(rows, violated);
  }
}

function compareApexes(a: Row, b: Row): number {
  spend(1);
  for (let column = 1; column < a.length; column++) {
    const left = multiply(a[column], b[0]);
    const right = multiply(b[column], a[0]);
    if (left !== right) return left < right ? -1 : 1;
  }
  return 0;
}

function sparse(row: Row): SparseRow {
  const columns: number[] = [];
  for (let column = 0; column < row.length; column++) if (row[column] !== 0) columns.push(column);
  return { row, columns };
}

/** The rows of the variables at the rational minimum of some inequalities, if there is one. */
function startingCone(width: number, constraints: readonly SparseRow[]): Row[] | undefined {
  const tableau = Tableau.of(
    width,
    constraints.map(({ row }) => row),
  );
  return tableau.restore() && tableau.minimizeLexicographically() ? tableau.rows.slice(0, width - 1) : undefined;
}

function mostViolated(constraints: readonly SparseRow[], point: Row): Row | undefined {
  spend(1 + (constraints.length >> 3));
  let worst: Row | undefined;
  let least: Int = 0;
  for (const { row, columns } of constraints) {
    let value: Int = 0;
    for (let i = 0; i < columns.length; i++) value = add(value, multiply(row[columns[i]], point[columns[i]]));
    if (value < least) {
      least = value;
      worst = row;
    }
  }
  return worst;
}
