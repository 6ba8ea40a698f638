/** The commands, their arguments and their help. Each command's code is loaded when it runs. */
import { Command, Option } from "commander";
import packageJson from "../package.json" with { type: "json" };
import { compilerCommands } from "./commands/compile.ts";
import { pluginFlags, pluginPath } from "./toolchain/bridge.ts";
import { findToolchain } from "./toolchain/discovery.ts";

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
  -hedron-caches=L1,L2,L3      cache sizes (default under -march=native: this machine's)`;

export async function runProgram(args: readonly string[]): Promise<number> {
  const status = 0;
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
    .addHelpText("after", "\nExample:\n  clang-19 -O3 $(hedron flags --llvm 19) kernel.c")
    .action(async ({ llvm }: LlvmChoice) => console.log((await pluginFlags(findToolchain(llvm))).join(" ")));

  program
    .command("plugin-path")
    .description("print the path of the pass plugin")
    .addOption(llvmOption())
    .addHelpText(
      "after",
      "\nExample:\n  opt-19 -load-pass-plugin=$(hedron plugin-path --llvm 19) -passes='scop(polly-codegen)' in.ll -S",
    )
    .action(async ({ llvm }: LlvmChoice) => console.log(await pluginPath(findToolchain(llvm))));

  await program.parseAsync(args, { from: "user" });
  return status;
}
