/**
 * What is known of the sizes that a region is called with. Constants of the source are exact. Every other loop may have
 * any length, so the workload is a spread of shapes: one large one to plan for, and others to probe.
 */
import type { Variable } from "@hedron/polyhedra";
import { countersOf, depthOf, isCounter, longestRowsOf, type Scop, usualRowLength } from "@hedron/scop";
import { Sizes } from "./sizes.ts";
import { sideByRank, typicalTrips } from "./typical-lengths.ts";

/** A parameter that lengthens loops. */
interface Dimension {
  readonly name: Variable;
  /** The length of its loops in a large call. */
  readonly typical: number;
  /** What the bound takes from the parameter, as 6000 in `t < count - 6000`. */
  readonly offset: number;
  /** It also shortens other loops, as the place at which a range is cut does. */
  readonly isMidway: boolean;
}

/** A length for each dimension. */
export type Lengths = readonly number[];

/** A smaller offset only leaves out a border. */
const widestBorder = 16;

export class Workload {
  readonly dimensions: readonly Dimension[];
  readonly large: Sizes;
  /** The parameters that lengthen no loop. One that shortens loops is 1, and any other a long stride. */
  private readonly fixed: ReadonlyMap<Variable, number>;

  constructor(scop: Scop) {
    const { bounds, shortening } = boundsByParameter(scop);
    const longest = longestRowsOf(scop);
    for (const name of longest) bounds.delete(name);
    this.fixed = new Map([
      ...scop.parameters.map(({ name }) => [name, shortening.has(name) ? 1 : sideByRank[2]] as const),
      ...longest.map((name) => [name, usualRowLength] as const),
    ]);
    this.dimensions = [...bounds].map(([name, seen]) => {
      // A loop that indexes nothing says little about a parameter that also bounds arrays.
      const sides = seen.map(({ trips }) => trips).filter((trips) => trips !== sideByRank[0]);
      const offset = Math.max(...seen.map((bound) => bound.offset));
      return {
        name,
        typical: sides.length > 0 ? Math.min(...sides) : sideByRank[0],
        offset: offset > widestBorder ? offset : 0,
        isMidway: shortening.has(name),
      };
    });
    this.large = new Sizes(this.valuesAt(this.dimensions.map(({ typical }) => typical)));
  }

  at(lengths: Lengths): Sizes {
    return new Sizes(this.valuesAt(lengths), this.large);
  }

  /** The sizes of a real call. Parameters that are not given keep their values in a large one. */
  withValues(values: ReadonlyMap<Variable, number>): Sizes {
    return new Sizes(new Map([...this.large.values, ...values]), this.large);
  }

  private valuesAt(lengths: Lengths): Map<Variable, number> {
    const values = this.dimensions.map(
      ({ name, offset, isMidway }, d) => [name, offset + Math.ceil(lengths[d] / (isMidway ? 2 : 1))] as const,
    );
    return new Map([...this.fixed, ...values]);
  }
}

interface Bound {
  readonly trips: number;
  readonly offset: number;
}

/** For each parameter, the loops of the deepest statements that it lengthens; and the parameters that shorten any. */
function boundsByParameter(scop: Scop): { bounds: Map<Variable, Bound[]>; shortening: Set<Variable> } {
  const bounds = new Map<Variable, Bound[]>();
  const shortening = new Set<Variable>();
  const deepest = new Map<Variable, number>();
  for (const statement of scop.statements) {
    for (const { kind, expression } of statement.domain.constraints) {
      const counters = countersOf(statement).filter((name) => expression.mentions(name));
      // Of x + k < width, the position x says how wide the array is, not the offset k.
      const innermost =
        counters.findLast((name) => statement.write.subscripts.some((value) => value.mentions(name))) ??
        counters.find((name) => expression.coefficient(name) === expression.coefficient(counters[counters.length - 1]));
      if (innermost === undefined || kind === "zero") continue;
      const parameters = expression.variables().filter((variable) => !isCounter(variable));
      for (const name of parameters) {
        const coefficient = expression.coefficient(name);
        if (coefficient < 0n) shortening.add(name);
        else if (depthOf(statement) >= (deepest.get(name) ?? 0)) {
          const earlier = depthOf(statement) === deepest.get(name) ? (bounds.get(name) ?? []) : [];
          const offset = coefficient === 1n && -expression.constant < 2n ** 24n ? -Number(expression.constant) : 0;
          bounds.set(name, [...earlier, { trips: typicalTrips(scop, statement, innermost), offset }]);
          deepest.set(name, depthOf(statement));
        }
      }
    }
  }
  return { bounds, shortening };
}
