import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { capture, findToolchain, requireTool } from "@hedron/cli";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inCheckout } from "../support/paths.ts";
import { observe } from "./support/controls.ts";
import { noDriverEnvironment } from "./support/libraries.ts";
import { shimEnvironment } from "./support/opencl-shim.ts";
import { openClHeaders, poclEnvironment } from "./support/pocl.ts";

const folder = mkdtempSync(join(tmpdir(), "hedron-"));
const success = "1 platform, CPU, 64 right\n";

beforeAll(() => {
  const toolchain = findToolchain("22");
  const [host, kernel] = ["opencl-host.c", "triple.ll"].map((name) => inCheckout(`test/gpu/programs/${name}`));
  execFileSync(requireTool(toolchain, "clang"), ["-I", openClHeaders, host, "-o", "host"], { cwd: folder });
  const args = ["-mtriple=spirv64-unknown-unknown", "-filetype=obj", kernel, "-o", "triple.spv"];
  execFileSync(join(toolchain.prefix, "bin/llc"), args, { cwd: folder });
});

afterAll(() => rmSync(folder, { recursive: true }));

async function runHost(env) {
  const { stdout, stderr } = await capture("./host", ["triple.spv"], { cwd: folder, env });
  return stdout + stderr;
}

test("PoCL is the only platform, and links and runs a kernel that it has not seen", async () => {
  const POCL_CACHE_DIR = join(folder, "cache");
  expect(await runHost({ ...poclEnvironment(), POCL_CACHE_DIR })).toBe(success);
  expect(readdirSync(POCL_CACHE_DIR, { recursive: true }).join()).toContain("triple.so");
});

test("the environment without drivers hides one that comes later on the search path", async () => {
  const pocl = poclEnvironment();
  const LD_LIBRARY_PATH = `${noDriverEnvironment().LD_LIBRARY_PATH}:${pocl.LD_LIBRARY_PATH}`;
  expect(await runHost({ ...pocl, LD_LIBRARY_PATH })).toBe("no driver\n");
});

test("the shim passes calls on, logs them and keeps the module", async () => {
  const { result, calls, remains, spirv } = await observe(shimEnvironment(), runHost);
  expect(result).toBe(success);
  expect(calls.filter(({ name }) => name.includes("Enqueue"))).toMatchObject([
    { name: "clEnqueueWriteBuffer", bytes: 512 },
    { name: "clEnqueueNDRangeKernel", kernel: "triple", grid: [4, 1, 1], block: [16, 1, 1] },
    { name: "clEnqueueReadBuffer", bytes: 512 },
  ]);
  expect(remains).toEqual({ allocations: 0, bytes: 0, contexts: 0 });
  expect(spirv).toEqual([readFileSync(join(folder, "triple.spv"))]);
});

test("the shim can fail each call", async () => {
  const { calls } = await observe(shimEnvironment(), runHost);
  expect(calls).toHaveLength(17);
  for (const { name } of calls) {
    expect(await runHost(shimEnvironment({ fail: [{ name }] }))).toBe(`${name} failed with -5\n`);
  }
  expect(await runHost(shimEnvironment({ fail: [{ name: "clFinish", nth: 2 }] }))).toBe(success);
});

test("the shim caps memory, and tells what remains", async () => {
  expect(await runHost(shimEnvironment({ memory: 511 }))).toBe("clCreateBuffer failed with -4\n");
  const { remains } = await observe(shimEnvironment({ memory: 512, fail: [{ name: "clFinish" }] }), runHost);
  expect(remains).toEqual({ allocations: 1, bytes: 512, contexts: 0 });
});
