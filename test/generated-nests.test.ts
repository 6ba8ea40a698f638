/** A short slice of `npm run fuzz`, and the cases that it once found. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { fuzzSettings, judge } from "./generator/differential.ts";
import { generatedFolder } from "./generator/executables.ts";
import { generateNest } from "./generator/nest.ts";
import { expectOptimized } from "./support/programs.ts";

const nestsPerSeed = 8;

const builds = [
  { seed: 1, chosen: ["default", "forced", "threaded", "tiled"], options: [] },
  { seed: 2, chosen: ["default", "forced", "threaded", "tiled"], options: [] },
  { seed: 3, chosen: ["forced", "threaded"], options: ["-hedron-verify"], unjudged: "new flag" },
];

test.each(builds)("the nests of seed $seed keep their bits", async ({ seed, chosen, options, unjudged }) => {
  const nests = Array.from({ length: nestsPerSeed }, (_, index) => generateNest(seed, index));
  for (const { setting, failures, ranNewCode } of await judge(nests, chosen, { options })) {
    expect(
      failures.filter(({ kind }) => kind !== unjudged),
      setting,
    ).toEqual([]);
    expect(ranNewCode.size, setting).toBeGreaterThanOrEqual(setting === "default" ? 1 : nestsPerSeed / 2);
  }
});

describe.each(readdirSync(generatedFolder).filter((name) => name.endsWith(".c")))("%s", (name) => {
  test.each(["forced", "threaded", "tiled"])("%s", async (setting) => {
    await expectOptimized({ path: join(generatedFolder, name) }, { options: fuzzSettings[setting] });
  });
});
