/** The three printers and the runtime, without Hedron. */
import { withScratchFolder } from "@hedron/cli";
import { describe, expect, test } from "vitest";
import { buildOf } from "./builds.ts";
import { Workbench } from "./executables.ts";
import { generateNest } from "./nest.ts";
import { printProgram } from "./print-program.ts";
import { Random } from "./random.ts";
import { sharingsOf } from "./sharing.ts";
import { storageOf } from "./storage.ts";
import { arraysOf, assign, binary, cell, loop } from "./syntax.ts";

const nestsOf = (seed, count, language) => Array.from({ length: count }, (_, at) => generateNest(seed, at, language));
const withoutLargeCall = (nest) => ({ ...nest, calls: nest.calls.slice(0, -1) });
const runPlain = (program, flags, traps = "") =>
  withScratchFolder(async (folder) => (await new Workbench(folder, program, flags).buildPlain()).run(traps));

describe.each([
  [
    "c++",
    {
      vectors: /\bVector<\w+> &A/,
      "nested vectors": /NestedVectors<\w+> &A/,
      "checked access": /\.at\(.*\)\.at\(/,
      "matrix classes": /Grid<Vector<\w+>, \w+> &A/,
      templates: /template <class TypeA/,
      lambdas: /for_range\(.*\[&\]/,
      "complex numbers": /complex_double [a-z]\w* = /,
      "swapped objects": /std::swap/,
    },
  ],
  [
    "fortran",
    {
      sections: /\) [A-Z]_\(\w+:.*\) = /,
      pointers: /pointer :: A_\(:,:\)/,
      "assumed shapes": /target :: A_\(:,:\)/,
      "assumed sizes": /:: A_\(\w+, \*\)/,
      "complex numbers": /complex\(8\) :: A_/,
      "swapped arguments": /_routine\(.*A_, B_\)\n.*_routine\(.*B_, A_\)/,
      "arguments that are secretly the same": /A2_%cells => B_%cells/,
      "swapped pointers": /spare => A_/,
    },
  ],
  [
    "c",
    {
      "inexact start values": /(sum|state) = 0\.[13679]f?;/,
      "weights from a counter": /\)[ijk] \* 0\.\d+f?\) [+-] 0\./,
      "guarded divisions": /if \((.*) != 0\.0f?\) \{\n.* \/ \1/,
      "loops under a condition on data": /if \(.*M.*\) \{\n +for /,
      tables: /L.*K.* & 15/,
      "bounds that may be overwritten": / && \w < N/,
    },
  ],
])("in %s", (language, patterns) => {
  let text: string | undefined;
  test.each(Object.entries(patterns))("the generator writes %s", (_, pattern) => {
    text ??= printProgram(nestsOf(3, 400, language).map((nest) => ({ ...nest, calls: [nest.calls[1]] }))).text;
    expect(pattern.test(text)).toBe(true);
  });
});

test.each([
  ["c++", ["-O0", "-fsanitize=undefined", "-fsanitize-trap=undefined", "-D_GLIBCXX_ASSERTIONS"]],
  ["fortran", ["-O0"]],
])("programs in %s stay within their arrays", async (language, flags) => {
  const nests = nestsOf(11, 24, language).map(withoutLargeCall);
  const { output, ending } = await runPlain(printProgram(nests), flags);
  expect(ending).toBeUndefined();
  expect(output.trim().split("\n")).toHaveLength(nests.flatMap(({ calls }) => calls).length);
});

test("a nest computes the same in C and in Fortran", async () => {
  const style = { element: "double", layout: "fixed", hasLeadingDimensions: false };
  const nests = nestsOf(12, 20, "c")
    .filter(({ body }) => !arraysOf(body).has("N") && !body.some(({ rotated }) => rotated))
    .map((nest) => ({
      ...nest,
      arithmetic: "double",
      counterType: "int",
      styles: Object.fromEntries(
        Object.keys(nest.styles).map((array) => [array, array === "K" ? { ...style, element: "int32_t" } : style]),
      ),
      habits: [],
      calls: nest.calls.slice(3, 5).map((call) => ({ ...call, data: "positive" })),
    }));
  const hashes = async (language) => {
    const program = printProgram(nests.map((nest) => ({ ...nest, language })));
    return (await runPlain(program, ["-O0", "-ffp-contract=off"])).output.replace(/ errno=\d+| raised.*/g, "");
  };
  const inC = await hashes("c");
  expect(inC.trim().split("\n")).toHaveLength(2 * nests.length);
  expect(await hashes("fortran")).toBe(inC);
});

const style = { element: "double", layout: "flat", hasLeadingDimensions: true };
const overGrid = (statement) => loop("i", "0", "n", [loop("j", "0", "m", [statement])]);
const [A, B, W] = ["A", "B", "W"].map((array) => cell(array, "i", "j"));
const call = { sizes: { n: 9, m: 9, p: 1 }, placement: "guard_after", data: "zeros", seed: 1 };
const quotients = {
  ...generateNest(1, 0),
  body: [overGrid(assign(A, binary("quotient", A, B)))],
  relay: undefined,
  arithmetic: "double",
  styles: { A: style, B: style, W: style },
  isRestrict: false,
  habits: [],
  calls: [call, call],
};

test("a call reports its flags, and stops at a trap that is on", async () => {
  const { output, ending } = await runPlain(printProgram([quotients]), [], "42");
  expect(output).toMatch(/^.* raised.* division.*\n.*:$/);
  expect(ending).toContain("SIGFPE");
});

test.each([
  ["memory", "use-of-uninitialized-value"],
  ["thread", "data race"],
])("the %s sanitizer reports a load from between the rows, and nothing else", async (sanitizer, report) => {
  const program = printProgram([quotients]);
  const flags = [`-fsanitize=${sanitizer}`];
  expect((await runPlain(program, flags)).ending).toBeUndefined();
  const text = program.text.replace(/void nest0\(.*\n\{/, '$& if (B[m] > 2) puts("large");');
  expect((await runPlain({ ...program, text }, flags)).messages).toContain(report);
});

test.each([
  ["c", "paired", {}, ["B A"]],
  ["c", "paired", { isRestrict: true }, []],
  ["c", "reused", {}, []],
  ["c", "reused", { body: [overGrid(assign(A, B)), overGrid(assign(W, A))] }, ["B W"]],
  ["c", "reused", { body: [overGrid(assign(A, B)), overGrid(assign(W, B))] }, []],
  ["c++", "paired", { styles: { A: { ...style, layout: "vector" }, B: { ...style, layout: "vector" } } }, []],
  ["fortran", "paired", {}, []],
  [
    "fortran",
    "paired",
    { styles: { A: { ...style, layout: "pointer" }, B: { ...style, layout: "pointer" } } },
    ["B A"],
  ],
])("in %s, a call that is %s shares only what it may (%#)", (language, placement, changes, expected) => {
  const nest = { ...quotients, language, ...changes };
  const sharings = sharingsOf(nest, storageOf(nest).arrays, { ...call, placement }, new Random(1, 0));
  expect(sharings.map(({ arrays }) => arrays.map(({ name }) => name).join(" "))).toEqual(expected);
});

test("a run mixes languages and flags, unless they are given", () => {
  const builds = (wanted) => Array.from({ length: 100 }, (_, number) => buildOf(1, number, wanted));
  const words = builds({}).flatMap(({ language, flags }) => [language, ...flags.map((flag) => `${language} ${flag}`)]);
  expect(words).toEqual(expect.arrayContaining(["c -O2", "c -ffp-contract=fast", "c++", "fortran -ffp-contract=off"]));
  expect(builds({ languages: ["c++"], flags: ["-g"], sanitize: "thread" })).toEqual(
    Array(100).fill({ language: "c++", flags: ["-g", "-fsanitize=thread"] }),
  );
});
