import { parseConditions, withBudget } from "@hedron/polyhedra";
import { childrenOf, parseScop, printScheduleTree } from "@hedron/scop";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import { interpret } from "../../scop/test/support/interpreter.ts";
import { checkSchedule, normalize, optimize } from "../src/index.ts";
import { randomLongBodies, randomNests } from "./support/random-nests.ts";
import { rankDeficient } from "./support/rank.ts";
import { avx2, avx512, sse2 } from "./support/targets.ts";

/** Optimizes, and shows by the legality check and by running them that all versions give the same result. */
function optimized(text, { target = avx2, options = {}, sizes = { n: 11, m: 14, p: 9 }, assumed = [] } = {}) {
  const assumptions = assumed.map((reason) => ({
    kind: "holds",
    reason,
    test: { kind: "within", set: parseConditions(reason) },
  }));
  const scop = { ...parseScop(text), assumptions };
  const outcome = optimize(scop, target, options);
  if (outcome.kind !== "optimized") return { summary: outcome.reason, tree: "" };
  for (const version of outcome.versions) {
    expect(checkSchedule(version)).toEqual([]);
    expect(rankDeficient(version)).toEqual([]);
    expect(interpret(version.scop, sizes, version.tree).memory).toEqual(interpret(scop, sizes).memory);
  }
  const [{ summary, tree }] = outcome.versions;
  return { summary, tree: printScheduleTree(tree), summaries: outcome.versions.map((each) => each.summary) };
}

const over = (name, first, end) => `for (${name} = ${first}; ${name} < ${end}; ${name}++)`;
const loops = { i: over("i", 0, "n"), j: over("j", 0, "m"), k: over("k", 0, "p") };
const product = `${loops.i} ${loops.j} ${loops.k} C[i][j] += A[i][k] * B[k][j];`;

describe("a tuner's choices", () => {
  const stencil = `${over("t", 0, "p")} {
    ${over("i", 1, "n")} ${over("j", 1, "m")} B[i][j] = A[i - 1][j] + A[i + 1][j] + A[i][j + 1];
    ${over("i", 1, "n")} ${over("j", 1, "m")} A[i][j] = B[i][j];
  }`;
  const choices = [{}, { alternative: 1 }, { alternative: 2 }, { cacheTileScale: 0.5 }, { cacheTileScale: 2 }];

  test.each([
    ["a product", product, [...choices, { registerTileScale: 0.5 }]],
    ["a stencil", stencil, choices],
  ])("each gives %s another legal schedule", (_, text, options) => {
    const trees = options.map((each) => optimized(text, { options: { ...each, isKnownToGain: true } }).tree);
    expect(new Set(trees).size).toBe(options.length);
    expect(trees).not.toContain("");
  });
});

describe("products", () => {
  test.each(["ijk", "ikj", "jik", "jki", "kij", "kji"])("the order %s gets the same packed register tile", (order) => {
    const { summary } = optimized(`${[...order].map((name) => loops[name]).join(" ")} C[i][j] += A[i][k] * B[k][j];`);
    expect(summary).toMatch(/register tile of (6x8|4x12), packed 1 operand/);
  });

  test("the tile follows the target's registers", () => {
    expect(optimized(product, { target: avx512 }).summary).toMatch(/register tile of (6x32|8x24)/);
    expect(optimized(product, { target: sse2 }).summary).toMatch(/register tile of (6x4|4x6|4x4)/);
  });

  test("a triangular product in place is packed too", () => {
    const text = `${loops.i} ${loops.j} ${over("k", "i + 1", "n")} B[i][j] += A[k][i] * B[k][j];`;
    expect(optimized(text).summary).toMatch(/packed 2 operands/);
  });

  test("a factorization is split into blocks, whose far part is a packed product", () => {
    const text = `${over("k", 0, "n")} ${over("i", "k + 1", "n")} {
      A[i][k] /= A[k][k];
      ${over("j", "k + 1", "n")} A[i][j] -= A[i][k] * A[k][j];
    }`;
    expect(optimized(text, { sizes: { n: 70 } }).summary).toMatch(/^split.*packed/);
  });

  test("a scratch row between two loops does not hide a product", () => {
    const text = `${loops.i} {
      ${loops.j} { row[j] = 0; ${loops.k} row[j] += A[i][k] * B[k][j]; }
      ${loops.j} A[i][j] = row[j];
    }`;
    expect(optimized(text).summary).toMatch(/packed/);
  });

  test("a scratch row has bounded storage where only an assumption says that the loops run", () => {
    const triangle = over("j", "i", "m");
    const text = `${loops.i} {
      ${triangle} { row[j] = 0; ${loops.k} row[j] += A[i][k] * B[k][j]; }
      ${triangle} C[i][j] = 2 * row[j];
    }`;
    expect(optimized(text, { assumed: ["n >= 1"] }).summary).toMatch(/packed/);
  });

  test("freestanding code gets no packing buffers", () => {
    const { summary } = optimized(product, { target: { ...avx2, hasScratchMemory: false } });
    expect(summary).toMatch(/register tile/);
    expect(summary).not.toMatch(/packed/);
  });

  test("threads go on a loop outside the register tile, and only on request", () => {
    expect(optimized(product, { options: { parallel: true } }).summary).toMatch(/threaded/);
    expect(optimized(product).summary).not.toMatch(/threaded/);
  });
});

