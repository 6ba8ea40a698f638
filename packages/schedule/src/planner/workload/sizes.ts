import { type Affine, type Bounds, boundsOn, Polyhedron, type Variable } from "@hedron/polyhedra";
import { counter, countersOf, type Formula, isCounter, type Statement } from "@hedron/scop";
import { memo } from "../../memo.ts";

/** How large a statement's domain is. */
export interface Shape {
  readonly instances: number;
  /** For each counter, the length of its range over the whole domain. */
  readonly spans: readonly number[];
  /** The iterations of the statement's kept loops, if it has any and they have been counted. */
  readonly blocks?: number;
}

/** Derives the shape of a piece that is too thin to be sampled from that of its whole statement. */
type ShapeRule = (sizes: Sizes) => Shape;

const rules = new WeakMap<Statement, ShapeRule>();

export function deriveShape(piece: Statement, rule: ShapeRule): void {
  rules.set(piece, rule);
}

/** A value for each parameter, and the shapes that follow. */
export class Sizes {
  /** The large sizes of the same workload. A loop has several iterations there, or is no loop of the code. */
  readonly large: Sizes;
  private readonly shapes = new Map<Statement, Shape>();

  constructor(
    readonly values: ReadonlyMap<Variable, number>,
    large?: Sizes,
  ) {
    this.large = large ?? this;
  }

  shapeOf(statement: Statement): Shape {
    return this.shapes.get(statement) ?? memo(this.shapes, statement, () => this.measure(statement));
  }

  /** Whether the source fixes the statement's sizes, so that they are the same in every call. */
  isExact({ domain }: Statement): boolean {
    return memo(exactness, domain, () => domain.variables().every(isCounter));
  }

  heaviest(statements: readonly Statement[]): Statement {
    return statements.reduce((a, b) => (this.shapeOf(b).instances > this.shapeOf(a).instances ? b : a));
  }

  valueOf(formula: Formula): number {
    if (formula.kind === "affine") return valueAt(formula.value, this.values);
    const operands = formula.operands.map((operand) => this.valueOf(operand));
    if (formula.kind === "sum") return operands.reduce((a, b) => a + b, 0);
    return formula.kind === "product" ? operands.reduce((a, b) => a * b, 1) : Math[formula.kind](...operands);
  }

  private measure(statement: Statement): Shape {
    const shape = rules.get(statement)?.(this) ?? sample(statement, this.values);
    if (shape) return shape;
    const counters = countersOf(statement);
    // At large sizes an empty domain is one that other values of the parameters fill. At others it is what it seems.
    if (this.large !== this) return { instances: hardlyAny, spans: counters.map(() => 1) };
    return { instances: unknownSpan ** counters.length, spans: counters.map(() => unknownSpan) };
  }
}

const exactness = new WeakMap<Polyhedron, boolean>();
const sampleCount = 24;
const unknownSpan = 4;
/** Not zero, so that shares of a statement's instances are defined. */
export const hardlyAny = 1e-3;

function valueAt({ terms, constant }: Affine, point: ReadonlyMap<Variable, number>): number {
  let sum = Number(constant);
  for (let i = 0; i < terms.length; i++) {
    const { atom, coefficient } = terms[i];
    const value =
      atom.kind === "floor"
        ? Math.floor(valueAt(atom.numerator, point) / Number(atom.denominator))
        : (point.get(atom.name) ?? 0);
    sum += Number(coefficient) * value;
  }
  return sum;
}

const knownLoops = new WeakMap<Statement, { readonly loops: readonly Bounds[]; readonly isBox: boolean }>();

/** The bounds of each counter, given those outside it. */
function loopsOf(statement: Statement): { readonly loops: readonly Bounds[]; readonly isBox: boolean } {
  const counters = countersOf(statement);
  // Conditions on parameters alone choose between cases, and each case should count.
  const domain = Polyhedron.of(
    statement.domain.constraints.filter(({ expression }) => expression.variables().some(isCounter)),
  );
  const loops = counters.map((name, depth) => boundsOn(domain.shadow(counters.slice(depth + 1)).constraints, name));
  const isBox = loops.every(({ lower, upper }) =>
    [...lower, ...upper].every((end) => !end.variables().some(isCounter)),
  );
  return { loops, isBox };
}

/**
 * Knuth's estimate of the size of a tree: walk from the outermost loop inward, choosing one iteration of each;
 * the product of the trip counts on the way has the number of instances as its mean. Nothing if no walk gets through.
 */
function sample(statement: Statement, parameters: ReadonlyMap<Variable, number>): Shape | undefined {
  const { loops, isBox } = memo(knownLoops, statement, () => loopsOf(statement));
  const least = loops.map(() => Number.POSITIVE_INFINITY);
  const greatest = loops.map(() => Number.NEGATIVE_INFINITY);
  const point = new Map(parameters);
  const walks = isBox ? 1 : sampleCount;
  let [total, blocks] = [0, 0];
  for (let walk = 0; walk < walks; walk++) {
    let weight = 1;
    for (let depth = 0; depth < loops.length && weight > 0; depth++) {
      const first = Math.max(...loops[depth].lower.map((bound) => valueAt(bound, point)));
      const last = Math.min(...loops[depth].upper.map((bound) => valueAt(bound, point)));
      weight *= Number.isFinite(last - first) ? Math.max(0, last - first + 1) : 0;
      if (weight === 0) break;
      if (depth + 1 === statement.keptLoops) blocks += weight / walks;
      least[depth] = Math.min(least[depth], first);
      greatest[depth] = Math.max(greatest[depth], last);
      // A lattice rule: a step prime to the sample count visits each stratum once, in another order at each depth.
      const fraction = (((walk * latticeSteps[depth % 4]) % sampleCount) + 0.5) / sampleCount;
      point.set(counter(depth), first + Math.floor(fraction * (last - first + 1)));
    }
    total += weight;
  }
  if (total === 0) return undefined;
  const spans = loops.map((_, depth) => greatest[depth] - least[depth] + 1);
  return { instances: total / walks, spans, blocks: blocks || undefined };
}

const latticeSteps = [1, 7, 5, 11];
