/** Statements split at the current block of one row, as in a blocked factorization. */
import { hasPack, type Placement } from "@hedron/scop";
import { freeDirections } from "../../analysis/rows.ts";
import { best, type Candidate, fixedRows, type Group, type Strategy } from "../../planner/search/candidate.ts";
import { leadingRows, oncePerGroup, settled } from "../../planner/search/groups.ts";
import { moves } from "../../planner/workload/directions.ts";
import { counterAlong } from "../tiles/cache-tiles.ts";
import { split } from "../tiles/splits.ts";

/** A block's own instances run slowly, and the others want a long sum: a compromise between the two. */
const blockSize = 64;

const bestBlocks: (group: Group) => Candidate | undefined = oncePerGroup((group) =>
  group.place.isSettled
    ? undefined
    : best(blockedRows(group, leadingRows(group)).map((row) => split(settled(group), row, blockSize))),
);

export const blocks: Strategy = { applies: () => true, propose: (group) => [bestBlocks(group)] };

/** Blocks that leave most of the work to a packed product beat every order of the whole loops. */
export const blocksAroundProduct: Strategy = {
  applies: (group) => {
    const blocked = bestBlocks(group);
    return blocked !== undefined && hasPack(blocked.tree);
  },
  propose: blocks.propose,
  isLast: true,
};

/** The rows worth cutting into blocks. With three loops or more, that is the one along which the sums run. */
function blockedRows({ search, place, statements }: Group, rows: readonly Placement[]): Placement[] {
  if (search.options.tiling === false) return [];
  const main = search.problem.sizes.heaviest(statements);
  const loops = freeDirections(main, fixedRows(place)).length;
  return rows.filter(
    (row) => loops === 2 || (loops > 2 && rows.length > 1 && !moves(main.write, counterAlong(main, row).direction)),
  );
}
