/** Writes nests as a program that prints one line, with a hash of all its arrays, for each call of each nest. */
import { cFamily } from "./c/program.ts";
import { fortran } from "./fortran/program.ts";
import type { Language, Nest } from "./nest.ts";
import { storageOf } from "./storage.ts";

export interface Program {
  readonly language: Language;
  readonly text: string;
  /** The name of the nest that a line belongs to. */
  nestAt(line: number): string | undefined;
}

/** All the nests are in one language. */
export function printProgram(nests: readonly Nest[]): Program {
  const [{ language }] = nests;
  const dialect = language === "fortran" ? fortran : cFamily;
  const stored = nests.map((nest) => [nest, storageOf(nest)] as const);
  const lines: { text: string; nest?: string }[] = [
    ...dialect.opening(stored).map((text) => ({ text })),
    ...stored.flatMap(([nest, storage]) =>
      ["", ...dialect.nest(nest, storage)].map((text) => ({ text, nest: nest.name })),
    ),
  ];
  const text = [...lines.map((line) => line.text), "", ...dialect.closing(stored), ""].join("\n");
  return { language, text, nestAt: (line) => lines[line - 1]?.nest };
}
