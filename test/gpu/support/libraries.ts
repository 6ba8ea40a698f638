/** Decides which drivers a program's `dlopen` finds. */
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { inCache } from "../../support/conda.ts";

/** To be added to a program's environment. */
export type Variables = Readonly<Record<string, string>>;

export const cudaLibrary = "libcuda.so.1";
export const openClLibrary = "libOpenCL.so.1";

/** A folder that is filled once for each value of `inputs`. It appears whole, so tests may race for it. */
export function cachedFolder(
  name: string,
  inputs: readonly string[],
  fill: (draft: string, folder: string) => void,
): string {
  const hash = createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, 16);
  const folder = inCache(`gpu/${name}-${hash}`);
  if (existsSync(folder)) return folder;
  mkdirSync(inCache("gpu"), { recursive: true });
  const draft = mkdtempSync(`${folder}-`);
  try {
    fill(draft, folder);
    renameSync(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  return folder;
}

/** The loader gives up at an empty file, and so never reaches the system's library of that name. */
export function folderHiding(...libraries: readonly string[]): string {
  return cachedFolder("hidden", libraries, (folder) => {
    for (const library of libraries) writeFileSync(join(folder, library), "");
  });
}

export function searchingFirst(...folders: readonly string[]): Variables {
  return { LD_LIBRARY_PATH: [...folders, process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter) };
}

/** Neither CUDA nor OpenCL can be loaded, whatever the machine has. */
export function noDriverEnvironment(): Variables {
  return searchingFirst(folderHiding(cudaLibrary, openClLibrary));
}
