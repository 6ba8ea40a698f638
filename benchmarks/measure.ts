/** Builds one benchmark in every way, and times the builds in turns. */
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
  withScratchFolder,
} from "@hedron/cli";
import type { Benchmark } from "./catalog.ts";

export type Variant = "plain" | "polly" | "hedron" | "threaded" | "openblas";

export interface Result extends Timing {
  readonly build: Build;
}

/** A variant is absent if it was not asked for, or if it is Polly's and did not compile. */
export type Results = Partial<Record<Variant, Result>> & { readonly plain: Result };

export const commonFlags: readonly string[] = ["-O3", "-march=native"];
export const pollyTimeoutSeconds = 60;

const recipes: Record<Variant, { optimizer: Optimizer; options: string[]; env?: Contestant["env"] }> = {
  plain: { optimizer: "plain", options: [] },
  polly: { optimizer: "polly", options: [] },
  hedron: { optimizer: "hedron", options: ["-hedron-strict"] },
  threaded: { optimizer: "hedron", options: ["-hedron-strict", "-polly-parallel"], env: { OMP_NUM_THREADS: "2" } },
  openblas: { optimizer: "plain", options: [], env: { OPENBLAS_NUM_THREADS: "1", OPENBLAS_VERBOSE: "2" } },
};

export function measure(
  toolchain: Toolchain,
  benchmark: Benchmark,
  wanted: readonly Variant[],
  rounds: number,
): Promise<Results> {
  const variants = wanted.filter((variant) => variant !== "openblas" || benchmark.openBlasFlags);
  return withScratchFolder((folder) =>
    withProgress(async (show) => {
      const entrants: (Contestant & { build: Build })[] = [];
      for (const variant of ["plain" as const, ...variants]) {
        show(`${benchmark.name}: building ${variant}`);
        const build = await buildVariant(toolchain, benchmark, variant, join(folder, variant));
        if (build) entrants.push({ name: variant, path: build.path, env: recipes[variant].env, build });
      }
      const timings = await runInTurns(entrants, rounds, (status) => show(`${benchmark.name}: ${status}`));
      const results = entrants.map(({ name, build }, at) => [name, { ...timings[at], build }] as const);
      return { ...Object.fromEntries(results), plain: results[0][1] };
    }),
  );
}

async function buildVariant(
  toolchain: Toolchain,
  benchmark: Benchmark,
  variant: Variant,
  output: string,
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
  try {
    return await buildProgram({ ...request, timeoutSeconds: variant === "polly" ? pollyTimeoutSeconds : undefined });
  } catch (error) {
    if (variant === "polly" && error instanceof BuildFailure) return undefined;
    throw error;
  }
}
