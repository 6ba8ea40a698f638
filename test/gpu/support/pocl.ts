/** PoCL, an implementation of OpenCL whose device is the CPU. */
import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { inCache, installFromCondaForge } from "../../support/conda.ts";
import { cachedFolder, cudaLibrary, folderHiding, openClLibrary, searchingFirst, type Variables } from "./libraries.ts";

const prefix = inCache("pocl-7.1");

export const openClHeaders: string = join(prefix, "include");
export const openClLoader: string = join(prefix, "lib", openClLibrary);

export function installPocl(): void {
  installFromCondaForge(prefix, ["pocl-cpu=7.1", "ocl-icd", "opencl-headers"]);
}

/** OpenCL has PoCL as its one platform, and CUDA cannot be loaded. */
export function poclEnvironment(): Variables {
  assert(existsSync(openClLoader), "PoCL is not installed; run these tests with `npm run test:gpu`");
  // The prefix's own folder would also replace the program's libstdc++ and libgomp.
  const loader = cachedFolder("loader", [openClLoader], (folder) => {
    symlinkSync(openClLoader, join(folder, openClLibrary));
  });
  return {
    ...searchingFirst(loader, folderHiding(cudaLibrary)),
    OCL_ICD_VENDORS: join(prefix, "etc/OpenCL/vendors"),
    POCL_CACHE_DIR: inCache("gpu/pocl-kernels"),
  };
}
