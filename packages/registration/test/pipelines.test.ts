import { PassBuilder } from "@hedron/pass-manager";
import { Relation } from "@hedron/polyhedra";
import { describe, expect, test } from "vitest";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { hedronPlugin, parseOptions } from "../src/index.ts";
import { clangPath, Folder, fixture, succeeded } from "./hosts.ts";
import { byColumns, byRows, kernelOf, main, product, slanted } from "./programs.ts";

const bodies = {
  byColumns,
  byRows,
  product,
  slanted,
  slantedFixed: slanted.replaceAll("< n", "< 290"),
  single: "for (long i = 0; i < n; i++) x[i] *= 2;",
  fixed: "for (long i = 0; i < n; i++) for (long j = 0; j < 200; j++) A[i][j] += B[j][i];",
  overwritten: `for (long i = 0; i < n; i++) { for (long j = 0; j < n; j++) A[i][j] = B[j][i]; }
    for (long i = 0; i < n; i++) { for (long j = 0; j < n; j++) A[j][i] = x[i]; }`,
  forwarded: "for (long i = 0; i < n; i++) { double t = x[i]; for (long j = 0; j < n; j++) A[i][j] = t * B[i][j]; }",
  withCall: "extern void g(void); for (long i = 0; i < n; i++) g();",
};
const irOf = new Map(
  Object.entries(bodies).map(([name, body]) => [
    name,
    vectorizerStartIr(kernelOf(body), { flags: ["-gline-tables-only"] }),
  ]),
);
const remarks = ["-pass-remarks=polly", "-pass-remarks-missed=polly"];
const tested = new Set<string>();

