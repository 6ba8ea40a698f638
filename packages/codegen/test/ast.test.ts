import { originalOrder, parseScop, type ScheduleTree } from "@hedron/scop";
import { expect, test } from "vitest";
import { buildAst, printAst } from "../src/index.ts";
import { band, held, jam, pack, sequence, tiled } from "./support/trees.ts";

function loops(source: string, tree?: ScheduleTree): string {
  const scop = parseScop(source);
  return `\n${printAst(buildAst({ scop, tree: tree ?? originalOrder(scop.statements) }))}\n`;
}

const triangle = "for (i = 0; i < n; i++) for (j = 0; j <= i; j++) S: A[i][j] = 0;";

test("interchange of a triangle", () => {
  expect(loops(triangle, band(["i1", "i0"], "S"))).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < n; c0++)
      for (c1 = c0; c1 < n; c1++)
        S: A[c1][c0] = 0.0;
    "
  `);
});

test("a floor becomes the variable of its tile loop, also in subscripts", () => {
  const source = "for (k = 0; k < n; k++) S: A[k / 256][k % 256] = 0;";
  expect(loops(source, band(["floor(i0/256)", "i0"], "S"))).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < floor((n + 255)/256); c0++)
      for (c1 = 256c0; c1 < min(n, 256c0 + 256); c1++)
        S: A[c0][c1 - 256c0] = 0.0;
    "
  `);
});

test("a split of the index set by tiles becomes a bound of the tile loops", () => {
  const source = "for (k = 0; k < n; k++) for (j = 0; j < n; j++) if (k / 64 < j / 64) S: A[k][j] = 0;";
  expect(loops(source, band(["floor(i0/64)", "floor(i1/64)", "i0", "i1"], "S"))).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < floor((n + 63)/64) - 1; c0++)
      for (c1 = c0 + 1; c1 < floor((n + 63)/64); c1++)
        for (c2 = 64c0; c2 < 64c0 + 64; c2++)
          for (c3 = 64c1; c3 < min(n, 64c1 + 64); c3++)
            S: A[c2][c3] = 0.0;
    "
  `);
});

test("loops with one iteration vanish", () => {
  const source = "for (i = 0; i < n; i++) for (j = 0; j < m; j++) if (j == i + 2) S: A[i][j] = 0;";
  expect(loops(source, band(["7", "i0", "i1"], "S"))).toMatchInlineSnapshot(`
    "
    if (n >= 1 && m >= 3)
      for (c1 = 0; c1 < min(n, m - 2); c1++)
        S: A[c1][c1 + 2] = 0.0;
    "
  `);
});

test.each([
  ["(i + j) % 2 >= 1", "c1 += 2"],
  ["(i + j) % 3 < 1", "c1 += 3"],
  ["(i + j) % 3 >= 1", "c1++"],
])("the bound %s gives the step %s", (condition, step) => {
  expect(loops(`for (i = 0; i < n; i++) for (j = 0; j < n; j++) if (${condition}) S: A[i][j] = 0;`)).toContain(step);
});

test("a congruence becomes a step", () => {
  const source = "for (i = 0; i < n; i++) for (j = 0; j < n; j++) if ((i + j) % 2 == 1) S: A[i][j] = 0;";
  expect(loops(source)).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < n; c0++)
      for (c1 = 2*floor(c0/2) + 1 - c0; c1 < n; c1 += 2)
        S: A[c0][c1] = 0.0;
    "
  `);
});

test("a guard stands at the outermost level where it applies", () => {
  const source = `
    for (i = 0; i < n; i++) for (j = 0; j < n; j++) for (k = 0; k < n; k++)
      if (m > 3 && (i + m) % 4 < 3) S: A[i][j][k] = 0;`;
  expect(loops(source)).toMatchInlineSnapshot(`
    "
    if (m >= 4)
      for (c0 = 0; c0 < n; c0++)
        if (4*floor((c0 + m)/4) + 2 >= c0 + m)
          for (c1 = 0; c1 < n; c1++)
            for (c2 = 0; c2 < n; c2++)
              S: A[c0][c1][c2] = 0.0;
    "
  `);
});

test("an innermost loop is separated into pieces without guards", () => {
  const source = `
    for (i = 0; i < n; i++) S: B[i] = A[i];
    for (i = 0; i < n; i++) T: C[i] = B[i];`;
  expect(loops(source, band([{ S: "i0", T: "i0 + 1" }], sequence("S", "T")))).toMatchInlineSnapshot(`
    "
    if (n >= 1)
      S: B[0] = A[0];
    for (c0 = 1; c0 < n; c0++) {
      S: B[c0] = A[c0];
      T: C[c0 - 1] = B[c0 - 1];
    }
    for (c0 = max(1, n); c0 <= n; c0++)
      T: C[c0 - 1] = B[c0 - 1];
    "
  `);
});

