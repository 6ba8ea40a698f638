import { parseScop, type ScheduleTree } from "@hedron/scop";
import { expect, test } from "vitest";
import { buildAst, printAst } from "../src/index.ts";
import { differences, grid } from "./support/differences.ts";
import { kernelText } from "./support/native.ts";
import { withTemporaries } from "./support/storage.ts";
import { band, held, local, packedProduct, sequence, tiled } from "./support/trees.ts";

const sizes = grid({ n: [0, 7, 8, 16, 27], m: [0, 1, 2, 4, 5, 9, 10, 17, 40] });
const acrossRows = tiled([["i0", 8]], 8, band(["i1"], "S"));

/** The memory operations in the first innermost loop, which is the one for full tiles, counted by kind and type. */
function traffic(source: string, tree: ScheduleTree, temporaries: string[] = []): Record<string, number> {
  const blocks = kernelText(withTemporaries(parseScop(source), temporaries), { tree }).split("\n\n");
  const loop = blocks.find((block) => new RegExp(`br i1 .*label %${block.split(":")[0]},`).test(block)) ?? "";
  const counts: Record<string, number> = {};
  for (const [, operation] of loop.matchAll(/((?:load|store) (?:<.*?>|\w+)).* ptr %(?!carried|held)/g)) {
    counts[operation] = (counts[operation] ?? 0) + 1;
  }
  return counts;
}

test("a recurrence along rows loads and stores whole rows, and carries its last column", () => {
  const source = `
    float X[n][m], Y[n][m];
    for (i = 0; i < n; i++) for (j = 2; j < m; j++) S: Y[i][j] = X[i][j] + X[i][j - 1] + 0.5f * Y[i][j - 1] - Y[i][j - 2];`;
  expect(traffic(source, acrossRows)).toEqual({ "load <8 x float>": 8, "store <8 x float>": 8 });
  expect(differences(source, sizes, { tree: acrossRows })).toEqual([]);
});

test("so does one that runs backwards, in place", () => {
  const source = `
    double Y[n][m];
    for (i = 0; i < n; i++) for (j = m - 2; j >= 0; j--) S: Y[i][j] -= 0.5 * Y[i][j + 1];`;
  expect(traffic(source, acrossRows)).toEqual({ "load <4 x double>": 8, "store <4 x double>": 8 });
  expect(differences(source, sizes, { tree: acrossRows })).toEqual([]);
});

test("so does a rotation of neighbours, which keeps one of them in a temporary", () => {
  const source = `
    double Y[n][m], C[m], T[n][m];
    for (i = 0; i < n; i++) for (j = 1; j < m; j++) {
      R: T[i][j] = Y[i][j];
      S: Y[i][j] = C[j] * T[i][j] - Y[i][j - 1];
      U: Y[i][j - 1] = C[j] * Y[i][j - 1] + T[i][j];
    }`;
  const tree = tiled([["i0", 8]], 8, band(["i1"], local("T", [["a0 mod 8", 8]], sequence("R", "S", "U"))));
  expect(traffic(source, tree, ["T"])).toMatchObject({ "load <4 x double>": 8, "store <4 x double>": 8 });
  expect(differences(source, sizes, { tree, temporaries: ["T"] })).toEqual([]);
});

test("a wavefront in blocks, whose reads are its own lanes shifted", () => {
  const source = `
    double A[n][m];
    for (i = 1; i < n - 1; i++) for (j = 1; j < m - 1; j++)
      S: A[i][j] = (A[i - 1][j] + A[i][j - 1] + A[i][j + 1] + A[i + 1][j]) / 4.0;`;
  const tree = tiled([["i0 - 1", 8]], 8, band(["i1 + i0"], "S"));
  expect(differences(source, sizes, { tree })).toEqual([]);
});

test("scalar rows keep their recurrences in registers", () => {
  const source = `
    double Y[n][m];
    for (i = 0; i < n; i++) for (j = 1; j < m; j++) S: Y[i][j] *= Y[i][j - 1];`;
  const tree = tiled([["i0", 4]], 1, band(["i1"], "S"));
  expect(traffic(source, tree)).toEqual({ "load double": 4, "store double": 4 });
  expect(differences(source, sizes, { tree })).toEqual([]);
});

test("a tile's loop loads each operand once, and stores nothing", () => {
  const source = `
    double A[n][p], B[p][m], C[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++) S: C[i][j] += A[i][k] * B[k][j];`;
  const tree = tiled(
    [
      ["i0", 6],
      ["i1", 8],
    ],
    4,
    band([held("i2")], "S"),
  );
  expect(traffic(source, tree)).toEqual({ "load double": 6, "load <4 x double>": 2 });
});

test("an unrolled reduction stores once", () => {
  const source = `
    double A[n][m], x[n], y[m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: y[j] += A[i][j] * x[i];`;
  const counts = traffic(
    source,
    tiled(
      [
        ["i0", 4],
        ["i1", 4],
      ],
      4,
      "S",
    ),
  );
  expect(counts).toEqual({ "load double": 4, "load <4 x double>": 5, "store <4 x double>": 1 });
});

test("narrow last tiles, and panels that are packed through transposes", () => {
  const source = `
    float A[n][p], B[m][p], C[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++) S: C[i][j] += A[i][k] * B[j][k];`;
  const tree = packedProduct(
    { rows: 4, columns: 12, lanes: 4, rowTiles: 2, columnTiles: 2, depth: 16 },
    "A[i0][i2]",
    "B[i1][i2]",
  );
  expect(differences(source, grid({ n: [3, 9], m: [1, 4, 5, 8, 9, 12, 16, 29], p: [3, 4, 23] }), { tree })).toEqual([]);
});

test("a wide panel of a transposed operand is packed one vector of rows at a time", () => {
  const source = `
    double A[n][p], B[m][p], C[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p && k <= j; k++) S: C[i][j] += A[i][k] * B[j][k];`;
  const shape = { rows: 2, columns: 24, lanes: 8, rowTiles: 2, columnTiles: 2, depth: 16 };
  const tree = packedProduct(shape, "A[i0][i2]", "B[i1][i2]");
  expect(printAst(buildAst({ scop: parseScop(source), tree }))).toContain("pack: B_packed[c2][c4][8c3 + p0] =");
  expect(differences(source, grid({ n: [3], m: [1, 8, 9, 23, 24, 25, 70], p: [3, 4, 37] }), { tree })).toEqual([]);
});
