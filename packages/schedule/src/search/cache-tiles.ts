import { type BandMember, type Placement, placementOf, type Statement } from "@hedron/scop";
import { slopesOf, tileLoop } from "../rows.ts";
import type { Search } from "./scope.ts";

/** The counter that the row runs through in the statement, and as a direction. */
export function counterAlong(statement: Statement, row: Placement): { depth: number; direction: number[] } {
  const slopes = slopesOf(placementOf(row, statement.name));
  const depth = slopes.findLastIndex(Boolean);
  return { depth, direction: slopes.map((_, d) => (d === depth ? 1 : 0)) };
}

export function spanAlong({ model }: Search, statement: Statement, row: Placement): number {
  return model.sizes.shapeOf(statement).spans[counterAlong(statement, row).depth] ?? 1;
}

/** Sizes for the row that walks the written array's adjacent cells, for the other rows, and for rows that repeat. */
const tileShapes = [
  { adjacent: 2048, across: 16, repeating: 32 },
  { adjacent: 512, across: 8, repeating: 16 },
  { adjacent: 256, across: 32, repeating: 32 },
  { adjacent: 64, across: 64, repeating: 64 },
  { adjacent: 32, across: 32, repeating: 32 },
];

/** A few choices of loops over tiles of the whole band. */
export function cacheTilings(
  search: Search,
  statements: readonly Statement[],
  band: readonly Placement[],
): BandMember[][] {
  const { model, options } = search;
  if (options.tileSizes?.length || options.defaultTileSize) {
    return [band.map((row, d) => tileLoop(row, options.tileSizes?.[d] ?? options.defaultTileSize ?? 32))];
  }
  const main = model.sizes.heaviest(statements);
  const { cellBytes } = model.array(main.write.array);
  return tileShapes.map(({ adjacent, across, repeating }) =>
    band.map((row) => {
      const step = model.stepBytes(main.write, counterAlong(main, row).direction);
      return tileLoop(row, step === 0 ? repeating : step <= 2 * cellBytes ? adjacent : across);
    }),
  );
}
