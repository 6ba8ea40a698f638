import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "@hedron/cli";
import { expect, test, vi } from "vitest";
import { Workbench } from "./executables.ts";
import { readFinding } from "./findings.ts";
import { fuzzNests } from "./fuzz-nests.ts";
import { generateNest } from "./nest.ts";
import { differences } from "./outputs.ts";
import { assign, binary, cell, constant, loop } from "./syntax.ts";

const style = { element: "double", hasLeadingDimensions: false };
const transposition = (name, placements, layout) => ({
  ...generateNest(1, 0),
  name,
  body: [
    loop("j", "0", "m", [
      loop("i", "0", "n", [assign(cell("A", "i", "j"), binary("add", cell("B", "j", "i"), constant(1)))]),
    ]),
  ],
  arithmetic: "double",
  styles: { A: { ...style, layout }, B: { ...style, layout } },
  relay: undefined,
  isRestrict: false,
  habits: [],
  calls: placements.map((placement) => ({ sizes: { n: 20, m: 20, p: 1 }, placement, data: "signed", seed: 1 })),
});

test.each([
  ["c", "flat", "seed1-faulty.c"],
  ["c++", "span", "seed1-faulty.cpp"],
  ["fortran", "component", "seed1-faulty.f90"],
])(
  "in %s, the fuzzer finds the nest at fault, shrinks it, and saves a program that shows it",
  (language, layout, file) =>
    withScratchFolder(async (save) => {
      vi.spyOn(console, "log").mockImplementation(() => {});
      const nests = [
        transposition("sound", ["guard_after"], layout),
        transposition("faulty", ["paired", "guard_after"], layout),
      ];
      const trial = { seed: 1, flags: [], options: ["-polly-ignore-aliasing"], save, shrink: 1 };
      const result = await fuzzNests(
        nests.map((nest) => ({ ...nest, language })),
        ["tiled"],
        trial,
      );
      expect(result).toMatchObject({ size: 2, failures: 1 });
      expect(readdirSync(save).filter((name) => !name.endsWith(".h"))).toEqual([file]);

      const text = readFileSync(join(save, file), "utf8");
      expect(text).toMatch(/^\S+ Found as a mismatch under: hedron .*-polly-ignore-aliasing/);
      expect(text).not.toContain("guard_after");
      const { program, flags, options } = readFinding(text);
      const bench = new Workbench(save, program, flags);
      const [plain, built] = [await bench.buildPlain(), await bench.buildWithHedron(options)];
      expect(differences((await plain.run()).output, (await built.run()).output)).toMatchObject([{ kind: "mismatch" }]);
    }),
);