describe("other nests", () => {
  test("a walk down the columns is interchanged", () => {
    expect(optimized(`${loops.j} ${loops.i} B[i][j] = A[i][j] + 1;`).summary).toBe("interchanged");
  });

  test("a nest that is already in its best order is declined", () => {
    expect(optimized(`${loops.i} ${loops.j} B[i][j] = A[i][j] + 1;`).summary).toMatch(/no other order/);
  });

  test("products with a matrix and with its transpose share one pass over it in one of their versions", () => {
    const text = `${loops.i} ${loops.j} x[i] += A[i][j] * u[j]; ${loops.j} ${loops.i} y[j] += A[i][j] * v[i];`;
    expect(optimized(text).summaries.join()).toMatch(/fused/);
  });

  test("relaxation in place runs along a wavefront", () => {
    const text = `${loops.i} ${loops.j} A[i][j] = (A[i - 1][j] + A[i][j - 1] + A[i - 1][j + 1]) / 3;`;
    expect(optimized(text).summary).toMatch(/skewed.*vectorized/);
    expect(optimized(text, { options: { vectorize: false } }).summary).toMatch(/skewed.*interleaved/);
  });

  test("time tiles are shared among threads along wavefronts", () => {
    const text = `${loops.k} { ${loops.i} ${loops.j} B[i][j] = A[i - 1][j] + A[i + 1][j]; ${loops.i} ${loops.j} A[i][j] = B[i - 1][j] + B[i + 1][j]; }`;
    expect(optimized(text, { options: { parallel: true } }).summary).toMatch(/tiled.*threaded/);
  });

  test("threads share a maximum over a whole matrix through partial results", () => {
    const scop = normalize(parseScop(`int A[n][m], best[1]; ${loops.i} ${loops.j} best[0] = max(best[0], A[i][j]);`));
    expect(scop.statements[0].reduction).toMatch(/smax/);
    const [scheduled] = optimize(scop, avx512, { parallel: true, processUnprofitable: true }).versions;
    expect(checkSchedule(scheduled)).toEqual([]);
    expect(scheduled.summary).toMatch(/threaded/);
    expect(scheduled.scop.arrays.length).toBeGreaterThan(scop.arrays.length);
  });

  test("a convolution holds its sums across the channels and the window", () => {
    const text = `${loops.i} ${loops.j} ${loops.k} ${over("a", 0, 3)} ${over("b", 0, 3)}
      out[i][j] += picture[k][a][j + b] * weights[i][k][a][b];`;
    expect(optimized(`double out[n][m], picture[p][3][m + 2], weights[n][p][3][3]; ${text}`).tree).toMatch(
      /i2 }, serial, holds its write/,
    );
  });

  test("shortest paths become a product, or without scratch memory are split at the pivot", () => {
    const text = `int P[n][n]; ${over("k", 0, "n")} ${loops.i} ${over("j", 0, "n")} P[i][j] = min(P[i][j], P[i][k] + P[k][j]);`;
    expect(optimized(text).summary).toMatch(/register tile of \d+x\d+/);
    const { summary, tree } = optimized(text, { target: { ...avx2, hasScratchMemory: false } });
    expect(summary).toMatch(/split/);
    expect(tree).toMatch(/independent|lanes/);
  });
});

