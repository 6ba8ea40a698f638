/** Statements split at the pivot of their outer loop. In shortest paths that frees the loops inside. */

import type { Strategy } from "../../planner/search/candidate.ts";
import { isCovered, settled } from "../../planner/search/groups.ts";
import { split } from "../tiles/splits.ts";

export const pivots: Strategy = {
  applies: (group) => !isCovered(group) && !group.place.isSettled,
  propose: (group) => [split(settled(group), group.band[0], 1)],
};
