import type { Strategy } from "../strategy.ts";
import { threadForEachPoint } from "./points.ts";
import { stagedTiles } from "./staged-tiles.ts";

/** Of two that are predicted to take the same time, the earlier wins. The last always applies. */
export const strategies: readonly Strategy[] = [stagedTiles, threadForEachPoint];
