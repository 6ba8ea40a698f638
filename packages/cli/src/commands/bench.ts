/** `hedron bench`: is this program faster with Hedron, and does it print the same? */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import colors from "picocolors";
import { withEnvironmentOptions } from "../driver/arguments.ts";
import { splitWords } from "../driver/response-files.ts";
import { withScratchFolder } from "../files.ts";
import { type Build, buildProgram, driverFor, type Optimizer } from "../measure/builds.ts";
import { describeMachine } from "../measure/machine.ts";
import type { Remark } from "../measure/reports.ts";
import { speedUp, typicalSeconds } from "../measure/statistics.ts";
import { runInTurns, type Timing } from "../measure/turns.ts";
import { withProgress } from "../progress.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { findToolchain } from "../toolchain/discovery.ts";
import { causeOf, UserError } from "../user-error.ts";

export interface BenchChoices {
  readonly llvm?: string;
  readonly rounds: number;
  readonly polly?: boolean;
  readonly args: string;
}

const titles: Record<Optimizer, string> = { plain: "plain", polly: "Polly", hedron: "Hedron" };

export async function bench(
  files: readonly string[],
  choices: BenchChoices,
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<number> {
  const options = withEnvironmentOptions(ownOptions);
  const programs = programsIn(files);
  const toolchain = findToolchain(choices.llvm);
  await pluginPath(toolchain);
  const commonFlags = ["-O3", "-march=native", ...compilerFlags];
  const optimizers: Optimizer[] = choices.polly ? ["plain", "polly", "hedron"] : ["plain", "hedron"];
  console.log(`LLVM ${toolchain.version}, ${[...commonFlags, ...options].join(" ")}, on ${describeMachine()}`);

  let status = 0;
  for (const sources of programs) {
    console.log(`\n${colors.bold(sources[0])}`);
    // By default flang lets the back end choose which operations to fuse, and its choice changes the bits.
    const flags = [...(driverFor(sources) === "flang" ? ["-ffp-contract=off"] : []), ...commonFlags, "-lm"];
    const builds: Build[] = [];
    const timings = await withScratchFolder((folder) =>
      withProgress(async (show) => {
        for (const optimizer of optimizers) {
          show(`building: ${titles[optimizer]}`);
          builds.push(
            await buildProgram({ toolchain, optimizer, sources, flags, options, output: join(folder, optimizer) }),
          );
        }
        const contestants = builds.map(({ path }, at) => ({
          name: titles[optimizers[at]],
          path,
          args: splitWords(choices.args),
        }));
        return runInTurns(contestants, choices.rounds, show);
      }),
    );
    const lines = [
      ...describeRemarks(builds.flatMap(({ remarks }) => remarks)),
      ...timings.map((timing, at) => `${titles[optimizers[at]].padEnd(7)}${describeTiming(timing, timings[0])}`),
    ];
    for (const line of lines) console.log(`  ${line}`);
    const withHedron = timings[optimizers.indexOf("hedron")];
    if (withHedron.failure || !withHedron.matches) status = 1;
  }
  return status;
}

/** Each file with an entry point, with all the files that have none. */
function programsIn(files: readonly string[]): string[][] {
  const mains = files.filter((file) =>
    /^[ \t]*((int[ \t]+)?main\s*\(|program[ \t]+\w+[ \t]*$)/im.test(readSource(file)),
  );
  const others = files.filter((file) => !mains.includes(file));
  return mains.length > 1 ? mains.map((main) => [main, ...others]) : [[...files]];
}

function readSource(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (error) {
    throw new UserError(`cannot read ${file}: ${causeOf(error)}`);
  }
}

/** What was done or, if nothing was, why not. */
function describeRemarks(remarks: readonly Remark[]): string[] {
  const transformed = remarks.filter(({ kind }) => kind === "transformed");
  const lines = (transformed.length > 0 ? transformed : remarks).map(
    ({ file, line, message }) => `${file}:${line}: ${message}`,
  );
  return transformed.length > 0 ? lines : [...lines, "No nest was transformed."];
}

function describeTiming(timing: Timing, baseline: Timing): string {
  if (timing.failure) return colors.red(timing.failure);
  const time = `${typicalSeconds(timing.seconds).toFixed(3).padStart(8)} s`;
  if (timing === baseline) return time;
  const { ratio, low, high, isNoise } = speedUp(baseline.seconds, timing.seconds);
  const gain = `${colors.bold(`${ratio.toFixed(2)}× speed-up`)} (95%: ${low.toFixed(2)} to ${high.toFixed(2)}${isNoise ? ", so the difference is noise" : ""})`;
  if (!timing.matches) return `${time}  ${gain}, ${colors.red("OUTPUTS DIFFER")}`;
  return `${time}  ${gain}, ${timing.printsNothing ? colors.yellow("no output to compare") : colors.green("outputs match")}`;
}
