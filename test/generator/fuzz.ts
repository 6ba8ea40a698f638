/** `npm run fuzz`: compares many generated programs with their plain builds, and saves those that differ. */
import { existsSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { runMain, splitWords, UserError, wholeNumberFrom } from "@hedron/cli";
import { Command, Option } from "commander";
import { type DeviceName, devices } from "../gpu/support/devices.ts";
import { toolchain } from "../support/programs.ts";
import { type BuildChoices, buildOf, nestsPerBuild, usableLanguages } from "./builds.ts";
import { type Batch, type CampaignOptions, runCampaign, summarize } from "./campaign.ts";
import { fuzzSettings, type Setting } from "./differential.ts";
import { commandIn } from "./executables.ts";
import type { Trial } from "./findings.ts";
import { fuzzCsmith } from "./fuzz-csmith.ts";
import { fuzzNests } from "./fuzz-nests.ts";
import { generateNest, type Language, languages, type Nest } from "./nest.ts";
import { printProgram } from "./print-program.ts";

interface Choices extends CampaignOptions, Omit<Trial, "flags" | "options" | "mostFailures"> {
  readonly nests: number;
  readonly csmith?: number;
  readonly first: number;
  readonly perFile: number;
  readonly settings: Setting[];
  readonly spread?: boolean;
  readonly languages?: Language[];
  readonly flags?: string;
  readonly sanitize?: BuildChoices["sanitize"];
  readonly options: string;
  readonly device?: DeviceName;
  readonly print?: boolean;
  readonly reasons?: boolean;
}

const choices = new Command("npm run fuzz --")
  .description("Builds random affine nests plain and with Hedron, and compares their bits. HEDRON_LLVM picks the LLVM.")
  .option("--seed <number>", "the same seed gives the same nests", wholeNumberFrom(0), 1)
  .option("--nests <count>", "how many nests", wholeNumberFrom(1), 100)
  .addOption(
    new Option("--csmith <count>", "take this many programs from csmith instead")
      .argParser(wholeNumberFrom(1))
      .conflicts(["nests", "print", "perFile"])
      .implies({ spread: true }),
  )
  .option("--first <index>", "the number of the first nest", wholeNumberFrom(0), 0)
  .option("--per-file <count>", "the most nests in one file", wholeNumberFrom(1), nestsPerBuild)
  .addOption(
    new Option("--settings <names...>", "Hedron's builds")
      .choices(Object.keys(fuzzSettings))
      .default(Object.keys(fuzzSettings)),
  )
  .option("--spread", "build each file under one of the settings, in turn, and not under all")
  .option("--jobs <count>", "files in work at once", wholeNumberFrom(1), availableParallelism())
  .option("--resume <file>", "record finished files there, and skip those that it has")
  .addOption(new Option("--languages <names...>", "write only these").choices(languages).conflicts("csmith"))
  .option("--flags <flags>", "compiler flags besides -O3, in place of those that vary from file to file")
  .addOption(new Option("--sanitize <name>", "build C and C++ under this sanitizer").choices(["memory", "thread"]))
  .option("--hedron <checkout>", "judge the Hedron of this built checkout", (folder) => resolve(folder))
  .option("--options <options>", "further options for Hedron", "")
  .addOption(
    new Option("--device <name>", "run the nests on this device, as `npm run test:gpu` has set it up")
      .choices(Object.keys(devices))
      .implies({ settings: ["forced"] }),
  )
  .option("--shrink <attempts>", "the most builds spent on shrinking one failure", wholeNumberFrom(0), 60)
  .option("--most-failures <count>", "stop after this many", wholeNumberFrom(1), 5)
  .option("--save <folder>", "where failures go", join(tmpdir(), "hedron-fuzz"))
  .option("--reasons", "also count the reasons why nests were declined")
  .option("--print", "only print the nests, as one program in C or in the first of --languages")
  .parse()
  .opts<Choices>();

const [unit, total] = choices.csmith ? ["programs", choices.csmith] : ["nests", choices.nests];

function nestsFrom(first: number, count: number, language: Language): Nest[] {
  return Array.from({ length: count }, (_, at) => generateNest(choices.seed, first + at, language));
}

function batchOf(first: number, count: number, wanted: BuildChoices): Batch {
  const { seed, settings, spread, csmith, perFile, hedron } = choices;
  const { language, flags } = buildOf(seed, csmith ? first : Math.floor(first / nestsPerBuild), wanted);
  const turn = csmith ? first : Math.floor(first / Math.min(perFile, nestsPerBuild));
  const chosen = spread ? [settings[turn % settings.length]] : settings;
  const options = [...(choices.device ? devices[choices.device].options : []), ...splitWords(choices.options)];
  const trial: Trial = { ...choices, flags, options };
  return {
    key: JSON.stringify([unit, seed, first, count, chosen, toolchain.version, flags, trial.options, language, hedron]),
    run: () =>
      csmith ? fuzzCsmith(first, chosen, trial) : fuzzNests(nestsFrom(first, count, language), chosen, trial),
  };
}

/** A file holds nests of one build. */
function allBatches(wanted: BuildChoices): Batch[] {
  const batches: Batch[] = [];
  for (let first = choices.first, end = first + total; first < end; ) {
    const count = choices.csmith ? 1 : Math.min(choices.perFile, end - first, nestsPerBuild - (first % nestsPerBuild));
    batches.push(batchOf(first, count, wanted));
    first += count;
  }
  return batches;
}

async function fuzz(): Promise<number> {
  const { hedron, sanitize, csmith } = choices;
  if (hedron && !existsSync(commandIn(hedron))) throw new UserError(`${hedron} is not a checkout of Hedron`);
  if (choices.device) Object.assign(process.env, devices[choices.device].environment());
  const flags = choices.flags === undefined ? undefined : splitWords(choices.flags);
  const usable = csmith ? (["c"] as const) : await usableLanguages({ languages: choices.languages, flags, sanitize });
  const batches = allBatches({ languages: usable, flags, sanitize });
  const { size, failures, tallies, seconds } = await runCampaign(batches, choices, (soFar) =>
    console.error(`${soFar.size} of ${total} ${unit}, ${soFar.failures} failed`),
  );
  for (const line of summarize(tallies, unit, choices.reasons ?? false)) console.log(line);
  const outcome = `${failures} of ${size} ${unit} failed, in ${Math.round(seconds)} s`;
  console.log(`seed ${choices.seed}, LLVM ${toolchain.version}: ${outcome}`);
  return failures > 0 ? 1 : 0;
}

if (choices.print)
  process.stdout.write(printProgram(nestsFrom(choices.first, choices.nests, choices.languages?.[0] ?? "c")).text);
else await runMain(fuzz);
