import {
  Affine,
  abs,
  atLeast,
  atMost,
  BudgetExceeded,
  type Constraint,
  equal,
  nonNegativeForms,
  Polyhedron,
  withBudget,
} from "@hedron/polyhedra";
import { counter, countersOf, depthOf, type Placement, placementOf, type Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { type Dependence, primed } from "../../analysis/dependences/dependences.ts";
import { isViolatedBy } from "../../analysis/dependences/distances.ts";
import { counterValue, freeDirections, placement, slopesOf } from "../../analysis/rows.ts";
import { identityOf, memo } from "../../memo.ts";
import type { Search } from "./candidate.ts";
import { Origins } from "./origins.ts";

/**
 * A permutable band for the statements: rows, independent of `outer` and of each other, along which no
 * dependence runs backward. It follows Bondhugula et al., "A practical automatic polyhedral parallelizer and
 * locality optimizer" (2008): one row at a time, by Farkas' lemma and an integer lexicographic minimum. The
 * objective here is the simplest row, not the shortest distances: the cost model orders the rows afterwards.
 */
export function findBand(
  search: Pick<Search, "problem">,
  statements: readonly Statement[],
  dependences: readonly Dependence[],
  outer: readonly Placement[],
): Placement[] {
  // Tiles keep the dependences, so the search meets the same problem under each choice of them.
  const ends = dependences.map(
    ({ kind, source, target, pairs }) => `${kind[0]}${identityOf(source)} ${identityOf(target)} ${identityOf(pairs)}`,
  );
  const key = `${statements.map(identityOf).join()}|${ends.join()}`;
  const rows = memo(foundRows, statements[0], () => new Map());
  const origins = new Origins(search, statements);
  const band: Placement[] = [];
  for (;;) {
    const free = statements.map((statement) => freeDirections(statement, [...outer, ...band]));
    if (free.every(({ length }) => length === 0)) return band;
    const row = memo(rows, `${key}|${free.join(";")}`, () => {
      const next = nextRow({ origins, statements, dependences, free });
      return next && origins.shifted(next);
    });
    if (row === undefined) return band;
    band.push(row);
  }
}

const foundRows = new WeakMap<Statement, Map<string, Placement | undefined>>();

interface RowProblem {
  readonly origins: Origins;
  readonly statements: readonly Statement[];
  readonly dependences: readonly Dependence[];
  /** By statement: the directions that no row covers yet. */
  readonly free: readonly (readonly (readonly bigint[])[])[];
}

// Beyond these, the integer program takes seconds, and only the source's own loops are tried as rows.
const mostStatements = 20;
const mostDependences = 400;

function nextRow(rowProblem: RowProblem): Placement | undefined {
  const { statements, dependences, free } = rowProblem;
  const alignment = alignSharedInputs(statements);
  const isSolvable = statements.length <= mostStatements && dependences.length <= mostDependences;
  if (alignment.length === 0 || !isSolvable) {
    const plain = counterRows(rowProblem).find(
      (row) => !dependences.some((dependence) => isViolatedBy(dependence, row)),
    );
    if (plain || !isSolvable) return plain;
  }
  const legal = Polyhedron.of(
    dependences.flatMap((dependence) => (dependence.kind === "reduction" ? [] : respecting(dependence))),
  );
  const ranks = free.map(({ length }) => length);
  // Every statement should advance; failing that, at least the deepest do.
  for (const leastRank of new Set([Math.min(...ranks.filter(Boolean)), Math.max(...ranks)])) {
    const progress = statements.flatMap((statement, s) =>
      ranks[s] >= leastRank ? [advancing(statement, free[s])] : [],
    );
    const advanced = legal.and(...progress);
    const row =
      (alignment.length > 0 && simplestRow(statements, advanced.and(...alignment))) ||
      simplestRow(statements, advanced);
    if (row && !statements.some((statement) => skewsSum(statement, row))) return row;
  }
  return undefined;
}

/** Short loops of a sum can be strung into one row, as 3·channel + tap, but their order cannot change by it. */
function skewsSum({ name, write }: Statement, row: Placement): boolean {
  const slopes = slopesOf(placementOf(row, name));
  const innermost = counter(slopes.findLastIndex(Boolean));
  return slopes.filter(Boolean).length > 1 && !write.subscripts.some((value) => value.mentions(innermost));
}

/**
 * The rows that need no solver: for all statements, the loop at one depth of the source. A statement that runs
 * in only one iteration of that loop goes along with the others. Loops are tried with their starts side by side first.
 */
function counterRows({ origins, statements, free }: RowProblem): Placement[] {
  const depths = Array.from({ length: Math.min(...statements.map(depthOf)) }, (_, depth) => depth);
  const moves = (directions: RowProblem["free"][number], depth: number): boolean =>
    directions.some((direction) => direction[depth] !== 0n);
  const pinned = statements.map((statement) => freeDirections(statement, []));
  return depths
    .filter((depth) => free.some((directions) => moves(directions, depth)))
    .filter((depth) => free.every((directions, s) => moves(directions, depth) || !moves(pinned[s], depth)))
    .flatMap((depth) => [origins.counterRow(depth), placement(statements, () => counterValue(depth))]);
}

const slopeName = ({ name }: Statement, depth: number): string => `${name} slope ${depth}`;
const shiftName = ({ name }: Statement): string => `${name} shift`;
const slope = (statement: Statement, depth: number): Affine => Affine.variable(slopeName(statement, depth));
const shift = (statement: Statement): Affine => Affine.variable(shiftName(statement));

const leastSize = 24n;

/**
 * A superset in which large constants are parameters, one for each cluster of nearby values. Otherwise they
 * become the coefficients of the integer program, whose cuts then converge very slowly.
 */
function withSymbolicSizes(pairs: Polyhedron): Polyhedron {
  const sizes: bigint[] = [];
  const symbol = (size: bigint): Affine => Affine.variable(`size ${size}`);
  const constraints = pairs.constraints.map(({ kind, expression }): Constraint => {
    const magnitude = abs(expression.constant);
    if (magnitude < leastSize || expression.hasFloors) return { kind, expression };
    const size = sizes.find((known) => abs(known - magnitude) <= longestShift) ?? magnitude;
    if (!sizes.includes(size)) sizes.push(size);
    return { kind, expression: expression.plusMultiple(symbol(size).minus(size), expression.constant / magnitude) };
  });
  return Polyhedron.of([...constraints, ...sizes.map((size) => atLeast(symbol(size), 0))]);
}

/** Rows do not use parameters, so only this much of a dependence matters to them. */
function shadowOn(pairs: Polyhedron, counters: readonly string[]): Polyhedron {
  return pairs.shadow(pairs.variables().filter((name) => !counters.includes(name)));
}

const legalForms = new WeakMap<Polyhedron, Polyhedron>();

/** The conditions on a row's coefficients under which it puts no target before its source. */
function respecting({ source, target, pairs }: Dependence): readonly Constraint[] {
  const variables = [...countersOf(source), ...countersOf(target).map(primed)];
  const forms =
    legalForms.get(pairs) ??
    nonNegativeForms(
      shadowOn(withSymbolicSizes(pairs), variables),
      new Map(variables.map((name) => [name, `of ${name}`])),
      "of 1",
    );
  legalForms.set(pairs, forms);
  return forms.substitute(
    new Map([
      ...countersOf(source).map((name, depth) => [`of ${name}`, slope(source, depth).negated()] as const),
      ...countersOf(target).map((name, depth) => [`of ${primed(name)}`, slope(target, depth)] as const),
      ["of 1", shift(target).minus(shift(source))],
    ]),
  ).constraints;
}

/** A row with a positive product with the sum of the free directions is not a combination of the earlier rows. */
function advancing(statement: Statement, directions: readonly (readonly bigint[])[]): Constraint {
  const products = directions.flatMap((direction) => {
    const sign = (direction.findLast((change) => change !== 0n) ?? 0n) < 0n ? -1n : 1n;
    return direction.map((change, depth) => slope(statement, depth).times(change * sign));
  });
  return atLeast(Affine.sum(products), 1);
}

/**
 * No dependence ties statements that only read the same matrix, yet they gain from fusion only if they walk it
 * together: x += A·u and y += Aᵀ·v need the outer loop of one to be the inner loop of the other.
 */
function alignSharedInputs(statements: readonly Statement[]): Constraint[] {
  const written = new Set(statements.map(({ write }) => write.array));
  const walks = statements.flatMap((statement) =>
    accessesOf(statement).flatMap(({ array, subscripts }) => {
      const depths = subscripts.map((value) =>
        slopesOf(value).filter(Boolean).length === 1 ? slopesOf(value).indexOf(1) : -1,
      );
      const coversDomain = depths.length > 1 && !depths.includes(-1) && new Set(depths).size === depthOf(statement);
      return coversDomain && !written.has(array) ? [{ statement, array, depths }] : [];
    }),
  );
  return walks.flatMap(({ statement, array, depths }) => {
    const first = walks.find((other) => other.array === array);
    if (first === undefined || first.statement === statement) return [];
    return depths.map((depth, d) => equal(slope(statement, depth), slope(first.statement, first.depths[d])));
  });
}

// Steeper rows and longer shifts make loops that are mostly empty.
const steepest = 4;
const longestShift = 12;

/** Minimizes the sum of the slopes, then of the shifts, and then prefers outer counters. */
function simplestRow(statements: readonly Statement[], conditions: Polyhedron): Placement | undefined {
  const slopes = statements.flatMap((statement) =>
    countersOf(statement)
      .map((_, depth) => slopeName(statement, depth))
      .reverse(),
  );
  const shifts = statements.map(shiftName);
  const within = (names: readonly string[], limit: number): Constraint[] =>
    names.flatMap((name) => [atLeast(Affine.variable(name), 0), atMost(Affine.variable(name), limit)]);
  const totalOf = (total: string, names: readonly string[]): Constraint =>
    equal(Affine.variable(total), Affine.sum(names.map((name) => Affine.variable(name))));
  const unknowns = ["slopes", "shifts", ...slopes, ...shifts];
  const program = conditions.and(
    ...within(slopes, steepest),
    ...within(shifts, longestShift),
    totalOf("slopes", slopes),
    totalOf("shifts", shifts),
  );
  const optimum = solveQuickly(program, unknowns);
  if (optimum === undefined) return undefined;
  const solved = (name: string): bigint => optimum[unknowns.indexOf(name)];
  return placement(statements, (statement) =>
    Affine.sum(
      countersOf(statement).map((_, depth) =>
        Affine.variable(counter(depth)).times(solved(slopeName(statement, depth))),
      ),
    ).plus(solved(shiftName(statement))),
  );
}

const stepsPerProgram = 100_000;

/** A program that is hard to solve costs the search one candidate, not the whole nest. */
function solveQuickly(program: Polyhedron, unknowns: readonly string[]): readonly bigint[] | undefined {
  try {
    const optimum = withBudget(stepsPerProgram, () => program.lexicographicMinimum(unknowns));
    return optimum.kind === "bounded" ? optimum.value : undefined;
  } catch (error) {
    if (error instanceof BudgetExceeded) return undefined;
    throw error;
  }
}
