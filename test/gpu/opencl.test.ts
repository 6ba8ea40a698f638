import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { capture, findToolchain, requireTool } from "@hedron/cli";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inCheckout } from "../support/paths.ts";
import { noDriverEnvironment } from "./support/libraries.ts";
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
