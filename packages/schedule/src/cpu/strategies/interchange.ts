/** Another row of the band as the loop that several statements share. */

import { loopIn, type Strategy } from "../../planner/search/candidate.ts";
import { around, isAlone, leadingRows, settled } from "../../planner/search/groups.ts";

export const interchange: Strategy = {
  applies: (group) => !isAlone(group),
  propose: (group) =>
    leadingRows(group)
      .slice(1)
      .map((row) => around(settled(group), [loopIn(group.place, row)])),
};
