/** Whatever keeps a call from the device, the CPU does it on untouched data. */
import { beforeAll, describe, expect, test } from "vitest";
import { type Built, build, program, runProgram } from "./support/builds.ts";
import { observe } from "./support/controls.ts";
import { standInEnvironment } from "./support/cuda.ts";
import { devices } from "./support/devices.ts";
import { noDriverEnvironment } from "./support/libraries.ts";
import { shimEnvironment } from "./support/opencl-shim.ts";

const source = program("circumstances.c");

describe.each([
  ["cuda", standInEnvironment, 15, { name: "cuInit", status: 100 }],
  ["opencl", shimEnvironment, 15, { name: "clGetPlatformIDs", status: -1001 }],
])("with %s", (name, environment, functionCount, noDevice) => {
  let run: Built["run"];
  beforeAll(async () => {
    ({ run } = await build(source, devices[name].options));
  });

  test("each call of the driver may fail", async () => {
    const { calls, result } = await observe(environment(), run);
    expect(result.device.calls).toBe(2);
    const functions = [...new Set(calls.map((call) => call.name))];
    expect(functions).toHaveLength(functionCount);
    for (const failing of functions) {
      const count = calls.filter((call) => call.name === failing).length;
      for (const nth of new Set([1, Math.ceil(count / 2), count])) {
        const seen = await observe(environment({ fail: [{ name: failing, nth }] }), run);
        const subject = `call ${nth} of ${failing}`;
        expect(
          seen.calls.filter(({ planted }) => planted),
          subject,
        ).toHaveLength(1);
        expect(seen.errors, subject).toEqual([]);
        // A query may fail without consequence.
        if (!/^clGetDevice/.test(failing)) expect(seen.result.device.calls, subject).toBeLessThan(2);
        if (!/Free|ReleaseMem|Pop/.test(failing))
          expect(seen.remains, subject).toEqual({ allocations: 0, bytes: 0, contexts: 0 });
      }
    }
  });

  test.each([
    ["no driver", () => noDriverEnvironment(), "there is no driver"],
    ["no device", () => environment({ fail: [noDevice] }), "the driver has no device"],
    ["too little memory", () => environment({ memory: 200_000 }), "there was too little memory"],
  ])("%s", async (_, variables, reason) => {
    expect((await run(variables())).device).toMatchObject({ calls: 0, stayed: { [reason]: 2 } });
  });

  const otherModes = "the program has changed the rounding mode, flushes to zero or traps";
  test.each([
    ["upward", otherModes],
    ["flushing", otherModes],
    ["trapping", otherModes],
    ["negative", "a square root had to set errno"],
    ["unmapped", "cells that data may or may not select could not be read"],
  ])("%s", async (circumstance, reason) => {
    expect((await run(environment(), circumstance)).device).toMatchObject({ calls: 0, stayed: { [reason]: 2 } });
  });

  test("arrays that overlap", async () => {
    const { trace, messages } = await run(environment(), "overlapping");
    expect(trace).toMatchObject([{ new: 0, fallback: 2 }]);
    expect(messages).toMatch(
      /2 (failed the test that .* do not overlap|stayed on the CPU, since a test of the guard failed)/,
    );
  });

  test("the program keeps its signals", async () => {
    const { device, output } = await run(environment(), "signalled");
    expect([device.calls, output]).toEqual([2, expect.stringContaining("took 15")]);
  });

  test("a call at exit stays on the CPU", async () => {
    expect((await run(environment(), "exiting")).device).toMatchObject({
      calls: 2,
      stayed: { "the program was ending": 1 },
    });
  });

  test("so do those of a library's constructor, and its later ones do not", async () => {
    const library = await build(source, devices[name].options, ["-shared", "-fPIC", "-DAS_LIBRARY"]);
    const loader = await build(program("loader.c"), []);
    const [expected, actual] = await Promise.all(
      [library.plainPath, library.path].map((path) => runProgram(loader.path, environment(), [path])),
    );
    expect(actual.output).toBe(expected.output);
    expect(actual.device).toMatchObject({ calls: 2, stayed: { "a library was being loaded": 2 } });
  });

  test("a forked child stays on the CPU, and its parent goes on", async () => {
    const { trace, device } = await run(environment(), "forking");
    expect(trace.map(({ onDevice }) => onDevice)).toEqual([1, 2]);
    expect(device.stayed).toEqual({ "the process is a forked child": 1 });
  });

  test("threads take turns or stay on the CPU", async () => {
    const { calls, stayed } = (await run(environment(), "threads")).device;
    expect(calls).toBeGreaterThan(2);
    expect(calls + (stayed["another thread had the device"] ?? 0)).toBe(6);
  });
});

test("a static program links without a flag, and stays on the CPU", async () => {
  const { run } = await build(source, devices.cuda.options, ["-static"]);
  expect((await run(standInEnvironment())).device.stayed).toEqual({ "there is no driver": 2 });
});

test("cells that lie far apart are not worth their box", async () => {
  const { run } = await build(program("far-apart.c"), devices.cuda.options);
  expect((await run(standInEnvironment(), "1000")).device.calls).toBe(1);
  expect((await run(standInEnvironment(), "30000000")).device).toMatchObject({
    calls: 0,
    stayed: { "its cells lay too far apart to be copied": 1 },
  });
});
