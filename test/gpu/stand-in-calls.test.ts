/** The stand-in's side of the driver's interface, and its controls. */
import { expect, test } from "vitest";
import { llvmVersion } from "../support/environment.ts";
import { bytesOf, kernelIr, ptxOf, runOnStandIn } from "./support/small-kernels.ts";

const copy = `%from = getelementptr i32, ptr %in, i32 %t
  %to = getelementptr i32, ptr %out, i32 %t
  %x = load i32, ptr %from
  store i32 %x, ptr %to`;
const ptx = ptxOf(kernelIr(copy), llvmVersion);
const input = Int32Array.of(1, 2, 3, 4, 5, 6, 7, 8);
const run = (changes = {}) => runOnStandIn(ptx, { input, outputBytes: 32, grid: [1, 2, 3], block: [8], ...changes });

test("the log has the calls with their sizes, and the module is kept", async () => {
  const { result, calls, errors, remains, ptx: kept } = await run();
  expect(result.stdout).toEqual(bytesOf(input));
  expect(calls.filter(({ name }) => /Memcpy|Launch/.test(name))).toMatchObject([
    { name: "cuMemcpyHtoD_v2", bytes: 8 },
    { name: "cuMemcpyHtoD_v2", bytes: 24 },
    { name: "cuLaunchKernel", kernel: "kernel", grid: [1, 2, 3], block: [8, 1, 1], status: 0, planted: false },
    { name: "cuMemcpyDtoH_v2", bytes: 8 },
    { name: "cuMemcpyDtoH_v2", bytes: 24 },
  ]);
  expect({ errors, remains, kept }).toEqual({
    errors: [],
    remains: { allocations: 0, bytes: 0, contexts: 0 },
    kept: [ptx],
  });
});

test("each call can be made to fail", async () => {
  const names = (await run()).calls.map(({ name }) => name);
  expect(new Set(names).size).toBe(17);
  for (const [at, name] of names.entries()) {
    const nth = names.slice(0, at + 1).filter((other) => other === name).length;
    const { calls, result } = await run({ fail: [{ name, nth }] });
    expect(calls.slice(at)).toMatchObject([{ name, status: 999, planted: true }]);
    expect(result.stderr).toBe(`${name} failed with 999\n`);
  }
});

test("several failures may be planted, each with its status", async () => {
  const { result } = await run({
    fail: [
      { name: "cuInit", nth: 2 },
      { name: "cuDeviceGet", status: 100 },
    ],
  });
  expect(result.stderr).toBe("cuDeviceGet failed with 100\n");
});

test("memory can be capped, and the log tells what remains", async () => {
  expect((await run({ memory: 64 })).result.status).toBe(0);
  const { result, remains } = await run({ memory: 63 });
  expect(result.stderr).toBe("cuMemAlloc_v2 failed with 2\n");
  expect(remains).toEqual({ allocations: 1, bytes: 32, contexts: 1 });
});

test("the device describes itself, and a call changes errno", async () => {
  const { result } = await run({ misuse: "describe", memory: 1000 });
  expect(String(result.stdout)).toBe("1 Hedron stand-in, 1000 bytes, major 7, errno set");
});

test.each([
  ["no-init", /before cuInit\ncuDeviceGetCount failed with 3/],
  ["fork", /^cuDeviceGetCount failed with 3/],
  ["no-context", /without a current context\ncuModuleLoadData failed with 201/],
  ["long-copy", /copy of 25 bytes at offset 8 of allocation 0, which has 32 bytes\ncuMemcpyHtoD_v2 failed with 1/],
  ["early-free", /which has 0 bytes\ncuCtxSynchronize failed with 700/],
  ["inner-free", /illegal free at offset 8.*\ncuMemFree_v2 failed with 1/],
  ["host-pointer", /no address of the device\ncuCtxSynchronize failed with 700/],
])("%s is an error", async (misuse, message) => {
  expect((await run({ misuse })).result.stderr).toMatch(message);
});

test.each([{ grid: [0] }, { grid: [1, 65536] }, { grid: [1, 1, 65536] }, { block: [8, 129] }, { block: [1, 1, 65] }])(
  "a launch with %j is refused",
  async (shape) => {
    expect((await run(shape)).result.stderr).toMatch(/cannot have a grid .*\ncuLaunchKernel failed with 1/);
  },
);

test.each([{ grid: [65536] }, { grid: [1, 65535] }, { block: [8, 2, 64] }])("a launch with %j runs", async (shape) => {
  expect((await run(shape)).result.stdout).toEqual(bytesOf(input));
});
