/** `npm run bench -- sweep`: looks for sizes at which Hedron's build is slower than the plain one. */
import { systemCacheSizes, type Toolchain, UserError, withProgress, withScratchFolder } from "@hedron/cli";
import { geometricMean, typicalSeconds } from "@hedron/cli/statistics";
import { describeSetting, percent, print, printHeader, printRow, times } from "../harness/output.ts";
import { best, leastBy, spread } from "../harness/samples.ts";
import {
  alignmentFlags,
  buildNests,
  gainOf,
  isSlower,
  leastGain,
  measurePoint,
  mostLostNanoseconds,
  type Point,
} from "./measure.ts";
import { bytesOf, type Nest, pointsOf, type Sizes } from "./nests.ts";

export interface SweepChoices {
  readonly flags: readonly string[];
  /** Print every point, and not only the slower ones. */
  readonly points?: boolean;
  /** Leave out the points with a larger size. */
  readonly upTo?: number;
  /** Measure only this point. */
  readonly at?: Sizes;
}

const assumedCacheBytes = 32 * 2 ** 20;

export async function sweep(toolchain: Toolchain, nests: readonly Nest[], choices: SweepChoices): Promise<number> {
  const sizesOfNests = nests.map((nest) => chosenPoints(nest, choices));
  const flags = [...choices.flags, ...alignmentFlags];
  print(`${describeSetting(toolchain, flags)}.`);
  const all: Point[] = [];
  await withScratchFolder(async (folder) => {
    const programs = await buildNests(toolchain, nests, flags, folder);
    printHeader(["Nest", "Points", "With new code", "Most MiB", "Geometric mean", "Least", "Median spread", "Slower"]);
    for (const [at, nest] of nests.entries()) {
      const points: Point[] = [];
      await withProgress(async (show) => {
        for (const sizes of sizesOfNests[at]) {
          show(`${nest.name}: ${sizes.join("×")}`);
          points.push(await measurePoint(programs[at], nest, sizes));
        }
      });
      printRow([nest.name, ...summaryCells(points)]);
      all.push(...points);
    }
  });
  if (choices.points || choices.at) printPoints(all);
  const slower = all.filter(isSlower);
  const rule = `both under ${leastGain}× and over ${mostLostNanoseconds} ns a call slower`;
  print(`\nPoints that are ${rule}: ${slower.length} of ${all.length}.`);
  if (slower.length > 0) printPoints(slower);
  const wrong = all.filter(({ matches }) => !matches).map(({ nest, sizes }) => `${nest.name} at ${sizes.join("×")}`);
  print(wrong.length === 0 ? "\nAll of Hedron's outputs match." : `\nHedron's outputs differ in: ${wrong.join(", ")}`);
  return wrong.length === 0 ? 0 : 1;
}

function chosenPoints(nest: Nest, { at, upTo = Number.POSITIVE_INFINITY }: SweepChoices): Sizes[] {
  if (at && at.length !== nest.sizeCount)
    throw new UserError(`${nest.name} has ${nest.sizeCount} sizes, but --at gives ${at.length}`);
  if (at) return [at];
  return pointsOf(nest, systemCacheSizes()?.at(-1) ?? assumedCacheBytes).filter((sizes) => Math.max(...sizes) <= upTo);
}

function summaryCells(points: readonly Point[]): string[] {
  const least = leastBy(points, gainOf);
  return [
    `${points.length}`,
    `${points.filter(({ codePath }) => codePath.endsWith("new")).length}`,
    (Math.max(...points.map(({ nest, sizes }) => bytesOf(nest, sizes))) / 2 ** 20).toFixed(0),
    times(geometricMean(points.map(gainOf))),
    `${times(gainOf(least))} at ${least.sizes.join("×")}`,
    percent(typicalSeconds(points.map(({ plain, hedron }) => spread(plain, hedron)))),
    `${points.filter(isSlower).length}`,
  ];
}

function printPoints(points: readonly Point[]): void {
  printHeader(["Nest", "Sizes", "Plain, ns", "Hedron, ns", "Speed-up", "Spread", "Code"]);
  for (const point of points) {
    const { nest, sizes, plain, hedron, codePath } = point;
    const nanoseconds = [plain, hedron].map((seconds) =>
      (1e9 * typicalSeconds(seconds)).toFixed(best(plain) < 1e-6 ? 1 : 0),
    );
    printRow([
      nest.name,
      sizes.join("×"),
      ...nanoseconds,
      times(gainOf(point)),
      percent(spread(plain, hedron)),
      codePath,
    ]);
  }
}
