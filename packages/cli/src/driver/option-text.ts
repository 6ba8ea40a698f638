/**
 * The text of `HEDRON_OPTIONS`, which the bridge reads by the same rule. White space separates words. A value may stand
 * in either kind of quotes, from right after the first `=` to the first such quote that ends a word. Backslashes and
 * other quotes are ordinary characters, as regular expressions need.
 */
import { UserError } from "../user-error.ts";

export function optionsIn(text: string): string[] {
  const words = text.matchAll(/([^= \t-\r]*=)(['"])(.*?)\2(?![^ \t-\r])|[^ \t-\r]+/gs);
  return [...words].map(([word, name, quote, value]) => (quote ? name + value : word));
}

export function optionsText(options: readonly string[]): string {
  return options.map(quotedIfNeeded).join(" ");
}

function quotedIfNeeded(option: string): string {
  const [, name, value] = /^([^=]*=)(.*)$/s.exec(option) ?? [];
  if (value === undefined || !/^['"]|[ \t-\r]/.test(value)) return option;
  const written = ["'", '"'].map((quote) => name + quote + value + quote).find((text) => optionsIn(text)[0] === option);
  if (written === undefined) throw new UserError(`'${option}' has both kinds of quote before spaces; rename the file`);
  return written;
}
