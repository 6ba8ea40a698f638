import { afterEach, describe, expect, test, vi } from "vitest";
import { splitArguments, withEnvironmentOptions } from "../src/driver/arguments.ts";
import { targetsThisMachine } from "../src/driver/compiler-command.ts";
import { runtimeLibraries } from "../src/driver/openmp.ts";

const words = (text) => text.split(" ");

afterEach(() => vi.unstubAllEnvs());

describe("Hedron's arguments are taken out of the compiler's", () => {
  test("bare, or behind -mllvm", () => {
    expect(
      splitArguments(words("-O3 -polly-parallel a.c -mllvm -polly --llvm 22 -hedron-trace -mllvm -stats")),
    ).toEqual({
      llvm: "22",
      options: ["-polly-parallel", "-polly", "-hedron-trace"],
      rest: words("-O3 a.c -mllvm -stats"),
    });
  });

  test("but not where they are the value of another flag", () => {
    const args = words("-o -hedron-out -Xclang -polly-parallel -D --llvm -pollyanna");
    expect(splitArguments(args)).toEqual({ llvm: undefined, options: [], rest: args });
  });

  test("--llvm needs its value", () => {
    expect(splitArguments(["--llvm=19"]).llvm).toBe("19");
    expect(() => splitArguments(["--llvm"])).toThrow("--llvm needs a version");
  });
});

test("the command's options follow those of the environment", () => {
  vi.stubEnv("HEDRON_OPTIONS", " -hedron-trace\t-polly-tiling=false ");
  expect(withEnvironmentOptions(["-polly-tiling"])).toEqual(["-hedron-trace", "-polly-tiling=false", "-polly-tiling"]);
});

test("a bad option says where it came from", () => {
  vi.stubEnv("HEDRON_OPTIONS", "-polly-num-threads=many");
  expect(() => withEnvironmentOptions([])).toThrow(/^in HEDRON_OPTIONS: -polly-num-threads takes .* not 'many'/);
});

test.each([
  ["a.c", "-polly-parallel", true],
  ["a.o b.o -o program", "-polly-parallel=true", true],
  ["-x c -", "-polly-parallel", true],
  ["a.c -Xlinker -S", "-polly-parallel", true],
  ["a.c", "-polly-parallel-force", false],
  ["a.c", "-polly-parallel -polly-parallel=false", false],
  ["-c a.c", "-polly-parallel", false],
  ["-E a.c", "-polly-parallel", false],
  ["-v", "-polly-parallel", false],
  ["a.c -fopenmp", "-polly-parallel", false],
  ["a.c -lomp", "-polly-parallel", false],
  ["a.c -l omp", "-polly-parallel", false],
  ["a.c /opt/lib/libomp.so.5", "-polly-parallel", false],
  ["a.c -fopenmp-simd", "-polly-parallel", true],
])("`%s` under %s links libgomp: %s", (args, options, links) => {
  expect(runtimeLibraries(words(args), words(options))).toEqual(links ? ["-lgomp"] : []);
});

test.each([
  ["a.c", true],
  ["a.c -lgomp", true],
  ["a.c -fopenmp", false],
  ["a.c -lomp", false],
  ["a.c -c", false],
])("`%s` under the LLVM back end links libomp: %s", (args, links) => {
  expect(runtimeLibraries(words(args), ["-polly-parallel"], "/lib/libomp.so")).toEqual(
    links ? ["-Wl,/lib/libomp.so,-rpath,/lib"] : [],
  );
});

test("the last -march decides whether this machine is the target", () => {
  expect(targetsThisMachine(words("-march=haswell -march=native"))).toBe(true);
  expect(targetsThisMachine(words("-march=native -march=haswell"))).toBe(false);
  expect(targetsThisMachine(words("-O3"))).toBe(false);
});

test("an option that is handed through the front end is taken, and LLVM's own is not", () => {
  const other = "-Xclang -mllvm -Xclang -inline-threshold=9";
  const { options, rest } = splitArguments(words(`-Xclang -mllvm -Xclang -polly-opt-fusion=max ${other} a.c`));
  expect({ options, rest }).toEqual({ options: ["-polly-opt-fusion=max"], rest: words(`${other} a.c`) });
});
