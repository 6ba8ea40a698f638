/** `npm run fuzz`: compares many generated nests with their plain builds, and saves those that differ. */
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runMain, splitWords, wholeNumberFrom } from "@hedron/cli";
import { Command, Option } from "commander";
import { type RunOptions, type Setting, settings, toolchain } from "../support/programs.ts";
import { type Failure, judge, type Verdict } from "./differential.ts";
import { generateNest, type Nest } from "./nest.ts";
import { generatedFolder, printProgram, runtimeHeader } from "./print-program.ts";
import { shrink } from "./shrink.ts";

interface Choices {
  readonly seed: number;
  readonly nests: number;
  readonly first: number;
  readonly perFile: number;
  readonly settings: Setting[];
  readonly flags: string;
  readonly options: string;
  readonly shrink: number;
  readonly mostFailures: number;
  readonly save: string;
  readonly print?: boolean;
  readonly reasons?: boolean;
}

const choices = new Command("npm run fuzz --")
  .description("Builds random affine nests plain and with Hedron, and compares their bits. HEDRON_LLVM picks the LLVM.")
  .option("--seed <number>", "the same seed gives the same nests", wholeNumberFrom(0), 1)
  .option("--nests <count>", "how many nests", wholeNumberFrom(1), 100)
  .option("--first <index>", "the number of the first nest", wholeNumberFrom(0), 0)
  .option("--per-file <count>", "nests in each C file", wholeNumberFrom(1), 10)
  .addOption(
    new Option("--settings <names...>", "Hedron's builds")
      .choices(Object.keys(settings))
      .default(Object.keys(settings)),
  )
  .option("--flags <flags>", "compiler flags besides -O3", "-march=native")
  .option("--options <options>", "further options for Hedron", "")
  .option("--shrink <attempts>", "the most builds spent on shrinking one failure", wholeNumberFrom(0), 60)
  .option("--most-failures <count>", "stop after this many", wholeNumberFrom(1), 5)
  .option("--save <folder>", "where failures go", join(tmpdir(), "hedron-fuzz"))
  .option("--reasons", "also count the reasons why nests were declined")
  .option("--print", "only print the nests, as one C program")
  .parse()
  .opts<Choices>();

const runOptions: RunOptions = { flags: splitWords(choices.flags), options: splitWords(choices.options) };

function nestsFrom(first: number, count: number): Nest[] {
  return Array.from({ length: count }, (_, at) => generateNest(choices.seed, first + at));
}

function save(name: string, nests: readonly Nest[], setting: Setting, { kind, detail }: Failure): void {
  const options = ["-hedron-strict", ...settings[setting], ...splitWords(choices.options)].join(" ");
  const command = `hedron cc --llvm ${toolchain.version} -O3 ${choices.flags} ${options}`;
  const path = join(choices.save, `seed${choices.seed}-${name}.c`);
  mkdirSync(choices.save, { recursive: true });
  copyFileSync(join(generatedFolder, runtimeHeader), join(choices.save, runtimeHeader));
  writeFileSync(path, printProgram(nests, [`Found as a ${kind} under: ${command}`]).text);
  console.log(`FAILED ${name} (${setting}): ${kind}, saved as ${path}`);
  console.log(
    detail
      .split("\n")
      .slice(0, 12)
      .map((line) => `    ${line}`)
      .join("\n"),
  );
}

async function shrinkAndSave(nest: Nest, setting: Setting, first: Failure): Promise<void> {
  let latest = first;
  const stillFails = async (candidate: Nest): Promise<boolean> => {
    const [{ failure }] = await judge([candidate], [setting], runOptions);
    if (failure?.kind !== first.kind) return false;
    latest = failure;
    return true;
  };
  save(nest.name, [await shrink(nest, stillFails, choices.shrink)], setting, latest);
}

/** Judges one file. After a failure its nests are judged one by one, to find those at fault and to count the others. */
async function fuzzFile(nests: readonly Nest[]): Promise<{ verdicts: Verdict[]; failures: number }> {
  const together = await judge(nests, choices.settings, runOptions);
  const failed = together.filter(({ failure }) => failure);
  const verdicts = together.filter(({ failure }) => !failure);
  if (failed.length === 0) return { verdicts, failures: 0 };

  let failures = 0;
  for (const nest of nests) {
    const alone =
      nests.length === 1
        ? failed
        : await judge(
            [nest],
            failed.map(({ setting }) => setting),
            runOptions,
          );
    verdicts.push(...alone);
    const verdict = alone.find(({ failure }) => failure);
    if (!verdict?.failure) continue;
    await shrinkAndSave(nest, verdict.setting, verdict.failure);
    failures++;
  }
  const [{ setting, failure }] = failed;
  if (failures === 0 && failure) save(`${nests[0].name}-and-following`, nests, setting, failure);
  return { verdicts, failures: Math.max(failures, 1) };
}

function summarize(verdicts: readonly Verdict[], nests: number): void {
  for (const setting of choices.settings) {
    const own = verdicts.filter((verdict) => verdict.setting === setting);
    const count = (field: "transformed" | "ranNewCode"): number =>
      own.reduce((total, verdict) => total + verdict[field].size, 0);
    console.log(
      `${setting}: ${count("transformed")} of ${nests} nests transformed, ${count("ranNewCode")} ran the new code`,
    );
    if (!choices.reasons) continue;
    const reasons = new Map<string, number>();
    for (const reason of own.flatMap(({ declined }) => declined).map((message) => message.replace(/\d+/g, "N"))) {
      reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
    }
    for (const [reason, times] of [...reasons].sort((a, b) => b[1] - a[1]))
      console.log(`${String(times).padStart(6)}  ${reason}`);
  }
}

async function fuzz(): Promise<number> {
  const verdicts: Verdict[] = [];
  let [done, failures] = [0, 0];
  while (done < choices.nests && failures < choices.mostFailures) {
    const nests = nestsFrom(choices.first + done, Math.min(choices.perFile, choices.nests - done));
    const result = await fuzzFile(nests);
    verdicts.push(...result.verdicts);
    done += nests.length;
    failures += result.failures;
    console.error(`${done} of ${choices.nests} nests, ${failures} failed`);
  }
  summarize(verdicts, done);
  console.log(`seed ${choices.seed}, LLVM ${toolchain.version}: ${failures} of ${done} nests failed`);
  return failures > 0 ? 1 : 0;
}

if (choices.print) process.stdout.write(printProgram(nestsFrom(choices.first, choices.nests)).text);
else await runMain(fuzz);
