/**
 * The step budget. It is ambient, so that it covers every phase without being passed around, and it counts work
 * instead of time, so that the same input always gives the same result. One step is about one row operation.
 */

/** Thrown by the operation that overdraws the budget. Values that existed before it stay valid. */
export class BudgetExceeded extends Error {
  constructor() {
    super("the step budget is exhausted");
    this.name = "BudgetExceeded";
  }
}

let spent = 0;
let limit = Number.POSITIVE_INFINITY;

/** Runs a synchronous action that may spend at most `steps`, and no more than the enclosing budgets have left. */
export function withBudget<Result>(steps: number, action: () => Result): Result {
  const outerLimit = limit;
  limit = Math.min(limit, spent + steps);
  try {
    return action();
  } finally {
    limit = outerLimit;
  }
}

/** For work that one can do without: nothing, if it would take more steps. */
export function withinSteps<Result>(steps: number, action: () => Result): Result | undefined {
  try {
    return withBudget(steps, action);
  } catch (error) {
    if (error instanceof BudgetExceeded) return undefined;
    throw error;
  }
}

/** Records work, and throws `BudgetExceeded` if it overdraws a budget. Outside `withBudget` there is no limit. */
export function spend(steps: number): void {
  spent += steps;
  if (spent > limit) throw new BudgetExceeded();
}

/** The steps spent since the process started. Subtract two readings to measure an action. */
export function stepsSpent(): number {
  return spent;
}
