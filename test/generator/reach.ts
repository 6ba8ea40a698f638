/** Finds the subscripts that a call touches, by following its loops. Arrays are sized from that, so no access is out of bounds. */
import { type Affine, evaluate, type Values } from "./affine.ts";
import { allStatements, arraysOf, type Condition, type Fold, type Loop, ownLeaves, type Statement } from "./syntax.ts";

/** Empty as [∞, -∞]. */
export interface Interval {
  least: number;
  greatest: number;
}

export interface Reach {
  /** For each array, an interval for each dimension. */
  readonly subscripts: ReadonlyMap<string, readonly Interval[]>;
  /** Whether a size or a bound is negative, or a loop would step down past zero. */
  readonly needsSignedCounters: boolean;
}

export function reachOf(body: readonly Statement[], sizes: Values): Reach {
  const empty = (): Interval => ({ least: Infinity, greatest: -Infinity });
  const subscripts = new Map([...arraysOf(body)].map(([array, rank]) => [array, Array.from({ length: rank }, empty)]));
  const touchedBy = new Map(
    allStatements(body).map((statement) => [
      statement,
      ownLeaves(statement).flatMap((leaf) =>
        leaf.kind === "cell"
          ? (subscripts.get(leaf.array) ?? []).map((interval, at) => ({
              interval,
              subscript: leaf.subscripts[at],
              fold: leaf.folds?.[at],
            }))
          : [],
      ),
    ]),
  );
  const values: Record<string, number> = { ...sizes };
  let needsSignedCounters = Object.values(sizes).some((size) => size < 0);

  const steering = new Set(allStatements(body).filter((each) => each.kind === "loop" && steersItsBody(each)));

  function visitLoop(loop: Loop): void {
    const { counter, lower, upper, step, body: inner } = loop;
    const [low, high] = [evaluate(lower, values), evaluate(upper, values)];
    needsSignedCounters ||= low < 0 || (step < 0 && high < 0) || step < -1;
    const trips = Math.ceil((high - low) / Math.abs(step));
    // If all iterations take the same paths, affine subscripts are extreme in the first and the last.
    const skip = steering.has(loop) ? 1 : Math.max(trips - 1, 1);
    for (let trip = 0; trip < trips; trip += skip) {
      values[counter] = (step > 0 ? low : high - 1) + trip * step;
      inner.forEach(visit);
    }
  }

  function visit(statement: Statement): void {
    for (const { interval, subscript, fold } of touchedBy.get(statement) ?? []) {
      const value = evaluate(subscript, values);
      interval.least = Math.min(interval.least, fold ? 0 : value);
      interval.greatest = Math.max(interval.greatest, fold ? greatestOf(fold, value, values) : value);
    }
    if (statement.kind === "loop") visitLoop(statement);
    if (statement.kind === "branch") {
      const outcome = decide(statement.condition, values);
      if (outcome !== false) statement.body.forEach(visit);
      if (outcome !== true) statement.otherwise.forEach(visit);
    }
  }

  body.forEach(visit);
  return { subscripts, needsSignedCounters };
}

/** Whether a bound or a condition in the loop names its counter. */
function steersItsBody({ counter, body }: Loop): boolean {
  const controlsOf = (statement: Statement): Affine[] => {
    if (statement.kind === "loop") return [statement.lower, statement.upper];
    if (statement.kind === "assignment" || statement.condition.kind === "less") return [];
    return [statement.condition.kind === "affine" ? statement.condition.difference : statement.condition.value];
  };
  return allStatements(body)
    .flatMap(controlsOf)
    .some(({ terms }) => terms.some(([name]) => name === counter));
}

function greatestOf(fold: Fold, value: number, values: Values): number {
  if (fold.kind === "remainder") return fold.modulus - 1;
  return Math.max(0, Math.min(fold.kind === "pivot" ? Infinity : value, values[fold.size] - 1));
}

/** A condition on data may go either way. */
function decide(condition: Condition, values: Values): boolean | undefined {
  if (condition.kind === "less") return undefined;
  if (condition.kind === "multiple") return evaluate(condition.value, values) % condition.modulus === 0;
  const difference = evaluate(condition.difference, values);
  switch (condition.relation) {
    case "<":
      return difference < 0;
    case ">=":
      return difference >= 0;
    case "==":
      return difference === 0;
    case "!=":
      return difference !== 0;
  }
}
