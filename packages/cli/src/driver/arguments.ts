/** Separates Hedron's arguments from the compiler's, and works out what Hedron adds to a compile. */
import { dirname, resolve } from "node:path";
import { isOption, OptionError, parseOptions } from "@hedron/registration/options";
import { UserError } from "../user-error.ts";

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
  const takeOption = (option: string): void => {
    // Spaces separate the words of HEDRON_OPTIONS, so a value with one must travel as LLVM's own option.
    if (/\s/.test(option)) rest.push("-mllvm", option);
    else options.push(option);
  };
  for (let at = 0; at < args.length; at++) {
    const [word, next] = [args[at], args.at(at + 1)];
    if (word === "--llvm") {
      if (next === undefined) throw new UserError("--llvm needs a version");
      llvm = args[++at];
    } else if (word.startsWith("--llvm=")) llvm = word.slice("--llvm=".length);
    else if (isOption(word)) takeOption(word);
    else if (word === "-mllvm" && next !== undefined && isOption(next)) takeOption(args[++at]);
    else if (takesValue.test(word) && next !== undefined) rest.push(word, args[++at]);
    else rest.push(word);
  }
  return { llvm, options, rest };
}

/** `HEDRON_OPTIONS`, then the command's own options, which so win. A bad one is reported before anything is built. */
export function withEnvironmentOptions(options: readonly string[]): string[] {
  const inherited = (process.env.HEDRON_OPTIONS ?? "").split(/\s+/).filter((word) => word !== "");
  checkOptions(inherited, "in HEDRON_OPTIONS: ");
  checkOptions(options, "");
  return [...inherited, ...options];
}

function checkOptions(options: readonly string[], place: string): void {
  try {
    parseOptions(options);
  } catch (error) {
    throw error instanceof OptionError ? new UserError(place + error.message) : error;
  }
}

/** For compilers that run in other folders. A path with a space would not survive `HEDRON_OPTIONS`. */
export function withAbsoluteTuningPath(options: readonly string[]): string[] {
  return options.map((option) => {
    const path = /^--?hedron-tuning=(.+)$/.exec(option)?.[1];
    return path === undefined || /\s/.test(resolve(path)) ? option : `-hedron-tuning=${resolve(path)}`;
  });
}

const stopsBeforeLinking = /^(-c|-S|-E|-M|-MM|-r|-fsyntax-only|--analyze|--precompile)$/;
const bringsOpenMpRuntime = /^(-fopenmp(=.*)?|-l(gomp|omp|iomp5)|(.*[/:])?lib(gomp|omp|iomp5)\.(a|so[.\d]*))$/;
const bringsLibomp = /^(-fopenmp(=lib(omp|iomp5))?|-l(omp|iomp5)|(.*[/:])?lib(omp|iomp5)\.(a|so[.\d]*))$/;

export function isSwitchedOn(options: readonly string[], name: string): boolean {
  const last = options.findLast((option) => option.replace(/^--?|=.*/g, "") === name);
  return last !== undefined && !/=(false|0)$/i.test(last);
}

export function links(compilerArgs: readonly string[]): boolean {
  const flags = compilerArgs.filter((word, at) => word !== "-" && !takesValue.test(compilerArgs[at - 1] ?? ""));
  // clang counts a library as an input, and would link where the user only asks a question (`-v`).
  const hasInput = compilerArgs.includes("-") || flags.some((word) => !word.startsWith("-"));
  return hasInput && !flags.some((word) => stopsBeforeLinking.test(word));
}

export function wantsLibomp(options: readonly string[]): boolean {
  const backend = options.findLast((option) => /^--?polly-omp-backend=/.test(option));
  return isSwitchedOn(options, "polly-parallel") && backend?.endsWith("=LLVM") === true;
}

/**
 * Threaded nests call the GNU OpenMP interface, which libomp has too, or else need the file `libomp`.
 * Two runtimes in one program would compete.
 */
export function runtimeLibraries(
  compilerArgs: readonly string[],
  options: readonly string[],
  libomp?: string,
): string[] {
  if (!isSwitchedOn(options, "polly-parallel") || !links(compilerArgs)) return [];
  const words = compilerArgs.map((word, at) => (compilerArgs[at - 1] === "-l" ? `-l${word}` : word));
  if (words.some((word) => (libomp ? bringsLibomp : bringsOpenMpRuntime).test(word))) return [];
  return libomp ? [`-Wl,${libomp},-rpath,${dirname(libomp)}`] : ["-lgomp"];
}

export function targetsThisMachine(compilerArgs: readonly string[]): boolean {
  return compilerArgs.findLast((word) => /^-m(arch|cpu)=/.test(word))?.endsWith("=native") ?? false;
}
