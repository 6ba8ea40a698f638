/** Builds the nests of the sweep in several ways, and times the builds of one nest at one size. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildProgram, type Toolchain } from "@hedron/cli";
import { median } from "mathjs/number";
import { z } from "zod";
import type { OutsideBuilder } from "../baseline.ts";
import { buildPlain, type CodePath, mapOnAllCores, runForReport } from "../harness/programs.ts";
import { allSizeNames, type Nest, type Sizes, symbolOf } from "./nests.ts";

/** One way to build the nests. The plain build has neither options nor another builder. */
export interface Way {
  readonly name: string;
  readonly options?: readonly string[];
  readonly builder?: OutsideBuilder;
  /** Its results are compared, but it is not timed. */
  readonly isOnlyChecked?: boolean;
}

export interface Point {
  readonly nest: Nest;
  readonly sizes: Sizes;
  /** By the name of the way: the seconds of a call, for each round. */
  readonly seconds: Readonly<Record<string, readonly number[]>>;
  readonly matches: boolean;
  /** Of a way with `-hedron-trace`. */
  readonly codePath: CodePath;
}

const reportSchema = z.object({ seconds: z.array(z.array(z.number())), matches: z.boolean() });

/** The same loop runs at different speeds on either side of a cache line's edge. */
export const alignmentFlags: readonly string[] = ["-falign-functions=64", "-falign-loops=64"];

/** Builds each file of nests as one shared library for each way, so that one process can time them all in turns. */
export class Bench {
  private constructor(
    private readonly folder: string,
    private readonly ways: readonly Way[],
  ) {}

  /** The first way is the plain one. */
  static async build(
    toolchain: Toolchain,
    nests: readonly Nest[],
    ways: readonly Way[],
    flags: readonly string[],
    folder: string,
  ): Promise<Bench> {
    const bench = new Bench(folder, ways);
    await buildPlain(toolchain, [fileURLToPath(new URL("driver.c", import.meta.url))], ["-O2", "-ldl"], bench.driver);
    const files = [...new Map(nests.map((nest) => [nest.group, nest])).values()];
    const jobs = ways.flatMap((way) => files.map((file) => ({ way, file })));
    await mapOnAllCores(jobs, async ({ way, file }) => {
      const [output, all] = [bench.library(way, file), [...flags, "-shared", "-fPIC", "-lm"]];
      if (way.builder) return way.builder([file.source, ...all], output);
      const optimizer = way.options ? "hedron" : "plain";
      const options = ["-hedron-strict", ...(way.options ?? [])];
      return buildProgram({ toolchain, optimizer, options, sources: [file.source], flags: all, output });
    });
    return bench;
  }

  only(names: readonly string[]): Bench {
    return new Bench(
      this.folder,
      this.ways.filter(({ name }) => names.includes(name)),
    );
  }

  /** Times the ways in turns for about that long, in a new process. */
  async measure(nest: Nest, sizes: Sizes, seconds: number): Promise<Point> {
    const values = allSizeNames.map((name) => sizes[nest.sizeNames.indexOf(name)] ?? 0);
    const arrays = nest.arrays(sizes).map(({ kind, type, rows, columns }) => [kind, type, rows, columns].join(":"));
    const libraries = this.ways.map((way) => `${way.isOnlyChecked ? "-" : ""}${this.library(way, nest)}`);
    const command = [this.driver, symbolOf(nest), seconds, ...values, ...arrays, "--", ...libraries];
    const report = await runForReport(`${nest.name} at ${sizes.join("×")}`, command, reportSchema);
    const timed = this.ways.filter(({ isOnlyChecked }) => !isOnlyChecked);
    return {
      nest,
      sizes,
      ...report,
      seconds: Object.fromEntries(timed.map(({ name }, at) => [name, report.seconds[at]])),
    };
  }

  private get driver(): string {
    return join(this.folder, "driver");
  }

  private library({ name }: Way, { group }: Nest): string {
    return join(this.folder, `${group}-${name}.so`);
  }
}

/** Both measurements' rounds. */
export function merged(first: Point, second: Point): Point {
  const rounds = Object.entries(first.seconds).map(([way, seconds]) => [way, [...seconds, ...second.seconds[way]]]);
  return { ...first, seconds: Object.fromEntries(rounds), matches: first.matches && second.matches };
}

/**
 * The batches of a round meet the same clock rate and the same neighbours on the core, so rounds are compared one
 * by one. Best times would not do for differences of a nanosecond: one lucky batch sets them.
 */
function medianOverRounds({ seconds }: Point, way: string, compare: (plain: number, other: number) => number): number {
  return median(seconds.plain.map((plain, round) => compare(plain, seconds[way][round])));
}

export function gainOf(point: Point, way: string): number {
  return medianOverRounds(point, way, (plain, other) => plain / other);
}

export const leastGain = 0.85;
export const mostLostNanoseconds = 10;

export function loses(point: Point, way: string): boolean {
  const lostNanoseconds = medianOverRounds(point, way, (plain, other) => 1e9 * (other - plain));
  return gainOf(point, way) < leastGain && lostNanoseconds > mostLostNanoseconds;
}
