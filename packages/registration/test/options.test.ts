import { expect, test } from "vitest";
import { isOption, OptionError, parseOptions } from "../src/index.ts";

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
  ["-polly-tile-sizes=4,0", "-polly-tile-sizes takes whole numbers from 1 to 999999, separated by commas, not '4,0'"],
  ["-polly-position=late", "-polly-position takes one of early, before-vectorizer, not 'late'"],
  ["-polly-only-func=(", "-polly-only-func takes regular expressions, separated by commas, not '('"],
  ["-hedron-caches", "-hedron-caches needs a value: -hedron-caches=L1,L2,L3"],
])("%s is refused", (word, message) => {
  expect(() => parseOptions([word])).toThrow(new OptionError(message));
});

test("an option that changes nothing gets one notice", () => {
  const words = ["-polly-target=gpu", "-polly-isl-arg=x", "-polly-isl-arg=y", "-polly-omp-backend=GNU"];
  expect(parseOptions(words).notices).toEqual([
    "-polly-target has no effect: there is no GPU target yet, so the code is compiled for the CPU",
    "-polly-isl-arg has no effect: it concerns the internals of Polly",
  ]);
});

test("our options are told from the compiler's", () => {
  expect(["-polly", "--polly-x=1", "-hedron-trace", "-pollyanna", "-pipe"].filter(isOption)).toHaveLength(3);
});