test("an outer loop is not, as that would copy whole nests", () => {
  const source = `
    for (i = 0; i < n; i++) for (j = 0; j < n; j++) S: B[i][j] = A[i][j];
    for (i = 1; i < m; i++) for (j = 0; j < n; j++) T: C[i][j] = B[i][j];`;
  expect(loops(source, band(["i0"], sequence(band(["i1"], "S"), band(["i1"], "T"))))).toMatchInlineSnapshot(`
    "
    if (n >= 1)
      for (c0 = 0; c0 < max(n, m); c0++) {
        if (n >= c0 + 1)
          for (c1 = 0; c1 < n; c1++)
            S: B[c0][c1] = A[c0][c1];
        if (c0 >= 1 && m >= c0 + 1)
          for (c1 = 0; c1 < n; c1++)
            T: C[c0][c1] = B[c0][c1];
      }
    "
  `);
});

test("a boundary case of a value is peeled", () => {
  expect(loops("for (i = 0; i < n; i++) S: B[i] = i == 0 ? x : A[i - 1];")).toMatchInlineSnapshot(`
    "
    if (n >= 1)
      S: B[0] = x;
    for (c0 = 1; c0 < n; c0++)
      S: B[c0] = A[c0 - 1];
    "
  `);
});

test("a wavefront has masks only before and after the range that all its rows share", () => {
  const source = "for (i = 0; i < 64; i++) for (j = 0; j < 100; j++) S: A[i][j] = 0;";
  expect(loops(source, tiled([["i0", 4]], 1, band(["i1 + 2i0"], "S")))).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < 16; c0++) {
      for (c1 = 8c0; c1 < 8c0 + 6; c1++)
        unrolled (p0 < 4; where c1 >= 8c0 + 2p0)
          S: A[4c0 + p0][c1 - 8c0 - 2p0] = 0.0;
      for (c1 = 8c0 + 6; c1 <= 8c0 + 99; c1++)
        unrolled (p0 < 4)
          S: A[4c0 + p0][c1 - 8c0 - 2p0] = 0.0;
      for (c1 = 8c0 + 100; c1 < 8c0 + 106; c1++)
        unrolled (p0 < 4; where 8c0 + 2p0 + 99 >= c1)
          S: A[4c0 + p0][c1 - 8c0 - 2p0] = 0.0;
    }
    "
  `);
});

test("a pack stores the scaled operand, and its loops hold no division", () => {
  const source = "for (i = 0; i < n; i++) for (k = 0; k < 50; k++) S: y[i] += alpha * A[k][i] * x[k];";
  const layout: [string, number][] = [
    ["floor(i0/4) mod 8", 8],
    ["i1", 50],
    ["i0 mod 4", 4],
  ];
  const tile = band(["floor(i0/4)"], jam([["i0", 4]], 4, band([held("i1")], "S")));
  expect(loops(source, band(["floor(i0/32)"], pack("S", "A[i1][i0]", layout, tile)))).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < floor((n + 31)/32); c0++) {
      buffer A_packed[8][50][4];
      independent for (c1 = 0; c1 < 50; c1++) {
        independent for (c2 = 0; c2 < min(8, floor(n/4) - 8c0); c2++)
          unrolled (p0 < 4; 4 lanes)
            pack: A_packed[c2][c1][p0] = alpha * A[c1][32c0 + 4c2 + p0] * x[c1];
        independent for (c2 = max(0, floor(n/4) - 8c0); c2 < min(floor((n + 3)/4) - 8c0, 8); c2++)
          unrolled (p0 < 4; 4 lanes; where n >= 32c0 + 4c2 + p0 + 1)
            pack: A_packed[c2][c1][p0] = alpha * A[c1][32c0 + 4c2 + p0] * x[c1];
      }
      for (c1 = 8c0; c1 < min(floor((n + 3)/4), 8c0 + 8); c1++)
        if (n >= 4c1 + 4) {
          in registers (y[4c1 + p0]; p0 < 4; 4 lanes)
            for (c2 = 0; c2 < 50; c2++)
              unrolled (p0 < 4; 4 lanes)
                S: y[4c1 + p0] = y[4c1 + p0] + A_packed[c1 - 8c0][c2][p0];
        } else {
          in registers (y[4c1 + p0]; p0 < 4; 4 lanes; where n >= 4c1 + p0 + 1)
            for (c2 = 0; c2 < 50; c2++)
              unrolled (p0 < 4; 4 lanes; where n >= 4c1 + p0 + 1)
                S: y[4c1 + p0] = y[4c1 + p0] + A_packed[c1 - 8c0][c2][p0];
        }
    }
    "
  `);
});

test("a read that data may skip is not packed", () => {
  const source = "for (i = 0; i < n; i++) if (x[i] > 0.0) S: y[i] = A[i];";
  expect(loops(source, pack("S", "A[i0]", [["i0", "n"]], band(["i0"], "S")))).toMatchInlineSnapshot(`
    "
    for (c0 = 0; c0 < n; c0++)
      S: if (fcmp.ogt(x[c0], 0.0)) y[c0] = A[c0];
    "
  `);
});
