/** Compiles a kernel with a C driver and runs it. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runtimeTools } from "@hedron/cli";
import { Attributes, createModule, linkInto, linkLibrary, printModule, verify } from "@hedron/ir";
import { originalOrder, type ScheduleTree, type Scop, type Target } from "@hedron/scop";
import { llvmVersion } from "../../../../test/support/environment.ts";
import { buildKernel, entryName, type GenerateOptions } from "../../src/kernel.ts";
import { Runtime } from "../../src/runtime/runtime.ts";

export const target: Target = {
  architecture: process.arch === "arm64" ? "aarch64" : "x86",
  cpu: "generic",
  vectorBits: 128,
  vectorRegisters: 16,
  maskedMemory: false,
  fusedMultiplyAdd: false,
  caches: [32768, 262144, 8388608],
  hosted: true,
  hasScratchMemory: true,
  hasThreads: true,
};

export const freestanding: Target = { ...target, hosted: false, hasScratchMemory: false, hasThreads: false };

const runtime = new Runtime(() => runtimeTools(llvmVersion));

export interface Build extends GenerateOptions {
  tree?: ScheduleTree;
  target?: Target;
}

/** The kernel's module, in which C can call the entry as `kernel`. */
export function kernelText(scop: Scop, build: Build = {}): string {
  const module = createModule();
  const version = { name: "large", summary: "", scop, tree: build.tree ?? originalOrder(scop.statements) };
  buildKernel(module, { versions: [version] }, build.target ?? target, build);
  const host = createModule();
  for (const library of runtime.bind(module, { attributes: Attributes.none, suffix: "", parent: host }))
    linkLibrary(host, library);
  linkInto(host, module);
  verify(host);
  return printModule(host).replace(`define internal i1 @${entryName}(`, "define zeroext i1 @kernel(");
}

const headers = ["errno", "fenv", "math", "stdbool", "stdint", "stdio", "stdlib", "string", "sys/mman"];

export function runWithDriver(
  kernel: string,
  driver: string,
  flags: string[] = [],
): { stdout: string; stderr: string } {
  const folder = mkdtempSync(join(tmpdir(), "hedron-codegen-"));
  try {
    const clang = (...args: string[]) =>
      execFileSync(`clang-${llvmVersion}`, ["-w", ...args], { cwd: folder, stdio: "pipe" });
    writeFileSync(join(folder, "kernel.ll"), kernel);
    writeFileSync(join(folder, "driver.c"), headers.map((name) => `#include <${name}.h>\n`).join("") + driver);
    const machine = process.env.HEDRON_TEST_CFLAGS?.split(" ") ?? [];
    clang("-O2", ...machine, "-c", "kernel.ll");
    clang("-ffp-contract=off", ...machine, "driver.c", "kernel.o", "-lm", "-lgomp", ...flags, "-o", "program");
    const { status, signal, stdout, stderr } = spawnSync(join(folder, "program"), {
      encoding: "utf8",
      timeout: 60_000,
    });
    if (status !== 0) throw new Error(`the program ended with ${signal ?? status}\n${stdout.slice(-300)}${stderr}`);
    return { stdout, stderr };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
