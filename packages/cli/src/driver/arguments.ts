/** Separates Hedron's arguments from the compiler's, and reads what each kind asks for. */
import { resolve } from "node:path";
import { isOption, OptionError, type ParsedOptions, parseOptions } from "@hedron/registration/options";
import { UserError } from "../user-error.ts";
import { optionsIn } from "./option-text.ts";

export interface SplitArguments {
  /** The value of `--llvm`. */
  readonly llvm: string | undefined;
  /** `-polly-…` and `-hedron-…`, for `HEDRON_OPTIONS`. */
  readonly options: string[];
  readonly rest: string[];
}

/** Compiler flags whose value is the next argument, which may look like anything. */
const takesValue = /^(-o|-x|-D|-U|-I|-L|-l|-MF|-MT|-MQ|-X[\w-]+|-include|-isystem|-iquote|-mllvm|-mmlir)$/;

export function splitArguments(args: readonly string[]): SplitArguments {
  let llvm: string | undefined;
  const options: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const [word, next] = [args[at], args.at(at + 1)];
    if (word === "--llvm") {
      if (next === undefined) throw new UserError("--llvm needs a version");
      llvm = args[++at];
    } else if (word.startsWith("--llvm=")) llvm = word.slice("--llvm=".length);
    else if (isOption(word)) options.push(word);
    else if (word === "-mllvm" && next !== undefined && isOption(next)) options.push(args[++at]);
    else if (isThroughFrontEnd(args.slice(at, at + 4))) {
      at += 3;
      options.push(args[at]);
    } else if (takesValue.test(word) && next !== undefined) rest.push(word, args[++at]);
    else rest.push(word);
  }
  return { llvm, options, rest };
}

/** CMake projects spell an option `-Xclang -mllvm -Xclang OPTION`. */
function isThroughFrontEnd([first, second, third, option = ""]: readonly string[]): boolean {
  return first === "-Xclang" && second === "-mllvm" && third === "-Xclang" && isOption(option);
}

/** `HEDRON_OPTIONS`, then the command's own options, which so win. A bad one is reported before anything is built. */
export function withEnvironmentOptions(options: readonly string[]): string[] {
  const inherited = optionsIn(process.env.HEDRON_OPTIONS ?? "");
  valuesOf(inherited, "in HEDRON_OPTIONS: ");
  valuesOf(options);
  return [...inherited, ...options];
}

/** `place` starts the message about a bad option. */
export function valuesOf(options: readonly string[], place = ""): ParsedOptions["options"] {
  try {
    return parseOptions(options).options;
  } catch (error) {
    throw error instanceof OptionError ? new UserError(place + error.message) : error;
  }
}

/** For compilers that run in other folders. */
export function withAbsoluteTuningPath(options: readonly string[]): string[] {
  return options.map((option) => {
    const path = /^--?hedron-tuning=(.+)$/.exec(option)?.[1];
    return path === undefined ? option : `-hedron-tuning=${resolve(path)}`;
  });
}

/** For sources that are given without a build of their own. */
export const defaultFlags: readonly string[] = ["-O3", "-march=native"];

const stopsBeforeLinking = /^(-c|-S|-E|-M|-MM|-r|-fsyntax-only|--analyze|--precompile)$/;

export function links(compilerArgs: readonly string[]): boolean {
  const flags = compilerArgs.filter((word, at) => word !== "-" && !takesValue.test(compilerArgs[at - 1] ?? ""));
  // clang counts a library as an input, and would link where the user only asks a question (`-v`).
  const hasInput = compilerArgs.includes("-") || flags.some((word) => !word.startsWith("-"));
  return hasInput && !flags.some((word) => stopsBeforeLinking.test(word));
}

export function targetsThisMachine(compilerArgs: readonly string[]): boolean {
  return compilerArgs.findLast((word) => /^-m(arch|cpu)=/.test(word))?.endsWith("=native") ?? false;
}
