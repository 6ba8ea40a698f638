/** The commands that time the user's program. */
import type { Command } from "commander";
import type { BenchChoices } from "../commands/bench.ts";
import type { ProfileChoices } from "../commands/profile.ts";
import type { TuneChoices } from "../commands/tune.ts";
import { wholeNumberFrom } from "../whole-number.ts";
import { type Call, commonOptionsHelp, llvmOption } from "./common.ts";

export function declareBench(program: Command, call: Call): void {
  withCheck(withSubject(program.command("bench")))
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
      const { bench } = await import("../commands/bench.ts");
      call.status = await bench(files, choices, call.compilerFlags, call.options);
    });
}

export function declareProfile(program: Command, call: Call): void {
  withSubject(program.command("profile"))
    .summary("rank your program's nests by their time, and save that for cheaper builds")
    .description(
      "Builds the program as `bench` does and runs it once. Shows each hot nest with its share of the time, its calls " +
        "and sizes, and the version that ran or what stopped it. The profile is saved in the file of -hedron-tuning " +
        "or else in hedron-tuning.json. A build with that file leaves the cold code alone.",
    )
    .option("--json", "print JSON, for tools")
    .addHelpText(
      "after",
      `${commonOptionsHelp}\n\nExample:\n  hedron profile --build 'make -B CC=$CC' --run './solver input.dat'`,
    )
    .action(async (files: string[], choices: ProfileChoices) => {
      const { profile } = await import("../commands/profile.ts");
      call.status = await profile(files, choices, call.compilerFlags, call.options);
    });
}

export function declareTune(program: Command, call: Call): void {
  withCheck(withSubject(program.command("tune")))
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
      const { tune } = await import("../commands/tune.ts");
      call.status = await tune(files, choices, call.compilerFlags, call.options);
    });
}

function withSubject(command: Command): Command {
  return command
    .usage("[options] <files... | --build CMD --run CMD> [-- compiler flags]")
    .argument("[files...]", "C, C++ or Fortran sources")
    .addOption(llvmOption())
    .option("--args <arguments>", "the program's arguments, separated by spaces", "")
    .option("--build <command>", "in place of files: builds a copy of this folder afresh, with $CC, $CXX and $FC")
    .option("--run <command>", "the command to time in that copy");
}

function withCheck(command: Command): Command {
  return command.option(
    "--check <command>",
    "follows each run; it must succeed, and its output is compared instead of the run's",
  );
}
