import { expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, settings } from "../support/programs.ts";

const path = testProgram("hard-cases.c");

test.each(["forced", "threaded"])("what has broken other optimizers keeps its results, %s", async (setting) => {
  const { trace, remarks, output } = await expectOptimized({ path }, { options: settings[setting] });
  const entered = trace.filter((count) => count.new > 0).map(({ line }) => line);
  expect(linesMarked(path, "runs").filter((line) => !entered.includes(line))).toEqual([]);
  const declined = remarks.filter(({ kind }) => kind === "declined").map(({ line }) => line);
  expect(linesMarked(path, "stays").filter((line) => !declined.includes(line))).toEqual([]);

  const inEachMode = output.split("\n").filter((line) => line.startsWith("thirds"));
  expect(new Set(inEachMode).size, "results of the rounding modes").toBeGreaterThan(2);
  const { message } = remarks.find(({ line }) => line === linesMarked(path, "runs").at(-1));
  expect(message.includes("threaded"), "the nest that rounds has threads").toBe(setting === "threaded");
});
