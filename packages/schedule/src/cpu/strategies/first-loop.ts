/** The band's first row as a plain loop, around the best that is found for its inside. */

import { type Candidate, type Group, isJammed, loopIn, type Strategy } from "../../planner/search/candidate.ts";
import { around, isCovered, settled } from "../../planner/search/groups.ts";
import { isNegligible } from "../../planner/search/relevance.ts";
import { wholeBodyOrders } from "../../planner/search/whole-body.ts";

function propose(group: Group): (Candidate | undefined)[] {
  const { place, band } = group;
  return [around(band.length > 1 ? settled(group) : group, [loopIn(place, band[0])])];
}

export const firstLoop: Strategy = { applies: (group) => !isCovered(group), propose };

/** Inside a register tile there is nothing else, and for statements that take no time nothing else matters. */
export const firstLoopOnly: Strategy = {
  applies: (group) => isJammed(group.place) || (!isCovered(group) && isNegligible(group.search, group.statements)),
  propose,
  isLast: true,
};

/** Once the search has used up its effort, only orders that need no integer program compete with it. */
export const briefSearch: Strategy = {
  applies: (group) => !isCovered(group) && group.search.effort <= 0,
  propose: (group) => [...propose(group), ...wholeBodyOrders(group.search, group.place, group.statements)],
  isLast: true,
};
