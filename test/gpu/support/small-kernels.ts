/** Runs small kernels of IR on the stand-in, to test the stand-in itself. */
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Captured, capture, findToolchain, requireTool, withScratchFolder } from "@hedron/cli";
import { inCheckout } from "../../support/paths.ts";
import { type Controls, type Observed, observe } from "./controls.ts";
import { standInEnvironment } from "./cuda.ts";
import { clang } from "./driver-builds.ts";
import { cachedFolder } from "./libraries.ts";

export const llvmVersions: readonly string[] = ["19", "22"];

export interface Launch extends Controls {
  readonly input: ArrayBufferView;
  readonly outputBytes: number;
  readonly grid: readonly number[];
  readonly block: readonly number[];
  /** One of those in `programs/cuda-host.c`. */
  readonly misuse?: string;
}

/** A module whose one kernel has this body, with `%in`, `%out`, and the thread's and the block's x in `%t` and `%b`. */
export function kernelIr(body: string, definitions = ""): string {
  return `${definitions}
    define ptx_kernel void @kernel(ptr noalias %in, ptr noalias %out) {
    entry:
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
      ${body}
      ret void
    }`;
}

export function ptxOf(ir: string, llvm: string): string {
  const flags = ["--target=nvptx64-nvidia-cuda", "-march=sm_75", "-O2", "-ffp-contract=off", "-w", "-S"];
  const compiler = requireTool(findToolchain(llvm), "clang");
  return execFileSync(compiler, [...flags, "-x", "ir", "-", "-o", "-"], { input: ir, encoding: "utf8" });
}

export function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

export function runOnStandIn(ptx: string, launch: Launch): Promise<Observed<Captured>> {
  const source = inCheckout("test/gpu/programs/cuda-host.c");
  const built = cachedFolder("cuda-host", [readFileSync(source, "utf8")], (cwd) => {
    execFileSync(clang, ["-w", source, "-ldl", "-lm", "-o", "host"], { cwd });
  });
  const args = [launch.outputBytes, launch.grid, launch.block, launch.misuse ?? ""].map(String);
  return withScratchFolder((cwd) => {
    writeFileSync(join(cwd, "module.ptx"), ptx);
    return observe(standInEnvironment(launch), (env) =>
      capture(join(built, "host"), args, { cwd, env, input: bytesOf(launch.input) }),
    );
  });
}
