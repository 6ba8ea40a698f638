import { type BandMember, type Placement, placementOf, type Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { slopesOf, tileLoop } from "../../analysis/rows.ts";
import { hasOwnTileSizes } from "../../planner/options.ts";
import { loopIn, type Place, type Search, type Sizing, sizing } from "../../planner/search/candidate.ts";
import { type Direction, unitDirection } from "../../planner/workload/directions.ts";
import { carriesForward, inWavefronts } from "./wavefronts.ts";

/** The counter that the row runs through in the statement, and as a direction. */
export function counterAlong(statement: Statement, row: Placement): { depth: number; direction: Direction } {
  const slopes = slopesOf(placementOf(row, statement.name));
  const depth = slopes.findLastIndex(Boolean);
  return { depth, direction: unitDirection(slopes.length, depth) };
}

export function spanAlong({ problem }: Search, statement: Statement, row: Placement): number {
  return problem.sizes.shapeOf(statement).spans[counterAlong(statement, row).depth] ?? 1;
}

/** The size of the enclosing tiles of the row, if there are any. */
export function tileLimit({ above }: Place, statement: string, row: Placement): number {
  const isTileOfRow = (node: Place["above"][number]): node is Required<BandMember> =>
    "values" in node &&
    node.tile !== undefined &&
    placementOf(row, statement).floorDiv(node.tile.size).equals(placementOf(node.values, statement));
  return Math.min(...above.filter(isTileOfRow).map(({ tile }) => tile.size));
}

/** Sizes for the row that walks the largest array's adjacent cells, for the other rows, and for rows that repeat. */
const blocks = [256, 64, 32].map((side) => ({
  adjacent: side,
  across: Math.min(side, 64),
  repeating: Math.min(side, 64),
}));
/** Time tiles keep long rows, which vectorize and stream best. */
const slabs = [4096, 512].flatMap((adjacent) =>
  [
    [32, 32],
    [16, 32],
    [16, 16],
    [8, 16],
    [16, 8],
    [8, 8],
    [16, 4],
    [8, 4],
  ].map(([across, repeating]) => ({ adjacent, across, repeating })),
);

/** A few choices of loops over tiles of the whole band. */
export function cacheTilings(
  search: Search,
  place: Place,
  statements: readonly Statement[],
  band: readonly Placement[],
): Sizing[] {
  const tilesAt = (sizes: readonly number[], scale: number): BandMember[] =>
    sizes.map((size, d) => tileLoop(band[d % band.length], Math.max(1, Math.round(size * scale))));
  const needsWavefront =
    search.problem.hasThreads && band.slice(0, 2).every((row) => carriesForward(place.dependences, row));
  // Outermost, the tiles of an independent row need one team for the whole band, and stay with their thread.
  const free = search.problem.hasThreads ? band.findIndex((row) => loopIn(place, row).independent) : -1;
  const arrangements: ((tiles: BandMember[]) => BandMember[])[] = [
    (tiles) => (free > 0 ? [tiles[free], ...tiles.toSpliced(free, 1)] : tiles),
    ...(needsWavefront && free < 0 ? [inWavefronts] : []),
  ];
  return tileSizes(search, statements, band).flatMap((sizes) =>
    arrangements.map((arrange) => sizing(search.options.cacheTileScale, (scale) => arrange(tilesAt(sizes, scale)))),
  );
}

/** Each choice has a size for each row of the band, and another for each further level of tiles. */
function tileSizes(search: Search, statements: readonly Statement[], band: readonly Placement[]): number[][] {
  const { problem, options } = search;
  if (hasOwnTileSizes(options)) {
    const sizes = band.map((_, d) => options.tileSizes?.[d] ?? options.defaultTileSize ?? 32);
    return [options.secondLevelTiling ? [...sizes, ...sizes.map((size) => Math.ceil(size / 2))] : sizes];
  }
  const main = problem.sizes.heaviest(statements);
  const widest = accessesOf(main).reduce((a, b) => (b.subscripts.length > a.subscripts.length ? b : a));
  const { cellBytes } = problem.array(widest.array);
  const isSkewed = band.some((row) => slopesOf(placementOf(row, main.name)).filter(Boolean).length > 1);
  return (isSkewed ? slabs : blocks).map(({ adjacent, across, repeating }) =>
    band.map((row) => {
      const step = problem.stepBytes(widest, counterAlong(main, row).direction);
      // A tile is weighed at the guessed length of a row, so it must not grow far beyond that with longer rows.
      const guessed = problem.sizes.isExact(main)
        ? Infinity
        : Math.max(512, 256 * Math.ceil(spanAlong(search, main, row) / 256));
      return step === 0 ? repeating : step <= 2 * cellBytes ? Math.min(adjacent, guessed) : across;
    }),
  );
}
