/** The OpenMP runtime that threaded nests need. */
import { dirname } from "node:path";
import { valuesOf } from "./arguments.ts";
import { links } from "./compiler-command.ts";

const bringsOpenMpRuntime = /^(-fopenmp(=.*)?|-l(gomp|omp|iomp5)|(.*[/:])?lib(gomp|omp|iomp5)\.(a|so[.\d]*))$/;
const bringsLibomp = /^(-fopenmp(=lib(omp|iomp5))?|-l(omp|iomp5)|(.*[/:])?lib(omp|iomp5)\.(a|so[.\d]*))$/;

/**
 * Threaded nests call the GNU OpenMP interface, which libomp has too, or else need the file `libomp`.
 * Two runtimes in one program would compete.
 */
export function runtimeLibraries(
  compilerArgs: readonly string[],
  options: readonly string[],
  libomp?: string,
): string[] {
  if (!valuesOf(options)["polly-parallel"] || !links(compilerArgs)) return [];
  const words = compilerArgs.map((word, at) => (compilerArgs[at - 1] === "-l" ? `-l${word}` : word));
  if (words.some((word) => (libomp ? bringsLibomp : bringsOpenMpRuntime).test(word))) return [];
  return libomp ? [`-Wl,${libomp},-rpath,${dirname(libomp)}`] : ["-lgomp"];
}
