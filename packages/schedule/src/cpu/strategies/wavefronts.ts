/** Several tables that feed each other along rows and columns, as in an alignment with affine gaps, in a wavefront of lanes. */
import { placementOf, type Statement } from "@hedron/scop";
import { isCarriedBy } from "../../analysis/dependences/distances.ts";
import { freeDirections, mapPlacement, tileLoop } from "../../analysis/rows.ts";
import {
  fixedRows,
  type Group,
  loopIn,
  type Node,
  type Strategy,
  usesTemporaries,
} from "../../planner/search/candidate.ts";
import { around, isAlone, settled } from "../../planner/search/groups.ts";
import { fitsRegisterTiles } from "../cost/operations.ts";
import { wavefrontVectors } from "../tiles/register-tiles.ts";

function applies(group: Group): boolean {
  const { search, place, statements, band } = group;
  const loopsOutside = (count: number): number[] =>
    statements.map((each) => freeDirections(each, [...fixedRows(place), ...band.slice(0, count)]).length);
  // Such as the best score of each row of an alignment: a lane keeps it.
  const isResultOfRow = ({ name, write }: Statement): boolean =>
    write.subscripts.length === 1 && write.subscripts[0].minus(placementOf(band[0], name)).isConstant;
  return (
    !isAlone(group) &&
    band.length === 2 &&
    search.options.registerTiling !== false &&
    statements.every(fitsRegisterTiles) &&
    statements.every((each) => !usesTemporaries(search, [each]) || isResultOfRow(each)) &&
    [0, 1, 2].every((count) => loopsOutside(count).every((left) => left === 2 - count)) &&
    band.every((row) => !loopIn(place, row).independent) &&
    place.dependences.every((each) => each.kind !== "reduction" || !isCarriedBy(each, band[0]))
  );
}

export const wavefronts: Strategy = {
  applies,
  propose: (group) => {
    const [row, column] = group.band;
    const diagonals = mapPlacement(column, (value, name) => value.plus(placementOf(row, name)));
    return wavefrontVectors(group.search, group.statements, row).map(([size, lanes]) => {
      const tile: Node = { kind: "jam", dimensions: [{ values: row, size }], lanes };
      return around(settled(group), [tileLoop(row, size), tile, { values: diagonals, independent: false }]);
    });
  },
};
