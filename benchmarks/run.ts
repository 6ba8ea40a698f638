/** `npm run bench`: prints a table of speed-ups over plain -O3. */
import { describeMachine, findToolchain, pluginPath, runMain, UserError, wholeNumberFrom } from "@hedron/cli";
import { geometricMean, speedUp, typicalSeconds } from "@hedron/cli/statistics";
import { Command } from "commander";
import { allBenchmarks, type Benchmark } from "./catalog.ts";
import { commonFlags, measure, pollyTimeoutSeconds, type Result, type Results, type Variant } from "./measure.ts";

const command = new Command("npm run bench --")
  .description(
    "Times the benchmarks plain, with Polly and with Hedron, and compares their outputs. HEDRON_LLVM picks the LLVM.",
  )
  .argument("[names...]", "parts of the names of benchmarks or of their groups (default: all)")
  .option("--rounds <count>", "runs of each build", wholeNumberFrom(2), 5)
  .option("--no-polly", "leave out Polly")
  .option("--no-threads", "leave out Hedron on two threads")
  .option("--remarks", "show what Hedron did")
  .option("--list", "only list the benchmarks")
  .parse();
const choices = command.opts<{ rounds: number; polly: boolean; threads: boolean; remarks?: boolean; list?: boolean }>();

const titles: Partial<Record<Variant, string>> = { polly: "Polly", hedron: "Hedron", threaded: "2 threads" };
const columns: Variant[] = [
  ...(choices.polly ? ["polly" as const] : []),
  "hedron",
  ...(choices.threads ? ["threaded" as const] : []),
];

function select(names: readonly string[]): Benchmark[] {
  const all = allBenchmarks();
  const fits = ({ name, group }: Benchmark, part: string): boolean => `${group}/${name}`.includes(part);
  const unknown = names.find((part) => !all.some((benchmark) => fits(benchmark, part)));
  if (unknown) throw new UserError(`no benchmark matches '${unknown}'; --list shows them`);
  return all.filter((benchmark) => names.length === 0 || names.some((part) => fits(benchmark, part)));
}

function printRow(name: string, cells: readonly string[]): void {
  console.log(`${name.padEnd(22)}${cells.map((cell) => cell.padStart(11)).join("")}`.trimEnd());
}

function ranToEnd(result: Result | undefined): result is Result {
  return result !== undefined && result.failure === undefined;
}

function gainOf(results: Results, variant: Variant): number {
  const result = results[variant];
  return ranToEnd(result) ? speedUp(results.plain.seconds, result.seconds).ratio : 1;
}

function gainCell(plain: Result, result: Result | undefined): string {
  if (!ranToEnd(result)) return "failed";
  const { ratio, isNoise } = speedUp(plain.seconds, result.seconds);
  return `${result.matches ? "" : "! "}${isNoise ? "~" : ""}${ratio.toFixed(2)}×`;
}

/** OpenBLAS sums in another order, so its output is not compared. */
function openBlasCells({ plain, hedron, openblas }: Results): string[] {
  if (!ranToEnd(openblas) || !ranToEnd(hedron)) return [];
  return [
    gainCell(plain, { ...openblas, matches: true }),
    `${(100 * speedUp(openblas.seconds, hedron.seconds).ratio).toFixed(0)}%`,
  ];
}

function printSummary(all: readonly Results[]): void {
  const compileSeconds = (variant: Variant): string =>
    all
      .reduce((total, results) => total + (results[variant]?.build.compileSeconds ?? pollyTimeoutSeconds), 0)
      .toFixed(1);
  const meanGain = (variant: Variant): string =>
    `${geometricMean(all.map((results) => gainOf(results, variant))).toFixed(2)}×`;
  console.log();
  printRow("geometric mean", ["", ...columns.map(meanGain)]);
  printRow("compile seconds", ["plain" as const, ...columns].map(compileSeconds));
  console.log("\n~ within the noise (95% confidence)    ! the output differs from the plain build's");
  if (choices.polly)
    console.log(`Where Polly fails, or compiles for over ${pollyTimeoutSeconds} s, it counts as 1× and that long.`);
  const core = all.map(({ openblas }) => /^Core: (.*)/m.exec(openblas?.stderr ?? "")?.[1]).find(Boolean);
  if (core) console.log(`OpenBLAS ran its ${core} kernels on one thread; "of it" is Hedron's share of that speed.`);
}

await runMain(async () => {
  const benchmarks = select(command.args);
  if (choices.list) {
    for (const { group, name } of benchmarks) console.log(`${group}/${name}`);
    return 0;
  }
  const toolchain = findToolchain();
  await pluginPath(toolchain);
  console.log(
    `LLVM ${toolchain.version}, ${commonFlags.join(" ")}, ${choices.rounds} rounds, on ${describeMachine()}\n`,
  );
  const openBlasTitles = benchmarks.some(({ openBlasFlags }) => openBlasFlags) ? ["OpenBLAS", "of it"] : [];
  printRow("", ["plain s", ...columns.map((variant) => titles[variant] ?? variant), ...openBlasTitles]);

  const all: Results[] = [];
  const wrong: string[] = [];
  for (const benchmark of benchmarks) {
    const results = await measure(toolchain, benchmark, [...columns, "openblas"], choices.rounds);
    const { plain, hedron, threaded } = results;
    all.push(results);
    const gains = columns.map((variant) => gainCell(plain, results[variant]));
    printRow(benchmark.name, [typicalSeconds(plain.seconds).toFixed(3), ...gains, ...openBlasCells(results)]);
    for (const { line, message } of (choices.remarks && hedron?.build.remarks) || [])
      console.log(`    line ${line}: ${message}`);
    if ([hedron, threaded].some((result) => result && (result.failure || !result.matches))) wrong.push(benchmark.name);
  }
  printSummary(all);
  console.log(
    wrong.length === 0 ? "All of Hedron's outputs match." : `Hedron's builds went wrong in: ${wrong.join(", ")}`,
  );
  return wrong.length === 0 ? 0 : 1;
});
