/** Separates Hedron's arguments from the compiler's, and reads what each kind asks for. */
import { resolve } from "node:path";
import {
  inputOptions,
  isOneOf,
  isOption,
  OptionError,
  type ParsedOptions,
  parseOptions,
} from "@hedron/registration/options";
import { UserError } from "../user-error.ts";
import { takesValue } from "./compiler-command.ts";
import { optionsIn } from "./option-text.ts";

export interface SplitArguments {
  /** The value of `--llvm`. */
  readonly llvm: string | undefined;
  /** `-polly-…` and `-hedron-…`, for `HEDRON_OPTIONS`. */
  readonly options: string[];
  readonly rest: string[];
}

export function splitArguments(args: readonly string[]): SplitArguments {
  let llvm: string | undefined;
  const options: string[] = [];
  const rest: string[] = [];
  for (let at = 0; at < args.length; at++) {
    const [word, next] = [args[at], args.at(at + 1)];
    const forLlvm = wordForLlvm(args, at);
    if (word === "--llvm") {
      if (next === undefined) throw new UserError("--llvm needs a version");
      llvm = args[++at];
    } else if (word.startsWith("--llvm=")) llvm = word.slice("--llvm=".length);
    else if (isOption(word)) options.push(word);
    else if (forLlvm && isOption(forLlvm.word)) {
      // LLVM also takes an option's value from its next word.
      const value = forLlvm.word.includes("=") ? undefined : wordForLlvm(args, forLlvm.last + 1);
      const hasValue = value !== undefined && !/^-\D/.test(value.word);
      options.push(hasValue ? `${forLlvm.word}=${value.word}` : forLlvm.word);
      at = (hasValue ? value : forLlvm).last;
    } else if (takesValue.test(word) && next !== undefined) rest.push(word, args[++at]);
    else rest.push(word);
  }
  return { llvm, options, rest };
}

/** The word that the arguments from `at` to `last` hand to LLVM. CMake projects write `-Xclang -mllvm -Xclang WORD`. */
function wordForLlvm(args: readonly string[], at: number): { word: string; last: number } | undefined {
  if (args.at(at)?.startsWith("-mllvm=")) return { word: args[at].slice("-mllvm=".length), last: at };
  const lead = [["-mllvm"], ["-Xclang", "-mllvm", "-Xclang"]].find(
    (words) => at + words.length < args.length && words.every((word, offset) => word === args[at + offset]),
  );
  return lead && { word: args[at + lead.length], last: at + lead.length };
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

/** For flags that may be used in any folder. */
export function withAbsoluteInputs(options: readonly string[]): string[] {
  const values = valuesOf(options);
  const usualFolder = values["polly-import"] && values["polly-import-jscop-dir"] === ".";
  return [...options, ...(usualFolder ? ["-polly-import-jscop-dir=."] : [])].map((option) =>
    isOneOf(inputOptions, option) ? option.replace(/(?<==).+/s, (path) => resolve(path)) : option,
  );
}

/** For sources that are given without a build of their own. */
export const defaultFlags: readonly string[] = ["-O3", "-march=native"];
