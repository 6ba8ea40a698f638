import type { ScheduleTree, Statement } from "@hedron/scop";
import { type Box, leavesOf, nestOf } from "../workload/boxes.ts";
import type { Problem } from "../workload/problem.ts";
import { originOf } from "./splitting.ts";

// The runners-up of a search, for a tuner to time: search again, with the form of each earlier winner ruled out.

/** The order of a statement's loops, and which of them are tiled, jammed or packed; no sizes. */
function formOf({ statement, steps, jam, packed }: Box): string {
  const loops = steps.map(({ counter, stride }) => (stride > 1 ? `tile ${counter}` : counter));
  const points = jam?.steps.map(({ counter }) => counter);
  return JSON.stringify([originOf(statement).name, loops, points, jam?.lanes === 1, packed.size]);
}

function boxesOf(problem: Problem, statements: readonly Statement[], tree: ScheduleTree): Box[] {
  return leavesOf(nestOf(problem, statements, tree)).flatMap(({ boxes }) => boxes);
}

/** The forms that the tree gives to the statements that do much of the work. */
export function mainForms(problem: Problem, statements: readonly Statement[], tree: ScheduleTree): string[] {
  const instances = (statement: Statement): number => problem.sizes.shapeOf(statement).instances;
  const most = instances(problem.sizes.heaviest(statements));
  return boxesOf(problem, statements, tree)
    .filter(({ statement }) => instances(statement) > most / 2)
    .map(formOf);
}

export function hasForm(
  problem: Problem,
  statements: readonly Statement[],
  tree: ScheduleTree,
  forms: ReadonlySet<string>,
): boolean {
  return forms.size > 0 && boxesOf(problem, statements, tree).some((box) => forms.has(formOf(box)));
}
