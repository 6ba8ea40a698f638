/**
 * Separation: cutting the range of a loop into slices in which the statements need no guard.
 *
 * A cut is one inequality. If it mentions the loop's variable, one of its sides comes wholly before the other;
 * if not, only one side runs. Either way two loops in a row keep the order, with no cases on the parameters.
 * Statements with instances on both sides are copied, so each cut is paid for from an allowance.
 */
import { type Constraint, negations, type Polyhedron, type Variable } from "@hedron/polyhedra";
import { nodesOf } from "@hedron/scop";
import { distinct, inequalities, occursInFloor } from "./bounds.ts";
import { simplifyCases } from "./cases.ts";
import type { Assignment } from "./nodes.ts";
import type { Placed } from "./placed.ts";

/** The statements that share a range of the loop. */
export interface Group {
  readonly range: Polyhedron;
  readonly statements: readonly Placed[];
}

export interface Slice {
  readonly groups: readonly Group[];
  readonly cuts: readonly Constraint[];
}

export interface Allowance {
  /** Of the copies that may still be made. */
  weight: number;
  /** How many more cuts may copy anything. */
  cuts: number;
}

export interface Separation {
  readonly variable: Variable;
  readonly context: Polyhedron;
  readonly allowance: Allowance;
  /** A statement's body in the present variables. The boundaries of its piecewise values are worth a cut too. */
  assignmentOf(statement: Placed): Assignment;
}

const mostCandidates = 16;

/** The slices in execution order. */
export function separate(whole: Slice, separation: Separation): Slice[] {
  const { variable, allowance } = separation;
  const context = separation.context.and(...whole.cuts);
  let best: { readonly halves: readonly Slice[]; readonly growth: number } | undefined;
  for (const cut of candidateCuts(whole, context, separation)) {
    const [opposite] = negations(cut);
    const sides = cut.expression.coefficient(variable) > 0n ? [opposite, cut] : [cut, opposite];
    const halves = sides.map((side) => ({
      groups: whole.groups.filter(({ range }) => !context.intersect(range).and(side).isEmpty()),
      cuts: [...whole.cuts, side],
    }));
    if (halves.some(({ groups }) => groups.length === 0)) continue;
    const growth = weightOf(halves[0]) + weightOf(halves[1]) - weightOf(whole);
    if (best === undefined || growth < best.growth) best = { halves, growth };
    if (growth === 0) break;
  }
  if (best === undefined) return [whole];
  if (best.growth > 0) {
    if (best.growth > allowance.weight || allowance.cuts === 0) return [whole];
    allowance.weight -= best.growth;
    allowance.cuts--;
  }
  return best.halves.flatMap((half) => separate(half, separation));
}

function weightOf({ groups }: Slice): number {
  return groups.flatMap(({ statements }) => statements).reduce((total, { weight }) => total + weight, 0);
}

function candidateCuts({ groups }: Slice, context: Polyhedron, separation: Separation): Constraint[] {
  const { variable, allowance } = separation;
  const ofRanges = groups.length > 1 ? groups.flatMap(({ range }) => range.constraints) : [];
  const ofCases = groups.flatMap(({ range, statements }) =>
    allowance.cuts === 0 ? [] : statements.flatMap((one) => caseBoundaries(one, context.intersect(range), separation)),
  );
  return distinct(inequalities([...ofRanges, ...ofCases]))
    .filter(({ expression }) => !occursInFloor(expression, variable))
    .slice(0, mostCandidates);
}

function caseBoundaries(statement: Placed, context: Polyhedron, separation: Separation): Constraint[] {
  const { predicate, value } = simplifyCases(separation.assignmentOf(statement), context);
  const inner = [
    ...statement.loops.slice(statement.loops.indexOf(separation.variable) + 1),
    ...statement.tile.dimensions.map(({ variable }) => variable),
  ];
  return nodesOf(predicate, value)
    .flatMap((node) => (node.kind === "piecewise" ? node.cases : []))
    .flatMap(({ where }) => where.pieces.flatMap(({ constraints }) => constraints))
    .filter(({ expression }) => !inner.some((variable) => expression.mentions(variable)));
}
