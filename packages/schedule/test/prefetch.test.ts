import { childrenOf, parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { optimize } from "../src/index.ts";
import { avx2 } from "./support/targets.ts";

const requestsIn = (tree) => (tree.kind === "leaf" ? (tree.prefetches ?? []) : childrenOf(tree).flatMap(requestsIn));

function requestsOfMatrixVector(side) {
  const text = `for (i = 0; i < ${side}; i++) for (j = 0; j < ${side}; j++) y[i] += A[i][j] * x[j];`;
  const [{ tree, summary }] = optimize(parseScop(text), avx2, { processUnprofitable: true }).versions;
  expect(summary).toMatch(/register tile|interleaved/);
  return requestsIn(tree);
}

test("a tile of rows asks for later rows of a large matrix, and leaves out no line", () => {
  const [request, ...others] = requestsOfMatrixVector(2000);
  expect([request.array, others]).toEqual(["A", []]);
  const cellAt = (i, j) =>
    request.subscripts.map((value) =>
      Number(value.evaluate(new Map(Object.entries({ i0: BigInt(i), i1: BigInt(j) })))),
    );
  const lines = new Set();
  for (let i = 0; i < 64; i++) {
    for (let j = 0; j < 16; j++) {
      const [row, column] = cellAt(i, j);
      expect(row).toBeGreaterThan(i);
      lines.add(`${row} ${Math.floor(column / 8)}`);
    }
  }
  expect(lines.size).toBe(64 * 2);
});

test("a matrix that fits the second cache gets no requests", () => {
  expect(requestsOfMatrixVector(96)).toEqual([]);
});
