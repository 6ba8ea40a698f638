/** The range of one loop: its bounds, the test in front of it, and what its body may take for granted. */
import {
  Affine,
  atLeast,
  atMost,
  boundsOn,
  type Constraint,
  equal,
  negations,
  Polyhedron,
  type Variable,
} from "@hedron/polyhedra";
import { affineFormula, type Formula } from "@hedron/scop";
import { extremum, mapBound } from "../formulas.ts";
import { beyond, distinct, inequalities, linearIn, type Stride } from "./bounds.ts";
import type { Slice } from "./separation.ts";

export interface Range {
  readonly variable: Variable;
  /** Tested before the loop. */
  readonly conditions: readonly Constraint[];
  /** Hold in each iteration. */
  readonly known: readonly Constraint[];
  readonly lower: Formula;
  readonly upper: Formula;
  readonly stride?: Stride;
  /** `known` also holds past the upper bound, where another part of the same loop runs. */
  readonly endsEarly?: boolean;
}

/** The constraints on `variable` and the enclosing loops that matter in `context`, all linear in `variable`. */
export function linearBeyond(context: Polyhedron, set: Polyhedron, variable: Variable): Polyhedron {
  return linearIn(linearIn(set, variable).gist(context), variable);
}

/**
 * The range of a loop over all the groups of a slice: the constraints that hold for all, and where each has
 * a further bound of its own, the loosest of those.
 */
export function rangeOf({ groups, cuts }: Slice, variable: Variable, context: Polyhedron, stride?: Stride): Range {
  const ranges = groups.map(({ range }) => range.and(...cuts));
  const candidates = distinct(inequalities(ranges.flatMap(({ constraints }) => constraints)));
  const shared =
    ranges.length === 1
      ? ranges[0].constraints
      : candidates.filter((candidate) => ranges.every((range) => context.intersect(range).implies(candidate)));
  const common = linearBeyond(context, Polyhedron.of(shared), variable).constraints;
  const inside = context.and(...common);
  const own = ranges.map((range) =>
    boundsOn(ranges.length === 1 ? [] : linearBeyond(inside, range, variable).constraints, variable),
  );
  const bounds = boundsOn(common, variable);
  const bound = (side: "lower" | "upper", tight: "min" | "max", loose: "min" | "max"): Formula => {
    const operands = bounds[side].map(affineFormula);
    if (own.every((group) => group[side].length > 0)) {
      const each = own.map((group) => extremum(tight, group[side].map(affineFormula)));
      operands.push(extremum(loose, each));
    }
    if (operands.length === 0) throw new Error(`the loop over ${variable} has no ${side} bound`);
    return extremum(tight, operands);
  };
  const congruence = stride ? [equal(Affine.variable(variable).minus(stride.residue).mod(stride.step), 0)] : [];
  const [lower, upper] = [bound("lower", "max", "min"), bound("upper", "min", "max")];
  const conditions = common.filter(({ expression }) => !expression.mentions(variable));
  return { variable, conditions, known: [...common, ...congruence], lower, upper, stride };
}

export function firstValue({ lower, stride }: Range): Formula {
  return stride ? mapBound(lower, (value) => value.plus(stride.residue.minus(value).mod(stride.step))) : lower;
}

/** The value of the variable, if the loop has at most one iteration and a single lower bound, and runs where `known` holds. */
export function onlyValue(range: Range, context: Polyhedron): Affine | undefined {
  const first = firstValue(range);
  if (first.kind !== "affine" || range.endsEarly) return undefined;
  const isLast = context.and(...range.known).implies(atMost(Affine.variable(range.variable), first.value));
  return isLast ? first.value : undefined;
}

/**
 * The range in three consecutive parts, less the empty ones: before `constraints` all hold, where they do,
 * and after. Each of them is linear in the variable.
 */
export function around(range: Range, constraints: readonly Constraint[], context: Polyhedron): Range[] {
  const { variable } = range;
  const inside = context.and(...range.known);
  const needed = inequalities(beyond(inside, constraints));
  const starts = needed.filter(({ expression }) => expression.coefficient(variable) > 0n);
  const ends = needed.filter(({ expression }) => expression.coefficient(variable) < 0n);
  const { lower, upper } = boundsOn(needed, variable);
  const shifted = (values: readonly Affine[], by: number): Formula[] => values.map((v) => affineFormula(v.plus(by)));
  const failing = (some: readonly Constraint[]): Constraint[] => (some.length === 1 ? negations(some[0]) : []);
  const start = extremum("max", [range.lower, ...shifted(lower, 0)]);
  const parts: Range[] = [];
  if (starts.length > 0) {
    const last = extremum("min", [range.upper, extremum("max", shifted(lower, -1))]);
    parts.push({ ...range, upper: last, known: [...range.known, ...failing(starts)], endsEarly: starts.length > 1 });
  }
  const ensured = context.and(...needed);
  const isSlack = (bound: Formula, side: typeof atMost): boolean =>
    bound.kind === "affine" && ensured.implies(side(Affine.variable(variable), bound.value));
  const tighter = (kind: "min" | "max", old: Formula, added: readonly Affine[], side: typeof atMost): Formula => {
    const kept = (old.kind === kind ? old.operands : [old]).filter((bound) => !isSlack(bound, side));
    return extremum(kind, [...kept, ...shifted(added, 0)]);
  };
  parts.push({
    ...range,
    lower: tighter("max", range.lower, lower, atLeast),
    upper: tighter("min", range.upper, upper, atMost),
    known: [...range.known, ...starts, ...ends],
  });
  if (ends.length > 0) {
    const first = extremum("max", [start, extremum("min", shifted(upper, 1))]);
    parts.push({ ...range, lower: first, known: [...range.known, ...starts, ...failing(ends)] });
  }
  return parts;
}
