/** Nests of each kind give the plain build's bits on both kinds of device. */
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { judge } from "../generator/differential.ts";
import { generateNest } from "../generator/nest.ts";
import { build, program } from "./support/builds.ts";
import { observe } from "./support/controls.ts";
import { standInEnvironment } from "./support/cuda.ts";
import { devices } from "./support/devices.ts";
import { assemble } from "./support/ptxas.ts";

const names = readdirSync(program("nests"));

/** For each function that is marked, whether a nest in it ran on the device. */
function onDevice(source, trace) {
  const starts = readFileSync(source, "utf8")
    .split("\n")
    .flatMap((line, at) => (/\bNEST\b/.test(line) ? at + 1 : []));
  expect(starts).not.toEqual([]);
  const isIn = (line, at) => line >= starts[at] && line < (starts[at + 1] ?? Infinity);
  return starts.map((start, at) => [start, trace.some(({ line, onDevice }) => onDevice && isIn(line, at))]);
}

describe.each(Object.entries(devices))("on %s", (_, { options, environment }) => {
  test.each(names)("%s", async (name) => {
    const source = program(`nests/${name}`);
    const { trace } = await (await build(source, options)).run(environment());
    expect(onDevice(source, trace).filter(([, ran]) => !ran)).toEqual([]);
  });

  test("-hedron-verify compares the device's results, and passes", async () => {
    const { device, messages } = await (await build(program("nests/sweeps.c"), [...options, "-hedron-verify"])).run(
      environment(),
    );
    expect(device.calls).toBe(4);
    expect(messages).not.toContain("original loops");
  });

  test("generated nests", async () => {
    const nests = Array.from({ length: 12 }, (_, at) => generateNest(18, at, "c"));
    const before = { ...process.env };
    Object.assign(process.env, environment());
    const [verdict] = await judge(nests, ["forced"], { options }).finally(() =>
      Object.assign(process, { env: before }),
    );
    expect(verdict.failures).toEqual([]);
    expect(verdict.ranOnDevice.size).toBeGreaterThanOrEqual(8);
  });
});

test.each(names)("the PTX of %s passes ptxas without spills, and leaves nothing behind", async (name) => {
  const { run } = await build(program(`nests/${name}`), devices.cuda.options);
  const { ptx, errors, remains } = await observe(standInEnvironment(), run);
  expect(errors).toEqual([]);
  expect(remains).toEqual({ allocations: 0, bytes: 0, contexts: 0 });
  expect(ptx).not.toEqual([]);
  for (const module of ptx) expect((await assemble(module)).filter(({ spillBytes }) => spillBytes > 0)).toEqual([]);
});
