/** Programs that an unsound loop optimizer gets wrong. The comment at the top of each names its trap. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { runPlain, runWithHedron, settings } from "../support/programs.ts";

const folder = testProgram("traps");

/** In these Hedron may stay out of the trap by keeping the original loops. In all others, new code has to run. */
const mayBeDeclined = new Set([
  "early-exit-and-goto.c",
  "exception-from-nest.cpp",
  "many-statements.c",
  "mixed-width-accesses.c",
  "volatile-mirrored-memory.c",
]);

/** A trap's nests stand above its helpers, whose loops fill and hash arrays and so prove nothing. */
function firstHelperLine(path) {
  const lines = readFileSync(path, "utf8").split("\n");
  return 1 + lines.findIndex((line) => /\bstatic .*\b(opaque|next_random|fill|hash)\(/.test(line));
}

test.each(readdirSync(folder))("%s", async (name) => {
  const path = join(folder, name);
  const plain = await runPlain({ path });
  expect(plain.output).not.toBe("");
  for (const [setting, options] of Object.entries(settings)) {
    const { output, trace } = await runWithHedron({ path }, { options });
    expect(output, setting).toBe(plain.output);
    if (setting === "default" || mayBeDeclined.has(name)) continue;
    const entered = trace.filter((count) => count.new > 0 && count.line < firstHelperLine(path));
    expect(entered, `nests that ran new code, ${setting}`).not.toEqual([]);
  }
});
