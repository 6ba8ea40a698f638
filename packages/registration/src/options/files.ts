/** Which options read or write files. Build caches, and commands that repeat a compile, must know. */
import type { OptionName } from "./table.ts";

/** The value of each is a file or a folder that the compile reads. */
export const inputOptions: readonly OptionName[] = ["hedron-tuning", "hedron-load", "polly-import-jscop-dir"];

/** Each makes the compile write files besides its output. */
export const outputOptions: readonly OptionName[] = [
  "hedron-tuning-log",
  "hedron-profile",
  "polly-export",
  "polly-dump-before",
  "polly-dump-after",
  "polly-dump-before-file",
  "polly-dump-after-file",
  "polly-dot",
  "polly-dot-only",
  "polly-show",
  "polly-show-only",
  "polly-view-cfg",
];

export function isOneOf(names: readonly OptionName[], word: string): boolean {
  const written = /^--?([^=]*)/.exec(word)?.[1];
  return names.some((name) => name === written);
}
