/** When `-polly-target=hybrid` goes to the device. The stand-in describes itself as a real card. */
import { beforeAll, expect, test } from "vitest";
import { type Built, build, program } from "./support/builds.ts";
import { observe } from "./support/controls.ts";
import { standInEnvironment } from "./support/cuda.ts";
import { noDriverEnvironment } from "./support/libraries.ts";
import { poclEnvironment } from "./support/pocl.ts";

const source = program("repeated.c");
const hybrid = "-polly-target=hybrid";
const often = ["100", "256"];
let run: Built["run"];

beforeAll(async () => {
  ({ run } = await build(source, [hybrid]));
});

test.each([
  ["one call, which could not pay for the start", ["1", "256"]],
  ["many calls that are too small for the copies", ["2000", "30"]],
])("the driver is not even loaded for %s", async (_, args) => {
  const { calls, result } = await observe(standInEnvironment(), (env) => run(env, ...args));
  expect(calls).toEqual([]);
  expect(result.trace[0].new).toBe(Number(args[0]));
});

test("calls go to the device once they have passed up the time of its start", async () => {
  const { calls, stayed } = (await run(standInEnvironment(), ...often)).device;
  expect(calls).toBeGreaterThan(0);
  expect(stayed).toEqual({ "that was predicted to be faster": 100 - calls });
  expect(calls).toBeLessThan(95);
});

test("without a driver the CPU's versions do all", async () => {
  const { trace, device } = await run(noDriverEnvironment(), ...often);
  expect(trace).toMatchObject([{ new: 100, fallback: 0 }]);
  expect(device.stayed["there is no driver"]).toBeGreaterThan(0);
});

test("the measured choice times both", async () => {
  const measured = await build(source, [hybrid, "-hedron-measure=true"]);
  const { calls, stayed } = (await measured.run(standInEnvironment(), ...often)).device;
  expect(calls).toBeGreaterThan(1);
  expect(stayed).toEqual({ "that was predicted or measured to be faster": 100 - calls });
});

test("a device that is the CPU itself gets nothing", async () => {
  const built = await build(source, [hybrid, "-polly-gpu-arch=spir64"]);
  const { name, calls } = (await built.run(poclEnvironment(), ...often)).device;
  expect(name).toMatch(/cpu/i);
  expect(calls).toBe(0);
});
