/** The commands, their arguments and their help. Each command's code is loaded when it runs. */

import { isOption } from "@hedron/registration/options";
import { Command, Option } from "commander";
import packageJson from "../package.json" with { type: "json" };
import type { BenchChoices } from "./commands/bench.ts";
import { compilerCommands } from "./commands/compile.ts";
import type { ExplainChoices } from "./commands/explain.ts";
import { type OptChoices, optCommand, withTwoDashes } from "./commands/opt-syntax.ts";
import type { TuneChoices } from "./commands/tune.ts";
import { splitArguments, withEnvironmentOptions } from "./driver/arguments.ts";
import { pluginFlags } from "./driver/invocation.ts";
import { cmakeFolder } from "./layout.ts";
import { pluginPath } from "./toolchain/bridge.ts";
import { findToolchain, requireTool } from "./toolchain/discovery.ts";
import { fingerprint } from "./toolchain/fingerprint.ts";
import { runMain } from "./user-error.ts";
import { wholeNumberFrom } from "./whole-number.ts";

interface LlvmChoice {
  readonly llvm?: string;
}

const llvmOption = (): Option =>
  new Option("--llvm <version>", "the LLVM major version (default: $HEDRON_LLVM, else 19 or 22)");

const commonOptionsHelp = `
Options of the optimizer, here or in HEDRON_OPTIONS:
  -polly-parallel              run outer loops on several threads (OMP_NUM_THREADS)
  -polly-process-unprofitable  transform every nest, whether or not a gain is predicted
  -hedron-strict               a fault of Hedron's own fails the compile
  -hedron-trace                the program reports at exit how often each new nest ran
  -hedron-verify               the program compares each new nest with the original, on its own data
  -hedron-tuning=FILE          use the schedules that hedron tune has saved
  -hedron-caches=L1,L2,L3      cache sizes (default under -march=native: this machine's)`;

/** What `bench` and `tune` measure. */
function withSubject(command: Command): Command {
  return command
    .usage("[options] <files... | --build CMD --run CMD> [-- compiler flags]")
    .argument("[files...]", "C, C++ or Fortran sources")
    .addOption(llvmOption())
    .option("--args <arguments>", "the program's arguments, separated by spaces", "")
    .option("--build <command>", "in place of files: builds a copy of this folder afresh, with $CC, $CXX and $FC")
    .option("--run <command>", "the command to time in that copy")
    .option("--check <command>", "follows each run; it must succeed, and its output is compared instead of the run's");
}

/** `opt`, `explain`, `bench` and `tune` take the optimizer's options anywhere; all but `opt` the compiler's after `--`. */
function separate(args: readonly string[]): { ownArgs: string[]; compilerFlags: string[]; options: string[] } {
  if (args[0] === "opt") {
    return {
      ownArgs: withTwoDashes(args.filter((word) => !isOption(word))),
      compilerFlags: [],
      options: args.filter(isOption),
    };
  }
  if (!["explain", "bench", "tune"].includes(args[0])) return { ownArgs: [...args], compilerFlags: [], options: [] };
  // `--polly` looks like the optimizer's `-polly`, but is an option of `bench`.
  const isOwn = (word: string): boolean => args[0] === "bench" && word === "--polly";
  const { llvm, options, rest } = splitArguments(args.filter((word) => !isOwn(word)));
  const end = rest.includes("--") ? rest.indexOf("--") : rest.length;
  const ownArgs = [...rest.slice(0, end), ...args.filter(isOwn), ...(llvm === undefined ? [] : ["--llvm", llvm])];
  return { ownArgs, compilerFlags: rest.slice(end + 1), options };
}

export function runProgram(args: readonly string[]): Promise<void> {
  return runMain(() => runCommand(args));
}

