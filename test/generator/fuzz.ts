/** `npm run fuzz`: compares many generated programs with their plain builds, and saves those that differ. */
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { runMain, splitWords, wholeNumberFrom } from "@hedron/cli";
import { Command, Option } from "commander";
import { toolchain } from "../support/programs.ts";
import { type Batch, type CampaignOptions, runCampaign, summarize } from "./campaign.ts";
import { fuzzSettings, type Setting } from "./differential.ts";
import type { Trial } from "./findings.ts";
import { fuzzCsmith } from "./fuzz-csmith.ts";
import { fuzzNests } from "./fuzz-nests.ts";
import { generateNest, type Nest } from "./nest.ts";
import { printProgram } from "./print-program.ts";

interface Choices extends CampaignOptions, Omit<Trial, "flags" | "options"> {
  readonly nests: number;
  readonly csmith?: number;
  readonly first: number;
  readonly perFile: number;
  readonly settings: Setting[];
  readonly spread?: boolean;
  readonly flags: string;
  readonly options: string;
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
  .option("--per-file <count>", "nests in each C file", wholeNumberFrom(1), 100)
  .addOption(
    new Option("--settings <names...>", "Hedron's builds")
      .choices(Object.keys(fuzzSettings))
      .default(Object.keys(fuzzSettings)),
  )
  .option("--spread", "build each file under one of the settings, in turn, and not under all")
  .option("--jobs <count>", "files in work at once", wholeNumberFrom(1), availableParallelism())
  .option("--resume <file>", "record finished files there, and skip those that it has")
  .option("--flags <flags>", "compiler flags besides -O3", "-march=native")
  .option("--options <options>", "further options for Hedron", "")
  .option("--shrink <attempts>", "the most builds spent on shrinking one failure", wholeNumberFrom(0), 60)
  .option("--most-failures <count>", "stop after this many", wholeNumberFrom(1), 5)
  .option("--save <folder>", "where failures go", join(tmpdir(), "hedron-fuzz"))
  .option("--reasons", "also count the reasons why nests were declined")
  .option("--print", "only print the nests, as one C program")
  .parse()
  .opts<Choices>();

const trial: Trial = { ...choices, flags: splitWords(choices.flags), options: splitWords(choices.options) };
const [unit, total, perFile] = choices.csmith
  ? ["programs", choices.csmith, 1]
  : ["nests", choices.nests, choices.perFile];

function nestsFrom(first: number, count: number): Nest[] {
  return Array.from({ length: count }, (_, at) => generateNest(choices.seed, first + at));
}

function batchFrom(first: number): Batch {
  const { settings, spread, csmith } = choices;
  const count = Math.min(perFile, choices.first + total - first);
  const chosen = spread ? [settings[Math.floor(first / perFile) % settings.length]] : settings;
  return {
    key: JSON.stringify([unit, trial.seed, first, count, chosen, toolchain.version, trial.flags, trial.options]),
    run: () => (csmith ? fuzzCsmith(first, chosen, trial) : fuzzNests(nestsFrom(first, count), chosen, trial)),
  };
}

async function fuzz(): Promise<number> {
  const batches = Array.from({ length: Math.ceil(total / perFile) }, (_, at) =>
    batchFrom(choices.first + at * perFile),
  );
  const { size, failures, tallies, seconds } = await runCampaign(batches, choices, (soFar) =>
    console.error(`${soFar.size} of ${total} ${unit}, ${soFar.failures} failed`),
  );
  for (const line of summarize(tallies, unit, choices.reasons ?? false)) console.log(line);
  const outcome = `${failures} of ${size} ${unit} failed, in ${Math.round(seconds)} s`;
  console.log(`seed ${choices.seed}, LLVM ${toolchain.version}: ${outcome}`);
  return failures > 0 ? 1 : 0;
}

if (choices.print) process.stdout.write(printProgram(nestsFrom(choices.first, choices.nests)).text);
else await runMain(fuzz);
