import { expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, settings } from "../support/programs.ts";

const path = testProgram("working-copies.c");

test.each([
  ["alone, and writes no other cell", [...settings.forced, "-hedron-verify"]],
  ["on threads", settings.threaded],
])(
  "a nest in a buffer of another layout keeps its bits %s",
  async (_, options) => {
    const { remarks, trace } = await expectOptimized(
      { path },
      { options: [...options, "-hedron-caches=32768,524288,1048576"] },
    );
    const lines = linesMarked(path, "copied");
    const copied = remarks.filter(({ message }) => message.includes("blocked through buffers")).map(({ line }) => line);
    expect(copied).toEqual(lines);
    for (const line of lines)
      expect(trace).toContainEqual(expect.objectContaining({ line, new: line === lines[0] ? 7 : 6, fallback: 0 }));
  },
  600_000,
);
