/**
 * Blocks of a table whose cells are reductions over their own row and column, as in `best[i][j] = min over k of
 * best[i][k] + best[k + 1][j]`. The terms with k strictly between a block's rows and its columns read finished blocks
 * alone. If their order is free, they are a product, and only the two ends of each range are left to go cell by cell.
 */
import type { Placement } from "@hedron/scop";
import { freeDirections } from "../../analysis/rows.ts";
import { fixedRows, type Group, type Strategy } from "../../planner/search/candidate.ts";
import { heaviestOf, leadingRows, settled } from "../../planner/search/groups.ts";
import { moves } from "../../planner/workload/directions.ts";
import { counterAlong } from "../tiles/cache-tiles.ts";
import { splitInBlocks } from "../tiles/splits.ts";

/** Rows and columns. The ends take time in proportion to their sum, and the product needs whole register tiles. */
const blockSizes = [36, 64];

function resultRows(group: Group): Placement[] {
  const main = heaviestOf(group);
  return leadingRows(group).filter((row) => moves(main.write, counterAlong(main, row).direction));
}

export const blocksOfResults: Strategy = {
  applies: (group) =>
    !group.place.isSettled &&
    group.search.options.tiling !== false &&
    heaviestOf(group).reduction !== undefined &&
    freeDirections(heaviestOf(group), fixedRows(group.place)).length === 3 &&
    resultRows(group).length === 2,
  propose: (group) => [
    splitInBlocks(
      settled(group),
      resultRows(group).map((values, d) => ({ values, size: blockSizes[d] })),
    ),
  ],
};