test.each([
  ["AVX-512", avx512],
  ["AVX2", avx2],
])("on %s, sums that cannot live in the result get a buffer of fixed size, with lanes along its rows", (_, target) => {
  const scop = normalize(
    parseScop(`float A[n][p], B[m][p], C[n][m], sum; ${loops.i} ${loops.j} {
      sum = 0; ${loops.k} sum += A[i][k] * B[j][k]; C[i][j] = 2 * sum + 3 * C[i][j];
    }`),
  );
  const [scheduled] = optimize(scop, target).versions;
  const nodes = (tree) => [tree, ...childrenOf(tree).flatMap(nodes)];
  const ofKind = (wanted) => nodes(scheduled.tree).filter(({ kind }) => kind === wanted);
  expect(ofKind("local").map(({ layout }) => layout.map(({ extent }) => `${extent.value}`))).toEqual([["576", "192"]]);
  expect(ofKind("pack").map(({ read }) => read.array)).toEqual(["B"]);
  const sizes = { n: 7, m: 200, p: 3 };
  expect(interpret(scheduled.scop, sizes, scheduled.tree).memory).toEqual(interpret(scop, sizes).memory);
});

test("a chain of integer minima is long enough for a wavefront", () => {
  const text = `int A[n][m], B[m]; ${over("i", 1, "n")} ${over("j", 1, "m")}
    A[i][j] = min(A[i - 1][j - 1] + B[j], min(A[i - 1][j], A[i][j - 1]) + 1);`;
  expect(optimized(text).summary).toMatch(/skewed, vectorized/);
});

test("an update in place that reads only ahead is left to LLVM's vectorizer, and one that reads behind is not", () => {
  const sweeps = (neighbour) => `${over("t", 0, "p")} ${over("i", 1, "n")} A[i] = A[i] * 3 + A[${neighbour}] * 5;`;
  expect(optimized(sweeps("i + 1"), { target: avx512 }).summary).not.toMatch(/interleaved/);
  expect(optimized(sweeps("i - 1"), { target: avx512 }).summary).toMatch(/interleaved/);
});

test("no more rows are walked at once than a set of the first cache holds", () => {
  const scalar = { options: { vectorize: false } };
  const longChain = (cell) => `(((${cell} * 3 + 1) * 5 + 1) * 7 + 1) * 9 + A[i][j]`;
  const rows = `${loops.i} ${over("j", 1, "m")}`;
  expect(optimized(`${rows} B[i][j] = ${longChain("B[i][j - 1]")};`, scalar).summary).toMatch(/interleaved 4/);
  expect(optimized(`${rows} A[i][j] = ${longChain("A[i][j - 1]")};`, scalar).summary).toMatch(/interleaved 8/);
});

test.each([
  ["a sum of columns", "Y", "A[j]"],
  ["an outer product", "A[j]", "Y"],
])("%s of complex numbers is left to LLVM, which vectorizes their pairs", (_, result, factor) => {
  const text = `${loops.j} ${loops.i} {
    ${result}[2*i] = ${result}[2*i] + (X[2*j] * ${factor}[2*i] - X[2*j + 1] * ${factor}[2*i + 1]);
    ${result}[2*i + 1] = ${result}[2*i + 1] + (X[2*j] * ${factor}[2*i + 1] + X[2*j + 1] * ${factor}[2*i]);
  }`;
  for (const target of [avx2, avx512]) expect(optimized(text, { target }).summary).toMatch(/^no other order/);
});

test("one pass over the fields of pixels is declined without a search", () => {
  const fields = [0, 1, 2].map((field) => `B[i][3 * j + ${field}] = A[i][j] * ${field + 2};`);
  const scop = parseScop(`${loops.i} ${loops.j} { ${fields.join(" ")} }`);
  expect(withBudget(5000, () => optimize(scop, avx2)).kind).toBe("declined");
});

test("statements that meet on a diagonal get no more loops than they have", () => {
  const text = `float A[n][n], B[n][n], C[n][n]; ${over("i", 0, "n")} ${over("j", 1, "n")} {
    B[j][i] = B[j][i] * (A[i][j] - C[i + 1][j + 2]);
    C[j - 1][i] = C[j - 1][i] - 1 / (A[j][i + 1] + C[i + 1][j]);
    B[i + 1][j] = B[i + 1][j] + A[j][i + 1];
  }`;
  const [scheduled] = optimize(normalize(parseScop(text)), avx512, { processUnprofitable: true }).versions;
  const loopsIn = (tree) =>
    (tree.members?.filter(({ tile }) => !tile).length ?? 0) + Math.max(0, ...childrenOf(tree).map(loopsIn));
  expect(loopsIn(scheduled.tree)).toBe(2);
});

