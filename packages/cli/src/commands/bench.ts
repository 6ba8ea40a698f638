/** `hedron bench`: is this program faster with Hedron, and does it print the same? */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import colors from "picocolors";
import { withEnvironmentOptions } from "../driver/arguments.ts";
import { splitWords } from "../driver/response-files.ts";
import { withScratchFolder, writeResult } from "../files.ts";
import { buildProgram, driverFor, type Optimizer } from "../measure/builds.ts";
import { chartOf } from "../measure/chart.ts";
import { type BuildResult, type Comparison, resultOf, titles } from "../measure/comparison.ts";
import { describeMachine } from "../measure/machine.ts";
import { buildProject } from "../measure/project.ts";
import type { Remark } from "../measure/reports.ts";
import { type Contestant, runInTurns } from "../measure/turns.ts";
import { withProgress } from "../progress.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { findToolchain, type Toolchain } from "../toolchain/discovery.ts";
import { causeOf, UserError } from "../user-error.ts";

export interface BenchChoices {
  readonly llvm?: string;
  readonly rounds: number;
  readonly polly?: boolean;
  readonly args: string;
  readonly build?: string;
  readonly run?: string;
  readonly check?: string;
  readonly json?: boolean;
  readonly svg?: string;
}

interface Setting {
  readonly toolchain: Toolchain;
  readonly flags: readonly string[];
  readonly options: readonly string[];
}

/** A program or a project. Each build gets a path of its own to write to. */
interface Subject {
  readonly name: string;
  build(optimizer: Optimizer, path: string): Promise<Omit<Contestant, "name"> & { remarks: readonly Remark[] }>;
}

export async function bench(
  files: readonly string[],
  choices: BenchChoices,
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<number> {
  const options = withEnvironmentOptions(ownOptions);
  const toolchain = findToolchain(choices.llvm);
  const flags = files.length > 0 ? ["-O3", "-march=native", ...compilerFlags] : compilerFlags;
  const subjects = subjectsOf(files, choices, { toolchain, flags, options });
  await pluginPath(toolchain);
  const machine = describeMachine();
  const setup = [`LLVM ${toolchain.version}`, [...flags, ...options].join(" ")].filter(Boolean).join(", ");
  const say = choices.json ? (): void => {} : console.log;
  say(`${setup}, on ${machine}`);

  const programs: Comparison[] = [];
  for (const subject of subjects) {
    say(`\n${colors.bold(subject.name)}`);
    const comparison = await compare(subject, choices);
    programs.push(comparison);
    for (const line of [...describeRemarks(comparison.remarks), ...comparison.builds.map(describeBuild)])
      say(`  ${line}`);
  }
  const results = { version: 1, llvm: toolchain.version, machine, flags, options, programs };
  if (choices.json) console.log(JSON.stringify(results, undefined, 2));
  if (choices.svg !== undefined) writeResult(choices.svg, chartOf(programs, [setup, machine]));
  const withHedron = programs.flatMap(({ builds }) => builds.filter(({ optimizer }) => optimizer === "hedron"));
  return withHedron.some((build) => "failure" in build || build.outputs === "differ") ? 1 : 0;
}

function compare({ name, build }: Subject, { polly, rounds }: BenchChoices): Promise<Comparison> {
  const optimizers: Optimizer[] = polly ? ["plain", "polly", "hedron"] : ["plain", "hedron"];
  return withScratchFolder((folder) =>
    withProgress(async (show) => {
      const contestants = [];
      for (const optimizer of optimizers) {
        show(`building: ${titles[optimizer]}`);
        contestants.push({ name: titles[optimizer], ...(await build(optimizer, join(folder, optimizer))) });
      }
      const timings = await runInTurns(contestants, rounds, show);
      const builds = timings.map((timing, at) => resultOf(optimizers[at], timing, timings[0]));
      return { name, remarks: contestants.flatMap(({ remarks }) => remarks), builds };
    }),
  );
}

function subjectsOf(files: readonly string[], { build, run, check, args }: BenchChoices, setting: Setting): Subject[] {
  if (files.length > 0 && (build ?? run ?? check) === undefined)
    return programsIn(files).map((sources) => programOf(sources, splitWords(args), setting));
  if (files.length > 0 || build === undefined || run === undefined || args !== "")
    throw new UserError("give either source files and perhaps --args, or --build, --run and perhaps --check");
  const buildIn: Subject["build"] = async (optimizer, scratch) => {
    const { folder, remarks } = await buildProject({ ...setting, optimizer, command: build, scratch });
    return { path: "sh", args: ["-c", run], cwd: folder, check, remarks };
  };
  return [{ name: run, build: buildIn }];
}

function programOf(sources: readonly string[], args: readonly string[], setting: Setting): Subject {
  // By default flang lets the back end choose which operations to fuse, and its choice changes the bits.
  const flags = [...(driverFor(sources) === "flang" ? ["-ffp-contract=off"] : []), ...setting.flags, "-lm"];
  return {
    name: sources[0],
    build: async (optimizer, output) => ({
      ...(await buildProgram({ ...setting, optimizer, sources, flags, output })),
      args,
    }),
  };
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

function describeBuild(build: BuildResult): string {
  const title = titles[build.optimizer].padEnd(7);
  if ("failure" in build) return title + colors.red(build.failure);
  const time = `${title}${build.medianSeconds.toFixed(3).padStart(8)} s`;
  if (!build.speedUp) return time;
  const { ratio, low, high, isNoise } = build.speedUp;
  const gain = `${colors.bold(`${ratio.toFixed(2)}× speed-up`)} (95%: ${low.toFixed(2)} to ${high.toFixed(2)}${isNoise ? ", so the difference is noise" : ""})`;
  const outputs = {
    differ: colors.red("OUTPUTS DIFFER"),
    empty: colors.yellow("no output to compare"),
    match: colors.green("outputs match"),
  };
  return `${time}  ${gain}, ${outputs[build.outputs]}`;
}
