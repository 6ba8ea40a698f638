/** `npm run bench -- blas` and `solvers`: plain loops under Hedron, against OpenBLAS on one thread. */
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type Toolchain, UserError, withScratchFolder } from "@hedron/cli";
import { mean } from "mathjs/number";
import { z } from "zod";
import { describeSetting, percent, print, printHeader, printRow } from "../harness/output.ts";
import { buildPlain, compileCopy, mapOnAllCores, runForReport } from "../harness/programs.ts";
import { best, leastBy, spread } from "../harness/samples.ts";

export interface Routine {
  readonly name: string;
  readonly source: string;
  readonly driver: string;
  /** The operations at order n, divided by n³. */
  readonly work: number;
  readonly flags: readonly string[];
}

export interface BlasChoices {
  readonly flags: readonly string[];
  readonly sizes: readonly number[];
  readonly rounds: number;
}

export const products: readonly Routine[] = ["float", "double"].flatMap((type) =>
  ["NN", "TN", "NT"].map((layout) => ({
    name: `${type}-${layout}`,
    source: "product.c",
    driver: "driver.c",
    work: 2,
    flags: [
      `-DREAL=${type}`,
      `-DTRANSPOSE_A=${Number(layout[0] === "T")}`,
      `-DTRANSPOSE_B=${Number(layout[1] === "T")}`,
    ],
  })),
);

export const solvers: readonly Routine[] = Object.entries({ lu: 2 / 3, cholesky: 1 / 3, substitution: 1 }).map(
  ([name, work]) => ({ name, source: "solver.c", driver: "solver-driver.c", work, flags: [`-D${name.toUpperCase()}`] }),
);

const reportSchema = z.object({
  hedron: z.array(z.number()),
  openblas: z.array(z.number()),
  matches: z.boolean(),
  core: z.string(),
  threads: z.literal(1),
});

const sourcePath = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

export async function compareWithBlas(
  toolchain: Toolchain,
  chosen: readonly Routine[],
  { flags, sizes, rounds }: BlasChoices,
): Promise<number> {
  if (process.env.OPENBLAS_CORETYPE !== undefined)
    throw new UserError("OPENBLAS_CORETYPE is set, so OpenBLAS would not choose its kernels for this CPU; unset it");
  print(`${describeSetting(toolchain, flags)}. The best of ${rounds} or more rounds.`);
  const points: { name: string; share: number; matches: boolean; core: string }[] = [];
  await withScratchFolder(async (folder) => {
    const programs = await mapOnAllCores(chosen, (routine) => build(toolchain, routine, flags, folder));
    printHeader(["Routine", "Size", "Hedron, GFLOP/s", "OpenBLAS, GFLOP/s", "Share", "Spread", "Code", "Bits"]);
    for (const [at, routine] of chosen.entries()) {
      for (const size of sizes) {
        const name = `${routine.name} at ${size}`;
        const report = await runForReport(name, [programs[at], size, rounds], reportSchema, {
          OPENBLAS_NUM_THREADS: "1",
        });
        const { hedron, openblas, matches, core, codePath } = report;
        const share = best(openblas) / best(hedron);
        const rates = [hedron, openblas].map((seconds) =>
          ((1e-9 * routine.work * size ** 3) / best(seconds)).toFixed(1),
        );
        const verdicts = [percent(share), percent(spread(hedron, openblas)), codePath, matches ? "same" : "DIFFER"];
        printRow([routine.name, `${size}`, ...rates, ...verdicts]);
        points.push({ name, share, matches, core });
      }
    }
  });
  const least = leastBy(points, ({ share }) => share);
  const meanShare = mean(points.map(({ share }) => share));
  print(`\nOpenBLAS ran the ${least.core} kernels that it chose itself, on one thread.`);
  print(
    `Hedron's share of its speed: ${percent(meanShare)} in the mean, least ${percent(least.share)} (${least.name}).`,
  );
  const wrong = points.filter(({ matches }) => !matches).map(({ name }) => name);
  print(wrong.length === 0 ? "All of Hedron's outputs match." : `Hedron's outputs differ in: ${wrong.join(", ")}`);
  return wrong.length === 0 ? 0 : 1;
}

async function build(
  toolchain: Toolchain,
  routine: Routine,
  common: readonly string[],
  folder: string,
): Promise<string> {
  const flags = [...common, ...routine.flags];
  const program = join(folder, routine.name);
  const plain = await compileCopy(toolchain, "plain", sourcePath(routine.source), flags, program);
  const traced = await compileCopy(toolchain, "traced", sourcePath(routine.source), flags, program);
  return buildPlain(toolchain, [sourcePath(routine.driver), plain, traced], [...flags, "-lopenblas", "-lm"], program);
}