test("two rows that carry a dependence only together share no tile around a loop that would reverse it", () => {
  const text = `${loops.i} ${over("k", 0, "n")} ${over("j", "i + 1", "m")} C[j][i] = A[i][k] * C[k][j];`;
  const { summary } = optimized(text, { target: avx512, options: { processUnprofitable: true } });
  expect(summary).not.toMatch(/tile of \d+x/);
});

test("pieces from splits along different loops are not mixed", () => {
  const text = `char A[n][n], C[n][96]; ${loops.i} ${over("k", 0, "n")} ${over("j", 0, "i + 1")} C[i][j] += A[k][i] * C[j][k];`;
  const scop = normalize(parseScop(text));
  for (const target of [sse2, avx2, avx512]) {
    const [scheduled] = optimize(
      scop,
      { ...target, caches: [4096, 16384, 65536] },
      { processUnprofitable: true, parallel: true },
    ).versions;
    expect(interpret(scheduled.scop, { n: 5 }, scheduled.tree).stored.sort()).toEqual(
      interpret(scop, { n: 5 }).stored.sort(),
    );
  }
});

test("a cell that an equality ties to the inner loop is not held in a register", () => {
  const text = `${loops.i} ${over("k", 0, "m")} ${loops.j} if (k == 12 * i + 1) B[k][j] = A[k + 1][j] + A[i][j] * A[i][j + 1];`;
  const { tree } = optimized(text, { target: avx512, options: { processUnprofitable: true } });
  expect(tree).toContain("S0");
  expect(tree).not.toContain("holds its write");
});

test("one pass over elements of five fields is left to LLVM", () => {
  const flux = (field) =>
    `R[i][5 * j + ${field}] += (U[i + 1][5 * j + ${field}] * W[i][j] - U[i][5 * j + 4] * W[i + 1][j]) * (W[i][j] * W[i][j] - 3) / W[i + 1][j];`;
  const text = `${loops.i} ${loops.j} { ${[0, 1, 2, 3, 4].map(flux).join(" ")} }`;
  expect(optimized(text, { target: avx512 }).summary).toMatch(/no other order/);
});

test("loops that count from 1 have the tiles of loops that count from 0", () => {
  const [i, j, k] = [over("i", 1, "n + 1"), over("j", "i + 1", "m + 1"), over("k", 1, "p + 1")];
  const { tree } = optimized(`${i} ${j} ${k} C[i - 1][j - 1] += A[i - 1][k - 1] * B[k - 1][j - 1];`);
  const fromZero = optimized(`${loops.i} ${over("j", "i + 1", "m")} ${loops.k} C[i][j] += A[i][k] * B[k][j];`);
  const tilesOf = (text) => text.match(/for \{ S0: floor.*?\}/g);
  const shifted = tilesOf(fromZero.tree).map((loop) =>
    loop.replace(/floor\((i\d)\/(\d+)\)/, (_, name, size) => `floor((${name} + ${size - 1})/${size}) - 1`),
  );
  expect(tilesOf(tree)).toEqual(shifted);
});

test("the vectors of a stencil stay aligned with its rows", () => {
  const text = `${over("i", 1, 100)} ${over("j", 1, 31)} B[i][j] = A[i - 1][j] + A[i][j - 1] * A[i][j + 1];`;
  const { tree } = optimized(text, { target: avx512, options: { processUnprofitable: true } });
  expect(tree).toMatch(/ of \{ S0: i1 \}/);
});

test("a modest gain is enough for a few statements, but not for sixty", () => {
  const beside = (count) => {
    const streams = Array.from({ length: count }, (_, s) => `X${s}[i][j] = X${s}[i][j] * 3;`).join(" ");
    const chain = `${over("i", 0, 3000)} ${over("j", 0, 3000)} B[i] = B[i] * 3 + A[i][j];`;
    return optimize(parseScop(`${chain} ${over("i", 0, 3000)} ${over("j", 0, 66000 / count)} { ${streams} }`), avx2)
      .kind;
  };
  expect([beside(3), beside(60)]).toEqual(["optimized", "declined"]);
});

