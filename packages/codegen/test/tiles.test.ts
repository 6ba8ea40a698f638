import { parseScop } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { kernelText, target } from "./support/native.ts";
import { band, held, jam, local, pack, packedProduct, sequence, tiled } from "./support/trees.ts";

const edges = [0, 1, 3, 4, 5, 7, 8, 9, 16, 17, 35];
const shape = { rows: 3, columns: 8, lanes: 4, rowTiles: 2, columnTiles: 2, depth: 5 };

function product(columns: string, depth: string, body = "C[i][j] = fma(alpha * A[i][k], B[k][j], C[i][j])") {
  return `
    double A[n][p], B[p][m], C[n][m];
    for (i = 0; i < n; i++) for (${columns}; j++) for (${depth}; k++) S: ${body};`;
}

describe("a product", () => {
  const sizes = grid({ n: [0, 1, 3, 7, 20], m: edges, p: [0, 1, 5, 6, 23] });
  const unpacked = tiled(
    [
      ["i0", 3],
      ["i1", 8],
    ],
    4,
    band([held("i2")], "S"),
  );
  const domains = {
    rectangular: ["j = 0; j < m", "k = 0; k < p"],
    "with j <= i": ["j = 0; j < m && j <= i", "k = 0; k < p"],
    "with k > i": ["j = 0; j < m", "k = i + 1; k < p"],
    "with k < j and j >= i": ["j = i; j < m", "k = 0; k < p && k < j"],
  };
  for (const [name, [columns, depth]] of Object.entries(domains)) {
    test(`${name}, packed`, () => {
      expect(differences(product(columns, depth), sizes, { tree: packedProduct(shape) })).toEqual([]);
    });
    test(`${name}, unpacked`, () => {
      expect(differences(product(columns, depth), sizes, { tree: unpacked })).toEqual([]);
    });
  }

  test("whose first step starts from zero", () => {
    const source = product(...domains.rectangular, "C[i][j] = (k == 0 ? 0.0 : C[i][j]) + A[i][k] * B[k][j]");
    expect(differences(source, sizes, { tree: packedProduct(shape) })).toEqual([]);
  });

  test("with a transposed operand that only some instances read", () => {
    const source = `
      float A[n][p], B[m][p - 1], C[n][m];
      for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++)
        S: C[i][j] += A[i][k] * (k > 0 ? B[j][k - 1] : 2.0f);`;
    expect(differences(source, sizes, { tree: packedProduct(shape, "A[i0][i2]", "B[i1][i2 - 1]") })).toEqual([]);
  });

  test("over min and plus, with a predicated store", () => {
    const source = `
      int A[n][p], B[p][m], C[n][m];
      for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++)
        if (A[i][k] + B[k][j] < C[i][j]) S: C[i][j] = A[i][k] + B[k][j];`;
    expect(differences(source, sizes, { tree: packedProduct(shape) })).toEqual([]);
  });

  test("that skips the zeros of one operand", () => {
    const source = `
      int A[n][p], B[p][m], C[n][m];
      for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++)
        if (A[i][k] != 0) S: C[i][j] += B[k][j] / A[i][k];`;
    expect(differences(source, sizes, { tree: packedProduct(shape) })).toEqual([]);
  });
});

const matrixVector = `
  double A[n][m], x[m], y[n];
  for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: y[i] += A[i][j] * x[j];`;

test.each([1, 2, 4])("rows of a matrix-vector product, in %i lanes", (lanes) => {
  const tree = tiled([["i0", 8]], lanes, band([held("i1")], "S"));
  expect(differences(matrixVector, grid({ n: edges, m: edges }), { tree })).toEqual([]);
});

test("a sum that is held across the loops of a padded window", () => {
  const source = `
    float X[n][m], W[3][p], Y[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < 3; k++) for (l = 0; l < p; l++)
      if (i + k >= 1 && i + k <= n && j + l >= 1 && j + l <= m) S: Y[i][j] += W[k][l] * X[i + k - 1][j + l - 1];`;
  const tree = tiled(
    [
      ["i0", 2],
      ["i1", 8],
    ],
    4,
    band([held("i2"), "i3"], "S"),
  );
  expect(differences(source, grid({ n: [1, 2, 7], m: edges, p: [0, 1, 2, 5] }), { tree })).toEqual([]);
});

test("a pack whose extent is a parameter", () => {
  const tree = pack("S", "x[i1]", [["i1", "m"]], tiled([["i0", 2]], 1, band([held("i1")], "S")));
  expect(differences(matrixVector, grid({ n: [0, 1, 5], m: edges }), { tree })).toEqual([]);
});

test("an unrolled reduction directly above its leaf", () => {
  const source = `
    double A[n][m], x[n], y[m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: y[j] += A[i][j] * x[i];`;
  expect(
    differences(source, grid({ n: edges, m: edges }), {
      tree: tiled(
        [
          ["i0", 4],
          ["i1", 8],
        ],
        4,
        "S",
      ),
    }),
  ).toEqual([]);
});

