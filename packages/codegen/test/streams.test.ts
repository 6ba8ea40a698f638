import { parseScheduleTree, parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { kernelText } from "./support/native.ts";
import { band, sequence } from "./support/trees.ts";

/** Rows of these lengths start at every alignment, and end on both sides of each vector's end. */
const sizes = grid({ n: [0, 3, 11], m: [0, 1, 3, 6, 7, 8, 9, 10, 11, 12, 15, 17, 19, 23, 26, 41] });
const streamed = (lanes, child = "S") => band(["i0", ["i1", { independent: true, streamLanes: lanes }]], child);

/** The loads of vectors in the loop over whole ones. */
function loadsOf(source, tree) {
  const blocks = kernelText(parseScop(source), { tree }).split("\n\n");
  const loop = blocks.find(
    (block) => new RegExp(`br i1 .*label %${block.split(":")[0]},`).test(block) && /store </.test(block),
  );
  return loop.match(/load <.*ptr %(?!carried)/g).length;
}

test.each([
  ["both sides", "A[i][j - 2] + A[i][j] * A[i][j + 1] + A[i + 1][j]", 2],
  ["only the left", "A[i][j - 2] - A[i][j - 1]", 1],
  ["only the right", "A[i][j + 1] - A[i][j]", 1],
  ["two rows", "A[i][j - 1] + A[i][j + 1] + A[i + 1][j - 2] * A[i + 1][j]", 2],
])("a stencil with neighbours on %s loads each row once", (_, value, loads) => {
  const source = `
    double A[n][m], B[n][m];
    for (i = 0; i < n - 1; i++) for (j = 2; j < m - 1; j++) S: B[i][j] = ${value};`;
  expect(loadsOf(source, streamed(4))).toBe(loads);
  expect(differences(source, sizes, { tree: streamed(4) })).toEqual([]);
});

test("an update in place runs each iteration once, under masks at the ends", () => {
  const source = `
    float A[n][m], B[n][m], C[n][m];
    for (i = 0; i < n; i++) for (j = 1; j < m; j++) { S: B[i][j] += A[i][j] / A[i][j - 1]; T: C[i][j] = B[i][j] * C[i][j]; }`;
  const tree = streamed(8, sequence("S", "T"));
  expect(kernelText(parseScop(source), { tree })).toContain("llvm.masked.store.v8f32");
  expect(differences(source, sizes, { tree })).toEqual([]);
});

test("a loop whose stores are not adjacent stays as it is", () => {
  const source = `
    double A[n][m], B[m][n];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: B[j][i] = A[i][j] + 1.0;`;
  expect(kernelText(parseScop(source), { tree: streamed(4) })).not.toContain("x double>");
});

test("two rows at once share the loads of the rows between them", () => {
  const source = `
    double A[n][m], B[n][m];
    for (i = 1; i < n - 1; i++) for (j = 1; j < m - 1; j++) S: B[i][j] = A[i][j - 1] + A[i][j + 1] * A[i - 1][j] + A[i + 1][j];`;
  const tree = parseScheduleTree(`band
  for { S: floor(i0/2) }, tiles 2 of { S: i0 }
  jam, 1 lanes
    2 of { S: i0 }
    band
      for { S: i1 }, independent, streams in 4 lanes
      S`);
  expect(loadsOf(source, tree)).toBe(4);
  expect(differences(source, sizes, { tree })).toEqual([]);
});

test("a loop in single vectors tells LLVM so, and another does not", () => {
  const source = "float A[n][m], B[n][m];\nfor (i = 0; i < n; i++) for (j = 0; j < m; j++) S: B[i][j] += A[i][j];";
  const treeOf = (singleVectors) => band(["i0", ["i1", { independent: true, singleVectors }]], "S");
  expect(kernelText(parseScop(source), { tree: treeOf(true) })).toContain("llvm.loop.interleave.count");
  expect(kernelText(parseScop(source), { tree: treeOf(false) })).not.toContain("llvm.loop.interleave.count");
  expect(differences(source, sizes, { tree: treeOf(true) })).toEqual([]);
});
