/** One statement, split at the pivot of its outer loop. In shortest paths that frees the loops inside. */

import type { Strategy } from "../../planner/search/candidate.ts";
import { isAlone, isCovered, settled } from "../../planner/search/groups.ts";
import { split } from "../tiles/splits.ts";

export const pivots: Strategy = {
  applies: (group) => isAlone(group) && !isCovered(group) && !group.place.isSettled,
  propose: (group) => [split(settled(group), group.band[0], 1)],
};
