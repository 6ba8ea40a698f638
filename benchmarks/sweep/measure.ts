/** Builds a nest of the sweep, and measures it at one size. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Toolchain } from "@hedron/cli";
import { median } from "mathjs/number";
import { z } from "zod";
import { buildPlain, type CodePath, compileCopy, mapOnAllCores, runForReport } from "../harness/programs.ts";
import { type Nest, type Sizes, sourceOf } from "./nests.ts";

const reportSchema = z.object({ plain: z.array(z.number()), hedron: z.array(z.number()), matches: z.boolean() });

/** `plain` and `hedron` hold the seconds of a call, for each round. */
export interface Point extends z.infer<typeof reportSchema> {
  readonly nest: Nest;
  readonly sizes: Sizes;
  readonly codePath: CodePath;
}

type Samples = Pick<Point, "plain" | "hedron">;

/** The same loop runs at different speeds on either side of a cache line's edge. */
export const alignmentFlags: readonly string[] = ["-falign-functions=64", "-falign-loops=64"];

export const leastGain = 0.9;
export const mostLostNanoseconds = 5;

/**
 * The two batches of a round meet the same clock rate and the same neighbours on the core, so rounds are compared one
 * by one. Best times would not do for differences of a nanosecond: one lucky batch sets them.
 */
function medianOverRounds({ plain, hedron }: Samples, compare: (plain: number, hedron: number) => number): number {
  return median(plain.map((seconds, round) => compare(seconds, hedron[round])));
}

export function gainOf(point: Samples): number {
  return medianOverRounds(point, (plain, hedron) => plain / hedron);
}

export function isSlower(point: Samples): boolean {
  const lostNanoseconds = medianOverRounds(point, (plain, hedron) => 1e9 * (hedron - plain));
  return gainOf(point) < leastGain && lostNanoseconds > mostLostNanoseconds;
}

/** One program for each nest. */
export async function buildNests(
  toolchain: Toolchain,
  nests: readonly Nest[],
  flags: readonly string[],
  folder: string,
): Promise<string[]> {
  const driverSource = fileURLToPath(new URL("driver.c", import.meta.url));
  const driver = await buildPlain(toolchain, [driverSource], ["-O2", "-c"], join(folder, "driver.o"));
  return mapOnAllCores(nests, async (nest) => {
    const program = join(folder, nest.name);
    const objects = [driver];
    for (const copy of ["plain", "hedron", "traced"] as const)
      objects.push(await compileCopy(toolchain, copy, sourceOf(nest), flags, program));
    return buildPlain(toolchain, objects, ["-lm"], program);
  });
}

/** A point that looks slower is measured again, for longer and in a new process, and all its rounds count. */
export async function measurePoint(program: string, nest: Nest, sizes: Sizes): Promise<Point> {
  const [n, m, k = 0] = sizes;
  const run = async (seconds: number): Promise<Point> => {
    const command = [program, nest.type, seconds, n, m, k, ...nest.cells(sizes)];
    return { nest, sizes, ...(await runForReport(`${nest.name} at ${sizes.join("×")}`, command, reportSchema)) };
  };
  const first = await run(0.008);
  if (!isSlower(first)) return first;
  const second = await run(0.03);
  return {
    ...first,
    plain: [...first.plain, ...second.plain],
    hedron: [...first.hedron, ...second.hedron],
    matches: first.matches && second.matches,
  };
}
