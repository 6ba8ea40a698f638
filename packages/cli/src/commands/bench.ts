/** `hedron bench`: is this program faster with Hedron, and does it print the same? */
import { join } from "node:path";
import colors from "picocolors";
import { valuesOf, withEnvironmentOptions } from "../driver/arguments.ts";
import { withScratchFolder, writeResult } from "../files.ts";
import { chartOf } from "../measure/chart.ts";
import {
  type BuildResult,
  type Comparison,
  describeSpeedUp,
  type Entrant,
  resultOf,
  titles,
} from "../measure/comparison.ts";
import { type DeviceTrace, parseDeviceTrace, type Remark } from "../measure/reports.ts";
import { runOnce } from "../measure/run.ts";
import { speedUp } from "../measure/statistics.ts";
import { describeSetting, flagsFor, type Subject, type SubjectChoices, subjectsOf } from "../measure/subjects.ts";
import { runInTurns } from "../measure/turns.ts";
import { withProgress } from "../progress.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { findToolchain } from "../toolchain/discovery.ts";
import { counted } from "../wording.ts";

export interface BenchChoices extends SubjectChoices {
  readonly llvm?: string;
  readonly rounds: number;
  readonly polly?: boolean;
  readonly json?: boolean;
  readonly svg?: string;
}

export async function bench(
  files: readonly string[],
  choices: BenchChoices,
  compilerFlags: readonly string[],
  ownOptions: readonly string[],
): Promise<number> {
  const options = withEnvironmentOptions(ownOptions);
  const toolchain = findToolchain(choices.llvm);
  const flags = flagsFor(files, compilerFlags);
  const subjects = subjectsOf(files, choices, { toolchain, flags, options });
  await pluginPath(toolchain);
  const [setup, machine] = describeSetting({ toolchain, flags, options });
  const say = choices.json ? (): void => {} : console.log;
  say(`${setup}, on ${machine}`);

  const entrants: Entrant[] = ["plain"];
  if (choices.polly) entrants.push("polly");
  if (valuesOf(options)["hedron-tuning"]) entrants.push("untuned");
  entrants.push("hedron");
  const hasDevice = /^(gpu|hybrid)$/.test(valuesOf(options)["polly-target"] ?? "");
  const programs: Comparison[] = [];
  for (const subject of subjects) {
    say(`\n${colors.bold(subject.name)}`);
    const device = hasDevice ? await traceDevice(subject) : undefined;
    const comparison = { ...(await compare(subject, entrants, choices.rounds)), device };
    programs.push(comparison);
    const { remarks, builds, tuningGain } = comparison;
    for (const line of [...describeRemarks(remarks), ...builds.map(describeBuild)]) say(`  ${line}`);
    for (const line of device ? describeDevice(device) : []) say(`  ${line}`);
    if (tuningGain) say(`  Tuning gives a ${describeSpeedUp(tuningGain)}.`);
  }
  const results = { version: 1, llvm: toolchain.version, machine, flags, options, programs };
  if (choices.json) console.log(JSON.stringify(results, undefined, 2));
  if (choices.svg !== undefined) writeResult(choices.svg, chartOf(programs, [setup, machine]));
  const withHedron = programs.flatMap(({ builds }) => builds.filter(({ optimizer }) => optimizer === "hedron"));
  return withHedron.some((build) => "failure" in build || build.outputs === "differ") ? 1 : 0;
}

function compare({ name, build }: Subject, entrants: readonly Entrant[], rounds: number): Promise<Comparison> {
  return withScratchFolder((folder) =>
    withProgress(async (show) => {
      const contestants = [];
      for (const entrant of entrants) {
        show(`building: ${titles[entrant]}`);
        const output = join(folder, entrant);
        const built = await (entrant === "untuned"
          ? build({ optimizer: "hedron", output, overrides: ["-hedron-tuning="] })
          : build({ optimizer: entrant, output }));
        contestants.push({ name: titles[entrant], ...built });
      }
      const timings = await runInTurns(contestants, rounds, show);
      const builds = timings.map((timing, at) => resultOf(entrants[at], timing, timings[0]));
      const [untuned, tuned] = [entrants.indexOf("untuned"), entrants.indexOf("hedron")];
      const isComparable = untuned >= 0 && !timings[untuned].failure && !timings[tuned].failure;
      const tuningGain = isComparable ? speedUp(timings[untuned].seconds, timings[tuned].seconds) : undefined;
      return { name, remarks: contestants[tuned].remarks, builds, tuningGain };
    }),
  );
}

/** A build of its own tells where the nests run. It also fills the driver's cache of kernels before anything is timed. */
function traceDevice({ build }: Subject): Promise<DeviceTrace> {
  return withScratchFolder(async (folder) => {
    const built = await build({ optimizer: "hedron", output: join(folder, "traced"), overrides: ["-hedron-trace"] });
    return parseDeviceTrace((await runOnce(titles.hedron, built)).stderr);
  });
}

function describeDevice({ name, calls, bytesSent, bytesFetched, stayed }: DeviceTrace): string[] {
  const moved = `${counted(bytesSent, "byte")} to it and ${counted(bytesFetched, "byte")} back`;
  return [
    calls > 0 ? `${counted(calls, "call")} ran on ${name}, and moved ${moved}.` : "No call ran on a device.",
    ...Object.entries(stayed).map(([reason, count]) => `${counted(count, "call")} stayed on the CPU, since ${reason}.`),
  ];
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
  const outputs = {
    differ: colors.red("OUTPUTS DIFFER"),
    empty: colors.yellow("no output to compare"),
    match: colors.green("outputs match"),
  };
  return `${time}  ${describeSpeedUp(build.speedUp)}, ${outputs[build.outputs]}`;
}
