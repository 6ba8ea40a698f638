/** What strategies ask about a group, and how they build on the search for what lies further in. */
import type { Placement, Statement } from "@hedron/scop";
import { followsSkews, freeDirections } from "../../analysis/rows.ts";
import { memo } from "../../memo.ts";
import {
  best,
  type Candidate,
  enter,
  fixedRows,
  type Group,
  type Node,
  type Sizing,
  sizedAround,
} from "./candidate.ts";
import { planStatements } from "./grouping.ts";

/** The function, computed once for each group. Strategies share work through it. */
export function oncePerGroup<Value>(compute: (group: Group) => Value): (group: Group) => Value {
  const known = new WeakMap<Group, Value>();
  return (group) => memo(known, group, () => compute(group));
}

export function isAlone({ statements }: Group): boolean {
  return statements.length === 1;
}

/** The group is one statement, and the band has a row for each of its remaining loops. */
export function isCovered({ place, statements, band }: Group): boolean {
  return statements.length === 1 && freeDirections(statements[0], [...fixedRows(place), ...band]).length === 0;
}

export function heaviestOf({ search, statements }: Group): Statement {
  return search.problem.sizes.heaviest(statements);
}

/** The rows that may come first without making a loop walk a diagonal. */
export const leadingRows: (group: Group) => Placement[] = oncePerGroup(({ place, statements, band }) =>
  band.filter((row, d) => d === 0 || statements.every((each) => followsSkews(each, fixedRows(place), [row]))),
);

/** The group, with no more splitting, tiling or fusion further in. */
export function settled(group: Group): Group {
  return { ...group, place: { ...group.place, isSettled: true } };
}

/** The nodes around the best candidate for their inside. */
export function around({ search, place, statements }: Group, nodes: readonly Node[]): Candidate | undefined {
  return planStatements(search, enter(place, nodes), statements)?.inside(nodes);
}

/** The best of several choices of nodes that differ only in size: the inside is planned for the first, and kept. */
export function resized({ search, place, statements }: Group, choices: readonly Sizing[]): Candidate | undefined {
  const inner = planStatements(search, enter(place, choices[0].weighed), statements);
  return inner && best(choices.map((choice) => sizedAround(search, place, choice, inner)));
}
