import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { freestanding, kernelText, target } from "./support/native.ts";
import { band, held, pack, tiled } from "./support/trees.ts";

const source = `
  double A[n][m], x[m], y[n];
  for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: y[i] += alpha * A[i][j] * x[j];`;
const scop = parseScop(source);
const onIntegers = parseScop(source.replace("double", "int").replace("alpha * ", ""));
const tiles = (lanes: number) => tiled([["i0", 8]], lanes, band([held("i1")], "S"));

/** The names of the functions that multiply. */
function computing(text: string): string[] {
  return text
    .split(/^define /m)
    .filter((definition) => /fmul|mul.* (<\d+ x )?i32/.test(definition))
    .map((definition) => definition.match(/@([\w.]+)/)[1]);
}

function attributesOfLoops(text: string): string {
  const [, group] = text.match(/^define .*@hedron\.loops\(.* (#\d+)/m);
  return text.split("\n").find((line) => line.startsWith(`attributes ${group} `));
}

test("register tiles get a function that is not inlined, and plain loops do not", () => {
  const text = kernelText(onIntegers, { tree: tiles(2) });
  expect(computing(text)).toEqual(["hedron.loops"]);
  expect(attributesOfLoops(text)).toContain("noinline");
  expect(computing(kernelText(onIntegers))).toEqual(["kernel"]);
});

test("freestanding code on integers gets no added call", () => {
  expect(computing(kernelText(onIntegers, { tree: tiles(2), target: freestanding }))).toEqual(["kernel"]);
});

test("loops on reals always get a function, in which LLVM may not compute in unused lanes", () => {
  for (const text of [kernelText(scop), kernelText(scop, { target: freestanding })]) {
    expect(computing(text)).toEqual(["hedron.loops"]);
    expect(attributesOfLoops(text)).toContain("hedron.no-unused-lanes");
  }
});

test("sizes, scalars and buffers in scratch memory reach the function", () => {
  const tree = pack("S", "x[i1]", [["i1", "m"]], tiles(2));
  expect(kernelText(scop, { tree })).toMatch(/scratch_acquire.*call void @hedron\.loops.*scratch_release/s);
  expect(differences(source, grid({ n: [0, 9], m: [1, 21] }), { tree })).toEqual([]);
});

test("it declares the width of its own vectors, which may exceed the target's preferred one", () => {
  const text = kernelText(scop, { tree: tiles(8), target: { ...target, vectorBits: 256 } });
  expect(attributesOfLoops(text)).toContain('"min-legal-vector-width"="512"');
});
