import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withScratchFolder } from "@hedron/cli";
import { expect, test, vi } from "vitest";
import { runPlain, runWithHedron } from "../support/programs.ts";
import { fuzzSettings } from "./differential.ts";
import { fuzzNests } from "./fuzz-nests.ts";
import { generateNest } from "./nest.ts";
import { assign, binary, cell, constant, loop } from "./syntax.ts";

const style = { element: "double", layout: "flat", hasLeadingDimensions: false };
const transposition = (name, placement) => ({
  ...generateNest(1, 0),
  name,
  body: [
    loop("j", "0", "m", [
      loop("i", "0", "n", [assign(cell("A", "i", "j"), binary("add", cell("B", "j", "i"), constant(1)))]),
    ]),
  ],
  arithmetic: "double",
  styles: { A: style, B: style },
  relay: undefined,
  isRestrict: false,
  habits: [],
  calls: [{ sizes: { n: 20, m: 20, p: 1 }, placement, data: "signed", seed: 1 }],
});

test("the fuzzer finds the nest at fault, and saves a program that shows it", () =>
  withScratchFolder(async (save) => {
    vi.spyOn(console, "log").mockImplementation(() => {});
    const nests = [transposition("sound", "guard_after"), transposition("faulty", "paired")];
    const options = ["-polly-ignore-aliasing"];
    const result = await fuzzNests(nests, ["tiled"], { seed: 1, flags: [], options, save, shrink: 2 });
    expect(result).toMatchObject({ size: 2, failures: 1 });
    expect(readdirSync(save).filter((name) => name.endsWith(".c"))).toEqual(["seed1-faulty.c"]);

    const path = join(save, "seed1-faulty.c");
    expect(readFileSync(path, "utf8")).toMatch(/^\/\/ Found as a mismatch under: hedron cc .*-polly-ignore-aliasing/);
    const { output } = await runWithHedron({ path }, { options: [...fuzzSettings.tiled, ...options] });
    expect(output).not.toBe((await runPlain({ path })).output);
  }));
