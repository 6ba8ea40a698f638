import { describe, expect, test } from "vitest";
import {
  adaptor,
  cpuTarget,
  describePasses,
  describePipeline,
  functionLevel,
  hostPasses,
  PassBuilder,
  Preserved,
  printPipeline,
} from "../src/index.ts";
import { oneFunction, opt, storePlugin } from "./sample.ts";

const tile = {
  name: "tile",
  register: (builder) =>
    builder.registerPass(functionLevel, {
      name: "tile",
      parameters: "size",
      create({ text, parameters = "32" }) {
        if (!/^\d+$/.test(parameters)) throw new Error(`'${parameters}' is not a size`);
        return { name: text, run: () => Preserved.all };
      },
    }),
};
const expand = (passes: string, ...plugins) =>
  describePipeline({ passes, plugins: [storePlugin, tile, ...plugins] }).trim();

test.each([
  ["dce,mem2reg", "function(dce,mem2reg)"],
  ["loop-rotate,indvars", "function(loop(loop-rotate,indvars))"],
  ["loop-rotate,dce", "function(loop(loop-rotate),dce)"],
  ["dce,no-op-module", "function(dce),no-op-module"],
  ["module(function(function(dce), loop()))", "function(dce,loop())"],
  ["show,forget", "function(store(show,forget))"],
  ["require<stored-value>", "function(store(require<stored-value>))"],
  ["no-op-module,store(show)", "no-op-module,function(store(show))"],
  ["tile<8>,tile,print<loops>", "function(tile<8>,tile,print<loops>)"],
])("%s is %s, which parses back", (text, expanded) => {
  expect(expand(text)).toBe(expanded);
  expect(expand(expanded)).toBe(expanded);
});

test.each([
  ["dce,mem2rag", 5, "unknown pass 'mem2rag'; did you mean 'mem2reg'?"],
  ["store(show,forgot)", 12, "unknown pass 'forgot'; did you mean 'forget'?"],
  ["stor(show)", 1, "unknown pass 'stor'; did you mean 'store'?"],
  ["print<lops>", 1, "unknown pass 'print<lops>'; did you mean 'print<loops>'?"],
  ["require<domtre>", 1, "unknown analysis 'domtre'; did you mean 'domtree'?"],
  ["loops", 1, "'loops' is an analysis; write require<loops>"],
  ["function(show)", 10, "'show' is a store pass, but this is a function pipeline; write store(show)"],
  ["loop-rotate,show", 13, "'show' is a store pass, but this is a function pipeline; write store(show)"],
  ["store(dce)", 7, "'dce' is a function pass, but this is a store pipeline; move it out of store(…)"],
  ["store(store(show))", 7, "'store' is a function pass"],
  ["dce(verify)", 1, "'dce' takes no inner pipeline"],
  ["dce<2>", 1, "'dce' takes no parameters"],
  ["dce,loop", 5, "'loop' needs passes"],
  ["dce,tile<x>", 5, "'x' is not a size"],
  ["default<O4>", 1, "'default' needs a level: default<O0|O1|O2|O3|Os|Oz>"],
  ["function(dce", 9, "this '(' has no matching ')'"],
  ["dce)", 4, "this ')' has no matching '('"],
  ["tile<8", 5, "this '<' has no matching '>'"],
  ["dce,,dce", 5, "expected the name of a pass"],
])("%s is refused at column %i", (text, column, reason) => {
  expect(() => expand(text)).toThrow(`pipeline, column ${column}: ${reason}`);
});

test.each([
  [
    "planted",
    (builder) =>
      builder.onParseTopLevel(() => {
        throw new Error("planted");
      }),
  ],
  [
    "what the plugin made for 'mine' has no method 'run'",
    (builder) => builder.registerPass(functionLevel, { name: "mine", create: () => ({}) }),
  ],
])("a plugin's mistake gets a position: %s", (reason, register) => {
  expect(() => expand("mine", { name: "faulty", register })).toThrow(`pipeline, column 1: ${reason}`);
});

test("a name can be registered only once", () => {
  expect(() => new PassBuilder().use(tile, tile)).toThrow("function pass 'tile' is registered twice");
});

test("a host of single functions gets function passes, and no module pass", () => {
  const builder = new PassBuilder().use(hostPasses, storePlugin);
  expect(printPipeline(builder.parseFunctionPipeline("show"))).toBe("store(show)");
  expect(() => builder.parseFunctionPipeline("no-op-module")).toThrow("'no-op-module' is a module pass");
});

test("the list of passes has each level's passes and analyses", () => {
  const text = describePasses({ plugins: [storePlugin, tile] });
  expect(text).toMatch(/Function passes:[\s\S]*\n {2}tile<size>\n[\s\S]*\n {2}store-analyses /);
  expect(text).toMatch(/Store passes:\n {2}show\n {2}forget\nStore analyses:\n {2}stored-value\n$/);
});

describe("default pipelines", () => {
  const marker = (name: string) => ({ name, run: () => Preserved.all });
  const everywhere = {
    name: "everywhere",
    register(builder) {
      builder.onExtensionPoint("optimizer-last", () => [adaptor(functionLevel, [marker("last")])]);
      builder.onExtensionPoint("vectorizer-start", ({ speed, size }) => [marker(`vector<${speed};${size}>`)]);
      builder.onExtensionPoint("pipeline-start", () => [marker("start")]);
      builder.onExtensionPoint("early-as-possible", () => [marker("early")]);
    },
  };

  test.each([
    ["O1", "1;0"],
    ["O2", "2;0"],
    ["O3", "3;0"],
    ["Os", "2;1"],
    ["Oz", "2;2"],
  ])("%s has the extension points in order, and the target's passes first", (level, told) => {
    const target = { name: "test", earlyPasses: ({ name }) => [marker(`target<${name}>`)] };
    const text = describePipeline({ passes: `default<${level}>`, plugins: [everywhere], target });
    const ends = `function(target<${level}>,early),start,function(mem2reg,…,simplifycfg,vector<${told}>),function(last)\n`;
    expect(text.replace(/(?<=mem2reg,).*(?=,simplifycfg)/, "…")).toBe(ends);
  });

  test("O0 has only the extension points", () => {
    expect(expand("default<O0>", everywhere)).toBe("function(early),start,function(vector<0;0>),function(last)");
  });

  test("a CPU target attaches what the front end left out, but not at O0", () => {
    const target = cpuTarget({ cpu: "haswell", features: "+avx2", caches: [32768, 262144] });
    const input = oneFunction.replace(") {", ') "target-cpu"="znver4" {');
    const attached = '{ "target-cpu"="znver4" "target-features"="+avx2" "target-cache-sizes"="32768,262144" }';
    expect(opt("default<Oz>", { target }, input).ir).toContain(attached);
    expect(opt("default<O0>", { target }, input).ir).toContain('{ "target-cpu"="znver4" }');
  });
});
