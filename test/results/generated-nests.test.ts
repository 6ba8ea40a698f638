/** A short slice of `npm run fuzz`, and the cases that it once found. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { judge, judgeProgram } from "../generator/differential.ts";
import { generatedFolder } from "../generator/executables.ts";
import { readFinding } from "../generator/findings.ts";
import { generateNest } from "../generator/nest.ts";

const nestsPerSeed = 8;

const builds = [
  { seed: 1, language: "c", chosen: ["default", "forced", "threaded", "tiled"] },
  { seed: 2, language: "fortran", chosen: ["forced", "threaded"] },
  { seed: 4, language: "c++", chosen: ["tiled"], flags: ["-O2"] },
  { seed: 3, language: "c", chosen: ["forced", "threaded"], options: ["-hedron-verify"] },
];

test.each(builds)("the nests of seed $seed in $language keep their bits and flags", async (build) => {
  const nests = Array.from({ length: nestsPerSeed }, (_, index) => generateNest(build.seed, index, build.language));
  for (const { setting, failures, ranNewCode } of await judge(nests, build.chosen, build)) {
    expect(failures, setting).toEqual([]);
    expect(ranNewCode.size, setting).toBeGreaterThanOrEqual(setting === "default" ? 1 : nestsPerSeed / 2);
  }
});

/** In these the nest is rightly declined by some version of LLVM, or no call could run new code. */
const onlyCompiled = new Set([
  "complex-factor-in-a-loop-that-may-not-run.cpp",
  "complex-value-passing-by-the-nest.cpp",
  "equal-complex-products.cpp",
  "product-folded-into-a-phi-beside-the-nest.cpp",
]);

test.each(readdirSync(generatedFolder).filter((name) => !name.endsWith(".h")))("%s", async (name) => {
  const { program, flags, options } = readFinding(readFileSync(join(generatedFolder, name), "utf8"));
  const [{ failures, ranNewCode }] = await judgeProgram(program, ["default"], { flags, options });
  expect(failures).toEqual([]);
  if (!onlyCompiled.has(name)) expect(ranNewCode.size).toBe(1);
});
