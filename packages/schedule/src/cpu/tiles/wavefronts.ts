/** Tiles in an order that gives threads independent ones, where every row of their band carries dependences. */
import { type BandMember, type Placement, placementOf } from "@hedron/scop";
import type { Dependence } from "../../analysis/dependences/dependences.ts";
import { isCarriedBy, runsBackward } from "../../analysis/dependences/distances.ts";
import { mapPlacement } from "../../analysis/rows.ts";

/** The ends of a reduction may lie either way along a row of a band, and could then meet in one wavefront. */
export function carriesForward(dependences: readonly Dependence[], row: Placement): boolean {
  return dependences.some((each) => isCarriedBy(each, row)) && !dependences.some((each) => runsBackward(each, row));
}

/** A loop over the sums of both loops' values. The cost model takes it for `counted`. */
function overSums(other: BandMember, counted: BandMember, independent: boolean): BandMember {
  const values = mapPlacement(other.values, (value, name) => value.plus(placementOf(counted.values, name)));
  return { values, tile: counted.tile, independent };
}

/** Runs the tiles (a, b, …) in the order of a + b. Those with the same sum are independent. */
export function inWavefronts([a, b, ...others]: readonly BandMember[]): BandMember[] {
  return [overSums(a, b, false), { ...a, independent: true }, ...others];
}

/**
 * Runs the tiles (a, b, c, …) in the order of a + b + c, and shares out the values of a + c. A stencil then has
 * independent tiles even if all its steps fit one tile in time.
 */
export function inDeepWavefronts([a, b, c, ...others]: readonly BandMember[]): BandMember[] {
  const shared = overSums(a, c, true);
  return [overSums(shared, b, false), shared, a, ...others];
}
