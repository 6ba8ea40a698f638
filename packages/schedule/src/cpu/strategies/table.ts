import type { Strategy } from "../../planner/search/candidate.ts";
import { bandTiles, requestedTiles } from "./band-tiles.ts";
import { blocks, blocksAroundProduct } from "./blocks.ts";
import { briefSearch, firstLoop, firstLoopOnly } from "./first-loop.ts";
import { interchange } from "./interchange.ts";
import { lockstep } from "./lockstep.ts";
import { lastLoopInTile } from "./loop-in-tile.ts";
import { pivots } from "./pivots.ts";
import { blocksOfResults } from "./result-blocks.ts";
import { statementCacheTiles } from "./statement-cache-tiles.ts";
import { statementOrders } from "./statement-orders.ts";
import { statementRegisterTiles } from "./statement-register-tiles.ts";
import { stripsForCache, stripsForTemporaries } from "./strips.ts";
import { wavefronts } from "./wavefronts.ts";

/** The CPU's ways to use a band. A later one is more elaborate, and must be clearly faster to win. */
export const strategies: readonly Strategy[] = [
  // Each of these, where it applies, is the only one.
  lastLoopInTile,
  firstLoopOnly,
  briefSearch,
  requestedTiles,
  blocksAroundProduct,

  firstLoop,
  statementOrders,
  statementCacheTiles,
  statementRegisterTiles,
  pivots,
  interchange,
  lockstep,
  wavefronts,
  stripsForTemporaries,
  stripsForCache,
  bandTiles,
  blocks,
  blocksOfResults,
];