describe("a body of many statements that walk down columns", () => {
  const nest = (count, extra = "") => {
    const body = Array.from({ length: count }, (_, s) => `X${s}[j][i] = A[j][i] * ${s + 2} + B[j][i];`);
    return `${loops.i} ${loops.j} { ${body.join(" ")} ${extra} }`;
  };

  test.each([22, 30, 90])("is interchanged whole, with %i of them", (count) => {
    expect(optimized(nest(count)).summary).toBe("interchanged");
  });

  test.each(["D[j][i] = D[j + 1][i - 1] + 1;", "R[0] = R[0] * 3 + A[j][i];"])("is interchanged without %s", (extra) => {
    expect(optimized(nest(30, extra)).summary).toMatch(/^distributed, interchanged/);
  });

  test("does not hide a product that lies among them", () => {
    const stores = Array.from({ length: 26 }, (_, s) => `X${s}[i][j] = C[i][j] * ${s + 2};`).join(" ");
    const text = `${loops.i} ${loops.j} { C[i][j] = 0; ${loops.k} C[i][j] += A[i][k] * B[k][j]; ${stores} }`;
    expect(optimized(text).summary).toMatch(/register tile.*packed/);
  });

  test("is weighed at all shapes in an eighth of the budget", () => {
    expect(withBudget(375_000, () => optimize(parseScop(nest(40)), avx2).kind)).toBe("optimized");
  });

  test("keeps its results beside random statements", () => {
    const summaries = new Set();
    const check = (text, parallel) => {
      summaries.add(optimized(text, { options: { parallel }, sizes: { n: 5, m: 6 } }).summary);
    };
    fc.assert(fc.property(randomLongBodies, fc.boolean(), check), { ...sampling(25), endOnFailure: true });
    expect([...summaries]).toEqual(expect.arrayContaining(["interchanged", expect.stringMatching(/^distributed/)]));
  });
});

test("a long body gets a smaller register tile than a short one", () => {
  const pointsFor = (terms) => {
    const products = Array.from({ length: terms }, (_, t) => `(A[i][k] + ${t}) * (B[k][j] - ${t})`);
    const { summary } = optimized(`${loops.i} ${loops.j} ${loops.k} C[i][j] += ${products.join(" + ")};`, {
      target: avx512,
    });
    const [, rows = 1, columns] = /register tile of (?:(\d+)x)?(\d+)/.exec(summary);
    return rows * columns;
  };
  expect(pointsFor(1)).toBe(24 * 8);
  expect(pointsFor(40)).toBeLessThanOrEqual(8 * 8);
});

test("random nests keep their results under every kind of schedule", () => {
  const seen = new Set();
  const targets = fc.constantFrom(avx512, avx2, sse2);
  fc.assert(
    fc.property(randomNests, targets, fc.boolean(), (text, target, parallel) => {
      const { summary } = optimized(text, { target, options: { processUnprofitable: true, parallel } });
      for (const word of summary.split(/\W+/)) seen.add(word);
    }),
    { ...sampling(60), endOnFailure: true },
  );
  expect([...seen]).toEqual(expect.arrayContaining(["interchanged", "distributed", "tiled", "vectorized", "threaded"]));
});

describe("the second spelling keeps each cell's order", () => {
  const options = { processUnprofitable: true };

  test("the taps of a scattered window go outside", () => {
    const text = `${loops.i} ${loops.j} ${over("k", 0, "p")} ${over("l", 0, "p")} C[i + k][j + l] += A[i][j] * B[k][l];`;
    expect(optimized(text, { target: avx512, options, sizes: { n: 5, m: 19, p: 3 } }).tree).not.toContain("i1 + i3");
  });

  test("the costly terms of a sum get a statement of their own", () => {
    const text = `${loops.i} ${loops.j} S[0] += A[i][j] / B[i][j] + B[i][j] / A[i][j] + X[j] / A[i][j];`;
    expect(optimized(text, { target: avx512, options }).tree).toMatch(/S0_1/);
  });

  test("a workspace that several statements fill is stored back by one", () => {
    const fill = [0, 1, 2].map((field) => `W[3 * k + ${field}] = A[k][j] * B[${field}];`).join(" ");
    const text = `${loops.j} {
      ${loops.k} { ${fill} }
      ${over("k", 1, "p")} C[k][j] = (C[k - 1][j] * W[3 * k] + W[3 * k + 1]) / W[3 * k + 2];
    }`;
    const { tree } = optimized(text, { target: avx512, options });
    expect(tree.match(/^ *S\d+_\d+$/gm)).toHaveLength(1);
  });
});
