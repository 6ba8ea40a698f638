/** The traps are as clean under MemorySanitizer and ThreadSanitizer as their plain builds. flang has neither. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { runWithHedron, settings } from "../support/programs.ts";

const folder = testProgram("traps");
const programs = readdirSync(folder).filter((name) => /\.c(pp)?$/.test(name));

test.each(programs.flatMap((name) => ["memory", "thread"].map((sanitizer) => [name, sanitizer])))(
  "%s, -fsanitize=%s",
  async (name, sanitizer) => {
    const flags = [`-fsanitize=${sanitizer}`, "-march=native"];
    const { messages, trace } = await runWithHedron({ path: join(folder, name) }, { options: settings.forced, flags });
    expect(messages).not.toContain("Sanitizer");
    expect(trace.some((count) => count.new > 0)).toBe(true);
  },
);