describe.each(["opt", "hedronOpt"] as const)("%s", (host) => {
  function run(kernel: keyof typeof bodies, passes: string, options: string[] = [], folder = new Folder()) {
    for (const name of passes.match(/(print<)?[\w-]+(<[\w-]+>|>)?/g) ?? []) tested.add(name);
    folder.write("in.ll", irOf.get(kernel) ?? "");
    const result = succeeded(folder[host](passes, ["in.ll", "-o", "out.ll", ...remarks], { options }));
    return { ...result, folder, ir: folder.read("out.ll") };
  }

  function expectSameBits(kernel: keyof typeof bodies, passes: string, options: string[] = [], folder = new Folder()) {
    const result = run(kernel, passes, ["-hedron-trace", ...options], folder);
    folder.write("main.c", main);
    const optimized = folder.execute("out.ll", "main.c");
    expect(optimized.stderr).toMatch(/^hedron: \S+:2 new=1 fallback=0$/m);
    expect(optimized.stdout).toBe(folder.execute("in.ll", "main.c").stdout);
    return result;
  }

  const modelAfter = (kernel: keyof typeof bodies, passes: string) =>
    run(kernel, `scop(${passes}),print<polly-function-scops>`).stderr;

  test.each([
    ["byRows", "scop(polly-codegen)", "regenerated in the original order"],
    ["byRows", "polly-opt-isl,polly-codegen", "regenerated in the original order"],
    ["byColumns", "scop(polly-opt-isl,polly-codegen<if-faster>)", "interchanged"],
    ["fixed", "scop(polly-flatten-schedule,polly-codegen)", "flattened the schedule from 2 dimensions to 1"],
    [
      "product",
      "polly-prepare,scop(polly-simplify,polly-optree,polly-delicm,polly-dce,polly-mse,polly-codegen)",
      "regenerated",
    ],
    ["byColumns", "no-op-module,scop(polly-opt-isl),scop(polly-codegen)", "interchanged"],
    ["product", "hedron", "register tile"],
    ["product", "polly", "register tile"],
    ["byRows", "polly-custom<prepare;codegen>", "regenerated"],
  ] as const)("%s through %s gives the same bits, and says '%s'", (kernel, passes, summary) => {
    expect(expectSameBits(kernel, passes).stderr.trim().split("\n")).toEqual([
      expect.stringMatching(`remark: \\S+:2:\\d+: .*${summary}`),
    ]);
  });

  test.each([
    ["byRows", "hedron", "predicted to be faster"],
    ["single", "scop(polly-prune-unprofitable),scop(polly-codegen)", "a single loop"],
    ["withCall", "scop(polly-simplify),scop(polly-codegen)", "a call may have side effects"],
  ] as const)("%s through %s is untouched, and told '%s' once", (kernel, passes, reason) => {
    const { ir, stderr } = run(kernel, passes);
    expect(ir).toBe(run(kernel, "verify").ir);
    expect(stderr.trim().split("\n")).toEqual([expect.stringContaining(reason)]);
  });

  test.each(["hedron-offload,polly-codegen", "print<hedron-offload>,polly-codegen<if-faster>", "polly-codegen-ppcg"])(
    "%s makes a kernel for a device",
    (passes) => {
      const { ir, stderr } = run("byRows", `scop(${passes})`);
      expect(stderr).toContain("on the device, as 1 kernel");
      expect(ir).toContain(".entry hedron_kernel_0");
    },
  );

  test("with debug information, a declined nest is told the line and the variable of its obstacle", () => {
    const source = kernelOf(byRows.replace("A[i][j] +=", "A[i][j * j] +="));
    const folder = new Folder({ "in.ll": vectorizerStartIr(source, { flags: ["-g"] }) });
    expect(folder[host]("hedron", ["in.ll", ...remarks]).stderr).toMatch(
      /:2:\d+: at line 4, in an access to 'A', .*not affine/,
    );
  });

  test("an obstacle that was inlined from a header is told by the line of the call", () => {
    const header = '# 500 "bump.h"\nstatic void bump(volatile double *cell) { *cell += 1; }\n# 1 "k.c"\n';
    const source = header + kernelOf(byRows.replace("A[i][j] += B[i][j]", "bump(&A[i][j])"));
    const folder = new Folder({ "in.ll": vectorizerStartIr(source, { flags: ["-gline-tables-only"] }) });
    expect(folder[host]("hedron", ["in.ll", ...remarks]).stderr).toMatch(/k\.c:2:\d+: at line 4, .*volatile/);
  });

  test("scop(a),scop(b) gives the IR of scop(a,b), until the analyses are invalidated", () => {
    const together = run("product", "scop(hedron-normalize,polly-opt-isl,polly-codegen)").ir;
    expect(
      run("product", "function(scop(hedron-normalize)),function(scop(polly-opt-isl),scop(polly-codegen))").ir,
    ).toBe(together);
    const regenerated = run("product", "scop(polly-codegen)").ir;
    expect(regenerated).not.toBe(together);
    for (const analysis of ["polly-detect", "polly-function-scops"]) {
      expect(
        run("product", `scop(hedron-normalize,polly-opt-isl),invalidate<${analysis}>,scop(polly-codegen)`).ir,
      ).toBe(regenerated);
    }
  });

  test("the proxy owns the scop analyses, and not the models", () => {
    const passes =
      "scop(polly-opt-isl),require<polly-scop-analyses>,invalidate<polly-scop-analyses>,scop(polly-codegen)";
    expect(run("byColumns", passes).stderr).toContain("interchanged");
  });

  test.each([
    ["forwarded", "polly-optree", /^temporary/m],
    ["product", "polly-delicm", /^temporary/m],
    ["product", "hedron-normalize", /^temporary/m],
    ["product", "polly-mse", /^temporary \w+:/m],
    ["overwritten", "polly-dce", /= B\[/],
    ["overwritten", "polly-simplify", /= B\[/],
  ] as const)("on %s, %s removes %s, and its printer shows that", (kernel, pass, feature) => {
    expect(modelAfter(kernel, "require<polly-dependences>")).toMatch(feature);
    const { stdout } = run(kernel, `scop(print<${pass}>)`);
    expect(stdout).toContain("A[");
    expect(stdout).not.toMatch(feature);
    expect(modelAfter(kernel, pass)).toContain(stdout.slice(stdout.indexOf("\n")));
  });

  test("the printers show regions, dependences, schedules and loops", () => {
    expect(run("byRows", "print<polly-detect>").stderr).toMatch(
      /^Detected Scops in Function kernel\nValid Region for Scop: %\S+ => %\S+\n$/,
    );
    expect(run("withCall", "print<polly-detect>").stderr).toContain("Declined loop");
    const flow = /RAW dependences:\n(.*)/.exec(run("slanted", "scop(print<polly-dependences>)").stdout)?.[1] ?? "";
    expect(
      Relation.parse(flow).equals(
        Relation.parse("[n] -> { S0[i, j] -> S0[i + 1, j - 1] : 0 <= i <= n - 2 and 1 <= j < n }"),
      ),
      flow,
    ).toBe(true);
    expect(run("byColumns", "scop(print<polly-opt-isl>)").stdout).toMatch(/interchanged[\s\S]*for \{ S0: i1 \}/);
    expect(run("fixed", "scop(print<polly-flatten-schedule>)").stdout).toContain("for { S0: 200i0 + i1 }");
    expect(run("byRows", "scop(require<polly-ast>,print<polly-ast>)").stdout).toMatch(
      /for \(c0 = 0; c0 < n; c0\+\+\)\n +for /,
    );
  });

  test("loops are told parallel or given their least distance, and only the parallel ones are annotated", () => {
    const { stderr, ir } = run("slantedFixed", "print<hedron-loop-dependences>,hedron-annotate-parallel");
    expect(stderr).toMatch(/least distance 1.*\n.*: parallel/);
    expect(ir.match(/llvm.loop.parallel_accesses/g)).toHaveLength(1);
    // With a variable size, a row may run into the next.
    const conditional = run("slanted", "print<hedron-loop-dependences>,hedron-annotate-parallel");
    expect(conditional.stderr).toContain("parallel, if the assumptions hold");
    expect(conditional.ir).not.toContain("parallel_accesses");
  });

  test("polly-canonicalize makes a front end's IR fit for detection, and polly-prepare splits its entry", () => {
    const folder = new Folder({ "k.c": kernelOf(byRows) });
    succeeded(folder.run(clangPath, ["-O3", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "k.c"]));
    expect(folder[host]("print<polly-detect>", ["k.ll"]).stderr).not.toContain("Valid Region");
    expect(folder[host]("polly-canonicalize,print<polly-detect>", ["k.ll"]).stderr).toContain("Valid Region");
    expect(folder[host]("polly-prepare", ["k.ll"]).stdout).toMatch(/= alloca .*\n +br label %entry.split\n/);
    tested.add("polly-canonicalize");
  });

  test("graphs and dumps are written to files", () => {
    const passes =
      "polly-scop-printer,polly-scop-only-printer,polly-dump-function<before>,scop(polly-codegen),polly-dump-function<after>";
    const { folder } = run("byRows", passes);
    expect(folder.read("scops.kernel.dot")).toMatch(/fadd[\s\S]*subgraph cluster_0/);
    expect(folder.read("scopsonly.kernel.dot")).toMatch(/^(?![\s\S]*fadd)[\s\S]*subgraph cluster_0/);
    const dump = (moment: string) =>
      folder.read(folder.list().find((name) => name.endsWith(`-kernel-${moment}.ll`)) ?? "");
    expect(["before", "after"].map((moment) => dump(moment).includes("hedron.optimized"))).toEqual([false, true]);
  });

  test.each([
    ["polly-scop-viewer", true],
    ["polly-scop-only-viewer", false],
  ])("%s hands its graph to xdot", (pass, hasInstructions) => {
    const folder = new Folder({ "in.ll": irOf.get("byRows") ?? "", xdot: '#!/bin/sh\ncp "$1" shown.dot\n' });
    succeeded(folder[host](pass, ["in.ll"], { env: { PATH: `${folder.path}:${process.env.PATH}` } }));
    expect(folder.read("shown.dot").includes("fadd")).toBe(hasInstructions);
    tested.add(pass);
  });

  function exportedAndEdited(kernel: keyof typeof bodies, from: string, to: string) {
    const { folder } = run(kernel, "scop(polly-export-jscop)");
    const name = folder.list().find((each) => /^kernel___%.+---%.+\.jscop$/.test(each)) ?? "";
    expect(folder.read(name)).toContain(from);
    folder.write(name, folder.read(name).replace(from, to));
    return folder;
  }

  test.each([
    ["byColumns", "[i1, i0]"],
    ["byRows", "[-i0, n - i1]"],
    ["byRows", "[floor(i0/16), floor(i1/7), i0, i1]"],
    ["slanted", "[2i0 + i1, i0]"],
    ["slanted", "[i0]"],
    ["byRows", "[floor(i1/8), -i0, i1 mod 8]"],
    ["slanted", "[floor(i0/8), floor((i0 + i1)/8), i0, i1]"],
    ["slanted", "[i0, i1] : i1 < 9; S0[i0, i1] -> [i0, -i1] : i1 >= 9"],
    ["byRows", "[0, i0, i1] : i1 <= i0; S0[i0, i1] -> [1, i1, i0] : i1 > i0"],
    ["byRows", "[0, i0, i1] : i1 mod 2 = 0; S0[i0, i1] -> [1, -i0, i1] : i1 mod 2 = 1"],
  ] as const)("%s runs under the imported schedule %s", (kernel, schedule) => {
    const folder = exportedAndEdited(kernel, "-> [i0, i1]", `-> ${schedule}`);
    expect(expectSameBits(kernel, "scop(polly-import-jscop,polly-codegen)", [], folder).stderr).toContain(
      "imported the schedule",
    );
  });

  test.each([
    ["n <= 291", "new=1 fallback=0"],
    ["n <= 290", "new=0 fallback=1"],
  ])("the imported context %s is tested at run time", (condition, counts) => {
    const folder = exportedAndEdited("byColumns", "-> [i0, i1]", "-> [i1, i0]");
    const [name] = folder.list().filter((each) => each.endsWith(".jscop"));
    folder.write(name, JSON.stringify({ ...JSON.parse(folder.read(name)), context: `[n] -> { : ${condition} }` }));
    run("byColumns", "scop(polly-import-jscop,polly-codegen)", ["-hedron-trace"], folder);
    folder.write("main.c", main);
    expect(folder.execute("out.ll", "main.c")).toMatchObject({
      stdout: folder.execute("in.ll", "main.c").stdout,
      stderr: expect.stringContaining(counts),
    });
  });

  test("an imported access takes effect", () => {
    const folder = exportedAndEdited("byRows", "MemRef_B[i0, i1]", "MemRef_B[i1, i0]");
    expect(run("byRows", "scop(print<polly-import-jscop>,polly-codegen)", [], folder).stdout).toContain(
      "1 changed access",
    );
    folder.write("main.c", main);
    folder.write("transposed.c", kernelOf(byRows.replace("B[i][j]", "B[j][i]")));
    expect(folder.execute("out.ll", "main.c").stdout).toBe(folder.execute("transposed.c", "main.c").stdout);
  });

  test.each([
    [
      "-> [i1, i0]",
      /\.jscop: the schedule breaks the flow dependence on A: S0\[0, 1\] must run before S0\[1, 0\] when n = 2/,
    ],
    [
      "-> [i0, i1] : i0 < 5; S0[i0, i1] -> [-i0, i1] : i0 >= 5",
      /breaks the flow dependence on A: S0_\d\[\d+, \d+\] must run/,
    ],
    ["-> [i1, ", /\.jscop: statements\[0\]\.schedule: .* column \d+/],
  ])("the imported schedule %s is refused, and the nest stays", (schedule, message) => {
    const folder = exportedAndEdited("slanted", "-> [i0, i1]", schedule);
    const { stderr, ir } = run("slanted", "scop(polly-import-jscop,polly-codegen)", [], folder);
    expect(stderr).toMatch(new RegExp(`warning: .*${message.source}`));
    expect(ir).toBe(run("slanted", "verify").ir);
  });

  test("a user's pass is named inside scop(…), and its schedule is checked", () => {
    const options = [`-hedron-load=${fixture("../../../examples/interchange-pass.ts")}`];
    expect(expectSameBits("byColumns", "scop(interchange,polly-codegen)", options).stderr).toContain(
      "swapped the outer loops",
    );
    const { stderr, ir } = run("slanted", "scop(interchange,polly-codegen)", options);
    expect(stderr).toMatch(/warning: .*breaks the flow dependence/);
    expect(ir).toBe(run("slanted", "verify").ir);
  });
});

test("the tests above name every pass", () => {
  const { levels } = new PassBuilder().use(hedronPlugin(parseOptions([]).options));
  const names = levels.flatMap(({ passes }) => [...passes.keys()]);
  expect(names.filter((name) => !tested.has(name) && name !== "polly-custom")).toEqual([]);
});
