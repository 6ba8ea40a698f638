/** Environments in which a program finds a CUDA driver, and no OpenCL. */
import { spawnSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { inCheckout } from "../../support/paths.ts";
import { type Controls, controlVariables } from "./controls.ts";
import { buildDriver, clang, driverSources, textsIn } from "./driver-builds.ts";
import { cachedFolder, cudaLibrary, folderHiding, openClLibrary, searchingFirst, type Variables } from "./libraries.ts";

export const hasNvidiaCard: boolean = /^GPU \d/m.test(
  spawnSync("nvidia-smi", ["-L"], { encoding: "utf8" }).stdout ?? "",
);

/** The folder also collects the compiled kernels, which are for this processor. */
function standInFolder(): string {
  const translator = inCheckout("test/gpu/ptx");
  const inputs = [...textsIn(driverSources), ...textsIn(translator), clang, process.execPath, cpus()[0].model];
  return cachedFolder("cuda", inputs, (draft, folder) => {
    const outfile = join(draft, "compile.cjs");
    buildSync({ entryPoints: [join(translator, "compile.ts")], bundle: true, platform: "node", outfile });
    for (const header of ["device.h", "instructions.h"]) copyFileSync(join(driverSources, header), join(draft, header));
    buildDriver("cuda.c", join(draft, cudaLibrary), { NODE: process.execPath, CLANG: clang, FOLDER: folder });
  });
}

export function standInEnvironment(controls: Controls = {}): Variables {
  return { ...searchingFirst(standInFolder(), folderHiding(openClLibrary)), ...controlVariables(controls) };
}

/** The real driver if the machine has a card, and otherwise the stand-in. */
export function cudaEnvironment(): Variables {
  return hasNvidiaCard ? searchingFirst(folderHiding(openClLibrary)) : standInEnvironment();
}
