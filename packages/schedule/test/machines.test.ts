import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { machineFile } from "../src/cpu/machine.ts";
import { machineFiles } from "../src/cpu/machines/index.ts";
import { cachesOf, rateNames, ratesOf } from "../src/index.ts";

test("each data file is listed and valid", () => {
  const files = readdirSync(new URL("../src/cpu/machines", import.meta.url)).filter((name) => name.endsWith(".json"));
  expect(Object.values(machineFiles).map((file) => machineFile.parse(file))).toHaveLength(files.length);
});

test.each([{ cacheKiB: [32, 256] }, { rates: { lode: 1 } }, { rates: { load: 0 } }, { cores: 2 }])(
  "a file with %j is refused",
  (change) => {
    expect(machineFile.safeParse({ ...machineFiles.zen3, ...change }).success).toBe(false);
  },
);

test("an unknown CPU gets the generic file, which has every rate and no other", () => {
  expect(Object.keys(ratesOf("unheard-of")).sort()).toEqual(rateNames.toSorted());
  expect(cachesOf("unheard-of")).toEqual([32 << 10, 256 << 10, 8 << 20]);
  expect(cachesOf("znver3")).toEqual([32 << 10, 512 << 10, 32 << 20]);
});
