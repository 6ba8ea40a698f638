/**
 * Parametric integer programming (Feautrier, 1988): the lexicographic dual simplex with Gomory cuts, on rows whose
 * constants are expressions in the parameters. Where the sign of a constant depends on the parameters, the search
 * splits their context in two. A cut's constant contains a floor, which is just one more parameter.
 *
 * The method needs non-negative unknowns, so each x is written x' - M, where M is larger than anything else and
 * divisible by everything. An optimum in which M remains is unbounded.
 */
import { Affine } from "./affine.ts";
import { spend } from "./budget.ts";
import { atLeast, atMost, equal, lessThan } from "./constraint.ts";
import type { Linearized } from "./existentials.ts";
import { gcd } from "./integers.ts";
import { Polyhedron } from "./polyhedron.ts";
import { exchangeRow, gomoryCut, lexicographicColumn } from "./solver/pivoting.ts";
import { combine, content, divided, narrow, type Row } from "./solver/row.ts";

export interface Leaf {
  readonly where: Polyhedron;
  /** The least values of the unknowns; `undefined` if they are unbounded. */
  readonly values: readonly Affine[] | undefined;
}

/** d·u = constant + m·M + Σ aⱼ·yⱼ, where `entries` is [m, a₁, …, aₙ, d]. */
interface ParametricRow {
  readonly entries: Row;
  readonly constant: Affine;
  /** The sample is known to satisfy this row throughout the context, or the row is that of an unknown. */
  readonly isSettled: boolean;
}

/** The rows of the unknowns come first, then those of the inequalities. */
interface Branch {
  readonly rows: readonly ParametricRow[];
  readonly context: Polyhedron;
}

/** Disjoint, non-empty sets of parameter values that cover those with an integer point, each with its minimum. */
export function solveParametric({ polyhedron, unknowns }: Linearized): Leaf[] {
  const toRow = (expression: Affine, isSettled: boolean): ParametricRow => {
    const coefficients = unknowns.map((name) => expression.coefficient(name));
    const big = -coefficients.reduce((sum, coefficient) => sum + coefficient, 0n);
    const constant = unknowns.reduce((rest, name) => rest.without(name), expression);
    return { entries: [big, ...coefficients, 1n].map(narrow), constant, isSettled };
  };
  const rows = unknowns.map((name) => toRow(Affine.variable(name), true));
  let context = Polyhedron.universe;
  for (const constraint of polyhedron.constraints) {
    const { kind, expression } = constraint;
    if (!unknowns.some((name) => expression.mentions(name))) context = context.and(constraint);
    else if (kind === "zero") rows.push(toRow(expression, false), toRow(expression.negated(), false));
    else rows.push(toRow(expression, false));
  }

  const leaves: Leaf[] = [];
  const open: Branch[] = polyhedron.isEmpty() ? [] : [{ rows, context }];
  for (let branch = open.pop(); branch !== undefined; branch = open.pop()) {
    const { rows, context } = branch;
    if (!rows.every((row) => row.isSettled)) {
      open.push(...advance(branch));
      continue;
    }
    const sample = rows.slice(0, unknowns.length);
    const fractional = sample.find((row) => !context.implies(equal(row.constant.mod(denominator(row)), 0n)));
    if (fractional === undefined) {
      const isBounded = sample.every(({ entries }) => entries[0] === 0);
      leaves.push({
        where: context,
        values: isBounded ? sample.map((row) => row.constant.floorDiv(denominator(row))) : undefined,
      });
    } else if (!polyhedron.intersect(context).isEmpty()) {
      // Without that test, cuts could chase an unbounded set that has no integer point for ever.
      open.push({ rows: [...rows, cutFrom(fractional)], context });
    }
  }
  return leaves;
}

function denominator({ entries }: ParametricRow): bigint {
  return BigInt(entries[entries.length - 1]);
}

function cutFrom(row: ParametricRow): ParametricRow {
  const constant = row.constant.negated().mod(denominator(row)).negated();
  return reduced(gomoryCut(row.entries, 0), constant);
}

/** One step towards a sample that satisfies all rows: a pivot, a narrower context, or a split. */
function advance(branch: Branch): Branch[] {
  const { context } = branch;
  const rows = branch.rows.map((row) => (!row.isSettled && plainSign(row) > 0 ? settled(row) : row));
  const violated = rows.find((row) => !row.isSettled && plainSign(row) < 0);
  if (violated !== undefined) return pivoted({ rows, context }, violated);

  const doubtful = rows.filter((row) => !row.isSettled);
  const holds = context.impliesEach(doubtful.map(({ constant }) => atLeast(constant, 0n)));
  const failing = doubtful.filter((_, index) => !holds[index]);
  const settledExcept = (unsettled: readonly ParametricRow[]): ParametricRow[] =>
    rows.map((row) => (row.isSettled || unsettled.includes(row) ? row : settled(row)));
  if (failing.length === 0) return [{ rows: settledExcept([]), context }];

  // A row that no column can raise is a condition on the parameters.
  const conditions = failing.filter(({ entries }) => !entries.slice(1, -1).some((entry) => entry > 0));
  if (conditions.length > 0) {
    const narrower = context.and(...conditions.map(({ constant }) => atLeast(constant, 0n)));
    const unsettled = failing.filter((row) => !conditions.includes(row));
    return narrower.isEmpty() ? [] : [{ rows: settledExcept(unsettled), context: narrower }];
  }

  // Where a constant is zero a pivot leaves the sample in place, so one that is never positive needs no split.
  const neverPositive = failing.find(({ constant }) => context.implies(atMost(constant, 0n)));
  if (neverPositive !== undefined) return pivoted({ rows: settledExcept(failing), context }, neverPositive);

  const [row, ...others] = failing;
  return [
    ...pivoted({ rows: settledExcept(failing), context: context.and(lessThan(row.constant, 0n)) }, row),
    { rows: settledExcept(others), context: context.and(atLeast(row.constant, 0n)) },
  ];
}

function settled({ entries, constant }: ParametricRow): ParametricRow {
  return { entries, constant, isSettled: true };
}

/** 1 if the sample plainly satisfies the row, -1 if it plainly violates it, and 0 if that depends on the parameters. */
function plainSign({ entries, constant }: ParametricRow): number {
  if (entries[0] !== 0) return entries[0] > 0 ? 1 : -1;
  if (!constant.isConstant) return 0;
  return constant.constant >= 0n ? 1 : -1;
}

/** The branch after a pivot on a violated row, or nothing if no column can raise that row. */
function pivoted({ rows, context }: Branch, pivot: ParametricRow): Branch[] {
  const column = lexicographicColumn(
    rows.map((row) => row.entries),
    pivot.entries,
  );
  if (column === 0) return [];
  const unknownCount = pivot.entries.length - 2;
  const scale = pivot.entries[column];
  const change = exchangeRow(pivot.entries, column);
  const updated = rows.map((row, index) => {
    const factor = row.entries[column];
    if (factor === 0) return row;
    spend(2);
    const constant = row.constant.times(scale).plusMultiple(pivot.constant, -BigInt(factor));
    const result = reduced(combine(scale, row.entries, factor, change), constant);
    return index < unknownCount ? settled(result) : result;
  });
  return [{ rows: updated, context }];
}

function reduced(entries: Row, constant: Affine): ParametricRow {
  const common = content(entries, 0);
  const divisor = common === 1 ? 1n : gcd(gcd(BigInt(common), constant.constant), constant.content());
  return { entries: divided(entries, narrow(divisor)), constant: constant.floorDiv(divisor), isSettled: false };
}
