/** The last loop of a statement inside a register tile, which may hold its sums. */

import { isJammed, type Strategy } from "../../planner/search/candidate.ts";
import { around, isCovered } from "../../planner/search/groups.ts";
import { loopInTile } from "../tiles/register-tiles.ts";

export const lastLoopInTile: Strategy = {
  applies: (group) => isJammed(group.place) && isCovered(group) && group.band.length === 1,
  propose: (group) => [around(group, [loopInTile(group.search, group.place, group.statements[0], group.band[0])])],
  isLast: true,
};
