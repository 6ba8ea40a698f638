/**
 * Tiles begin at multiples of their size. A loop that counts from 1, as Fortran's do, would have a partial tile at each
 * end, so a row counts from where its loop begins.
 */
import { boundsOn } from "@hedron/polyhedra";
import { counter, countersOf, type Placement, placementOf, type Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { counterValue, mapPlacement, placement, slopesOf } from "../../analysis/rows.ts";
import { memo } from "../../memo.ts";
import type { Search } from "./candidate.ts";

/** For a group of statements, the value of each counter at which its row is 0. */
export class Origins {
  private readonly byLoop = new Map<string, number>();

  constructor(
    private readonly search: Pick<Search, "problem">,
    private readonly statements: readonly Statement[],
  ) {}

  /** The source's loop at that depth. */
  counterRow(depth: number): Placement {
    return placement(this.statements, (statement) => counterValue(depth).minus(this.of(statement, depth)));
  }

  /** Takes one constant from the values of all statements, which changes no order. */
  shifted(row: Placement): Placement {
    const firsts = this.statements.map((statement) => {
      const value = placementOf(row, statement.name);
      const terms = slopesOf(value).map((slope, depth) => slope && slope * this.of(statement, depth));
      return terms.reduce((a, b) => a + b, Number(value.constant));
    });
    const least = Math.min(...firsts);
    return least === 0 ? row : mapPlacement(row, (value) => value.minus(least));
  }

  /**
   * One value for all statements of the loop. Along an array's rows it is the one that reaches their first cells: a
   * stencil gains more by aligned vectors than it loses by a partial one.
   */
  private of({ position }: Statement, depth: number): number {
    const loop = position.slice(0, depth + 1);
    return memo(this.byLoop, loop.join(), () => {
      const inLoop = this.statements.filter((other) => loop.every((place, d) => other.position[d] === place));
      const start = Math.min(...inLoop.map((other) => startsOf(other)[depth] ?? 0));
      if (start <= 0) return start;
      const lags = inLoop.flatMap((other) => this.lagsOf(other, depth)).sort((a, b) => a - b);
      return Math.max(0, Math.min(start, lags[Math.floor(lags.length / 2)] ?? start));
    });
  }

  /** How far the last subscripts of the program's own arrays are behind the counter. */
  private lagsOf(statement: Statement, depth: number): number[] {
    return accessesOf(statement)
      .flatMap(({ array, subscripts }) => (this.search.problem.array(array).temporaryUses ? [] : subscripts.slice(-1)))
      .filter((value) => value.coefficient(counter(depth)) === 1n)
      .map(({ constant }) => -Number(constant));
  }
}

const knownStarts = new WeakMap<Statement, readonly number[]>();

/** Past this, a bound is rather a condition or the range of a type. */
const farthestStart = 16;

/** The constants at which the counters start. The sides of a triangle share the least, so its tiles meet on the diagonal. */
function startsOf(statement: Statement): readonly number[] {
  return memo(knownStarts, statement, () =>
    countersOf(statement).map((name) => {
      const bounds = linkedTo(name, statement).flatMap((each) => boundsOn(statement.domain.constraints, each).lower);
      const least = Math.min(...bounds.filter(({ isConstant }) => isConstant).map(({ constant }) => Number(constant)));
      return Math.abs(least) <= farthestStart ? least : 0;
    }),
  );
}

/** The counter, and all that a chain of constraints joins to it. */
function linkedTo(first: string, statement: Statement): string[] {
  const linked = new Set([first]);
  for (const name of linked) {
    for (const { expression } of statement.domain.constraints.filter(({ expression }) => expression.mentions(name)))
      for (const other of countersOf(statement)) if (expression.mentions(other)) linked.add(other);
  }
  return [...linked];
}