test.each([1, 4])("a wavefront of rows, in %i lanes", (lanes) => {
  const source = `
    double A[n][m];
    for (i = 1; i < n - 1; i++) for (j = 1; j < m - 1; j++)
      S: A[i][j] = (A[i - 1][j - 1] + A[i - 1][j + 1] + A[i][j - 1] + A[i][j] + A[i][j + 1] + A[i + 1][j]) / 6.0;`;
  const tree = tiled([["i0", 4]], lanes, band(["i1 + 2i0"], "S"));
  expect(differences(source, grid({ n: edges, m: edges }), { tree })).toEqual([]);
});

test.each([1, 4])("two sweeps and a temporary below one jam, in %i lanes", (lanes) => {
  const source = `
    double P[n][m + 1], Q[n][m + 1], T[n];
    for (i = 0; i < n; i++) {
      S: T[i] = Q[i][0];
      for (j = 1; j <= m; j++) {
        U: P[i][j] = T[i] / (2.0 + P[i][j - 1]);
        V: T[i] = T[i] * 0.5 + P[i][j];
      }
      for (j = m - 1; j >= 0; j--) W: Q[i][j] = P[i][j] * Q[i][j + 1] + T[i];
    }`;
  const sweeps = sequence("S", band(["i1"], sequence("U", "V")), band(["i1"], "W"));
  const tree = band(["floor(i0/8)"], local("T", [["a0 mod 8", 8]], jam([["i0", 8]], lanes, sweeps)));
  expect(differences(source, grid({ n: edges, m: edges }), { tree, temporaries: ["T"] })).toEqual([]);
});

test("a statement of lower depth in a tile", () => {
  const source = `
    double A[n][m], x[n];
    for (i = 0; i < n; i++) {
      S: x[i] = x[i] * 2.0;
      for (j = 0; j < m; j++) T: A[i][j] += x[i];
    }`;
  const column = { S: "0", T: "i1" };
  const tree = band(
    ["floor(i0/2)", { S: "0", T: "floor(i1/8)" }],
    jam(
      [
        ["i0", 2],
        [column, 8],
      ],
      4,
      sequence("S", "T"),
    ),
  );
  expect(differences(source, grid({ n: [0, 1, 5], m: edges }), { tree })).toEqual([]);
});

describe("lanes", () => {
  const inLanes = (source: string) =>
    differences(source, grid({ n: [...edges, 100] }), { tree: tiled([["i0", 8]], 4, "S") });

  test("that run backwards, with gaps, or along a floor", () => {
    const source = `
      short A[n], B[3 * n - 2], C[n], D[2 * n - 1];
      for (i = 0; i < n; i++) S: D[2 * i] = A[n - 1 - i] + B[3 * i] * C[i / 3] + i;`;
    expect(inLanes(source)).toEqual([]);
  });

  describe("with narrow gaps, in a partial tile", () => {
    const masking = { tree: tiled([["i0", 8]], 4, "S"), target: { ...target, maskedMemory: true } };
    const source = (type, step) => `
      ${type} A[${step} * n - ${step - 1}], D[2 * n - 1];
      for (i = 0; i < n; i++) S: D[2 * i] += A[${step} * i];`;

    test("need no gather or scatter, and leave the gaps alone", () => {
      const text = kernelText(parseScop(source("double", 4)), masking);
      expect(text).toContain("llvm.masked.store.v8f64");
      expect(text).not.toMatch(/gather|scatter/);
      expect(differences(source("double", 4), grid({ n: [...edges, 100] }), masking)).toEqual([]);
    });

    test("span no gaps where the target has no such instruction", () => {
      expect(kernelText(parseScop(source("double", 3)), masking)).toContain("masked.gather");
      expect(kernelText(parseScop(source("short", 2)), masking)).toContain("masked.gather");
      expect(kernelText(parseScop(source("double", 2)), { ...masking, target })).toContain("masked.gather");
    });
  });

  test("that store backwards", () => {
    expect(inLanes("float A[n], B[n];\n for (i = 0; i < n; i++) S: B[n - 1 - i] = A[i];")).toEqual([]);
  });

  test("that would divide by zero or read out of bounds while inactive", () => {
    const source = `
      int A[n], B[n], C[n];
      for (i = 0; i < n; i++) S: C[i] = (B[i] != 0 ? A[i] / B[i] : 3) + (i > 0 ? A[i - 1] : 0) + (i < n - 2 ? A[i + 2] : 1);`;
    expect(inLanes(source)).toEqual([]);
  });

  test.each(["sqrt", "log"])("that call %s, with and without a domain error", (callee) => {
    const source = (condition: string) => `
      double A[n], B[n];
      for (i = 0; i < n; i++) if (${condition}) S: B[i] = ${callee}(A[i]);`;
    expect(inLanes(source("A[i] > 0.0"))).toEqual([]);
    expect(inLanes(source("A[i] > -0.3"))).toEqual([]);
  });

  test("of which every second one runs", () => {
    expect(inLanes("double A[n];\n for (i = 0; i < n; i++) if (i % 2 == 1) S: A[i] += A[i - 1];")).toEqual([]);
  });
});
