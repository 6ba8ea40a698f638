/** The cells of an array that the region may touch, bounded in each dimension by functions of the parameters. */
import { Affine, abs, type Bounds, boundsOn, equal, IntegerSet, Polyhedron, type Variable } from "@hedron/polyhedra";
import { type Access, affineFormula, arrayNamed, evaluationsOf, type Formula, nodesOf, type Scop } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { linearBeyond } from "../ast/range.ts";
import { evaluationSets } from "../evaluation.ts";
import { extremum, mapBound, withoutConstant } from "../formulas.ts";

/** The cells `subscripts`, for the points of `domain`. */
export interface Use {
  readonly domain: Polyhedron;
  readonly counters: readonly Variable[];
  readonly subscripts: readonly Affine[];
}

/** Holds the cells of some uses. Outside `when`, they touch none. */
export interface Box {
  readonly when: IntegerSet;
  readonly lower: readonly Formula[];
  readonly upper: readonly Formula[];
}

/** By all that the model evaluates, and, for a table of rows, by the accesses through it. */
export function usesOf(scop: Scop, array: string, mode: "possibly" | "surely" = "possibly"): Use[] {
  const uses: Use[] = [];
  for (const evaluation of evaluationsOf(scop)) {
    const { domain, counters, write, predicate, value } = evaluation;
    const add = ({ subscripts }: Access, where: readonly Polyhedron[]): void => {
      for (const piece of domain.pieces)
        uses.push(...where.map((part) => ({ domain: piece.intersect(part), counters, subscripts })));
    };
    if (write?.array === array && (mode === "possibly" || !predicate)) add(write, [Polyhedron.universe]);
    const reads = nodesOf(predicate, value).flatMap((node) =>
      node.kind === "read" && node.access.array === array ? node : [],
    );
    const sets = reads.length > 0 ? evaluationSets(evaluation, mode) : undefined;
    for (const read of reads) add(read.access, sets?.get(read)?.pieces ?? []);
  }
  const { rank } = arrayNamed(scop, array);
  for (const { name, storage } of scop.arrays) {
    if (storage.kind !== "memory" || storage.base.kind !== "rows" || storage.base.table !== array) continue;
    uses.push(...usesOf(scop, name, mode).map((use) => ({ ...use, subscripts: use.subscripts.slice(0, rank) })));
  }
  return uses;
}

/**
 * One box for each distinct condition. The bounds are those of the shadow of domain ∧ (t = subscript) on t and the
 * parameters. The conditions are exact if asked for, and otherwise may hold where nothing is touched.
 */
export function boxesOf(uses: readonly Use[], context: Polyhedron, precision: "exact" | "loose"): Box[] {
  const conditions = new Map<string, IntegerSet>();
  const ranges = new Map<string, readonly [Formula, Formula]>();
  const boxes = new Map<string, Box>();
  for (const { domain, counters, subscripts } of uses) {
    const when = remembered(conditions, domain.key, () => {
      if (context.intersect(domain).isEmpty()) return IntegerSet.empty;
      return (precision === "exact" ? domain.project(counters) : IntegerSet.of(domain.shadow(counters))).gist(context);
    });
    if (when.pieces.length === 0) continue;
    const sides = subscripts.map((subscript) => {
      const linear = withoutConstant(subscript);
      const range = remembered(ranges, `${domain.key} ${linear.key}`, () =>
        rangeOver(domain, counters, linear, context),
      );
      return range.map((bound) => mapBound(bound, (value) => value.plus(subscript.constant)));
    });
    const other = boxes.get(`${when}`);
    boxes.set(`${when}`, {
      when,
      lower: sides.map(([low], d) => extremum("min", other ? [low, other.lower[d]] : [low])),
      upper: sides.map(([, high], d) => extremum("max", other ? [high, other.upper[d]] : [high])),
    });
  }
  return [...boxes.values()];
}

function remembered<Value>(table: Map<string, Value>, key: string, compute: () => Value): Value {
  const value = table.get(key) ?? compute();
  table.set(key, value);
  return value;
}

function rangeOver(
  domain: Polyhedron,
  counters: readonly Variable[],
  value: Affine,
  context: Polyhedron,
): [Formula, Formula] {
  if (!counters.some((name) => value.mentions(name))) return [affineFormula(value), affineFormula(value)];
  const target = "#subscript";
  const shadow = domain.and(equal(Affine.variable(target), value)).shadow(counters);
  const { lower, upper } = boundsOn(linearBeyond(context, shadow, target).constraints, target);
  if (lower.length === 0 || upper.length === 0) throw new Error(`the subscript ${value} is unbounded in ${domain}`);
  const isStrided = value.terms.some(({ atom, coefficient }) => abs(coefficient) > 1n && counters.includes(atom.key));
  const loops = isStrided
    ? counters.map((name, depth) => boundsOn(domain.shadow(counters.slice(depth + 1)).constraints, name))
    : undefined;
  const withCorners = (bounds: readonly Affine[], sign: bigint): Formula[] =>
    [...bounds, ...(loops ? atCorners(value, counters, loops, sign) : [])].map(affineFormula);
  return [extremum("max", withCorners(lower, -1n)), extremum("min", withCorners(upper, 1n))];
}

const mostCorners = 4;

/**
 * Upper bounds for the sign 1, and lower ones for -1: each counter in turn, from the innermost, is replaced by a bound
 * of its loop. Unlike the shadow this keeps strides: with 4j < n, the subscript 4j + 3 is at most 4⌊(n - 1)/4⌋ + 3,
 * which stays inside a row of n cells if 4 divides n.
 */
function atCorners(value: Affine, counters: readonly Variable[], loops: readonly Bounds[], sign: bigint): Affine[] {
  let corners = [value];
  for (const [depth, name] of [...counters.entries()].reverse()) {
    corners = corners.slice(0, mostCorners).flatMap((corner) => {
      if (occursInFloor(corner, name)) return [];
      const slope = corner.coefficient(name) * sign;
      if (slope === 0n) return [corner];
      return loops[depth][slope > 0n ? "upper" : "lower"].map((end) => corner.substitute(new Map([[name, end]])));
    });
  }
  return corners;
}
