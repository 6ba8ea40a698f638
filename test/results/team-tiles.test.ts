import { expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized } from "../support/programs.ts";

test("nests that are cut into pieces for a team keep their bits", async () => {
  const path = testProgram("team-tiles.c");
  const { remarks, trace } = await expectOptimized(
    { path },
    { flags: [process.arch === "x64" ? "-march=haswell" : "-mcpu=neoverse-n1"], options: ["-polly-parallel"] },
  );
  const nests = linesMarked(path, "threaded");
  expect(remarks.filter(({ message }) => /tiled.*threaded/.test(message)).map(({ line }) => line)).toEqual(nests);
  const entered = trace.filter((count) => count.new >= 2).map(({ line }) => line);
  expect(new Set(entered)).toEqual(new Set(nests));
});
