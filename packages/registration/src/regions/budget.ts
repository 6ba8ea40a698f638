/** The steps that a region may take. */
import { stepsSpent, withBudget } from "@hedron/polyhedra";
import { remedies } from "@hedron/scop-detection";
import type { Options } from "../options/table.ts";

/** A few seconds of work. */
const defaultSteps = 3_000_000;

export function stepsPerRegion(options: Options): number {
  const usual = options["polly-target"] === "cpu" ? defaultSteps : 2 * defaultSteps;
  const steps = options["hedron-budget"] ?? options["polly-dependences-computeout"] ?? usual;
  return steps === 0 ? Number.POSITIVE_INFINITY : steps;
}

export function overBudget(pass: string): string {
  return `the step budget ran out in ${pass}; ${remedies["raise-budget"]}`;
}

export interface Allowance {
  stepsLeft: number;
}

/** Runs the action within each of the allowances, and charges them all. */
export function spending<Result>(allowances: readonly Allowance[], action: () => Result): Result {
  const before = stepsSpent();
  try {
    return withBudget(Math.min(...allowances.map(({ stepsLeft }) => stepsLeft)), action);
  } finally {
    for (const allowance of allowances) allowance.stepsLeft -= stepsSpent() - before;
  }
}
