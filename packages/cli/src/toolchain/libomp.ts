import { spawnSync } from "node:child_process";
import { isAbsolute } from "node:path";

/** The path of LLVM's OpenMP runtime, if the compiler can link it. Of a file that it lacks, it prints only the name. */
export function findLibomp(compiler: string): string | undefined {
  const pathOf = (name: string): string =>
    spawnSync(compiler, [`-print-file-name=${name}`], { encoding: "utf8" }).stdout?.trim() ?? "";
  return ["libomp.so", "libomp.so.5"].map(pathOf).find(isAbsolute);
}
