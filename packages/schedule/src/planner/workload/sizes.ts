import { type Affine, boundsOn, Polyhedron, type Variable } from "@hedron/polyhedra";
import { counter, countersOf, depthOf, type Formula, isCounter, type Scop, type Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { memo } from "../../memo.ts";

/** How large a statement's domain is taken to be. */
export interface Shape {
  readonly instances: number;
  /** For each counter, the length of its range over the whole domain. */
  readonly spans: readonly number[];
}

/** The sizes that the cost model assumes: those of the source where they are constants, and large ones elsewhere. */
export class Sizes {
  private readonly values: ReadonlyMap<Variable, bigint>;
  private readonly shapes = new WeakMap<Statement, Shape>();
  private readonly exact = new WeakMap<Polyhedron, boolean>();

  constructor(scop: Scop) {
    this.values = guessParameters(scop);
  }

  shapeOf(statement: Statement): Shape {
    return this.shapes.get(statement) ?? memo(this.shapes, statement, () => measure(statement, this.values));
  }

  /** Whether the source fixes the statement's sizes, so that they are no guess. */
  isExact({ domain }: Statement): boolean {
    return memo(this.exact, domain, () => domain.variables().every(isCounter));
  }

  heaviest(statements: readonly Statement[]): Statement {
    return statements.reduce((a, b) => (this.shapeOf(b).instances > this.shapeOf(a).instances ? b : a));
  }

  /** For a piece of a statement that is too thin to be sampled. */
  assume(statement: Statement, shape: Shape): void {
    this.shapes.set(statement, shape);
  }

  valueOf(formula: Formula): number {
    if (formula.kind === "affine") return Number(formula.value.evaluate(this.values));
    const operands = formula.operands.map((operand) => this.valueOf(operand));
    if (formula.kind === "sum") return operands.reduce((a, b) => a + b, 0);
    return formula.kind === "product" ? operands.reduce((a, b) => a * b, 1) : Math[formula.kind](...operands);
  }
}

/** The side of an array of each rank that is well beyond the second cache; at rank 0, a count of repetitions. */
const sideByRank = [100, 6000, 1200, 120, 96];
const batchSize = 12;
const planeCount = 48;
const channelCount = 4;
const streamLength = 1_000_000;
const filterTaps = [0, 48, 5];

function typicalTrips(statement: Statement, name: Variable): number {
  const indexed = accessesOf(statement).filter(({ subscripts }) => subscripts.some((value) => value.mentions(name)));
  const rank = Math.max(0, ...indexed.map(({ subscripts }) => subscripts.length));
  const isWindow = (value: Affine): boolean => value.variables().filter(isCounter).length > 1;
  const slides = (value: Affine): boolean => value.mentions(name) && isWindow(value);
  const isFilter = !indexed.includes(statement.write) && indexed.some(({ subscripts }) => subscripts.some(slides));
  // A counter that starts at another, as in a correlation at each lag, runs over the whole signal.
  const startsAtOther = boundsOn(statement.domain.constraints, name).lower.some(
    (bound) => bound.terms.length === 1 && bound.terms[0].coefficient === 1n && isCounter(bound.terms[0].atom.key),
  );
  if (isFilter && !startsAtOther) return filterTaps[Math.min(rank, 2)];
  if (rank === 1 && depthOf(statement) === 1) return streamLength;
  const widest = indexed.find(({ subscripts }) => subscripts.length === rank)?.subscripts ?? [];
  const place = widest.findLastIndex((value) => value.mentions(name));
  if (rank > 3) return place === 0 ? batchSize : place < rank - 2 ? planeCount : sideByRank[4];
  // A filter slides over the picture, and what lies inside its pixels is their few channels.
  const isFiltered = accessesOf(statement).some(
    ({ subscripts }) => subscripts.slice(0, -1).some(isWindow) && !isWindow(subscripts[subscripts.length - 1]),
  );
  if (rank === 3 && isFiltered) return place === 2 ? channelCount : sideByRank[2];
  return sideByRank[rank];
}

/** A parameter that lengthens loops is large, one that shortens them is small, and one that does both is midway. */
function guessParameters(scop: Scop): Map<Variable, bigint> {
  const trips = new Map<Variable, number[]>();
  const shortening = new Set<Variable>();
  const deepest = new Map<Variable, number>();
  for (const statement of scop.statements) {
    for (const { kind, expression } of statement.domain.constraints) {
      const counters = countersOf(statement).filter((name) => expression.mentions(name));
      // Of x + k < width, the position x says how wide the array is, not the offset k.
      const innermost =
        counters.findLast((name) => statement.write.subscripts.some((value) => value.mentions(name))) ??
        counters.at(-1);
      if (innermost === undefined || kind === "zero") continue;
      for (const name of expression.variables().filter((variable) => !isCounter(variable))) {
        if (expression.coefficient(name) < 0n) shortening.add(name);
        else if (depthOf(statement) >= (deepest.get(name) ?? 0)) {
          const earlier = depthOf(statement) === deepest.get(name) ? (trips.get(name) ?? []) : [];
          trips.set(name, [...earlier, typicalTrips(statement, innermost)]);
          deepest.set(name, depthOf(statement));
        }
      }
    }
  }
  const guess = (name: Variable): number => {
    const seen = trips.get(name);
    if (seen === undefined) return shortening.has(name) ? 1 : sideByRank[2];
    // A loop that indexes nothing says little about a parameter that also bounds arrays.
    const sides = seen.filter((count) => count !== sideByRank[0]);
    const side = Math.min(...(sides.length > 0 ? sides : seen));
    return shortening.has(name) ? Math.ceil(side / 2) : side;
  };
  return new Map(scop.parameters.map(({ name }) => [name, BigInt(guess(name))]));
}

const sampleCount = 24;
const unknownSpan = 4;

/**
 * Knuth's estimate of the size of a tree: walk from the outermost loop inward, choosing one iteration of each;
 * the product of the trip counts on the way has the number of instances as its mean.
 */
function measure(statement: Statement, parameters: ReadonlyMap<Variable, bigint>): Shape {
  const counters = countersOf(statement);
  // Conditions on parameters alone choose between versions, and each version should count.
  const domain = Polyhedron.of(
    statement.domain.constraints.filter(({ expression }) => expression.variables().some(isCounter)),
  );
  const loops = counters.map((name, depth) => boundsOn(domain.shadow(counters.slice(depth + 1)).constraints, name));
  const least = counters.map(() => Number.POSITIVE_INFINITY);
  const greatest = counters.map(() => Number.NEGATIVE_INFINITY);
  const point = new Map(parameters);
  const at = (bounds: readonly Affine[]): number[] => bounds.map((bound) => Number(bound.evaluate(point)));
  let total = 0;
  for (let sample = 0; sample < sampleCount; sample++) {
    let weight = 1;
    for (const [depth, { lower, upper }] of loops.entries()) {
      const [first, last] = [Math.max(...at(lower)), Math.min(...at(upper))];
      weight *= Number.isFinite(last - first) ? Math.max(0, last - first + 1) : 0;
      if (weight === 0) break;
      least[depth] = Math.min(least[depth], first);
      greatest[depth] = Math.max(greatest[depth], last);
      // A lattice rule: a step prime to the sample count visits each stratum once, in another order at each depth.
      const fraction = (((sample * [1, 7, 5, 11][depth % 4]) % sampleCount) + 0.5) / sampleCount;
      point.set(counter(depth), BigInt(first + Math.floor(fraction * (last - first + 1))));
    }
    total += weight;
  }
  if (total === 0) return { instances: unknownSpan ** counters.length, spans: counters.map(() => unknownSpan) };
  return { instances: total / sampleCount, spans: counters.map((_, depth) => greatest[depth] - least[depth] + 1) };
}
