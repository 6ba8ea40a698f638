/** The commands that show what Hedron does. */
import type { Command } from "commander";
import type { ExplainChoices } from "../commands/explain.ts";
import { type OptChoices, optCommand } from "../commands/opt-syntax.ts";
import { type Call, commonOptionsHelp, type LlvmChoice, llvmOption } from "./common.ts";

export function declareOpt(program: Command, call: Call): void {
  program.addCommand(
    optCommand()
      .copyInheritedSettings(program)
      .addOption(llvmOption())
      .addHelpText(
        "after",
        `${commonOptionsHelp}\n\nExample:\n  hedron opt -passes='scop(polly-codegen)' in.ll -S -o out.ll`,
      )
      .action(async (input: string, choices: OptChoices) => {
        const { opt } = await import("../commands/opt.ts");
        await opt(input, choices, call.options);
      }),
  );
}

export function declareExplain(program: Command, call: Call): void {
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
      const { explain } = await import("../commands/explain.ts");
      call.status = await explain(files, choices, call.compilerFlags, call.options);
    });
}

export function declareDoctor(program: Command, call: Call): void {
  program
    .command("doctor")
    .summary("check the installation")
    .description("Shows what was found and what is missing, and optimizes and runs a tiny program.")
    .addOption(llvmOption())
    .action(async ({ llvm }: LlvmChoice) => {
      const { doctor } = await import("../commands/doctor.ts");
      call.status = await doctor(llvm);
    });
}
