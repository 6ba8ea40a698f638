/** NVIDIA's assembler, as the judge of PTX and of what its kernels need. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { capture, withScratchFolder } from "@hedron/cli";
import { inCache, installFromCondaForge } from "../../support/conda.ts";

export const architectures = ["sm_75", "sm_90"] as const;

export interface KernelResources {
  readonly kernel: string;
  readonly architecture: (typeof architectures)[number];
  readonly registers: number;
  /** Stores and loads together. */
  readonly spillBytes: number;
  /** Local arrays and spills. */
  readonly stackBytes: number;
  readonly sharedBytes: number;
}

const prefix = inCache("ptxas");
const isOnPath = spawnSync("ptxas", ["--version"]).status === 0;

export function installPtxas(): void {
  if (!isOnPath) installFromCondaForge(prefix, ["cuda-nvcc-tools"]);
}

/** One entry for each kernel and architecture. Fails with the assembler's message if that refuses the PTX. */
export function assemble(ptx: string): Promise<KernelResources[]> {
  return withScratchFolder(async (cwd) => {
    writeFileSync(join(cwd, "module.ptx"), ptx);
    const ptxas = isOnPath ? "ptxas" : join(prefix, "bin/ptxas");
    const resources: KernelResources[] = [];
    for (const architecture of architectures) {
      const { status, stderr } = await capture(ptxas, ["--verbose", "--gpu-name", architecture, "module.ptx"], { cwd });
      assert.equal(status, 0, `ptxas refuses the module for ${architecture}:\n${stderr}`);
      for (const report of stderr.split("Compiling entry function '").slice(1)) {
        const figure = (unit: string): number => {
          const match = new RegExp(`(\\d+) ${unit}`).exec(report);
          assert(match, `ptxas reports no ${unit}:\n${report}`);
          return Number(match[1]);
        };
        resources.push({
          kernel: report.slice(0, report.indexOf("'")),
          architecture,
          registers: figure("registers"),
          spillBytes: figure("bytes spill stores") + figure("bytes spill loads"),
          stackBytes: figure("bytes stack frame"),
          sharedBytes: report.includes("smem") ? figure("bytes smem") : 0,
        });
      }
    }
    return resources;
  });
}
