/** Finds the subscripts that a call touches, by following its loops. Arrays are sized from that, so no access is out of bounds. */
import { evaluate, type Values } from "./affine.ts";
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

  function visitLoop({ counter, lower, upper, step, body: inner }: Loop): void {
    const [low, high] = [evaluate(lower, values), evaluate(upper, values)];
    needsSignedCounters ||= low < 0 || (step < 0 && high < 0) || step < -1;
    const trips = Math.ceil((high - low) / Math.abs(step));
    // Without control flow inside, affine subscripts are extreme in the first and the last iteration.
    const skip = inner.every(({ kind }) => kind === "assignment") ? Math.max(trips - 1, 1) : 1;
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

function greatestOf(fold: Fold, value: number, values: Values): number {
  return fold.kind === "remainder" ? fold.modulus - 1 : Math.max(0, Math.min(value, values[fold.size] - 1));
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
