import { expect, test } from "vitest";
import { dominatorAnalysis, functionLevel, loopAnalysis, loopLevel, moduleLevel, Preserved } from "../src/index.ts";
import { oneFunction, opt, passPlugin, storedValue, storeLevel, twoFunctions } from "./sample.ts";

const analysis = (name: string, level, run) => ({
  name,
  register: (builder) => builder.registerAnalysis({ name, level, run }),
});
const census = { name: "census", level: moduleLevel, run: (module) => module.functions.size };
const plugins = [
  passPlugin(functionLevel, "keep-edges", () => Preserved.controlFlow),
  passPlugin(functionLevel, "keep-loops", () => Preserved.of(loopAnalysis)),
  passPlugin(functionLevel, "keep-dominators", () => Preserved.of(dominatorAnalysis)),
  passPlugin(functionLevel, "silent", () => {}),
  passPlugin(loopLevel, "change-loop", () => Preserved.none),
  passPlugin(moduleLevel, "change-module", () => Preserved.none),
  { name: "census", register: (builder) => builder.registerAnalysis(census) },
  analysis("depth", loopLevel, (loop) => loop.depth),
  analysis("doubled", storeLevel, (store, context) => 2n * context.get(storedValue, store)),
  analysis("uses-outer", storeLevel, (store, context) => context.get(dominatorAnalysis, store.parent.parent)),
  analysis("circular", functionLevel, function run(fn, context) {
    return context.get({ name: "circular", level: functionLevel, run }, fn);
  }),
];

/** How often `name` is computed when `between` stands between two requests for it. */
function runs(request: string, between: string, input = oneFunction): number {
  const name = /<(.*)>/.exec(request)[1];
  const { stderr } = opt(`${request},${between},${request}`, { plugins, debugPassManager: true }, input);
  return stderr.split("\n").filter((line) => line.startsWith(`Running analysis: ${name} on`)).length;
}

test.each([
  ["verify", 1],
  ["dce", 1],
  ["keep-edges", 1],
  ["invalidate<postdomtree>", 1],
  ["store(forget)", 1],
  ["keep-dominators", 2],
  ["keep-loops", 2],
  ["silent", 2],
  ["invalidate<loops>", 2],
  ["invalidate<domtree>", 2],
  ["invalidate<all>", 2],
  ["change-module", 2],
  ["invalidate<function-analyses>", 2],
])("across %s, the loops are computed %i time(s)", (between, count) => {
  expect(runs("require<loops>", between)).toBe(count);
});

test.each([
  ["stored-value", "store(show)", 1],
  ["stored-value", "invalidate<domtree>", 1],
  ["stored-value", "store(forget)", 2],
  ["stored-value", "invalidate<find-stores>", 2],
  ["stored-value", "invalidate<store-analyses>", 2],
  ["stored-value", "keep-edges", 2],
  ["doubled", "store(invalidate<stored-value>)", 2],
  ["uses-outer", "invalidate<domtree>", 2],
  ["uses-outer", "invalidate<loops>", 1],
])("%s of a plugin's level, across %s, is computed %i time(s) for each unit", (name, between, count) => {
  expect(runs(`store(require<${name}>)`, between)).toBe(2 * count);
});

test("a loop analysis lasts as long as the loops, and a loop pass invalidates the function's analyses", () => {
  expect(runs("loop(require<depth>)", "verify")).toBe(2);
  expect(runs("loop(require<depth>)", "invalidate<loops>")).toBe(4);
  expect(runs("function(require<postdomtree>)", "function(loop(no-op-loop))")).toBe(1);
  expect(runs("function(require<postdomtree>)", "function(loop(change-loop))")).toBe(2);
});

test("a change to one function invalidates the module's analyses, but not those of other functions", () => {
  const changeF = passPlugin(functionLevel, "change-f", ({ name }) => (name === "f" ? Preserved.none : Preserved.all));
  const passes = "require<census>,require<domtree>,change-f,require<census>,require<domtree>";
  const { stderr } = opt(passes, { plugins: [...plugins, changeF], debugPassManager: true }, twoFunctions);
  expect(stderr.match(/(?<=Running analysis: )(census|domtree).*/g)).toEqual([
    ...["census on [module]", "domtree on f", "domtree on g"],
    ...["census on [module]", "domtree on f"],
  ]);
});

test("an analysis that needs itself is an error", () => {
  expect(() => opt("require<circular>", { plugins })).toThrow("analysis 'circular' depends on itself");
});
