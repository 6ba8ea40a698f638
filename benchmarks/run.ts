/** `npm run bench`: the command line of the measuring tools. */
import { findToolchain, pluginPath, runMain, splitWords, type Toolchain, wholeNumberFrom } from "@hedron/cli";
import { Command, InvalidArgumentError, Option } from "commander";
import { compareWithBlas, products, solvers } from "./blas/compare.ts";
import { allBenchmarks } from "./catalog.ts";
import { fitRates } from "./fit/fit.ts";
import { timeCandidates } from "./fit/time-candidates.ts";
import { compareOnDevice } from "./gpu/compare.ts";
import { print, whileOutputIsRead } from "./harness/output.ts";
import { select } from "./harness/selection.ts";
import { allNests, type Nest } from "./sweep/nests.ts";
import { sweep } from "./sweep/sweep.ts";
import { printTable } from "./table.ts";
import { compareThreads } from "./threads/compare.ts";

const program = new Command("npm run bench --").description("Measures Hedron's code. HEDRON_LLVM picks the LLVM.");

/** A command that measures some of `all`, and takes `--flags` and `--list`. */
function tool<Item, Choices>(
  name: string,
  all: readonly Item[],
  nameOf: (item: Item) => string,
  measure: (toolchain: Toolchain, chosen: readonly Item[], choices: Choices) => Promise<number>,
): Command {
  const run = async (parts: readonly string[], choices: Choices & { list?: boolean }): Promise<number> => {
    const chosen = select(all, nameOf, parts);
    if (choices.list) {
      for (const item of chosen) print(nameOf(item));
      return 0;
    }
    const toolchain = findToolchain();
    await pluginPath(toolchain);
    return measure(toolchain, chosen, choices);
  };
  const flags = new Option("--flags <flags>", "the compiler's flags").argParser((text) => splitWords(text));
  return program
    .command(name, { isDefault: name === "table" })
    .argument("[names...]", "parts of the names of benchmarks (default: all)")
    .addOption(flags.default(["-O3", "-march=native"], "-O3 -march=native"))
    .option("--list", "only list the benchmarks")
    .action((parts, choices) => runMain(() => whileOutputIsRead(() => run(parts, choices))));
}

const sizeList = (text: string): number[] => text.split(/[,x×]/).map(wholeNumberFrom(1));

function positiveNumber(text: string): number {
  if (Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It must be a number above 0.");
}

tool("table", allBenchmarks(), ({ group, name }) => `${group}/${name}`, printTable)
  .description("time the benchmarks plain, with Polly and with Hedron (the default)")
  .option("--rounds <count>", "runs of each build", wholeNumberFrom(2), 3)
  .option("--no-polly", "leave out Polly")
  .option("--gcc <command>", "also time the build of this GCC")
  .option("--no-threads", "leave out Hedron on two threads")
  .option("--no-limits", "do not measure the machine's limits")
  .option("--baseline <checkout>", "also time the Hedron of this other, built checkout")
  .option("--min-of-baseline <ratio>", "the least geometric mean of the speed over the baseline's", positiveNumber)
  .option("--chart <file>", "write the table as an SVG chart")
  .option("--remarks", "show what Hedron did");

tool("blas", products, ({ name }) => name, compareWithBlas)
  .description("time plain-loop matrix products against OpenBLAS")
  .option("--sizes <list>", "the sizes, separated by commas", sizeList, [256, 1000, 1024, 2000])
  .option("--rounds <count>", "the least number of calls of each build", wholeNumberFrom(2), 4);

tool("solvers", solvers, ({ name }) => name, compareWithBlas)
  .description("time a plain-loop LU, Cholesky and triangular solve against OpenBLAS")
  .option("--sizes <list>", "the orders, separated by commas", sizeList, [500, 1000, 2000])
  .option("--rounds <count>", "the least number of calls of each build", wholeNumberFrom(2), 4);

tool("threads", allBenchmarks(), ({ group, name }) => `${group}/${name}`, compareThreads)
  .description("time two threads against two copies of the program, and on a busy machine")
  .option("--rounds <count>", "runs of each build", wholeNumberFrom(2), 7);

tool("gpu", allBenchmarks(), ({ group, name }) => `${group}/${name}`, compareOnDevice)
  .description("time the benchmarks on a device, beside the threaded CPU build and cuBLAS")
  .addOption(new Option("--runtime <name>", "the driver").choices(["libcudart", "libopencl"]).default("libcudart"))
  .option("--rounds <count>", "runs of each build", wholeNumberFrom(2), 3);

const nestName = ({ group, name }: Nest): string => `${group}/${name}`;

tool("sweep", allNests(), nestName, sweep)
  .description("look for sizes at which Hedron's build is slower than the plain one")
  .option("--points", "print every point")
  .option("--up-to <size>", "leave out the points with a larger size", wholeNumberFrom(2))
  .option("--at <sizes>", "measure one point, such as 100x8x100", sizeList)
  .option("--baseline <checkout>", "also time the Hedron of this other, built checkout");

tool("candidates", allNests(), nestName, timeCandidates).description(
  "time each version of the sweep's nests, and store the timings for the fit",
);

program
  .command("fit")
  .description("fit the cost model's rates to the stored timings")
  .option("--rounds <count>", "the most steps", wholeNumberFrom(0), 5)
  .option("--write <machine>", "put the rates in this CPU's data file, such as generic")
  .action((choices) => runMain(() => whileOutputIsRead(() => fitRates(choices))));

await program.parseAsync();
