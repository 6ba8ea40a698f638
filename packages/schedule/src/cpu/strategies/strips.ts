/** Strips of rows, with the statements distributed inside each. */
import { type Placement, placementOf, type ScheduleTree, type Statement } from "@hedron/scop";
import { tileLoop } from "../../analysis/rows.ts";
import {
  best,
  type Candidate,
  type Group,
  isTiled,
  loopIn,
  marked,
  type Node,
  type Strategy,
  usesTemporaries,
} from "../../planner/search/candidate.ts";
import { around, heaviestOf, isAlone, leadingRows, settled } from "../../planner/search/groups.ts";
import { packedProductOf } from "../tiles/products.ts";

/** A strip of this many rows stays in cache from one statement to the next, and gives each enough chains. */
const rowsAtOnce = 8;
/** A strip in which each statement is worth a team of threads. */
const rowsForTeam = 64;
/** A strip that bounds the temporaries between distributed statements, yet pays for packing their operands. */
const rowsOfTemporaries = 192;
/** A product packs its operand again for each strip of rows. With its columns cut too, the strip can be this tall. */
const rowsOfPanel = 576;

function mayTile(group: Group): boolean {
  const { search, place } = group;
  return !isAlone(group) && search.options.tiling !== false && !place.isSettled && !isTiled(place);
}

function strip({ place, band }: Group, size: number, row = band[0]): Node {
  return marked(tileLoop(row, size), place.dependences);
}

/** The temporaries between the statements then need storage for only one strip. */
export const stripsForTemporaries: Strategy = {
  applies: (group) => mayTile(group) && usesTemporaries(group.search, group.statements),
  propose: (group) => {
    const product = packedProductOf(group);
    const others = leadingRows(group).slice(1);
    const columns = product && others.find((row) => isInLanes(product.tree, heaviestOf(group), row));
    const strips = columns
      ? [strip(group, rowsOfPanel), strip(group, rowsOfTemporaries, columns)]
      : [strip(group, rowsOfTemporaries)];
    return [around(settled(group), strips)];
  },
};

/** Whether several statements wait for memory so long that tiles may help them, or need tiles to give to threads. */
export function mayGainByTiles(group: Group, earlier: readonly Candidate[]): boolean {
  if (!mayTile(group) || packedProductOf(group)) return false;
  const { memory = 0, cycles = 0 } = best(earlier) ?? {};
  return memory > cycles / 4 || group.search.problem.hasThreads;
}

export const stripsForCache: Strategy = {
  applies: mayGainByTiles,
  propose: (group) => {
    const { search, place, band } = group;
    const needsTeams = search.problem.hasThreads && !loopIn(place, band[0]).independent;
    return [rowsAtOnce, ...(needsTeams ? [rowsForTeam] : [])].map((size) =>
      around(settled(group), [strip(group, size)]),
    );
  },
};

function isInLanes(tree: ScheduleTree, statement: Statement, row: Placement): boolean {
  if (tree.kind !== "jam") return "child" in tree && isInLanes(tree.child, statement, row);
  const lanes = tree.dimensions[tree.dimensions.length - 1].values.get(statement.name);
  return lanes?.equals(placementOf(row, statement.name)) ?? false;
}
