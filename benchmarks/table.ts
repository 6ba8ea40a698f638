/** `npm run bench`: a table of the benchmarks' speed-ups over the plain build. */
import { type Toolchain, UserError, withScratchFolder, writeResult } from "@hedron/cli";
import { geometricMean } from "@hedron/cli/statistics";
import { gccBuilder, judgeAgainstBaseline, openBaseline } from "./baseline.ts";
import type { Benchmark } from "./catalog.ts";
import { chartOf } from "./chart.ts";
import { describeSetting, percent, print, printHeader, printRow, times } from "./harness/output.ts";
import { codePathOf } from "./harness/programs.ts";
import { best, leastBy, spread } from "./harness/samples.ts";
import { type Limit, limitOf, rateMeter, workOf } from "./limits/limits.ts";
import {
  buildAll,
  measure,
  pollyTimeoutSeconds,
  type Result,
  type Results,
  ranToEnd,
  type Variant,
} from "./measure.ts";

export interface TableChoices {
  readonly flags: readonly string[];
  readonly rounds: number;
  readonly polly: boolean;
  readonly threads: boolean;
  readonly limits: boolean;
  readonly remarks?: boolean;
  /** Where to write the chart. */
  readonly chart?: string;
  /** The command of a GCC. */
  readonly gcc?: string;
  /** Another built checkout. */
  readonly baseline?: string;
  readonly minOfBaseline?: number;
}

interface Row {
  readonly name: string;
  readonly results: Results;
  readonly limit?: Limit;
}

const series = {
  polly: { title: "Polly", colour: "#e0a23c" },
  gcc: { title: "GCC", colour: "#6aa66a" },
  baseline: { title: "Baseline", colour: "#9aa5b1" },
  hedron: { title: "Hedron", colour: "#3b78d8" },
  threaded: { title: "Two threads", colour: "#1d3f78" },
} as const;

type Column = keyof typeof series;

export async function printTable(
  toolchain: Toolchain,
  benchmarks: readonly Benchmark[],
  choices: TableChoices,
): Promise<number> {
  const { flags, rounds } = choices;
  if (choices.minOfBaseline !== undefined && choices.baseline === undefined) {
    throw new UserError("--min-of-baseline needs --baseline");
  }
  const baseline = choices.baseline === undefined ? undefined : await openBaseline(toolchain, choices.baseline);
  const gcc = choices.gcc === undefined ? undefined : gccBuilder(choices.gcc);
  const columns: Column[] = [
    ...(choices.polly ? ["polly" as const] : []),
    ...(gcc ? ["gcc" as const] : []),
    ...(baseline ? ["baseline" as const] : []),
    "hedron",
    ...(choices.threads ? ["threaded" as const] : []),
  ];
  const setting = `${describeSetting(toolchain, flags)}. The best of ${rounds} rounds.`;
  print(setting);
  const rows: Row[] = [];
  await withScratchFolder(async (folder) => {
    const entrants = await buildAll(toolchain, benchmarks, [...columns, "openblas"], flags, folder, { baseline, gcc });
    const measureRates = rateMeter(toolchain, flags, folder);
    const limitTitles = choices.limits ? ["Limit", "Reached"] : [];
    const titles = [...columns.map((column) => series[column].title), ...(baseline ? ["Over baseline"] : [])];
    printHeader(["Nest", "Plain, seconds", ...titles, "Code", ...limitTitles]);
    for (const benchmark of benchmarks) {
      const { name } = benchmark;
      const results = await measure(benchmark, entrants, rounds);
      const work = choices.limits && workOf(name, results.plain.stderr);
      const row = { name, results, limit: work ? limitOf(work, await measureRates(work)) : undefined };
      rows.push(row);
      printRow(cellsOf(row, columns));
    }
  });
  printSummary(rows, columns);
  printOpenBlasShares(rows);
  if (choices.remarks) printRemarks(rows);
  const wrong = rows.filter(wentWrong).map(({ name }) => name);
  print(
    wrong.length === 0 ? "\nAll of Hedron's outputs match." : `\nHedron's builds went wrong in: ${wrong.join(", ")}`,
  );
  if (wrong.length > 0) return 1;
  if (choices.chart) writeChart(choices.chart, rows, columns, setting);
  if (!baseline) return 0;
  const ratios = new Map(rows.map(({ name, results }) => [name, overBaseline(results)]));
  const { verdict, passes } = judgeAgainstBaseline(ratios, choices.minOfBaseline);
  print(verdict);
  return passes ? 0 : 1;
}

function overBaseline({ hedron, baseline }: Results): number | undefined {
  return ranToEnd(hedron) && ranToEnd(baseline) ? best(baseline.seconds) / best(hedron.seconds) : undefined;
}

/** The cell of the column "Over baseline", which sums up these programs; none without a baseline. */
function baselineCells(all: readonly Results[], summary: (ratios: number[]) => number = geometricMean): string[] {
  if (all[0].baseline === undefined) return [];
  const ratios = all.flatMap((results) => overBaseline(results) ?? []);
  return [ratios.length === all.length ? times(summary(ratios)) : ""];
}

function cellsOf({ name, results, limit }: Row, columns: readonly Column[]): string[] {
  const { plain, hedron } = results;
  const cells = [
    name,
    `${best(plain.seconds).toFixed(3)} (${percent(spread(plain.seconds))})`,
    ...columns.map((column) => gainCell(results, column)),
    ...baselineCells([results]),
    ranToEnd(hedron) ? codePathOf(hedron.stderr) : "",
  ];
  if (!limit) return cells;
  const rate = `${limit.kind}, ${(limit.rate / 1e9).toFixed(0)} ${limit.kind === "compute" ? "Gop/s" : "GB/s"}`;
  return [...cells, rate, ranToEnd(hedron) ? percent(fractionReached(limit, hedron)) : ""];
}

function fractionReached(limit: Limit, result: Result): number {
  return limit.seconds / best(result.seconds);
}

function writeChart(path: string, rows: readonly Row[], columns: readonly Column[], caption: string): void {
  const chartRows = rows.map(({ name, results, limit }) => ({
    name,
    gains: columns.map((column) => (ranToEnd(results[column]) ? gainOf(results, column) : undefined)),
    reached: limit && results.hedron && { kind: limit.kind, fraction: fractionReached(limit, results.hedron) },
  }));
  const chosenSeries = columns.map((column) => series[column]);
  writeResult(path, chartOf(chartRows, chosenSeries, caption));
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
  const all = rows.map(({ results }) => results);
  const printTotal = (title: string, plain: string, cell: (variant: Variant) => string, over: string[]): void =>
    printRow([`**${title}**`, plain, ...columns.map(cell), ...over, ...(rows[0].limit ? ["", "", ""] : [""])]);
  const least = (values: number[]): number => Math.min(...values);
  printTotal("Geometric mean", "", (variant) => times(geometricMean(gains(variant))), baselineCells(all));
  printTotal("Least", "", (variant) => times(least(gains(variant))), baselineCells(all, least));
  printTotal("Compile seconds", compileSeconds("plain"), compileSeconds, columns.includes("baseline") ? [""] : []);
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
