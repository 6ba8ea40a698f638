/** What the commands say of a device. */
import { readFileSync } from "node:fs";
import { capture } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { inCheckout } from "../support/paths.ts";
import { program } from "./support/builds.ts";
import { standInEnvironment } from "./support/cuda.ts";
import { noDriverEnvironment } from "./support/libraries.ts";
import { poclEnvironment } from "./support/pocl.ts";

const files = {
  "nests.h": readFileSync(program("nests.h"), "utf8"),
  "p.c": readFileSync(program("repeated.c"), "utf8"),
};
const onGpu = ["p.c", "-polly-target=gpu", "--args", "3 64"];

test("doctor tries each driver", () =>
  inFolder({}, async ({ hedron }) => {
    const withCuda = await hedron(["doctor"], { env: standInEnvironment() });
    expect(withCuda.stdout).toMatch(/ok +CUDA +a test nest ran correctly on Hedron stand-in/);
    expect(withCuda.stdout).toMatch(/optional +OpenCL +nests stay on the CPU, since there is no driver/);
    const withPocl = await hedron(["doctor"], { env: poclEnvironment() });
    expect(withPocl.stdout).toMatch(/ok +OpenCL +a test nest ran correctly on \S/);
    expect([withCuda.status, withPocl.status]).toEqual([0, 0]);
  }));

test("bench says where the calls ran", () =>
  inFolder(files, async ({ hedron }) => {
    const bench = async (env) => (await hedron(["bench", ...onGpu, "--rounds", "2"], { env })).stdout;
    const onDevice = await bench(standInEnvironment());
    expect(onDevice).toContain("outputs match");
    expect(onDevice).toContain("3 calls ran on Hedron stand-in, and moved 196,608 bytes to it and 98,304 bytes back.");
    expect(await bench(noDriverEnvironment())).toMatch(
      /No call ran on a device.\n +3 calls stayed on the CPU, since there is no driver/,
    );
  }));

test("profile says where each nest ran, why, and what it moved", () =>
  inFolder(files, async ({ hedron }) => {
    const profile = async (env) => (await hedron(["profile", ...onGpu.with(3, "10 256")], { env })).stdout;
    expect(await profile(standInEnvironment())).toContain(
      "10 calls went to the device, each moving 1,048,576 bytes to it and 524,288 bytes back",
    );
    expect(await profile(noDriverEnvironment())).toContain("10 calls stayed on the CPU, since there is no driver");
  }));

test("the benchmarks give the times of the kernels and of the whole call", async () => {
  const args = ["tsx", inCheckout("benchmarks/run.ts"), "gpu", "unsharp-mask", "--rounds", "2"];
  const { status, stdout, stderr } = await capture("npx", args, { env: standInEnvironment() });
  expect(status, stderr).toBe(0);
  expect(`${stdout}`).toMatch(/\| unsharp-mask \| [\d.]+ \| [\d.]+ \| [\d.]+ \| [\d.]+ \| +\| same \|/);
  expect(`${stdout}`).toMatch(/The device is Hedron stand-in.\ncuBLAS did not run/);
});
