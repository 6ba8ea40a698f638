import { type Affine, atLeast, equal, type Polyhedron } from "@hedron/polyhedra";
import type { Placement } from "@hedron/scop";
import { memo } from "../../memo.ts";
import { type Dependence, distance } from "./dependences.ts";

// The search asks the same questions of a dependence many times, so the answers stay with its polyhedron.

interface Answers {
  readonly positive: Map<string, boolean>;
  readonly ties: Map<string, Polyhedron | undefined>;
}

const answers = new WeakMap<Polyhedron, Answers>();

function answersOf(pairs: Polyhedron): Answers {
  return memo(answers, pairs, () => ({ positive: new Map(), ties: new Map() }));
}

function canBePositive(pairs: Polyhedron, value: Affine): boolean {
  if (value.isConstant) return value.constant > 0n;
  return memo(answersOf(pairs).positive, value.key, () => !pairs.and(atLeast(value, 1)).isEmpty());
}

/** Whether the row puts some target before its source. */
export function runsBackward(dependence: Dependence, row: Placement): boolean {
  return canBePositive(dependence.pairs, distance(dependence, row).negated());
}

/** Whether the row tells some source from its target. */
export function isCarriedBy(dependence: Dependence, row: Placement): boolean {
  return canBePositive(dependence.pairs, distance(dependence, row)) || runsBackward(dependence, row);
}

/** Whether the row breaks the order that the dependence demands. */
export function isViolatedBy(dependence: Dependence, row: Placement): boolean {
  return dependence.kind !== "reduction" && runsBackward(dependence, row);
}

/** The part of the dependence whose ends the row does not tell apart, if there is one. */
export function tiedBy(dependence: Dependence, row: Placement): Dependence | undefined {
  if (!isCarriedBy(dependence, row)) return dependence;
  const gap = distance(dependence, row);
  const pairs = memo(answersOf(dependence.pairs).ties, gap.key, () => {
    const tied = dependence.pairs.and(equal(gap, 0));
    return tied.isEmpty() ? undefined : tied;
  });
  return pairs && { ...dependence, pairs };
}

/** What is left to order inside one iteration of the loops over `rows`. */
export function insideOf(dependences: readonly Dependence[], rows: readonly Placement[]): readonly Dependence[] {
  return rows.reduce((left, row) => left.flatMap((dependence) => tiedBy(dependence, row) ?? []), dependences);
}

export function among(dependences: readonly Dependence[], statements: Iterable<string>): Dependence[] {
  const names = new Set(statements);
  return dependences.filter(({ source, target }) => names.has(source.name) && names.has(target.name));
}
