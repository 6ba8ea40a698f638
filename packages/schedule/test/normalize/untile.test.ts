import { depthOf } from "@hedron/scop";
import fc from "fast-check";
import { expect, test } from "vitest";
import { normalize } from "../../src/analysis/normalize/index.ts";
import { expectSameBehaviour, model } from "./support.ts";

const sizes = [
  [7, 8],
  [9, 3],
  [1, 6],
  [0, 4],
];

function depthsAfter(text) {
  const before = model(text);
  const after = normalize(before);
  expectSameBehaviour(before, after, sizes);
  return after.statements.map(depthOf);
}

const tiles = (name, end, size = 3) => `for (${name} = 0; ${size} * ${name} < ${end}; ${name}++)`;
const points = (name, tile, end, size = 3) =>
  `for (${name} = ${size} * ${tile}; ${name} < ${size} * ${tile} + ${size} && ${name} < ${end}; ${name}++)`;
const square = `${tiles("s", "n")} ${tiles("t", "m")} ${points("i", "s", "n")} ${points("j", "t", "m")}`;

test.each([
  ["a transposition", `${square} B[j][i] = A[i][j];`, [2]],
  ["whole tiles", `${tiles("t", "m")} for (i = 0; i < n; i++) for (p = 0; p < 3; p++) B[i][3 * t + p] = A[i];`, [2]],
  ["a triangle", `${square} if (t <= s && j <= i) B[j][i] = A[i][j];`, [2]],
  [
    "two loops in a tile, and their neighbours",
    `X[0] = 1; ${tiles("t", "n")} { ${points("i", "t", "n")} A[i] += X[0]; ${points("i", "t", "n")} B[i] = A[i] * 2; } X[0] += B[0];`,
    [0, 1, 1, 0],
  ],
])("the loops over the tiles of %s go", (_, text, depths) => expect(depthsAfter(text)).toEqual(depths));

test.each([
  ["a sum whose order they set", `${square} X[0] += A[i][j];`, [4]],
  ["a use of the tile's number", `${tiles("t", "m")} ${points("j", "t", "m")} B[j] = A[t];`, [2]],
  ["tiles that overlap", `${tiles("t", "m")} for (j = 3 * t; j < 3 * t + 4; j++) B[j] += A[j];`, [2]],
  [
    "tiles that overlap by halves, each with its own case",
    `${tiles("t", "m")} for (j = 3 * t; j < 3 * t + 6; j++) A[j] = j >= 3 * t + 3 ? A[j - 6] : 1.0;`,
    [2, 2],
  ],
  ["tiles with gaps", `${tiles("t", "m")} for (j = 3 * t; j < 3 * t + 2; j++) B[j] += A[j];`, [2]],
])("they stay for %s", (_, text, depths) => expect(depthsAfter(text)).toEqual(depths));

test("random tiled nests keep their behaviour", () => {
  const offset = fc.integer({ min: -2, max: 2 });
  const seen = new Set();
  fc.assert(
    fc.property(
      fc.integer({ min: 2, max: 4 }),
      fc.tuple(offset, offset, offset),
      fc.boolean(),
      (size, offsets, isWhole) => {
        const [di, dj, extra] = offsets;
        const columns = points("j", "t", isWhole ? `m + ${size}` : `m + ${extra}`, size);
        const loops = `${tiles("s", "n")} ${tiles("t", "m", size)} ${points("i", "s", "n")} ${columns}`;
        seen.add(depthsAfter(`${loops} A[i][j] = A[i + ${di}][j + ${dj}] * B[j];`)[0]);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
  expect([...seen].sort()).toEqual([2, 4]);
});
