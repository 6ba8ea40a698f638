/** The commands that a build runs. */
import { resolve } from "node:path";
import type { Command } from "commander";
import { compilerCommands } from "../commands/compile.ts";
import { withEnvironmentOptions } from "../driver/arguments.ts";
import { pluginFlags } from "../driver/invocation.ts";
import { cmakeFolder } from "../layout.ts";
import { pluginPath } from "../toolchain/bridge.ts";
import { findToolchain, requireTool } from "../toolchain/discovery.ts";
import { fingerprint } from "../toolchain/fingerprint.ts";
import { type Call, commonOptionsHelp, type LlvmChoice, llvmOption } from "./common.ts";

/** Only their help comes from here: `main.ts` runs them without a parser. */
export function declareCompilers(program: Command): void {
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
}

export function declareQueries(program: Command, call: Call): void {
  program
    .command("flags")
    .summary("print the flags that make a stock compiler load Hedron")
    .description(
      "Prints the flags that make a stock clang, clang++ or flang load Hedron. They carry the optimizer's options " +
        "that you give here to the compiler, and they change whenever a build cache must miss.",
    )
    .addOption(llvmOption())
    .option("--lto", "also make the linker, lld, load Hedron; a link under -flto=thin needs this")
    .addHelpText("after", "\nExample:\n  clang-19 -O3 $(hedron flags --llvm 19 -hedron-trace) kernel.c")
    .action(async ({ llvm, lto }: LlvmChoice & { lto?: boolean }) => {
      const toolchain = findToolchain(llvm);
      if (lto) requireTool(toolchain, "ld.lld");
      console.log((await pluginFlags(toolchain, call.options, lto ? ["-flto=thin"] : [])).join(" "));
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
    .description("Prints a digest of Hedron, LLVM, the optimizer's options and the files that those options name.")
    .addOption(llvmOption())
    .option("--files", "print the files and folders that the digest depends on instead, one to a line")
    .action(({ llvm, files }: LlvmChoice & { files?: boolean }) => {
      const found = fingerprint(findToolchain(llvm), withEnvironmentOptions(call.options));
      console.log(files ? found.files.map((file) => resolve(file)).join("\n") : found.digest);
    });
}
