/** `npm run bench -- threads`: what a second thread gains, against what a second core can give, and on a busy machine. */
import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { type Run, runOnce, type Toolchain, UserError, withProgress, withScratchFolder } from "@hedron/cli";
import { geometricMean, typicalSeconds } from "@hedron/cli/statistics";
import type { Benchmark } from "../catalog.ts";
import { describeSetting, percent, print, printHeader, printRow, times } from "../harness/output.ts";
import { best } from "../harness/samples.ts";
import { buildAll, type Entrant, type Variant } from "../measure.ts";

export interface ThreadChoices {
  readonly flags: readonly string[];
  readonly rounds: number;
}

/** Ratios of speed to that of one thread. */
interface Gains {
  readonly threads: number;
  readonly copies: number;
  readonly busy: number;
}

export async function compareThreads(
  toolchain: Toolchain,
  chosen: readonly Benchmark[],
  { flags, rounds }: ThreadChoices,
): Promise<number> {
  print(`${describeSetting(toolchain, flags)}. Gains over one thread, in ${rounds} rounds: the best runs on idle`);
  print("cores, and the median ones while all cores but one are busy. Every output is the plain build's.");
  return withScratchFolder(async (folder) => {
    const entrants = await buildAll(toolchain, chosen, ["hedron", "threaded"], flags, folder);
    const all: Gains[] = [];
    printHeader(["Nest", "Two threads", "Two copies", "Share", "Two threads, busy"]);
    for (const benchmark of chosen) {
      const own = entrants.filter((entrant) => entrant.benchmark === benchmark);
      const gains = await withProgress((show) => gainsOf(own, rounds, (text) => show(`${benchmark.name}: ${text}`)));
      all.push(gains);
      printGains(benchmark.name, gains);
    }
    const over = (summary: (ratios: number[]) => number): Gains => ({
      threads: summary(all.map(({ threads }) => threads)),
      copies: summary(all.map(({ copies }) => copies)),
      busy: summary(all.map(({ busy }) => busy)),
    });
    printGains("**Geometric mean**", over(geometricMean));
    const least = over((ratios) => Math.min(...ratios));
    printRow(["**Least**", times(least.threads), times(least.copies), "", times(least.busy)]);
    return 0;
  });
}

function printGains(title: string, { threads, copies, busy }: Gains): void {
  printRow([title, times(threads), times(copies), percent(threads / copies), times(busy)]);
}

async function gainsOf(entrants: readonly Entrant[], rounds: number, show: (text: string) => void): Promise<Gains> {
  const [{ benchmark }] = entrants;
  const run = async (variant: Variant, expected?: Buffer, start?: string): Promise<Run> => {
    const [{ build }] = entrants.filter((entrant) => entrant.variant === variant);
    const result = await runOnce(variant, { path: build.path, env: { OMP_NUM_THREADS: "2", BENCHMARK_START: start } });
    if (result.failure) throw new UserError(`${benchmark.name}: ${result.failure}`);
    if (expected && !result.output.equals(expected))
      throw new UserError(`${benchmark.name}: the ${variant} program's output differs from the plain one's`);
    return result;
  };
  const { output } = await run("plain");
  const [one, two, copies, oneBusy, twoBusy]: number[][] = [[], [], [], [], []];
  for (let round = 1; round <= rounds; round++) {
    show(`idle round ${round}`);
    const { seconds, wallSeconds } = await run("hedron", output);
    one.push(seconds);
    two.push((await run("threaded", output)).seconds);
    // A kernel is often shorter than its set-up, so the copies would miss each other without a common start.
    const start = `${Number(process.hrtime.bigint()) / 1e9 + 1.5 * (wallSeconds - seconds)}`;
    const [first, second] = await Promise.all([run("hedron", output, start), run("hedron", output, start)]);
    copies.push((first.seconds + second.seconds) / 2);
  }
  await whileBusy(async () => {
    for (let round = 1; round <= rounds; round++) {
      show(`busy round ${round}`);
      oneBusy.push((await run("hedron", output)).seconds);
      twoBusy.push((await run("threaded", output)).seconds);
    }
  });
  return {
    threads: best(one) / best(two),
    copies: (2 * best(one)) / best(copies),
    busy: typicalSeconds(oneBusy) / typicalSeconds(twoBusy),
  };
}

async function whileBusy(action: () => Promise<void>): Promise<void> {
  const spinners = Array.from({ length: availableParallelism() - 1 }, () => new Worker("for (;;);", { eval: true }));
  try {
    await action();
  } finally {
    await Promise.all(spinners.map((spinner) => spinner.terminate()));
  }
}
