/** A register tile around several statements. */
import type { Placement } from "@hedron/scop";
import { freeDirections, tileLoop } from "../../analysis/rows.ts";
import {
  type Candidate,
  fixedRows,
  type Group,
  loopIn,
  type Strategy,
  sizing,
} from "../../planner/search/candidate.ts";
import { isAlone, leadingRows, resized, settled } from "../../planner/search/groups.ts";
import { fitsRegisterTiles } from "../cost/operations.ts";
import { packedProductOf } from "../tiles/products.ts";
import { chainCounts, lanesFor, scaledTile } from "../tiles/register-tiles.ts";

export const lockstep: Strategy = {
  applies: (group) =>
    !isAlone(group) &&
    group.statements.every(fitsRegisterTiles) &&
    !packedProductOf(group) &&
    group.search.options.registerTiling !== false,
  propose: (group) => leadingRows(group).map((row) => jammed(settled(group), row)),
};

/** Several iterations of the row in lockstep through all the statements: in vector lanes, or as interleaved chains. */
function jammed(group: Group, row: Placement): Candidate | undefined {
  const { search, place, statements } = group;
  const fixed = [...fixedRows(place), row];
  const isFree = loopIn(place, row).independent;
  // A statement that the jam leaves without a loop would run for one point at a time, inside the others' loop.
  const looping = statements.filter((statement) => freeDirections(statement, fixed).length > 0);
  if (looping.length < (isFree ? 1 : statements.length)) return undefined;
  const width = lanesFor(search, statements, row);
  // Conditions that pass from one statement to the next fit only a few registers, and go through memory lane by lane.
  const mostVectors = statements.some(({ value }) => value.type.text === "i1") ? 2 : 8;
  const vectorCounts = width > 1 && isFree ? [1, 2, 4, 8].filter((count) => count <= mostVectors) : [];
  const chains = chainCounts(search, statements, row).toReversed();
  const shapes = [...chains.map((count) => [count, 1]), ...vectorCounts.map((vectors) => [vectors * width, width])];
  const sizings = shapes.map(([points, lanes]) =>
    sizing(search.options.registerTileScale, (scale) => {
      const [size] = scaledTile([points], lanes, scale);
      return [tileLoop(row, size), { kind: "jam", dimensions: [{ values: row, size }], lanes }];
    }),
  );
  return resized(group, sizings);
}
