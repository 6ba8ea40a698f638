/** Builds the benchmarks in every way, and times the builds of one in turns. */
import { join } from "node:path";
import {
  type Build,
  BuildFailure,
  buildProgram,
  type Contestant,
  type Optimizer,
  runInTurns,
  type Timing,
  type Toolchain,
  withProgress,
} from "@hedron/cli";
import type { OutsideBuilder } from "./baseline.ts";
import type { Benchmark } from "./catalog.ts";
import { mapOnAllCores } from "./harness/programs.ts";

export type Variant = "plain" | "polly" | "gcc" | "baseline" | "hedron" | "threaded" | "openblas";

export interface Entrant {
  readonly benchmark: Benchmark;
  readonly variant: Variant;
  readonly build: Build;
}

export interface Result extends Timing {
  readonly build: Build;
}

/** A variant is absent if it was not asked for, or if it is Polly's and did not compile. */
export type Results = Partial<Record<Variant, Result>> & { readonly plain: Result };

export type Outsiders = Partial<Record<"baseline" | "gcc", OutsideBuilder>>;

export const pollyTimeoutSeconds = 60;

const checked = ["-hedron-strict", "-hedron-trace"];
const openBlasEnv = { OPENBLAS_NUM_THREADS: "1", OPENBLAS_VERBOSE: "2", OPENBLAS_CORETYPE: undefined };

const recipes: Record<Variant, { optimizer: Optimizer; options: string[]; env?: Contestant["env"] }> = {
  plain: { optimizer: "plain", options: [] },
  polly: { optimizer: "polly", options: [] },
  gcc: { optimizer: "plain", options: [] },
  baseline: { optimizer: "hedron", options: checked },
  hedron: { optimizer: "hedron", options: checked },
  threaded: { optimizer: "hedron", options: [...checked, "-polly-parallel"], env: { OMP_NUM_THREADS: "2" } },
  openblas: { optimizer: "plain", options: [], env: openBlasEnv },
};

/** The plain build of each benchmark comes before its others. */
export function buildAll(
  toolchain: Toolchain,
  benchmarks: readonly Benchmark[],
  wanted: readonly Variant[],
  flags: readonly string[],
  folder: string,
  outsiders: Outsiders = {},
): Promise<Entrant[]> {
  const jobs = benchmarks.flatMap((benchmark) =>
    ["plain" as const, ...wanted]
      .filter((variant) => variant !== "openblas" || benchmark.openBlasFlags)
      .map((variant) => ({ benchmark, variant })),
  );
  return withProgress(async (show) => {
    const entrants = await mapOnAllCores(jobs, async ({ benchmark, variant }) => {
      show(`${benchmark.name}: building ${variant}`);
      const build = await buildVariant(
        toolchain,
        benchmark,
        variant,
        flags,
        join(folder, `${benchmark.name}-${variant}`),
        outsiders,
      );
      return build ? [{ benchmark, variant, build }] : [];
    });
    return entrants.flat();
  });
}

export function measure(benchmark: Benchmark, all: readonly Entrant[], rounds: number): Promise<Results> {
  const entrants = all.filter((entrant) => entrant.benchmark === benchmark);
  const contestants = entrants.map(({ variant, build }) => ({
    name: variant,
    path: build.path,
    env: recipes[variant].env,
  }));
  return withProgress(async (show) => {
    const timings = await runInTurns(contestants, rounds, (status) => show(`${benchmark.name}: ${status}`));
    const results = entrants.map(({ variant, build }, at) => [variant, { ...timings[at], build }] as const);
    return { ...Object.fromEntries(results), plain: results[0][1] };
  });
}

export function ranToEnd(result: Result | undefined): result is Result {
  return result !== undefined && result.failure === undefined;
}

async function buildVariant(
  toolchain: Toolchain,
  benchmark: Benchmark,
  variant: Variant,
  commonFlags: readonly string[],
  output: string,
  outsiders: Outsiders,
): Promise<Build | undefined> {
  const { optimizer, options } = recipes[variant];
  const ownFlags = (variant === "openblas" && benchmark.openBlasFlags) || benchmark.flags;
  const request = {
    toolchain,
    optimizer,
    options,
    sources: [benchmark.source],
    flags: [...commonFlags, ...ownFlags, "-lm"],
    output,
  };
  if (variant === "baseline" || variant === "gcc")
    return outsiders[variant]?.([...options, ...request.sources, ...request.flags], output);
  try {
    return await buildProgram({ ...request, timeoutSeconds: variant === "polly" ? pollyTimeoutSeconds : undefined });
  } catch (error) {
    if (variant === "polly" && error instanceof BuildFailure) return undefined;
    throw error;
  }
}
