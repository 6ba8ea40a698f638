/** The compiles that `explain` repeats: of the files that it is given, or from a compilation database. */
import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { isOneOf, outputOptions } from "@hedron/registration/options";
import * as z from "zod/mini";
import { defaultFlags, splitArguments } from "../driver/arguments.ts";
import { withOpenEnd } from "../driver/compiler-command.ts";
import { optionsIn } from "../driver/option-text.ts";
import { expandResponseFiles, splitWords } from "../driver/response-files.ts";
import { readInput } from "../files.ts";
import { optionsOfAlias } from "../toolchain/plugin-alias.ts";
import { causeOf, UserError } from "../user-error.ts";
import { withoutOutputs } from "./side-outputs.ts";

export interface Compilation {
  readonly directory: string;
  readonly source: string;
  /** Without the compiler, the source, and all that names an output. */
  readonly flags: readonly string[];
  /** The optimizer's options among the command's arguments. */
  readonly options: readonly string[];
}

const database = z.array(
  z.union([
    z.object({ directory: z.string(), file: z.string(), arguments: z.array(z.string()) }),
    z.object({ directory: z.string(), file: z.string(), command: z.string() }),
  ]),
);

export function compilationsOf(path: string): Compilation[] {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, "compile_commands.json") : path;
  const text = readInput(file);
  if (/\.(s|asm|h|hh|hpp|hxx)$/i.test(file))
    throw new UserError(`cannot explain ${file}: a header or assembly text has no compiled loops; name a source file`);
  if (!file.endsWith(".json")) return [{ directory: process.cwd(), source: file, flags: defaultFlags, options: [] }];
  return parseDatabase(file, text)
    .filter((entry) => !/\.(s|asm)$/i.test(entry.file))
    .map((entry) => {
      const directory = resolve(dirname(file), entry.directory);
      const words = "arguments" in entry ? entry.arguments : splitWords(entry.command);
      // The compiler may be several words, as in `ccache hedron cc`.
      const first = words.findIndex((word) => /^[-@]/.test(word) || basename(word) === basename(entry.file));
      const inPlace = words
        .slice(first)
        .map((word) => (word[0] === "@" ? `@${resolve(directory, word.slice(1))}` : word));
      const { options, rest } = splitArguments(expandResponseFiles(inPlace));
      const isSource = (word: string): boolean => resolve(directory, word) === resolve(directory, entry.file);
      const flags = withoutOutputs(withOpenEnd(rest)).filter((word) => !isSource(word) && !loadsHedron.test(word));
      const all = [...optionsOfPlugins(rest, directory), ...options];
      return { directory, source: entry.file, flags, options: all.filter((word) => !isOneOf(outputOptions, word)) };
    });
}

/** A plugin that the command loads already would be loaded twice. Under a name from `hedron flags` it has options. */
const loadsHedron = /^-fpass-plugin=(.*bridge-\d+-[\w-]+\.so)$/;

function optionsOfPlugins(words: readonly string[], directory: string): string[] {
  const plugins = words.flatMap((word) => loadsHedron.exec(word)?.[1] ?? []);
  return plugins.flatMap((plugin) => optionsIn(optionsOfAlias(resolve(directory, plugin))));
}

function parseDatabase(file: string, text: string): z.infer<typeof database> {
  const failure = (cause: string): UserError => new UserError(`${file} is not a compilation database: ${cause}`);
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw failure(causeOf(error));
  }
  const { data } = database.safeParse(json);
  if (data) return data;
  throw failure("it must list entries that have 'directory', 'file', and 'command' or 'arguments'");
}
