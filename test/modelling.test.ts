import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { expectOptimized, settings } from "./support/programs.ts";

test.each(["modelling.c", "modelling.cpp"])(
  "%s keeps its results, and a false assumption takes the original loops",
  async (file) => {
    const path = fileURLToPath(new URL(`programs/${file}`, import.meta.url));
    const { trace } = await expectOptimized({ path }, { options: settings.forced });
    const marked = readFileSync(path, "utf8")
      .split("\n")
      .flatMap((text, index) => {
        const [, versions] = /\/\/ (new|both)$/.exec(text) ?? [];
        return versions ? { line: index + 1, versions } : [];
      });
    const ran = marked.map(({ line }) => {
      const [isNew, isOriginal] = (["new", "fallback"] as const).map((version) =>
        trace.some((count) => count.line === line && count[version] > 0),
      );
      return { line, versions: isNew ? (isOriginal ? "both" : "new") : "original" };
    });
    expect(ran).toEqual(marked);
  },
  600_000,
);
