/** Cache tiles around the orders and register tiles of one statement. */
import { hasPack, placementOf, type ScheduleTree } from "@hedron/scop";
import {
  type Candidate,
  type Group,
  isJam,
  isTiled,
  type Node,
  type Strategy,
  sizedAround,
} from "../../planner/search/candidate.ts";
import { cacheTilings } from "../tiles/cache-tiles.ts";
import { isWorthTiling } from "../tiles/subject.ts";
import { ordersOf } from "./statement-orders.ts";
import { registerTiled } from "./statement-register-tiles.ts";

export const statementCacheTiles: Strategy = {
  applies: (group) =>
    isWorthTiling(group) &&
    group.search.options.tiling !== false &&
    group.band.length > 1 &&
    !isTiled(group.place) &&
    // Packed blocks are cache tiles too, and unlike these they do not suffer from awkward strides.
    !registerTiled(group).some(({ tree }) => hasPack(tree)),
  propose: (group) => {
    const { search, place, statements, band } = group;
    return promisingOf(group).flatMap((inner) =>
      cacheTilings(search, place, statements, band)
        .filter(({ weighed }) => !cutsRegisterTile(weighed, inner.tree, statements[0].name))
        .map((tiles) => sizedAround(search, place, tiles, inner)),
    );
  },
};

/** Cache tiles change only the wait for memory, so they are tried on the two candidates that compute fastest. */
function promisingOf(group: Group): Candidate[] {
  return [...ordersOf(group), ...registerTiled(group)]
    .filter(({ tree }) => !isHeldAcrossLoops(tree))
    .sort((a, b) => a.cycles - a.memory - (b.cycles - b.memory))
    .slice(0, 2)
    .filter(({ cycles, memory }) => memory > cycles / 5 || group.search.problem.hasThreads);
}

/** Inside a narrower cache tile, every register tile would be a partial one. */
function cutsRegisterTile(tiles: readonly Node[], tree: ScheduleTree, name: string): boolean {
  if (tree.kind !== "jam") return "child" in tree && cutsRegisterTile(tiles, tree.child, name);
  return tiles.some((node) => {
    const tile = isJam(node) ? undefined : node.tile;
    return tree.dimensions.some(
      ({ values, size }) =>
        tile && tile.size < size && placementOf(tile.values, name).equals(placementOf(values, name)),
    );
  });
}

/** Tiles of the sum would cut short the life of its accumulators, which is what the kernel is for. */
function isHeldAcrossLoops(tree: ScheduleTree): boolean {
  if (tree.kind === "band" && tree.members[0].holdsWrite) return tree.child.kind !== "leaf";
  return "child" in tree && isHeldAcrossLoops(tree.child);
}
