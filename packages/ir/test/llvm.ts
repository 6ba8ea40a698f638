/** The real LLVM, as the judge of what the reader, the printer and the transforms produce. */
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { llvmVersion } from "../../../test/support/environment.ts";

function tool(name: string, args: string[], input?: string): string {
  return execFileSync(`${name}-${llvmVersion}`, args, {
    input,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    timeout: 100_000,
  });
}

export const rawFlags = ["-O3", "-Xclang", "-disable-llvm-passes"];

export function compileFixture(name: string, flags: string[]): string {
  const path = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
  return tool("clang", [...flags, "-w", "-S", "-emit-llvm", "-o", "-", path]);
}

/** Verifies the text, and prints it as LLVM would, without comments. */
export function throughOpt(text: string, passes = "verify"): string {
  return tool("opt", [`-passes=${passes}`, "-S"], text).replace(/ *; (preds|No predecessors|ModuleID).*/g, "");
}

/** What `main` prints. */
export function execute(text: string): string {
  return tool("lli", ["-O0"], text);
}
