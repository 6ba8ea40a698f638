/** `npm run bench:spellings`: prints what becomes of each spelling, and its time beside the fastest one's. */
import { findToolchain, pluginPath, runMain, UserError, wholeNumberFrom, withScratchFolder } from "@hedron/cli";
import { Command } from "commander";
import { describeSetting } from "../harness/output.ts";
import {
  allSpellings,
  buildSpellings,
  type Computation,
  computations,
  isIn,
  type Program,
  type Run,
  runSpelling,
  type Sizes,
} from "./suite.ts";

const command = new Command("npm run bench:spellings --")
  .description("Times each computation in many spellings. HEDRON_LLVM picks the LLVM.")
  .argument("[computations...]", `any of ${computations.join(", ")} (default: all)`)
  .option("--rounds <count>", "runs of each spelling", wholeNumberFrom(1), 7)
  .option("--remarks", "show what Hedron did")
  .parse();
const choices = command.opts<{ rounds: number; remarks?: boolean }>();

const sizes: Record<Computation, Sizes> = {
  product: [600, 700, 650],
  filter: [2500, 3000, 3000],
  solve: [800, 700, 800],
};
const repeatsInRun: Record<Computation, number> = { product: 4, filter: 2, solve: 4 };
const mostRatio = 1.2;

function printRow(name: string, cells: readonly string[]): void {
  console.log(`${name.padEnd(38)}${cells.map((cell) => cell.padStart(12)).join("")}`);
}

/** Prints a table, and gives the names of the spellings that fall short. */
async function compare(computation: Computation, plain: Program, hedron: Program): Promise<string[]> {
  const spellings = allSpellings().filter((spelling) => spelling.computation === computation);
  const runs: Run[][] = spellings.map(() => []);
  for (let round = 0; round < choices.rounds; round++) {
    for (const [at, spelling] of spellings.entries())
      runs[at].push(await runSpelling(hedron, spelling, sizes[computation], repeatsInRun[computation]));
  }
  const times = runs.map((own) => Math.min(...own.map(({ seconds }) => seconds)));
  const short: string[] = [];
  console.log();
  printRow(sizes[computation].join(" × "), ["transformed", "new code", "same bits", "plain ms", "ms", "to fastest"]);
  for (const [at, spelling] of spellings.entries()) {
    const reference = await runSpelling(plain, spelling, sizes[computation]);
    const remarks = hedron.remarks.filter((remark) => isIn(spelling, remark));
    const checks = [
      remarks.some(({ kind }) => kind === "transformed"),
      runs[at].every(({ ranNewCode }) => ranNewCode),
      runs[at].every(({ hash }) => hash === reference.hash),
    ];
    const ratio = times[at] / Math.min(...times);
    const milliseconds = [reference.seconds, times[at]].map((seconds) => (1000 * seconds).toFixed(2));
    printRow(spelling.name, [...checks.map((holds) => (holds ? "yes" : "NO")), ...milliseconds, ratio.toFixed(2)]);
    for (const { line, message } of choices.remarks ? remarks : []) console.log(`    line ${line}: ${message}`);
    if (checks.includes(false) || ratio > mostRatio) short.push(spelling.name);
  }
  return short;
}

await runMain(async () => {
  const unknown = command.args.find((name) => !computations.some((computation) => computation === name));
  if (unknown) throw new UserError(`'${unknown}' is none of ${computations.join(", ")}`);
  const toolchain = findToolchain();
  await pluginPath(toolchain);
  console.log(describeSetting(toolchain, ["-O3", "-march=native", "-ffp-contract=off"]));
  return withScratchFolder(async (folder) => {
    const plain = await buildSpellings(toolchain, "plain", folder, ["-march=native"]);
    const hedron = await buildSpellings(toolchain, "hedron", folder, ["-march=native"]);
    const short: string[] = [];
    for (const computation of computations) {
      if (command.args.length === 0 || command.args.includes(computation))
        short.push(...(await compare(computation, plain, hedron)));
    }
    const goal = `transformed, right and within ${mostRatio}× of the fastest`;
    console.log(short.length === 0 ? `\nEvery spelling is ${goal}.` : `\nNot ${goal}: ${short.join(", ")}`);
    return short.length === 0 ? 0 : 1;
  });
});
