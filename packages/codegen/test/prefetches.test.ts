import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { kernelText, runWithDriver } from "./support/native.ts";
import { behindRowPointers, withTemporaries } from "./support/storage.ts";
import { band, held, local, prefetching, sequence, tiled } from "./support/trees.ts";

const matrixVector = `
  double A[n][m], x[m], y[n];
  for (i = 0; i < n; i++) for (j = 0; j < m; j++) S: y[i] += A[i][j] * x[j];`;
const nextRows = tiled([["i0", 4]], 1, band([held("i1")], prefetching("S", "A[i0 + 4][i1]")));

/** The kernel's requests, each as `read` or `write` and an index into `memory`. */
function requests(text: string, call: string): string[] {
  const driver = `bool kernel();
    static double memory[4000];
    void note(double *cell, int writes) { printf("%s %td\\n", writes ? "write" : "read", cell - memory); }
    int main(void) { return !${call}; }`;
  return runWithDriver(text.replaceAll("@llvm.prefetch.p0", "@note"), driver).stdout.split("\n").filter(Boolean);
}

/** A call that takes the model's inputs in its own order. */
const callOf = ({ inputs }, values) => `kernel(${inputs.map(({ name }) => values[name])})`;

test("each point of a tile asks for its cell", () => {
  const scop = parseScop(matrixVector);
  const call = callOf(scop, { n: 4, m: 2, A: "memory", x: "memory + 100", y: "memory + 200" });
  expect(requests(kernelText(scop, { tree: nextRows }), call)).toEqual(
    [8, 10, 12, 14, 9, 11, 13, 15].map((index) => `read ${index}`),
  );
});

test("a request beyond an array does not fault", () => {
  expect(differences(matrixVector, grid({ n: [1, 4, 9], m: [1, 600] }), { tree: nextRows })).toEqual([]);
});

test("a full tile asks for the accumulators of the next one", () => {
  const scop = parseScop(`
    double A[n][p], B[p][m], C[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++) S: C[i][j] += A[i][k] * B[k][j];`);
  const tree = tiled(
    [
      ["i0", 2],
      ["i1", 8],
    ],
    2,
    band([held("i2")], "S"),
  );
  const call = callOf(scop, { n: 2, m: 9, p: 3, C: "memory", A: "memory + 100", B: "memory + 200" });
  expect(requests(kernelText(scop, { tree }), call)).toEqual(
    [8, 10, 12, 14, 17, 19, 21, 23].map((index) => `write ${index}`),
  );
});

test("no row pointer is loaded for a request", () => {
  expect(kernelText(behindRowPointers(parseScop(matrixVector), "A"), { tree: nextRows })).not.toContain("prefetch");
});

test("a temporary that has shrunk to a buffer gets no request", () => {
  const scop = parseScop(`
    double A[n][m], T[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) { R: T[i][j] = A[i][j] + 1.0; S: A[i][j] = T[i][j] * T[i][j]; }`);
  const body = local("T", [["a0 mod 4", 4]], sequence("R", prefetching("S", "T[i0 + 4][i1]")));
  const tree = tiled([["i0", 4]], 1, band(["i1"], body));
  expect(kernelText(withTemporaries(scop, ["T"]), { tree })).not.toContain("prefetch");
});
