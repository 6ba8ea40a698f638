import { definedFunctions, LoopInfo, parseModule } from "@hedron/ir";
import { describe, expect, test } from "vitest";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { compile, expectSameBits, expectUntouched, forced } from "./compiles.ts";
import { clangPath, Folder, succeeded } from "./hosts.ts";
import { byColumns, byRows, kernelOf, main } from "./programs.ts";

describe("the user's word", () => {
  const annotated = (word: string) => `__attribute__((annotate("hedron.${word}")))`;
  const hinted = (pragma: string) => byColumns.replace("    for (long i", `#pragma clang loop ${pragma}\n$&`);

  test("hedron.off keeps a function's loops out, also where it is inlined", () => {
    const source = `${kernelOf(byColumns, `static inline ${annotated("off")}`)} void caller(long n, void *A, void *B) { kernel(n, A, B, 0); }`;
    const { verdicts } = compile(source, [forced]);
    expect(verdicts).toContainEqual(expect.stringContaining("comes from a function that opts out"));
    expect(verdicts.filter((verdict) => !verdict.includes("opts out"))).toEqual([]);
  });

  test("hedron.require is an error only if no nest is transformed", () => {
    compile(kernelOf(byColumns, annotated("require")));
    const folder = new Folder({ "k.c": kernelOf(byRows, annotated("require")) });
    expect(folder.clang(["-c", "k.c"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("'kernel' is marked hedron.require"),
    });
  });

  test.each(["vectorize(enable)", "interleave_count(2)"])("a loop with %s is left to LLVM", (pragma) => {
    expectUntouched(kernelOf(hinted(pragma)), [], "carries the hint llvm.loop.");
  });

  test("a request that cannot be met still gets LLVM's warning", () => {
    const chained = hinted("vectorize(enable)").replace("A[i][j] += B[i][j]", "A[i + 1][j] = A[i][j] * B[i][j]");
    expect(compile(kernelOf(chained)).stderr).toMatch(/k\.c:4:\d+: warning: loop not vectorized/);
  });

  test("a prohibition on a loop that only holds others is dropped with a remark", () => {
    const outer = `#pragma clang loop unroll(disable)${byColumns}`;
    const remarks = ["-Rpass-analysis=polly"];
    const { stderr, verdicts } = expectSameBits(outer, [], remarks);
    expect(verdicts).toContainEqual(expect.stringContaining("interchanged"));
    expect(stderr).toMatch(/k\.c:3:\d+: remark: the hint llvm\.loop\.unroll\.disable is dropped/);
    expect(compile(kernelOf(hinted("unroll(disable)")), [], remarks).stderr).not.toContain("dropped");
  });

  describe.each(["opt", "hedronOpt"] as const)("in %s", (host) => {
    const plain = vectorizerStartIr(kernelOf(byColumns));
    const withAttribute = (text: string) => plain.replace("attributes #0 = {", `$& ${text}`);
    test.each([
      ["nothing", plain, true],
      ["optnone", withAttribute("noinline optnone"), false],
      ["polly.skip.fn", withAttribute('"polly.skip.fn"'), false],
      ["llvm.loop.disable_nonforced", plain.replace("llvm.loop.mustprogress", "llvm.loop.disable_nonforced"), false],
    ])("with %s in the IR", (_, input, isTransformed) => {
      const { stdout } = succeeded(new Folder({ "in.ll": input })[host]("hedron", ["in.ll"]));
      expect(stdout.includes("hedron.optimized")).toBe(isTransformed);
    });
  });

  test("vectorize(disable) follows the body into the new loops", () => {
    expect(compile(kernelOf(byColumns)).ir).toMatch(/fadd <\d+ x double>/);
    const { ir, verdicts } = expectSameBits(hinted("vectorize(disable)"));
    expect(verdicts).toEqual([expect.stringMatching(/interchanged(?!.*vectorized)/)]);
    expect(ir).not.toMatch(/<\d+ x double>/);
  });
});

/** Each hinted loop multiplies, and each other loop divides. */
const over = (counter: string, body: string, pragma = "") =>
  `\n${pragma}\nfor (long ${counter} = 0; ${counter} < n; ${counter}++) { ${body} }`;
const nests = {
  interchange: (pragma) => over("j", over("i", "A[i][j] *= 3;", pragma)) + over("j", over("i", "B[i][j] /= 3;")),
  fusion: (pragma) => over("i", over("j", "A[i][j] *= 3;", pragma)) + over("i", over("j", "B[i][j] /= 3;")),
  fission: (pragma) => over("i", over("j", "A[i][j] *= 3; B[i][j] *= 5;", pragma) + over("j", "x[j] /= 3;")),
  tiling: (pragma) => over("i", over("j", "A[j][i] *= 3;", pragma)) + over("i", over("j", "B[j][i] /= 3;")),
};
const prohibitions = {
  "vectorize(disable)": /llvm.loop.vectorize.(width|enable|disable)/,
  "interleave(disable)": /llvm.loop.interleave.count/,
  "unroll(disable)": /llvm.loop.unroll.disable/,
  "distribute(disable)": /llvm.loop.distribute.(enable|disable)/,
};

describe.each([
  ["interchange", ["-polly-opt-fusion=min"], /interchanged/, ["fdiv", "fmul"]],
  ["fusion", ["-polly-loopfusion-greedy"], /fused/, ["fdiv fmul"]],
  ["fission", ["-polly-opt-fusion=min"], /distributed/, ["fdiv", "fmul", "fmul"]],
  ["tiling", ["-polly-opt-fusion=min", "-polly-tile-sizes=12,14"], /tiled/, ["fdiv", "fmul"]],
])("under %s", (name, flags, summary, bodies) => {
  function optimize(host: "opt" | "hedronOpt", hints: string) {
    const source = kernelOf(nests[name](`#pragma clang loop ${hints}`));
    const folder = new Folder({ "in.c": source, "main.c": main });
    // From the front end's IR, because LLVM meets a request to unroll before vectorizer-start.
    succeeded(folder.run(clangPath, ["-O3", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "in.c"]));
    const options = [forced, "-hedron-trace", "-polly-register-tiling=false", ...flags];
    const args = ["in.ll", "-o", "out.ll", "-pass-remarks=polly", "-pass-remarks-missed=polly"];
    const { stderr } = succeeded(folder[host]("polly-canonicalize,hedron", args, { options }));
    const loops = [...definedFunctions(parseModule(folder.read("out.ll")))].flatMap((fn) => {
      const info = new LoopInfo(fn);
      return info.all.map((loop) => {
        const own = loop.blocks.filter((block) => info.loopFor(block) === loop);
        const opcodes = own.flatMap(({ instructions }) => instructions.map(({ opcode }) => opcode));
        const body = ["fdiv", "fmul"].filter((opcode) => opcodes.includes(opcode)).join(" ");
        return { body, isNew: fn.name !== "kernel", properties: [...loop.properties().keys()].join() };
      });
    });
    return { folder, stderr, loops };
  }

  test.each(["opt", "hedronOpt"] as const)(
    "in %s, prohibitions are on just the loops that run the hinted body",
    (host) => {
      const { folder, stderr, loops } = optimize(host, Object.keys(prohibitions).join(" "));
      expect(stderr).toMatch(summary);
      // LLVM inlines the kernel, so only in our own host can its loops be told from the fallback's.
      const isWanted = (loop) => loop.body !== "" && (host === "opt" || loop.isNew);
      expect(loops.filter(isWanted).map(({ body }) => body)).toEqual(expect.arrayContaining(bodies));
      for (const { body, properties } of loops) {
        for (const property of Object.values(prohibitions)) {
          expect(property.test(properties), `${property} on '${body}'`).toBe(body.includes("fmul"));
        }
      }
      const optimized = folder.execute("out.ll", "main.c");
      expect(optimized.stderr).toMatch(/new=1 fallback=0/);
      expect(optimized.stdout).toBe(folder.execute("in.ll", "main.c").stdout);
    },
  );

  test.each([
    ["vectorize(enable)", "llvm.loop.vectorize.enable"],
    ["interleave_count(2)", "llvm.loop.interleave.count"],
    ["unroll_count(3)", "llvm.loop.unroll.count"],
    ["distribute(enable)", "llvm.loop.distribute.enable"],
  ])("the request %s stays on its own loop, with a remark", (hint, property) => {
    const { stderr, loops } = optimize("opt", hint);
    expect(stderr).toContain(`carries the hint ${property}`);
    expect(loops.filter(({ properties }) => properties.includes(property)).map(({ body }) => body)).toEqual(["fmul"]);
  });
});
