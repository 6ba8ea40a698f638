import { parseScop, printScheduleTree } from "@hedron/scop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sampling } from "../../../test/support/environment.ts";
import { interpret } from "../../scop/test/support/interpreter.ts";
import { normalize, optimize, plannerFor, UnfitOrder } from "../src/index.ts";
import { randomNests } from "./support/random-nests.ts";
import { avx2, avx512 } from "./support/targets.ts";

const forced = { processUnprofitable: true };
const restored = (scop, stored, target = avx2, options = forced) =>
  plannerFor(scop, target, options).planStored(JSON.parse(JSON.stringify(stored)));

const factorization = (a, n) =>
  normalize(
    parseScop(`for (k = 0; k < ${n}; k++) for (i = k + 1; i < ${n}; i++) {
      ${a}[i][k] /= ${a}[k][k];
      for (j = k + 1; j < ${n}; j++) ${a}[i][j] -= ${a}[i][k] * ${a}[k][j];
    }`),
  );

test("a tree with pieces and packed copies serves the same nest under other names", () => {
  const stored = optimize(factorization("A", "n"), avx2).stored();
  expect([stored.pieces.length > 1, stored.nodes.join()]).toEqual([true, expect.stringContaining("pack")]);
  const renamed = factorization("matrix", "order");
  const outcome = restored(renamed, stored);
  expect(outcome.stored()).toEqual(stored);
  const [{ scop, tree }] = outcome.versions;
  expect(interpret(scop, { order: 40 }, tree).memory).toEqual(interpret(renamed, { order: 40 }).memory);
});

test("random nests get their trees back", () => {
  const check = (text, parallel) => {
    const [scop, options] = [parseScop(text), { ...forced, parallel }];
    const outcome = optimize(scop, avx512, options);
    fc.pre(outcome.kind === "optimized");
    expect(restored(scop, outcome.stored(), avx512, options).stored()).toEqual(outcome.stored());
  };
  fc.assert(fc.property(randomNests, fc.boolean(), check), { ...sampling(30), endOnFailure: true });
});

const diagonal = parseScop("for (i = 1; i < n; i++) for (j = 0; j < n; j++) A[i][j] = A[i - 1][j + 1];");
const loops = (...rows) => ["band", ...rows.map((row) => `  for { S0: ${row} }`), "  S0"];

test.each([
  [loops("i1", "i0"), /dependence from S0 to S0 on A0 is reversed/],
  [loops("i0", "i2"), /S0 has no counter i2/],
  [["pack A0[i0 - 1][i1 + 1] of S0 as one cell", "  S0"], /copy of A0 has no dimension/],
  [["pack A0[i0 - 1][i1 + 1] of S0 as [i1 < i0]", "  S0"], /depends on a counter/],
  [loops("i0 + i1"), /does not tell apart/],
  [loops("i0", "i1").with(-1, "  S7"), /no S7/],
  [loops("i0", "i1 + q"), /no q/],
  [["band", "  for { S0: i0 }", "  for { S0: i1 }", "  jam, 4 lanes", "    4 of { S0: i1 }", "    S0"], /no loop over/],
  [["nonsense here"], /1:1: expected a node/],
])("the tree %j is refused", (nodes, reason) => {
  expect(() => restored(diagonal, { nodes })).toThrow(UnfitOrder);
  expect(() => restored(diagonal, { nodes })).toThrow(reason);
});

test("a sum may be held by one of its loops, and not by two", () => {
  const sums = parseScop("for (i = 0; i < n; i++) for (j = 0; j < n; j++) x[i] += A[i][j];");
  const held = (...lines) => ({ nodes: ["band", "  for { S0: i0 }", ...lines, "  S0"] });
  const [tiles, points] = ["floor(i1/4)", "i1"].map((row) => `  for { S0: ${row} }`);
  expect(restored(sums, held(tiles, `${points}, holds its write`)).kind).toBe("optimized");
  expect(() => restored(sums, held(`${tiles}, holds its write`, `${points}, holds its write`))).toThrow(/two loops/);
});

test("loops are marked permutable only where they may change places", () => {
  const treeOf = (...rows) => printScheduleTree(restored(diagonal, { nodes: loops(...rows) }).versions[0].tree);
  expect(treeOf("i0", "i0 + i1")).toMatch(/^permutable band\n {2}for.*\n {2}for/);
  expect(treeOf("i0", "i1")).not.toMatch(/permutable band\n *for.*\n *for/);
});