async function runCommand(args: readonly string[]): Promise<number> {
  const { ownArgs, compilerFlags, options } = separate(args);
  process.stdout.on("error", endQuietlyIfReaderLeft);
  let status = 0;
  const program = new Command("hedron")
    .description("A polyhedral loop optimizer that stock LLVM loads as a pass plugin.")
    .version(packageJson.version)
    .showHelpAfterError("(add --help for usage)")
    .addHelpText("after", "\nExample:\n  hedron cc -O3 -march=native -Rpass=polly kernel.c");

  for (const [name, driver] of compilerCommands) {
    program
      .command(name)
      .summary(`${driver} with Hedron loaded`)
      .description(
        `Runs ${driver} with Hedron loaded; it optimizes loops at -O2 and -O3. All other arguments go to ${driver}. ` +
          "-Rpass=polly shows the nests that were transformed, and -Rpass-missed=polly why the others were not.",
      )
      .argument("<arguments...>", `${driver}'s arguments`)
      .addOption(llvmOption())
      .addHelpText("after", commonOptionsHelp);
  }

  program
    .command("flags")
    .summary("print the flags that make a stock compiler load Hedron")
    .description(
      "Prints the flags that make a stock clang, clang++ or flang load Hedron. Give options in HEDRON_OPTIONS.",
    )
    .addOption(llvmOption())
    .option("--lto", "also make the linker, lld, load Hedron; a link under -flto=thin needs this")
    .addHelpText("after", "\nExample:\n  clang-19 -O3 $(hedron flags --llvm 19) kernel.c")
    .action(async ({ llvm, lto }: LlvmChoice & { lto?: boolean }) => {
      const toolchain = findToolchain(llvm);
      if (lto) requireTool(toolchain, "ld.lld");
      console.log((await pluginFlags(toolchain, withEnvironmentOptions([]), lto ? ["-flto=thin"] : [])).join(" "));
    });

  program
    .command("plugin-path")
    .description("print the path of the pass plugin")
    .addOption(llvmOption())
    .addHelpText(
      "after",
      "\nExample:\n  opt-19 -load-pass-plugin=$(hedron plugin-path --llvm 19) -passes='scop(polly-codegen)' in.ll -S",
    )
    .action(async ({ llvm }: LlvmChoice) => console.log(await pluginPath(findToolchain(llvm))));

  program
    .command("cmake-dir")
    .description("print the folder of the CMake package, which defines hedron_optimize(target)")
    .addHelpText("after", '\nExample:\n  CC=clang-19 cmake -B build -DHedron_DIR="$(hedron cmake-dir)"')
    .action(() => console.log(cmakeFolder));

  program
    .command("fingerprint")
    .summary("print a digest for compiler caches")
    .description("Prints a digest of Hedron, LLVM, HEDRON_OPTIONS and the files that those options name.")
    .addOption(llvmOption())
    .addHelpText("after", '\nExample:\n  CCACHE_COMPILERCHECK="hedron fingerprint" make CC="ccache hedron-cc"')
    .action(async ({ llvm }: LlvmChoice) => console.log(fingerprint(findToolchain(llvm), withEnvironmentOptions([]))));

  program.addCommand(
    optCommand()
      .copyInheritedSettings(program)
      .addOption(llvmOption())
      .addHelpText(
        "after",
        `${commonOptionsHelp}\n\nExample:\n  hedron opt -passes='scop(polly-codegen)' in.ll -S -o out.ll`,
      )
      .action(async (input: string, choices: OptChoices) => {
        const { opt } = await import("./commands/opt.ts");
        await opt(input, choices, options);
      }),
  );

  program
    .command("explain")
    .summary("show what Hedron does to each nest, or what stops it")
    .description(
      "Shows each nest with its source lines: what was done, the new loops and the run-time conditions, or what " +
        "stopped it. A source is compiled with -O3 -march=native and the flags after --; the entries of a " +
        "compile_commands.json with their own flags. No object file is written.",
    )
    .usage("[options] <files...> [-- compiler flags]")
    .argument("<files...>", "C, C++ or Fortran sources, or a compile_commands.json or its folder")
    .addOption(llvmOption())
    .option("--json", "print JSON, for tools")
    .option("--html <file>", "write one page, with source and new loops side by side and a picture of each nest")
    .addHelpText("after", `${commonOptionsHelp}\n\nExample:\n  hedron explain kernel.c -- -Iinclude`)
    .action(async (files: string[], choices: ExplainChoices) => {
      const { explain } = await import("./commands/explain.ts");
      status = await explain(files, choices, compilerFlags, options);
    });

  withSubject(program.command("bench"))
    .summary("build a program with and without Hedron, and compare output and time")
    .description(
      "Builds each program with -O3 -march=native, plain and with Hedron, runs the builds in turns, checks that they " +
        "print the same, and reports the speed-up with its 95% confidence interval. Each file with a main function " +
        "is a program; the other files are linked into each. The whole run is timed, unless the program prints " +
        "`seconds N` on stderr.",
    )
    .option("--rounds <count>", "runs of each build", wholeNumberFrom(2), 5)
    .option("--polly", "also build with LLVM's own Polly")
    .option("--json", "print JSON, for tools")
    .option("--svg <file>", "also write a chart")
    .addHelpText("after", `${commonOptionsHelp}\n\nExample:\n  hedron bench --polly kernel.c -- -DSIZE=2000`)
    .action(async (files: string[], choices: BenchChoices) => {
      const { bench } = await import("./commands/bench.ts");
      status = await bench(files, choices, compilerFlags, options);
    });

  withSubject(program.command("tune"))
    .summary("time other schedules on your program, and save the winners for later builds")
    .description(
      "Builds the program as `bench` does, with one candidate schedule after another, checks each one's output and " +
        "times it. A candidate that is confirmed to be faster is saved at once, in the file of -hedron-tuning or " +
        "else in hedron-tuning.json, so an interruption loses no winner. A later run goes on from that file.",
    )
    .option("--time <seconds>", "the budget, builds included", wholeNumberFrom(1), 120)
    .option("--nest <file[:line]>", "tune only the nests of this file, or the one at this line")
    .addHelpText(
      "after",
      `${commonOptionsHelp}\n\nExample:\n  hedron tune kernel.c\n  hedron cc -O3 -march=native -hedron-tuning=hedron-tuning.json kernel.c`,
    )
    .action(async (files: string[], choices: TuneChoices) => {
      const { tune } = await import("./commands/tune.ts");
      status = await tune(files, choices, compilerFlags, options);
    });

  program
    .command("doctor")
    .summary("check the installation")
    .description("Shows what was found and what is missing, and optimizes and runs a tiny program.")
    .addOption(llvmOption())
    .action(async ({ llvm }: LlvmChoice) => {
      const { doctor } = await import("./commands/doctor.ts");
      status = await doctor(llvm);
    });

  await program.parseAsync(ownArgs, { from: "user" });
  return status;
}

/** As when the output is piped into `head`. */
function endQuietlyIfReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
  process.exit(1);
}
