import { describe, expect, test } from "vitest";
import { compile, expectSameBits, expectUntouched, forced, scheduleUnder } from "./compiles.ts";
import { Folder, fixture, succeeded, toolchain } from "./hosts.ts";
import { byColumns, byRows, kernelOf, product, renamed } from "./programs.ts";

const faults = `-hedron-load=${fixture("plugins/faults.ts")}`;

describe("options", () => {
  test.each([
    [product, [], /2 transformed: .*tiled.*vectorized/],
    [product, ["-polly-tiling=false"], /transformed: (?!.*tiled)/],
    [product, ["-polly-register-tiling=false"], /transformed: (?!.*register tile)/],
    [product, ["-polly-position=early"], /transformed: .*register tile/],
    [product, [forced, "-polly-optimizer=none"], /transformed: regenerated in the original order/],
    [product, [forced, "-polly-enable-delicm=false", "-polly-run-dce", "-polly-enable-mse"], /transformed/],
    [product, ["-polly-vectorizer=none"], /transformed: (?!.*vectorized)/],
    [product, ["-polly-prevect-width=8"], /transformed: .*vectorized/],
    [byRows, ["-polly-tile-sizes=12,14"], /transformed: .*tiled/],
    [byRows, ["-polly-default-tile-size=12"], /transformed: .*tiled/],
    [byRows, ["-polly-2nd-level-tiling"], /transformed: .*tiled/],
    [
      byRows.replace("A[i][j] += B[i][j];", "A[i][j] *= 2, B[i][j] *= 3;"),
      [forced, "-polly-opt-fusion=min"],
      /distributed/,
    ],
    [byRows, [forced], /transformed/],
  ])("case %# gives the same bits", (body, options, verdict) => {
    expect(expectSameBits(body, options).verdicts).toEqual([expect.stringMatching(verdict)]);
  });

  test.each([
    [["-polly-ignore-func=^ker"], "matches -polly-ignore-func"],
    [["-polly-only-func=other"], "does not match -polly-only-func"],
    [["-polly-code-generation=ast"], "-polly-code-generation=ast"],
    [["-polly-code-generation=none"], "-polly-code-generation=none"],
    [["-polly-optimizer=none"], "no pass chose a new order"],
    [["-polly-dependences-computeout=1"], "budget"],
    [["-hedron-bisect=0"], "past -hedron-bisect=0"],
  ])("%s leaves the code as it is", (options, reason) => {
    expectUntouched(kernelOf(product), options, reason);
  });

  test("a nest with hundreds of assignments is declined at once", () => {
    const body = Array.from({ length: 201 }, (_, k) => `A[i][j + ${k}] += B[${k}][j];`).join(" ");
    expectUntouched(
      kernelOf(`for (long j = 0; j < n; j++) for (long i = 0; i < n; i++) { ${body} }`),
      [],
      "the limit is 200",
    );
  });

  test("a small nest is transformed beside such a nest, within one time loop", () => {
    const body = Array.from({ length: 201 }, (_, k) => `B[i][j + ${k}] += x[${k}];`).join(" ");
    const large = `for (long j = 0; j < 50; j++) for (long i = 0; i < n; i++) { ${body} }`;
    const { verdicts } = expectSameBits(`for (long t = 0; t < n / 100; t++) {\n${large}${byColumns}\n}`);
    expect(verdicts).toEqual([
      expect.stringMatching(/^2 declined: .*the limit is 200/),
      expect.stringMatching(/^3 declined: .*the limit is 200/),
      expect.stringMatching(/^4 transformed/),
    ]);
  });

  test("without a predicted gain the code is untouched", () => {
    expectUntouched(kernelOf(byRows), [], "predicted to be faster");
  });

  test("a remark names -fno-math-errno until it is given", () => {
    const flag = "-fno-math-errno";
    const source = `void kernel(int n, double *a) {
      for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) a[i * n + j] = __builtin_sqrt(a[i * n + j]); }`;
    expect(compile(source, [], ["-fmath-errno"]).verdicts).toEqual([expect.stringContaining(flag)]);
    expect(compile(source, [], [flag]).verdicts).toEqual([expect.not.stringContaining(flag)]);
  });

  test.each([
    [["-polly-prevect-width=6"], /jam, 4 lanes/],
    [["-polly-prevect-width=8"], /jam, 8 lanes/],
    [["-polly-default-tile-size=28", "-polly-2nd-level-tiling"], /\/28\)[\s\S]*\/14\)/],
    [["-polly-parallel", "-polly-scheduling=dynamic"], /dynamic threads/],
    [["-polly-parallel", "-polly-scheduling=static"], /static threads/],
  ])("%s reaches the schedule", (options, feature) => {
    expect(scheduleUnder(product)).not.toMatch(feature);
    expect(scheduleUnder(product, ...options)).toMatch(feature);
  });

  test("tile sizes are taken by dimension, and the default size fills the rest", () => {
    const transposing = byRows.replace("B[i][j]", "B[j][i]");
    const options = ["-hedron-caches=4K,16K,64K", "-polly-register-tiling=false", forced];
    const schedule = scheduleUnder(transposing, ...options, "-polly-tile-sizes=12", "-polly-default-tile-size=14");
    expect(schedule).toMatch(/\/12\)[\s\S]*\/14\)/);
  });

  test.each(["-polly-loopfusion-greedy", "-polly-opt-fusion=max"])("%s fuses nests that share no data", (option) => {
    const apart = byRows.replace("+= B[i][j]", "*= 2") + byRows.replace("A[i][j] += B[i][j]", "B[i][j] *= 3");
    expect(scheduleUnder(apart, forced)).not.toContain("fused");
    expect(scheduleUnder(apart, forced, option)).toContain("fused");
  });

  test("the cache sizes change the tiles", () => {
    expect(scheduleUnder(product, "-hedron-caches=4K,16K,64K")).not.toBe(scheduleUnder(product));
  });

  test("threads run the new code, with valid debug information", () => {
    const options = ["-polly-parallel", "-polly-parallel-force", "-polly-num-threads=3"];
    const { ir, folder, verdicts } = expectSameBits(product, options, ["-g"], ["-lgomp"]);
    expect(verdicts).toEqual([expect.stringContaining("threaded")]);
    expect(ir).toContain("@GOMP_parallel");
    succeeded(folder.clang(["-g", "-c", "k.c"], { options }));
    expect(folder.run(`${toolchain.prefix}/bin/llvm-dwarfdump`, ["--verify", "k.o"]).stdout).toContain("No errors");
  });

  test.each([
    ["-polly-allow-nonaffine", byColumns.replace("B[i][j]", "B[i][j] * x[i * j % 7]")],
    ["-polly-allow-nonaffine-branches", byColumns.replace("A[i][j] +=", "if (B[i][j] > 1) A[i][j] +=")],
    [
      "-polly-invariant-load-hoisting",
      byColumns.replace("A[i][j] +=", "if (i > j) A[i][j] +=").replace("B[i][j]", "B[i][j + (long)x[2]]"),
    ],
  ])("%s=false declines what is otherwise transformed", (option, body) => {
    expectSameBits(body, [forced]);
    expectUntouched(kernelOf(body), [forced, `${option}=false`], `${option} is off`);
    expect(compile(kernelOf(byColumns), [`${option}=false`]).verdicts).toEqual([
      expect.stringContaining("transformed"),
    ]);
  });

  test("run-time overlap tests can be refused, or taken for granted", () => {
    const overlapping = kernelOf(product).replaceAll("restrict", "");
    expectUntouched(overlapping, ["-polly-use-runtime-alias-checks=false"], "arrays may overlap");
    const { verdicts } = compile(overlapping, ["-polly-use-runtime-alias-checks=false", "-polly-ignore-aliasing"]);
    expect(verdicts).toEqual([expect.stringContaining("transformed")]);
  });

  test("at the early position, -polly-run-inliner brings a callee's body into the nest", () => {
    const source = `static void add(double *a, double b) { *a += b; }${kernelOf(byColumns.replace("A[i][j] += B[i][j]", "add(&A[i][j], B[i][j])"))}`;
    expect(compile(source, ["-polly-position=early"]).verdicts).toEqual([expect.stringContaining("a call")]);
    expect(compile(source, ["-polly-position=early", "-polly-run-inliner"]).verdicts).toEqual([
      expect.stringContaining("transformed"),
    ]);
  });

  test("-hedron-bisect=N transforms the first N regions and names the last", () => {
    const source = ["a", "b", "c"].map((name) => renamed(kernelOf(byColumns), name)).join("");
    const { verdicts, stderr } = compile(source, ["-hedron-bisect=2"]);
    expect(verdicts.map((verdict) => verdict.split(":")[0])).toEqual(["2 transformed", "7 transformed", "12 declined"]);
    expect(stderr).toContain("region 2, the last to be transformed, is at k.c:7 in b");
  });

  test("options write files, and an exported schedule is imported", () => {
    const options = [
      "-polly-export",
      "-polly-dot",
      "-polly-dot-only",
      "-polly-dump-before",
      "-polly-dump-after-file=end.ll",
    ];
    const { folder } = compile(kernelOf(byColumns), options);
    const [, , , , jscop] = folder.list();
    expect(folder.list()).toEqual([
      "end-kernel.ll",
      "k-kernel-before.ll",
      "k.c",
      "k.ll",
      jscop,
      "scops.kernel.dot",
      "scopsonly.kernel.dot",
    ]);
    expect(JSON.parse(folder.read(jscop)).location).toBe("k.c:2-4");
    folder.write(`${jscop}.mine`, folder.read(jscop));
    const importing = ["-polly-import", "-polly-import-jscop-postfix=mine", `-polly-import-jscop-dir=${folder.path}`];
    expect(expectSameBits(byColumns, importing).verdicts).toEqual([expect.stringContaining(`${jscop}.mine`)]);
  });

  test("a user's pass runs inside clang", () => {
    const options = [
      `-hedron-load=${fixture("../../../examples/interchange-pass.ts")}`,
      "-hedron-passes=interchange,polly-codegen",
    ];
    expect(expectSameBits(byColumns, options).verdicts).toEqual(["2 transformed: swapped the outer loops"]);
  });

  test("passes are initialized and finalized once for a module", () => {
    const { stderr } = compile(kernelOf(byRows) + renamed(kernelOf(byRows), "other"), [faults, "-hedron-passes=logs"]);
    expect(stderr).toBe("initialize\nrun\nrun\nfinalize\n");
  });
});

test("new code is instrumented by AddressSanitizer, and its lines are the source's", () => {
  const { ir } = compile(kernelOf(product), [], ["-fsanitize=address", "-g"]);
  const [, location] = /fmul <\d+ x double> .*!dbg (!\d+)/.exec(ir) ?? [];
  expect(ir).toMatch(new RegExp(`^${location} = !DILocation\\(line: 5,`, "m"));
  expect(ir).toMatch(/__asan_report_store(_n|16)/);
});

test("no nest is optimized twice", () => {
  const folder = new Folder({ "k.c": kernelOf(product) });
  succeeded(folder.clang(["-flto=full", "-S", "-emit-llvm", "k.c", "-o", "k.ll"]));
  expect(folder.read("k.ll")).toContain("hedron.optimized");
  expect(succeeded(folder.opt("default<O3>", ["k.ll", "-pass-remarks=polly"], { options: [forced] })).stderr).toBe("");
});
