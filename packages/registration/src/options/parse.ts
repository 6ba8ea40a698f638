import { nearestName } from "@hedron/pass-manager";
import { pollyInternals } from "./polly-internals.ts";
import { type OptionEntry, type Options, optionTable } from "./table.ts";

export { inputOptions, isOneOf, outputOptions } from "./files.ts";

/** An unknown option or a bad value. The message is for the user. */
export class OptionError extends Error {}

export interface ParsedOptions {
  readonly options: Options;
  /** One line for each option that was accepted but changes nothing. */
  readonly notices: readonly string[];
}

const entries: ReadonlyMap<string, OptionEntry<unknown>> = new Map(Object.entries(optionTable));

/** Whether the word is meant for Hedron and not for the compiler. It may still be misspelt. */
export function isOption(word: string): boolean {
  return /^--?(polly($|[-=])|hedron-)/.test(word);
}

/** Reads words of the form `-name` or `-name=value`, with one dash or two. Throws `OptionError`. */
export function parseOptions(words: readonly string[]): ParsedOptions {
  const values = new Map([...entries].map(([name, { initial }]) => [name, initial]));
  const notices = new Map<string, string | undefined>();
  for (const word of words) {
    const [, name, written] = /^--?([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const entry = entries.get(name);
    if (entry === undefined) {
      if (!name?.startsWith("polly-") || !pollyInternals.includes(name.slice("polly-".length)))
        throw unknown(word, name);
      notices.set(name, "it concerns the internals of Polly");
      continue;
    }
    const value = readValue(name, entry, written);
    values.set(name, entry.kind.append ? entry.kind.append(values.get(name) ?? [], value) : value);
    notices.set(name, entry.notice?.(value));
  }
  return {
    options: Object.fromEntries(values) as Options,
    notices: [...notices].flatMap(([name, why]) => (why ? [`-${name} has no effect: ${why}`] : [])),
  };
}

/** The inverse of `parseOptions`: words for the options that differ from their defaults. */
export function wordsOf(options: Options): string[] {
  const textOf = (value: unknown): string => (value instanceof RegExp ? value.source : String(value));
  return Object.entries(options).flatMap(([name, value]) => {
    const entry = entries.get(name);
    if (value === entry?.initial) return [];
    const items: unknown[] = entry?.kind.append && Array.isArray(value) ? value : [value];
    return items.map((item) => (item === true ? `-${name}` : `-${name}=${textOf(item)}`));
  });
}

function readValue(name: string, { kind }: OptionEntry<unknown>, written: string | undefined): NonNullable<unknown> {
  if (written === undefined && kind.placeholder !== "") {
    throw new OptionError(`-${name} needs a value: -${name}=${kind.placeholder}`);
  }
  const result = kind.schema.safeParse(written ?? "true");
  if (!result.success) throw new OptionError(`-${name} takes ${kind.expected}, not '${written}'`);
  return result.data;
}

function unknown(word: string, name: string | undefined): OptionError {
  const nearest = nearestName(name ?? word, entries.keys());
  const quoting = name === undefined ? "; a value with a space needs quotes, as in -hedron-load='my pass.ts'" : "";
  return new OptionError(`unknown option '${word}'${nearest ? `; did you mean '-${nearest}'?` : quoting}`);
}
