import { expect, test } from "vitest";
import { BudgetExceeded, parametricMinimum, parseConditions, spend, stepsSpent, withBudget } from "../src/index.ts";

function cost(action: () => unknown) {
  const before = stepsSpent();
  action();
  return stepsSpent() - before;
}

const work = () => parametricMinimum(parseConditions("3i + 2j >= n and i >= 0 and 0 <= j <= m"), ["i", "j"]);

test("the same work costs the same steps, and exactly that budget suffices", () => {
  const steps = cost(work);
  expect(cost(work)).toBe(steps);
  expect(withBudget(steps, work).kind).toBe("bounded");
  expect(() => withBudget(steps - 1, work)).toThrow(BudgetExceeded);
});

test("an inner budget draws on the outer one", () => {
  expect(() => withBudget(10, () => withBudget(100, () => spend(11)))).toThrow(BudgetExceeded);
  withBudget(10, () => {
    expect(() => withBudget(3, () => spend(4))).toThrow(BudgetExceeded);
    spend(6);
    expect(() => spend(1)).toThrow(BudgetExceeded);
  });
});

test("an interrupted query leaves no wrong answer behind", () => {
  const [source] = parseConditions("x >= y and y >= z and z >= w").pieces;
  const set = source.rename((name) => (name === "w" ? "v" : name));
  expect(() => withBudget(1, () => set.isEmpty())).toThrow(BudgetExceeded);
  expect(set.isEmpty()).toBe(false);
});
