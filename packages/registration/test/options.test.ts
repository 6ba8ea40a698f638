import { describePipeline } from "@hedron/pass-manager";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hedronPlugin, isOption, OptionError, optionTable, parseOptions } from "../src/index.ts";
import { wordsOf } from "../src/options/parse.ts";

test("switches, values and lists are read as LLVM reads them", () => {
  const { options, notices } = parseOptions([
    "-polly-parallel",
    "--polly-tiling=false",
    "-polly-tile-sizes=4,8",
    "-polly-tile-sizes=16",
    "-polly-num-threads=2",
    "-polly-num-threads=3",
    "-hedron-caches=32K,1M,4096",
  ]);
  expect(options).toMatchObject({
    "polly-parallel": true,
    "polly-tiling": false,
    "polly-tile-sizes": [4, 8, 16],
    "polly-num-threads": 3,
    "hedron-caches": [32768, 1048576, 4096],
    "hedron-strict": false,
  });
  expect(notices).toEqual([]);
});

test.each([
  ["-polly-paralel", "unknown option '-polly-paralel'; did you mean '-polly-parallel'?"],
  ["polly-parallel", "unknown option 'polly-parallel'; did you mean '-polly-parallel'?"],
  ["-constructor", "unknown option '-constructor'"],
  ["-polly-tiling=maybe", "-polly-tiling takes true or false, not 'maybe'"],
  ["-polly-tile-sizes=4,x", "-polly-tile-sizes takes whole numbers, separated by commas, not '4,x'"],
  ["-polly-position=late", "-polly-position takes one of early, before-vectorizer, not 'late'"],
  ["-polly-only-func=(", "-polly-only-func takes regular expressions, separated by commas, not '('"],
  ["-hedron-caches", "-hedron-caches needs a value: -hedron-caches=L1,L2,L3"],
])("%s is refused", (word, message) => {
  expect(() => parseOptions([word])).toThrow(new OptionError(message));
});

test.each([
  ["-polly-prevect-width=256", 64],
  ["-polly-prevect-width=0", 1],
  ["-polly-default-tile-size=2147483647", 999_999],
  ["-polly-tile-sizes=0x20,010,0b11,-4", [32, 8, 3, 1]],
  ["-polly-num-threads=-1", 0],
  ["-polly-parallel=", true],
  ["-polly-dump-after-file=", []],
  ["-polly-only-func=^f[[:digit:]_]+$", [/^f[0-9_]+$/]],
])("%s means %j", (word, value) => {
  expect(parseOptions([word]).options[word.slice(1, word.indexOf("="))]).toEqual(value);
});

test("an option that changes nothing gets one notice", () => {
  const words = ["-polly-target=gpu", "-polly-isl-arg=x", "-polly-isl-arg=y", "-polly-omp-backend=GNU"];
  expect(parseOptions(words).notices).toEqual(["-polly-isl-arg has no effect: it concerns the internals of Polly"]);
});

test("options print as words that give them back", () => {
  const words = [
    "-polly-only-func=^a(b|c)",
    "-polly-only-func=d",
    "-polly-tiling=false",
    "-polly-tile-sizes=4,8",
    "-polly-parallel",
    "-hedron-caches=1K,2K,1M",
  ];
  const { options } = parseOptions(words);
  expect(parseOptions(wordsOf(options)).options).toEqual(options);
  expect(wordsOf(parseOptions([]).options)).toEqual([]);
});

test("our options are told from the compiler's", () => {
  expect(["-polly", "--polly-x=1", "-hedron-trace", "-pollyanna", "-pipe"].filter(isOption)).toHaveLength(3);
});

test("any word gives options or an OptionError", () => {
  const named = fc
    .tuple(fc.constantFrom(...Object.keys(optionTable)), fc.string())
    .map(([name, value]) => `-${name}=${value}`);
  const outcomes = fc.sample(fc.oneof(fc.string(), named), { seed: 1, numRuns: 2000 }).map((word) => {
    try {
      return typeof parseOptions([word]).options;
    } catch (error) {
      return error instanceof OptionError ? "refused" : `${word}: ${error}`;
    }
  });
  expect(new Set(outcomes)).toEqual(new Set(["object", "refused"]));
});

const pipelineUnder = (words: string[], passes = "hedron") =>
  describePipeline({ passes, plugins: [hedronPlugin(parseOptions(words).options)] }).trim();

test.each([
  ["-polly", "function(scop(polly-prune-unprofitable,hedron-normalize,polly-opt-isl,polly-codegen<if-faster>))"],
  ["-polly-enable-prune-unprofitable=false", "scop(hedron-normalize,"],
  ["-polly-enable-simplify=false", "unprofitable,polly-optree,polly-delicm,polly-opt-isl"],
  ["-polly-enable-optree=false", "polly-simplify,polly-delicm,polly-simplify"],
  ["-polly-enable-delicm=false", "polly-simplify,polly-optree,polly-simplify"],
  ["-polly-run-dce", "hedron-normalize,polly-dce,"],
  ["-polly-enable-mse", "hedron-normalize,polly-mse,"],
  ["-polly-only-scop-detection", "function(require<polly-detect>)"],
  ["-polly-show", "polly-scop-viewer,scop("],
  ["-polly-show-only", "polly-scop-only-viewer,scop("],
  ["-polly-view-cfg", "),polly-scop-viewer)"],
  ["-polly-dump-before-file=a.ll", "polly-dump-function<before>,scop("],
  ["-polly-dump-after", "),polly-dump-function<after>)"],
])("under %s the default pipeline has %s", (word, part) => {
  expect(pipelineUnder([word])).toContain(part);
});

test("the default pipeline runs at O2 and O3 alone", () => {
  const levels = ["O0", "O1", "O2", "O3", "Os", "Oz"];
  expect(levels.filter((level) => pipelineUnder([], `default<${level}>`).includes("scop("))).toEqual(["O2", "O3"]);
});

test.each([
  [
    "polly-custom<codegen;print-detect;simplify>",
    "print<polly-detect>,scop(polly-simplify,polly-simplify,polly-codegen)",
  ],
  ["polly<no-default-opts;dce>", "scop(polly-dce,polly-codegen<if-faster>)"],
])("the phases of %s run in their fixed order", (passes, part) => {
  expect(pipelineUnder([], passes)).toContain(part);
});
