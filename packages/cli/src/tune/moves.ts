/** The candidates around a choice, and their names. */
import type { Choice, Sighting } from "@hedron/registration/tuning";

/**
 * The choices that differ from `current` in one respect, the likeliest to gain first. `nest` is the nest under the
 * default choice. The first candidate changes the most, so it shows whether the nest matters to the program.
 */
export function candidatesAround(current: Choice, nest: Sighting): Choice[] {
  const [l1, l2, l3] = nest.caches;
  const moves: Choice[] = [
    { alternative: 1 },
    { cacheTileScale: 2 },
    { cacheTileScale: 0.5 },
    { registerTileScale: 0.5 },
    { registerTileScale: 2 },
    { alternative: 2 },
    { fusion: "max" },
    { fusion: "min" },
    { cacheTiles: false },
    { registerTiles: false },
    { alternative: 3 },
    { forced: true },
    { cacheTileScale: 4 },
    { cacheTileScale: 0.25 },
    ...([2, 4, 8, 16, 32, 64] as const)
      .filter((lanes) => nest.lanes > 1 && [nest.lanes / 2, nest.lanes * 2].includes(lanes))
      .map((lanes) => ({ lanes })),
    { alternative: 4 },
    { caches: [l1, Math.ceil(l2 / 2), l3] },
    { caches: [l1, l2, l2] },
    { caches: [l2, l2, l3] },
    { alternative: 5 },
    ...[32, 64, 128].map((tileSize) => ({ tileSize })),
  ];
  // The caches are recorded so that a build which takes them from the table of CPUs gets the same schedule.
  const isDeclined = nest.tree === undefined;
  const start: Choice = { caches: nest.caches, ...(isDeclined && { forced: true }) };
  const centre = { ...start, ...(current.untouched ? {} : current) };
  return [isDeclined ? start : { untouched: true }, {}, ...moves.map((move) => ({ ...centre, ...move }))];
}

export function describeChoice(choice: Choice, nest: Sighting): string {
  const { untouched, forced, alternative, cacheTileScale, registerTileScale, tileSize, fusion, lanes, caches } = choice;
  const parts = [
    untouched && "the original loops",
    forced && "forced",
    alternative && `plan ${alternative + 1}`,
    cacheTileScale && `cache tiles ×${cacheTileScale}`,
    registerTileScale && `register tiles ×${registerTileScale}`,
    tileSize && `tiles of ${tileSize}`,
    choice.cacheTiles === false && "no cache tiles",
    choice.registerTiles === false && "no register tiles",
    fusion && (fusion === "max" ? "most fusion" : "no fusion"),
    lanes && `${lanes} lanes`,
    caches && `${caches}` !== `${nest.caches}` && `caches of ${caches.map((bytes) => bytes / 1024).join(", ")} KiB`,
  ];
  return parts.filter(Boolean).join(", ") || "the default";
}
