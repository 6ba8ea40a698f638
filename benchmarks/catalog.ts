/** The benchmarks: every C file in the folders of the groups, and the matrix product once for each order of its loops. */
import { readdirSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";

export interface Benchmark {
  readonly name: string;
  readonly group: string;
  readonly source: string;
  readonly flags: readonly string[];
  /** Flags that make the program call OpenBLAS in place of its loops. */
  readonly openBlasFlags?: readonly string[];
}

const folder = fileURLToPath(new URL(".", import.meta.url));
const toolFolders = ["blas", "fit", "gpu", "harness", "limits", "spellings", "sweep", "threads"];
const loopOrders = ["ijk", "ikj", "jik", "jki", "kij", "kji"];

export function allBenchmarks(): Benchmark[] {
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".c"));
  return files.sort().flatMap((file): Benchmark[] => {
    if (toolFolders.includes(file.split(sep)[0])) return [];
    const benchmark = { name: basename(file, ".c"), group: dirname(file), source: join(folder, file), flags: [] };
    if (benchmark.name !== "product") return [benchmark];
    return loopOrders.map((order) => ({
      ...benchmark,
      name: `product-${order}`,
      flags: [`-DOUTER=${order[0]}`, `-DMIDDLE=${order[1]}`, `-DINNER=${order[2]}`],
      openBlasFlags: ["-DOPENBLAS", "-lopenblas"],
    }));
  });
}
