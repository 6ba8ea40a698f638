/**
 * Tiles begin at multiples of their size. A loop that counts from 1, as Fortran's do, would have
 * a partial tile at each end, so a row counts from where its loop begins.
 */
import { boundsOn } from "@hedron/polyhedra";
import { counter, countersOf, type Placement, placementOf, type Statement, sharedDepth } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import type { CostModel } from "../cost/model.ts";
import { counterValue, mapPlacement, placement, slopesOf } from "../rows.ts";

/** The source's loop at that depth. */
export function counterRow(model: CostModel, statements: readonly Statement[], depth: number): Placement {
  return placement(statements, (statement) => counterValue(depth).minus(originOf(model, statement, depth, statements)));
}

/** Takes one constant from the values of all statements, which changes no order. */
export function fromOrigin(model: CostModel, row: Placement, statements: readonly Statement[]): Placement {
  const firsts = statements.map((statement) => {
    const value = placementOf(row, statement.name);
    const terms = slopesOf(value).map((slope, depth) => slope * originOf(model, statement, depth, statements));
    return terms.reduce((a, b) => a + b, Number(value.constant));
  });
  return mapPlacement(row, (value) => value.minus(Math.min(...firsts)));
}

/**
 * One value for all statements of the loop. Along an array's rows it is the one that reaches their first cells: a
 * stencil gains more by aligned vectors than it loses by a partial one.
 */
function originOf(model: CostModel, statement: Statement, depth: number, statements: readonly Statement[]): number {
  const inLoop = statements.filter((other) => sharedDepth(statement, other) > depth);
  const start = Math.min(...inLoop.map((other) => startOf(other, depth)));
  if (start <= 0) return start;
  const lags = inLoop
    .flatMap((other) => accessesOf(other))
    .flatMap(({ array, subscripts }) => (model.array(array).temporaryUses ? [] : subscripts.slice(-1)))
    .filter((value) => value.coefficient(counter(depth)) === 1n)
    .map(({ constant }) => -Number(constant))
    .sort((a, b) => a - b);
  return Math.max(0, Math.min(start, lags[Math.floor(lags.length / 2)] ?? start));
}

/** The constant at which a counter starts. The sides of a triangle share the least, so that its tiles meet on the diagonal. */
function startOf(statement: Statement, depth: number): number {
  const { constraints } = statement.domain;
  const linked = new Set([counter(depth)]);
  for (const name of linked) {
    for (const { expression } of constraints.filter(({ expression }) => expression.mentions(name)))
      for (const other of countersOf(statement)) if (expression.mentions(other)) linked.add(other);
  }
  const bounds = [...linked]
    .flatMap((name) => boundsOn(constraints, name).lower)
    .filter(({ isConstant }) => isConstant);
  const least = Math.min(...bounds.map(({ constant }) => Number(constant)));
  return Math.abs(least) <= farthestStart ? least : 0;
}

/** Past this, a bound is rather a condition or the range of a type. */
const farthestStart = 16;
