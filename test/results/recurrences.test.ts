/** Shortest paths, factorizations, interval and alignment tables, and narrow sums: their plans, and their bits. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildProgram, withScratchFolder } from "@hedron/cli";
import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, settings, toolchain } from "../support/programs.ts";

const path = testProgram("recurrences.c");
const at = (reports, mark) => reports.find(({ line }) => line === linesMarked(path, mark)[0]);

const withTwoSides = `void solve(int n, double *a, double *b, double *c) {
  for (int k = 0; k < n; k++) {
    double scale = 1 / a[k * n + k];
    for (int j = 0; j < n; j++) a[k * n + j] *= scale, b[k * n + j] *= scale;
    for (int i = 0; i < n; i++)
      if (i != k) {
        double factor = a[i * n + k];
        for (int j = 0; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
        for (int j = 0; j < n; j++) b[i * n + j] -= factor * b[k * n + j];
      }
  }
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}`;

const product = /register tile of \d+x\d+/;
const wavefront = /skewed.*vectorized in a register tile/;
const plans = {
  closure: product,
  "last column": product,
  "shortest paths": product,
  routes: /split/,
  inverse: product,
  ldl: product,
  "by length": product,
  "with splits": /interchanged/,
  alignment: wavefront,
  "two tables": wavefront,
  "short product": product,
  "byte distances": product,
  stencil: /tiled/,
};

test.each([
  { cpu: "icelake-server", instructions: [/vp(maddwd|dpwssd)\t.*zmm/, /vcmp[lg]t_oqps\t.*zmm/, /vpermt2pd\t.*zmm/] },
  { cpu: "znver3", instructions: [/vpmaddwd\t.*ymm/, /vcmp[lg]t_oqps\t.*ymm/] },
])("by default, each nest gets its plan on $cpu", ({ cpu, instructions }) =>
  withScratchFolder(async (folder) => {
    const { remarks, path: output } = await buildProgram({
      toolchain,
      optimizer: "hedron",
      sources: [path],
      flags: ["-O3", "-S", "-DKERNELS_ONLY", "--target=x86_64-linux-gnu", `-march=${cpu}`],
      options: ["-hedron-strict"],
      output: join(folder, "program.s"),
    });
    for (const [nest, steps] of Object.entries(plans)) expect(at(remarks, nest).message, nest).toMatch(steps);
    for (const instruction of instructions)
      expect(instruction.test(readFileSync(output, "utf8")), `${instruction}`).toBe(true);
  }),
);

test.each([
  { name: "this machine", flags: ["-march=native"], options: settings.forced },
  {
    name: "AArch64 with threads",
    flags: ["--target=aarch64-linux-gnu", "-static", "-fuse-ld=lld", "-ffp-contract=off"],
    options: settings.threaded,
    emulator: "qemu-aarch64",
  },
])("the new loops keep the bits on $name", async (build) => {
  const { trace } = await expectOptimized({ path }, build);
  for (const nest of Object.keys(plans)) expect(at(trace, nest).new, nest).toBeGreaterThanOrEqual(6);
});

test.each([[[]], [["-polly-parallel"]]])(
  "where blocks would take too much code or work, a nest gets plainer loops: %j",
  (options) =>
    inFolder({ "a.c": withTwoSides }, async ({ hedron }) => {
      const flags = [
        "-O3",
        "--target=x86_64-linux-gnu",
        "-march=icelake-server",
        "-Rpass=polly",
        "-Rpass-missed=polly",
      ];
      const { stderr } = await hedron(["cc", ...flags, ...options, "-c", "a.c"]);
      expect(stderr.match(/\[-Rpass.*\]|warning/g)).toEqual(["[-Rpass=polly]", "[-Rpass=polly]"]);
    }),
);
