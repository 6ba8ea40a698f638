/** Code for processors other than this one. The x86 code is only read; the AArch64 code also runs, under qemu-user. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buildProgram, withScratchFolder } from "@hedron/cli";
import { expect, test } from "vitest";
import { linesMarked } from "../support/marked-lines.ts";
import { testProgram } from "../support/paths.ts";
import { expectOptimized, settings, toolchain } from "../support/programs.ts";

const path = testProgram("targets.c");
const [x86, aarch64] = ["--target=x86_64-linux-gnu", "--target=aarch64-linux-gnu"];

const at = (reports, mark) => reports.find(({ line }) => line === linesMarked(path, mark)[0]);

function compile(flags) {
  return withScratchFolder(async (folder) => {
    const { remarks, path: output } = await buildProgram({
      toolchain,
      optimizer: "hedron",
      sources: [path],
      flags: ["-O3", "-S", "-DPRODUCT_ONLY", ...flags],
      options: ["-hedron-strict"],
      output: join(folder, "program.s"),
    });
    return { remark: at(remarks, "product").message, assembly: readFileSync(output, "utf8") };
  });
}

/** `adds` finds the instructions that add to a whole vector, and captures its register. */
const targets = [
  // LLVM's own vectorizer keeps to half the width on this processor.
  { name: "AVX-512", flags: [x86, "-march=skylake-avx512"], lanes: 8, registers: 32, adds: /vfmadd\d+pd.*%(zmm\d+)/g },
  { name: "AVX2", flags: [x86, "-march=haswell"], lanes: 4, registers: 16, adds: /vfmadd\d+pd.*%(ymm\d+)/g },
  { name: "SSE2", flags: [x86, "-march=x86-64"], lanes: 2, registers: 16, adds: /\taddpd.*%(xmm\d+)/g },
  { name: "NEON", flags: [aarch64], lanes: 2, registers: 32, adds: /fmla\s+(v\d+)\.2d/g },
];

test.each(targets)("a product's tile fills the registers of $name", async ({ flags, lanes, registers, adds }) => {
  const { remark, assembly } = await compile(flags);
  expect(remark).toMatch(/vectorized in a register tile of \d+x\d+, packed/);
  const [, rows, columns] = remark.match(/(\d+)x(\d+)/);
  const accumulators = (rows * columns) / lanes;
  expect(accumulators).toBeGreaterThanOrEqual(registers / 2);
  expect(accumulators).toBeLessThan(registers);
  // Some loop of one block adds to each accumulator in a register of its own, and stores nothing: none is spilled.
  const loops = [...assembly.matchAll(/^(\.LBB\w+):(?:(?!^\.LBB)[\s\S])*?\t(?:j|b\.|cb)\w+\t.*\1$/gm)].map(
    ([text]) => text,
  );
  const store = /^\t(st[rpu]|v?mov\w+\t%\w+, \S*\()/m;
  const sums = loops.filter((loop) => !store.test(loop)).map((loop) => [...loop.matchAll(adds)].map(([, to]) => to));
  expect(sums.map((written) => new Set(written).size)).toContain(accumulators);
});

/** Tiles pay only for data beyond the caches. */
const smallCaches = "-hedron-caches=4096,16384,65536";

test.each(["forced", "threaded"])("the AArch64 code keeps the bits, %s", async (setting) => {
  const { remarks, trace } = await expectOptimized(
    { path },
    {
      flags: [aarch64, "-static", "-fuse-ld=lld"],
      options: [...settings[setting], smallCaches],
      emulator: "qemu-aarch64",
    },
  );
  const expected = { product: /vectorized.*packed/, recurrence: /vectorized in a register tile/, stencil: /tiled/ };
  for (const [nest, steps] of Object.entries(expected)) {
    expect(at(remarks, nest).message).toMatch(steps);
    expect(at(trace, nest).new, `runs of the new ${nest}`).toBeGreaterThan(0);
  }
  expect(at(remarks, "product").message.includes("threaded")).toBe(setting === "threaded");
});
