import { join } from "node:path";
import { type Controls, controlVariables } from "./controls.ts";
import { buildDriver, driverSources, textsIn } from "./driver-builds.ts";
import { cachedFolder, cudaLibrary, folderHiding, openClLibrary, searchingFirst, type Variables } from "./libraries.ts";
import { openClHeaders, openClLoader, poclEnvironment } from "./pocl.ts";

/** PoCL behind `drivers/opencl.c`, which obeys the same controls as the stand-in for CUDA. */
export function shimEnvironment(controls: Controls = {}): Variables {
  const pocl = poclEnvironment();
  const shim = cachedFolder("opencl", [...textsIn(driverSources), openClLoader], (draft) => {
    buildDriver("opencl.c", join(draft, openClLibrary), { LOADER: openClLoader }, ["-isystem", openClHeaders]);
  });
  return { ...pocl, ...searchingFirst(shim, folderHiding(cudaLibrary)), ...controlVariables(controls) };
}
