/** `npm run bench`: a table of the benchmarks' speed-ups over the plain build. */
import { type Toolchain, withScratchFolder } from "@hedron/cli";
import { geometricMean } from "@hedron/cli/statistics";
import type { Benchmark } from "./catalog.ts";
import { describeSetting, percent, print, printHeader, printRow, times } from "./harness/output.ts";
import { codePathOf } from "./harness/programs.ts";
import { best, leastBy, spread } from "./harness/samples.ts";
import { buildAll, measure, pollyTimeoutSeconds, type Results, ranToEnd, type Variant } from "./measure.ts";

export interface TableChoices {
  readonly flags: readonly string[];
  readonly rounds: number;
  readonly polly: boolean;
  readonly threads: boolean;
  readonly remarks?: boolean;
}

interface Row {
  readonly name: string;
  readonly results: Results;
}

const titles: Record<Variant, string> = {
  plain: "Plain",
  polly: "Polly",
  hedron: "Hedron",
  threaded: "Two threads",
  openblas: "OpenBLAS",
};

export async function printTable(
  toolchain: Toolchain,
  benchmarks: readonly Benchmark[],
  choices: TableChoices,
): Promise<number> {
  const { flags, rounds } = choices;
  const columns: Variant[] = [
    ...(choices.polly ? ["polly" as const] : []),
    "hedron",
    ...(choices.threads ? ["threaded" as const] : []),
  ];
  const setting = `${describeSetting(toolchain, flags)}. The best of ${rounds} rounds.`;
  print(setting);
  const rows: Row[] = [];
  await withScratchFolder(async (folder) => {
    const entrants = await buildAll(toolchain, benchmarks, [...columns, "openblas"], flags, folder);
    printHeader(["Nest", "Plain, seconds", ...columns.map((variant) => titles[variant]), "Code"]);
    for (const benchmark of benchmarks) {
      const results = await measure(benchmark, entrants, rounds);
      const { plain, hedron } = results;
      rows.push({ name: benchmark.name, results });
      printRow([
        benchmark.name,
        `${best(plain.seconds).toFixed(3)} (${percent(spread(plain.seconds))})`,
        ...columns.map((variant) => gainCell(results, variant)),
        codePathOf(hedron?.stderr ?? ""),
      ]);
    }
  });
  printSummary(rows, columns);
  printOpenBlasShares(rows);
  if (choices.remarks) printRemarks(rows);
  const wrong = rows.filter(wentWrong).map(({ name }) => name);
  print(
    wrong.length === 0 ? "\nAll of Hedron's outputs match." : `\nHedron's builds went wrong in: ${wrong.join(", ")}`,
  );
  return wrong.length === 0 ? 0 : 1;
}

function wentWrong({ results: { hedron, threaded } }: Row): boolean {
  return [hedron, threaded].some((result) => result && (result.failure || !result.matches));
}

function gainOf(results: Results, variant: Variant): number {
  const result = results[variant];
  return ranToEnd(result) ? best(results.plain.seconds) / best(result.seconds) : 1;
}

function gainCell(results: Results, variant: Variant): string {
  const result = results[variant];
  if (!ranToEnd(result)) return "failed";
  return `${times(gainOf(results, variant))} (${percent(spread(result.seconds))})${result.matches ? "" : ", other bits"}`;
}

function printSummary(rows: readonly Row[], columns: readonly Variant[]): void {
  const gains = (variant: Variant): number[] => rows.map(({ results }) => gainOf(results, variant));
  const compileSeconds = (variant: Variant): string =>
    rows
      .reduce((total, { results }) => total + (results[variant]?.build.compileSeconds ?? pollyTimeoutSeconds), 0)
      .toFixed(1);
  const printTotal = (title: string, plain: string, cell: (variant: Variant) => string): void =>
    printRow([`**${title}**`, plain, ...columns.map(cell), ""]);
  printTotal("Geometric mean", "", (variant) => times(geometricMean(gains(variant))));
  printTotal("Least", "", (variant) => times(Math.min(...gains(variant))));
  printTotal("Compile seconds", compileSeconds("plain"), compileSeconds);
  print("\nIn brackets is the spread: how far the median run lies above the best.");
  print(`Hedron gains least on ${leastBy(rows, ({ results }) => gainOf(results, "hedron")).name}.`);
  if (columns.includes("polly"))
    print(`Where Polly fails, or compiles for over ${pollyTimeoutSeconds} s, it counts as 1× and that long.`);
}

/** OpenBLAS sums in another order, so its output is not compared. */
function printOpenBlasShares(rows: readonly Row[]): void {
  const compared = rows.filter(({ results }) => ranToEnd(results.openblas) && ranToEnd(results.hedron));
  if (compared.length === 0) return;
  const core = /^Core: (.*)/m.exec(compared[0].results.openblas?.stderr ?? "")?.[1] ?? "only";
  printHeader(["Nest", `OpenBLAS, with its ${core} kernels on one thread`, "Hedron's share of that speed"]);
  for (const { name, results } of compared) {
    const gain = gainOf(results, "openblas");
    printRow([name, times(gain), percent(gainOf(results, "hedron") / gain)]);
  }
}

function printRemarks(rows: readonly Row[]): void {
  print();
  for (const { name, results } of rows)
    for (const { line, message } of results.hedron?.build.remarks ?? []) print(`- ${name}, line ${line}: ${message}`);
}
