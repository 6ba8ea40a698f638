/** Finds the subscripts that a call touches, by following its loops. Arrays are sized from that, so no access is out of bounds. */
import type { Affine, Values } from "./affine.ts";
import {
  allStatements,
  arraysOf,
  type Branch,
  type Condition,
  type Fold,
  type Loop,
  ownLeaves,
  type Statement,
} from "./syntax.ts";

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
  /** The counters and sizes in the bounds of the loops that were reached. */
  readonly inBounds: ReadonlySet<string>;
}

/** The value of each counter and size, at the character code of its name. */
type Registers = Int32Array;

/** Millions of instances may be visited, so each statement is first turned into a function. */
export function reachOf(body: readonly Statement[], sizes: Values): Reach {
  const empty = (): Interval => ({ least: Infinity, greatest: -Infinity });
  const subscripts = new Map([...arraysOf(body)].map(([array, rank]) => [array, Array.from({ length: rank }, empty)]));
  const registers: Registers = new Int32Array(128);
  for (const [name, size] of Object.entries(sizes)) registers[name.charCodeAt(0)] = size;
  let needsSignedCounters = Object.values(sizes).some((size) => size < 0);
  const reached = new Set<Loop>();

  function touches(statement: Statement): Action[] {
    const cells = ownLeaves(statement).filter((leaf) => leaf.kind === "cell");
    return cells.flatMap((cell) =>
      (subscripts.get(cell.array) ?? []).map((interval, at) => {
        const [subscript, fold] = [evaluator(cell.subscripts[at], registers), cell.folds?.[at]];
        return () => {
          const value = subscript();
          interval.least = Math.min(interval.least, fold && !("by" in fold) ? 0 : value);
          interval.greatest = Math.max(interval.greatest, fold ? greatestOf(fold, value, sizes) : value);
        };
      }),
    );
  }

  function loopVisitor(loop: Loop): Action {
    const { counter, step } = loop;
    const [lower, upper] = [loop.lower, loop.upper].map((bound) => evaluator(bound, registers));
    const steps = loop.lagsBy ? touches({ kind: "assignment", target: loop.lagsBy, value: loop.lagsBy }) : [];
    const [inner, steers] = [inTurn([visitor(loop.body), ...steps]), steersItsBody(loop)];
    return () => {
      const [low, high] = [lower(), upper()];
      reached.add(loop);
      needsSignedCounters ||= low < 0 || (step < 0 && high < 0) || step < -1;
      const trips = Math.ceil((high - low) / Math.abs(step));
      // If all iterations take the same paths, affine subscripts are extreme in the first and the last.
      const skip = steers ? 1 : Math.max(trips - 1, 1);
      for (let trip = 0; trip < trips; trip += skip) {
        registers[counter.charCodeAt(0)] = (step > 0 ? low : high - 1) + trip * step;
        inner();
      }
    };
  }

  function branchVisitor({ condition, body: taken, otherwise }: Branch): Action {
    const [first, second] = [visitor(taken), visitor(otherwise)];
    // A condition on data may go either way.
    if (condition.kind === "data") return inTurn([first, second]);
    const holds = tester(condition, registers);
    return () => (holds() ? first() : second());
  }

  function visitor(statements: readonly Statement[]): Action {
    return inTurn(
      statements.flatMap((statement) => {
        if (statement.kind === "loop") return [...touches({ ...statement, lagsBy: undefined }), loopVisitor(statement)];
        return [...touches(statement), ...(statement.kind === "branch" ? [branchVisitor(statement)] : [])];
      }),
    );
  }

  visitor(body)();
  const terms = [...reached].flatMap(({ lower, upper }) => [...lower.terms, ...upper.terms]);
  return { subscripts, needsSignedCounters, inBounds: new Set(terms.map(([name]) => name)) };
}

type Action = () => void;

function inTurn(actions: readonly Action[]): Action {
  return () => {
    for (const action of actions) action();
  };
}

function evaluator({ terms, constant }: Affine, registers: Registers): () => number {
  const [places, factors] = [terms.map(([name]) => name.charCodeAt(0)), terms.map(([, factor]) => factor)];
  return () => {
    let total = constant;
    for (let at = 0; at < places.length; at++) total += factors[at] * registers[places[at]];
    return total;
  };
}

/** Whether a bound or a condition in the loop names its counter. */
function steersItsBody({ counter, body }: Loop): boolean {
  const controlsOf = (statement: Statement): Affine[] => {
    if (statement.kind === "loop") return [statement.lower, statement.upper];
    if (statement.kind === "assignment" || statement.condition.kind === "data") return [];
    return [statement.condition.kind === "affine" ? statement.condition.difference : statement.condition.value];
  };
  return allStatements(body)
    .flatMap(controlsOf)
    .some(({ terms }) => terms.some(([name]) => name === counter));
}

function greatestOf(fold: Fold, value: number, values: Values): number {
  if (fold.kind === "neighbour") return value + 1;
  if (fold.kind === "shifted") return value + 3;
  if (fold.kind === "lagging") return value;
  if (fold.kind === "remainder") return fold.modulus - 1;
  return Math.max(0, Math.min(fold.kind === "pivot" ? Infinity : value, values[fold.size] - 1));
}

function tester(condition: Exclude<Condition, { kind: "data" }>, registers: Registers): () => boolean {
  const value = evaluator(condition.kind === "multiple" ? condition.value : condition.difference, registers);
  if (condition.kind === "multiple") return () => value() % condition.modulus === 0;
  switch (condition.relation) {
    case "<":
      return () => value() < 0;
    case ">=":
      return () => value() >= 0;
    case "==":
      return () => value() === 0;
    case "!=":
      return () => value() !== 0;
  }
}
