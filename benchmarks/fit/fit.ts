/**
 * `npm run bench -- fit`: finds the rates under which the cost model best explains the stored timings.
 *
 * The unknowns are the logarithms of the rates, and the method is Levenberg and Marquardt's, with differences for
 * derivatives. What must be right is how the candidates of one point compare, so the residuals are mostly errors in
 * the logarithms of their ratios. Large ones count less than their squares: some times depend on data that no model sees.
 */
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type RateName, type Rates, rateNames, ratesOf, rateTable } from "@hedron/schedule";
import { lusolve, median } from "mathjs";
import { percent, print, printHeader, printRow } from "../harness/output.ts";
import { type Comparison, casesOf, closeEnough, comparer, shareChosenWell } from "./predictions.ts";
import { storedTimings } from "./timings.ts";

export interface FitChoices {
  readonly rounds: number;
  /** The data file that gets the rates. */
  readonly write?: string;
}

const fitted: readonly RateName[] = rateNames.filter((name) => rateTable[name].source === "fitted");
/** Against the ratios: the weight of the original's own time, and that of keeping a rate as it is. */
const [weightOfTime, weightOfPrior] = [0.4, 2];
/** Candidates further apart than this factor are told apart by any rates. */
const decisive = 3;

function residualsOf(comparisons: readonly Comparison[]): number[] {
  const clock = median(comparisons.map(({ cycles, nanoseconds }) => Math.log(cycles[0] / nanoseconds[0])));
  const softened = (error: number): number => Math.sign(error) * Math.sqrt(Math.sqrt(1 + 4 * error * error) - 1);
  const squeezed = (ratio: number): number => Math.log(decisive) * Math.asinh(Math.log(ratio) / Math.log(decisive));
  return comparisons.flatMap(({ cycles, nanoseconds }) => [
    weightOfTime * softened(Math.log(cycles[0] / nanoseconds[0]) - clock),
    ...cycles.flatMap((own, a) =>
      cycles.slice(0, a).map((other, b) => softened(squeezed(own / other) - squeezed(nanoseconds[a] / nanoseconds[b]))),
    ),
  ]);
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, at) => sum + value * b[at], 0);
}

/** The unknowns after some steps from zero. */
function minimize(residualsAt: (unknowns: readonly number[]) => number[], count: number, rounds: number): number[] {
  const nudge = 0.08;
  let unknowns = Array.from({ length: count }, () => 0);
  let residuals = residualsAt(unknowns);
  for (let round = 0; round < rounds; round++) {
    const [from, base] = [unknowns, residuals];
    const slopes = from.map((value, at) =>
      residualsAt(from.with(at, value + nudge)).map((residual, row) => (residual - base[row]) / nudge),
    );
    const gradient = slopes.map((column) => -dot(column, base));
    const curvature = slopes.map((a) => slopes.map((b) => dot(a, b)));
    for (const damping of [0.01, 0.2, 2, 20]) {
      const damped = curvature.map((row, at) => row.with(at, row[at] * (1 + damping)));
      const step = (lusolve(damped, gradient) as number[][]).flat();
      const tried = from.map((value, at) => value + Math.max(-1, Math.min(1, step[at])));
      const own = residualsAt(tried);
      if (dot(own, own) < dot(residuals, residuals)) [unknowns, residuals] = [tried, own];
    }
    if (unknowns === from) break;
  }
  return unknowns;
}

export async function fitRates({ rounds, write }: FitChoices): Promise<number> {
  const cases = storedTimings().flatMap(casesOf);
  const [seen, leftOut] = [false, true].map((isLeftOut) =>
    cases.filter((each) => each.isLeftOut === isLeftOut).map(comparer),
  );
  const start = ratesOf(cases[0].target.cpu);
  const ratesAt = (unknowns: readonly number[]): Rates => ({
    ...start,
    ...Object.fromEntries(
      fitted.map((name, at) => [name, Number((start[name] * Math.exp(unknowns[at])).toPrecision(3))]),
    ),
  });
  const residualsAt = (unknowns: readonly number[]): number[] => {
    const rates = ratesAt(unknowns);
    return [...residualsOf(seen.flatMap((compare) => compare(rates))), ...unknowns.map((each) => weightOfPrior * each)];
  };
  const rates = ratesAt(minimize(residualsAt, fitted.length, rounds));

  printHeader(["Rate", "Unit", "Now", "Fitted"]);
  for (const name of fitted) printRow([name, rateTable[name].unit, `${start[name]}`, `${rates[name]}`]);
  print(
    `\nThe share of the points at which the favourite is within ${percent(closeEnough - 1)} of the fastest candidate:`,
  );
  printHeader(["Nests", "Now", "Fitted"]);
  for (const [title, some] of [["In the fit", seen] as const, ["Left out", leftOut] as const]) {
    const shares = [start, rates].map((each) => shareChosenWell(some.flatMap((compare) => compare(each))));
    printRow([title, ...shares.map(percent)]);
  }
  if (write) store(write, rates);
  return 0;
}

function store(machine: string, rates: Rates): void {
  const path = fileURLToPath(new URL(`../../packages/schedule/src/cpu/machines/${machine}.json`, import.meta.url));
  const file = JSON.parse(readFileSync(path, "utf8"));
  const changed = Object.fromEntries(fitted.map((name) => [name, rates[name]]));
  writeFileSync(path, `${JSON.stringify({ ...file, rates: { ...file.rates, ...changed } }, null, 2)}\n`);
  print(`\nWrote ${path}.`);
}
