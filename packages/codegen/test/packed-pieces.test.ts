import { expect, test } from "vitest";
import { differences, grid } from "./support/differences.ts";
import { packedProduct } from "./support/trees.ts";

test("an operand that is read in two pieces of one panel keeps the cells of both", () => {
  const source = `
    double A[n][p], B[p][m], C[n][m];
    for (i = 0; i < n; i++) for (j = 0; j < m; j++) for (k = 0; k < p; k++)
      S: C[i][j] += A[i][k] * (j != k ? B[k][j] : 2.0);`;
  const tree = packedProduct({ rows: 3, columns: 8, lanes: 4, rowTiles: 2, columnTiles: 2, depth: 5 });
  expect(differences(source, grid({ n: [1, 7], m: [3, 8, 19], p: [1, 6, 13] }), { tree })).toEqual([]);
});
