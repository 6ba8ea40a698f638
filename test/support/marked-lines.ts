/** Test programs mark the lines that tests speak of with a comment at their end. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** The numbers of the lines that end in `// mark`. */
export function linesMarked(path: string, mark: string): number[] {
  const lines = readFileSync(path, "utf8")
    .split("\n")
    .flatMap((line, index) => (line.endsWith(`// ${mark}`) ? index + 1 : []));
  assert(lines.length > 0, `no line of ${path} is marked '${mark}'`);
  return lines;
}
