/** Cache tiles of the whole band. Where its rows are skewed, these are the time tiles of a stencil. */
import { hasOwnTileSizes } from "../../planner/options.ts";
import { type Candidate, type Group, isTiled, type Strategy } from "../../planner/search/candidate.ts";
import { resized, settled } from "../../planner/search/groups.ts";
import { cacheTilings } from "../tiles/cache-tiles.ts";
import { mayGainByTiles } from "./strips.ts";

function propose(group: Group): (Candidate | undefined)[] {
  const { search, place, statements, band } = group;
  return [resized(settled(group), cacheTilings(search, place, statements, band))];
}

export const bandTiles: Strategy = {
  applies: (group, earlier) => group.band.length > 1 && mayGainByTiles(group, earlier),
  propose,
};

/** Tiles of the sizes that the user has given. */
export const requestedTiles: Strategy = {
  applies: ({ search, place, band }) => band.length > 1 && !isTiled(place) && hasOwnTileSizes(search.options),
  propose,
  isLast: true,
};
