/** `npm run bench -- sweep`: looks for sizes at which Hedron's build is slower than the plain one. */
import { systemCacheSizes, type Toolchain, UserError, withProgress, withScratchFolder } from "@hedron/cli";
import { geometricMean, typicalSeconds } from "@hedron/cli/statistics";
import { openBaseline } from "../baseline.ts";
import { describeSetting, print, printHeader, printRow, times } from "../harness/output.ts";
import { leastBy } from "../harness/samples.ts";
import {
  alignmentFlags,
  Bench,
  gainOf,
  leastGain,
  loses,
  merged,
  mostLostNanoseconds,
  type Point,
  type Way,
} from "./measure.ts";
import type { Nest, Sizes } from "./nests.ts";
import { shapesOf } from "./shapes.ts";

export interface SweepChoices {
  readonly flags: readonly string[];
  /** Print every point, and not only those that lose. */
  readonly points?: boolean;
  /** Leave out the points with a larger size. */
  readonly upTo?: number;
  /** Measure only this point. */
  readonly at?: Sizes;
  /** Another built checkout. */
  readonly baseline?: string;
}

const assumedCacheBytes = 32 * 2 ** 20;
const ownWays = ["Hedron", "model alone"];
/** In seconds, for each way. A point that seems to lose is measured again, for longer, and all its rounds count. */
const [firstLook, secondLook] = [0.003, 0.015];

export async function sweep(toolchain: Toolchain, nests: readonly Nest[], choices: SweepChoices): Promise<number> {
  const shapes = nests.map((nest) => chosenShapes(nest, choices));
  const flags = [...choices.flags, ...alignmentFlags];
  const ways: Way[] = [
    { name: "plain" },
    ...(choices.baseline ? [{ name: "baseline", builder: await openBaseline(toolchain, choices.baseline) }] : []),
    { name: "Hedron", options: [] },
    { name: "model alone", options: ["-hedron-measure=false"] },
    { name: "traced", options: ["-hedron-measure=false", "-hedron-trace"], isOnlyChecked: true },
  ];
  const compared = ways.flatMap(({ name, isOnlyChecked }) => (name === "plain" || isOnlyChecked ? [] : name));
  print(`${describeSetting(toolchain, flags)}.`);
  const all: Point[] = [];
  await withScratchFolder(async (folder) => {
    const bench = await Bench.build(toolchain, nests, ways, flags, folder);
    printHeader(["Nest", "Points", "With new code", ...compared.map((way) => `${way}: mean, least`)]);
    for (const [at, nest] of nests.entries()) {
      const points: Point[] = [];
      await withProgress(async (show) => {
        for (const sizes of shapes[at]) {
          show(`${nest.name}: ${sizes.join("×")}`);
          const first = await bench.measure(nest, sizes, firstLook * compared.length);
          const seemsToLose = ownWays.some((way) => loses(first, way));
          points.push(
            seemsToLose ? merged(first, await bench.measure(nest, sizes, secondLook * compared.length)) : first,
          );
        }
      });
      const withNewCode = points.filter(({ codePath }) => codePath.endsWith("new")).length;
      printRow([nest.name, `${points.length}`, `${withNewCode}`, ...compared.map((way) => rangeOf(points, way))]);
      all.push(...points);
    }
  });
  const shown = choices.points || choices.at ? all : all.filter((point) => ownWays.some((way) => loses(point, way)));
  if (shown.length > 0) printPoints(shown, compared);
  printTotals(all, compared);
  const wrong = all.filter(({ matches }) => !matches).map(({ nest, sizes }) => `${nest.name} at ${sizes.join("×")}`);
  print(wrong.length === 0 ? "\nAll outputs match." : `\nThe outputs differ in: ${wrong.join(", ")}`);
  return wrong.length === 0 ? 0 : 1;
}

export function chosenShapes(nest: Nest, { at, upTo = Infinity }: Pick<SweepChoices, "at" | "upTo">): Sizes[] {
  if (at && at.length !== nest.sizeNames.length)
    throw new UserError(`${nest.name} has ${nest.sizeNames.length} sizes, but --at gives ${at.length}`);
  if (at) return [at];
  return shapesOf(nest, systemCacheSizes()?.at(-1) ?? assumedCacheBytes).filter((sizes) => Math.max(...sizes) <= upTo);
}

function rangeOf(points: readonly Point[], way: string): string {
  const gains = points.map((point) => gainOf(point, way));
  return `${times(geometricMean(gains))}, ${times(Math.min(...gains))}`;
}

function printPoints(points: readonly Point[], ways: readonly string[]): void {
  printHeader(["Nest", "Sizes", "Plain, ns", ...ways, "The model's choice"]);
  for (const point of points) {
    const { nest, sizes, seconds, codePath } = point;
    const nanoseconds = 1e9 * typicalSeconds(seconds.plain);
    const gains = ways.map((way) => times(gainOf(point, way)));
    printRow([nest.name, sizes.join("×"), nanoseconds.toFixed(nanoseconds < 1000 ? 1 : 0), ...gains, codePath]);
  }
}

function printTotals(points: readonly Point[], ways: readonly string[]): void {
  print(`\nA point loses if it is both under ${leastGain}× and over ${mostLostNanoseconds} ns a call slower.`);
  printHeader(["Build", "Points", "Geometric mean", "Points that lose", "The worst of those"]);
  for (const way of ways) {
    const losing = points.filter((point) => loses(point, way));
    const worst = losing.length > 0 ? leastBy(losing, (point) => gainOf(point, way)) : undefined;
    printRow([
      way,
      `${points.length}`,
      times(geometricMean(points.map((point) => gainOf(point, way)))),
      `${losing.length} (${((100 * losing.length) / points.length).toFixed(2)}%)`,
      worst ? `${times(gainOf(worst, way))}, ${worst.nest.name} at ${worst.sizes.join("×")}` : "",
    ]);
  }
}
