/** Response files (`@FILE`), in the GNU syntax that clang reads. */
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { bytesOf, textOf } from "../byte-text.ts";

/** Replaces each `@FILE` by its words. One that cannot be read or that includes itself is left for clang to report. */
export function expandResponseFiles(args: readonly string[], enclosing: readonly string[] = []): string[] {
  return args.flatMap((arg) => {
    if (!arg.startsWith("@")) return [arg];
    const path = resolve(arg.slice(1));
    const text = enclosing.includes(path) ? undefined : readIfPossible(bytesOf(arg.slice(1)));
    return text === undefined ? [arg] : expandResponseFiles(splitWords(text), [...enclosing, path]);
  });
}

/** White space separates words, either kind of quote joins them, and a backslash protects the next character. */
export function splitWords(text: string): string[] {
  const words = text.replace(/^\uFEFF/, "").match(/(?:\\.|"(?:\\.|[^"])*"?|'(?:\\.|[^'])*'?|[^ \t\r\n])+/gs) ?? [];
  const withoutEscapes = (part: string): string => part.replace(/\\(.)/gs, "$1");
  return words.map((word) =>
    word.replace(
      /\\(.)|"((?:\\.|[^"])*)"?|'((?:\\.|[^'])*)'?/gs,
      (_, escaped?: string, double?: string, single?: string) => escaped ?? withoutEscapes(double ?? single ?? ""),
    ),
  );
}

export function responseFileText(words: readonly string[]): string {
  return words.map((word) => `"${word.replace(/["\\]/g, "\\$&")}"\n`).join("");
}

function readIfPossible(path: Buffer): string | undefined {
  try {
    // Reading a pipe would leave nothing for the compiler.
    return statSync(path).isFile() ? textOf(readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}
