/** Parses the command line, and runs the command that it names. */
import { isOption } from "@hedron/registration/options";
import { Command } from "commander";
import packageJson from "../package.json" with { type: "json" };
import { withTwoDashes } from "./commands/opt-syntax.ts";
import { splitArguments } from "./driver/arguments.ts";
import { declareCompilers, declareQueries } from "./syntax/building.ts";
import type { Call } from "./syntax/common.ts";
import { declareDoctor, declareExplain, declareOpt } from "./syntax/inspecting.ts";
import { declareBench, declareProfile, declareTune } from "./syntax/measuring.ts";
import { runMain } from "./user-error.ts";

/** In the order of `--help`. */
const declarations = [
  declareCompilers,
  declareProfile,
  declareExplain,
  declareBench,
  declareTune,
  declareDoctor,
  declareOpt,
  declareQueries,
];

/** The optimizer's options may stand anywhere. The commands that build take the compiler's after `--`. */
function separate(args: readonly string[]): { ownArgs: string[]; compilerFlags: string[]; options: string[] } {
  if (args[0] === "opt") {
    return {
      ownArgs: withTwoDashes(args.filter((word) => !isOption(word))),
      compilerFlags: [],
      options: args.filter(isOption),
    };
  }
  if (!["profile", "explain", "bench", "tune", "flags", "fingerprint"].includes(args[0]))
    return { ownArgs: [...args], compilerFlags: [], options: [] };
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
  const call: Call = { compilerFlags, options, status: 0 };
  const program = new Command("hedron")
    .description("A polyhedral loop optimizer that stock LLVM loads as a pass plugin.")
    .version(packageJson.version)
    .showHelpAfterError("(add --help for usage)")
    .addHelpText("after", "\nExample:\n  hedron cc -O3 -march=native -Rpass=polly kernel.c");
  for (const declare of declarations) declare(program, call);
  await program.parseAsync(ownArgs, { from: "user" });
  return call.status;
}

/** As when the output is piped into `head`. */
function endQuietlyIfReaderLeft(error: NodeJS.ErrnoException): void {
  if (error.code !== "EPIPE") throw error;
  process.exit(1);
}
