import { expect, test } from "vitest";
import { runPlain } from "../support/programs.ts";
import { generateCalls } from "./calls.ts";
import { generatedFolder } from "./executables.ts";
import { generateNest } from "./nest.ts";
import { printProgram } from "./print-program.ts";
import { Random } from "./random.ts";
import { reachOf } from "./reach.ts";
import { shrink } from "./shrink.ts";
import { storageOf } from "./storage.ts";
import { allStatements, arraysOf, assign, branch, cell, compare, loop } from "./syntax.ts";

const nestsOf = (seed, count) => Array.from({ length: count }, (_, index) => generateNest(seed, index));
const checked = { flags: ["-I", generatedFolder, "-O0", "-fsanitize=undefined", "-fsanitize-trap=undefined"] };
let sampleText: string | undefined;
/** One small call for each nest keeps this quick. */
function sample() {
  sampleText ??= printProgram(nestsOf(3, 1200).map((nest) => ({ ...nest, calls: [nest.calls[1]] }))).text;
  return sampleText;
}

test("the seed decides the program", () => {
  expect(printProgram(nestsOf(5, 3)).text).toBe(printProgram(nestsOf(5, 3)).text);
  expect(printProgram(nestsOf(5, 3)).text).not.toBe(printProgram(nestsOf(6, 3)).text);
});

test("a nest whose constant bounds are too much work gets its calls, with no size above zero", () => {
  const body = [loop("i", "0", "4000", [loop("j", "0", "4000", [assign(cell("A", "i"), cell("B", "j"))])])];
  const largest = generateCalls(new Random(1, 0), body, 8).map(({ sizes }) => Math.max(...Object.values(sizes)));
  expect(largest).toEqual(Array(13).fill(0));
});

test("the reach of a nest heeds steps and conditions", () => {
  const body = [
    loop("i", "0", "n", [
      branch(compare("i - 1", ">="), [loop("j", "0", "i", [assign(cell("A", "i - 1", "j - i"), cell("B", "j"))], 3)]),
    ]),
  ];
  expect(Object.fromEntries(reachOf(body, { n: 10 }).subscripts)).toEqual({
    A: [
      { least: 0, greatest: 8 },
      { least: -9, greatest: -1 },
    ],
    B: [{ least: 0, greatest: 6 }],
  });
});

test.each([
  ["accumulators", /\b([a-z]+) = \1 \+/],
  ["flat subscripts of rank 3", /\[\(.* \* .*\) \* /],
  ["flat subscripts of rank 5", /\[\(\(\([^\]]*\) \* [^\]]*\) \* [^\]]*\) \* /],
  ["the place of a minimum", /place = \(\w+\)j/],
  ["bounds in memory", /< sizes->n/],
  ["rows in structs", /\]\.cells\[/],
  ["conditions that LLVM unswitches", /if \(n \S+ m\)/],
  ["roots that set errno", /max_\w+\(sqrt/],
  ["local arrays", /^ +\w+ T\[\d+\];/m],
  ["buffers from the heap", /__builtin_free\(T\)/],
  ["variable-length buffers", / T\[\d+ \+ \(n > 0\)\];/],
  ["neighbours chosen by data", /\? \w \+ 1 : \w\)/],
  ["subscripts that keys shift", /\w \+ \(\w+\)\(K.* & 3\)\)/],
  ["bounds from data", /for \(.* - \(\w+\)\(\w+\)\(K/],
  ["steps from a table", /lag \+= /],
  ["collapsed loops", /flat % /],
  ["coordinates that advance by addition", /place = place \+/],
  ["scattered windows", /C\[\(?i \+ k/],
  ["pivots", /pivot_(int|long)\(/],
  ["walking pointers", /walker0\+\+/],
  ["arrays of structs", /\]\.second/],
  ["interleaved channels", /[234] \* j \+ c/],
  ["complex pairs", /imaginary = /],
  ["sizes and pointers in memory", /->cells\[.*->lengths/],
  ["rows behind pointers", /\*\*A/],
  ["continue", /continue;/],
  ["clamped coordinates", /clamp_(int|long)\(/],
  ["swapped pointers", /B = spare;/],
  ["rotated pointers", /C = spare;/],
  ["time levels by remainder", /\(t \+ 1\) % 2/],
  ["red-black sweeps", /j\) % 2 == 0/],
  ["sqrt", /sqrtf?\(/],
  ["exp", /expf?\(/],
  ["fmin and fmax", /fm(in|ax)f?\(/],
  ["const functions", /scrambled_/],
  ["memset", /memset\(/],
  ["memmove", /memmove\(/],
  ["assumptions", /__builtin_assume/],
  ["alias scopes", /store_/],
  ["mixed widths", /\(uint32_t\)[A-Z]/],
  ["tiles in two directions", /ii \+= 12\) \{\n.*jj \+= 7\)/],
  ["convergence tests", /has_converged/],
])("the generator writes %s", (_, pattern) => {
  expect(pattern.test(sample())).toBe(true);
});

test("rows are not as long as a size where that would make an array huge", () => {
  const body = [loop("j", "0", "m", [assign(cell("A", "j", "1", "1"), cell("A", "j", "0", "0"))])];
  const styles = { A: { element: "double", layout: "flat", hasLeadingDimensions: false } };
  const calls = [{ sizes: { n: 1000, m: 1000, p: 1000 }, placement: "guard_after" }];
  const [{ cellsInCall }] = storageOf({ ...generateNest(1, 0), body, styles, calls }).arrays;
  expect(cellsInCall).toEqual([4000]);
});

test("generated programs are free of undefined behaviour", async () => {
  const nests = nestsOf(11, 40);
  const { output } = await runPlain(printProgram(nests).text, checked);
  expect(output.trim().split("\n")).toHaveLength(nests.flatMap(({ calls }) => calls).length);
});

test("shrinking keeps the fault and drops the rest, through valid programs", async () => {
  const start = nestsOf(11, 40).find(({ body }) => allStatements(body).length > 10 && arraysOf(body).has("B"));
  const tried = [];
  const usesB = async (nest) => {
    tried.push({ ...nest, name: `candidate${tried.length}` });
    return arraysOf(nest.body).has("B");
  };
  const { body, calls } = await shrink(start, usesB, 200);
  expect(arraysOf(body).has("B")).toBe(true);
  expect(allStatements(body)).toHaveLength(1);
  expect(calls).toHaveLength(1);
  expect((await runPlain(printProgram(tried).text, checked)).output).toContain(`candidate${tried.length - 1} `);
});
