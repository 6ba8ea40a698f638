/** Groups whose heaviest statement is a packed product. The others then only feed or drain it. */
import { hasPack } from "@hedron/scop";
import { componentsOf } from "../../analysis/dependences/components.ts";
import type { Candidate, Group } from "../../planner/search/candidate.ts";
import { planStatements } from "../../planner/search/grouping.ts";
import { heaviestOf, oncePerGroup } from "../../planner/search/groups.ts";

/** The best candidate for the heaviest statement alone, if it can be distributed and is then packed. */
export const packedProductOf: (group: Group) => Candidate | undefined = oncePerGroup((group) => {
  const { search, place, statements } = group;
  const main = heaviestOf(group);
  const standsAlone = componentsOf(statements, place.dependences).some(
    (component) => component.length === 1 && component[0] === main,
  );
  const alone = standsAlone ? planStatements(search, place, [main]) : undefined;
  return alone && hasPack(alone.tree) ? alone : undefined;
});
