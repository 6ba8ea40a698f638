import { BudgetExceeded, withBudget } from "@hedron/polyhedra";

/** For a search that the plan can do without: nothing, if it would take more steps. */
export function withinSteps<Result>(steps: number, action: () => Result): Result | undefined {
  try {
    return withBudget(steps, action);
  } catch (error) {
    if (error instanceof BudgetExceeded) return undefined;
    throw error;
  }
}
