import { parseScop, threadedLoopsOf, treeNodes } from "@hedron/scop";
import { expect, test } from "vitest";
import { interpret } from "../../scop/test/support/interpreter.ts";
import { checkSchedule, normalize, optimize } from "../src/index.ts";
import { avx2, avx512 } from "./support/targets.ts";

/** The versions for a team, which are shown to keep the results, and the large one for one thread. */
function plans(text, target, { isRegrouped = false } = {}) {
  const sizes = { n: 9, m: 12, p: 5 };
  const scop = normalize(parseScop(text));
  const { versions } = optimize(scop, target, { parallel: true });
  for (const version of versions) {
    expect(checkSchedule(version)).toEqual([]);
    // The interpreter's symbols tell one grouping of a maximum from another.
    const expected = interpret(isRegrouped ? version.scop : scop, sizes);
    expect(interpret(version.scop, sizes, version.tree).memory).toEqual(expected.memory);
  }
  return { team: versions[0], versions, alone: optimize(scop, target).versions?.[0] };
}

const loopsOf = ({ tree }) => treeNodes(tree).flatMap((node) => (node.kind === "band" ? node.members : []));
const tileSizesOf = (version) => loopsOf(version).flatMap(({ tile }) => tile?.size ?? []);
const jamsOf = ({ tree }) => treeNodes(tree).flatMap((node) => node.dimensions?.map(({ size }) => size) ?? []);
const over = (name, first, end) => `for (${name} = ${first}; ${name} < ${end}; ${name}++)`;
const plane = `${over("i", 1, "n")} ${over("j", 1, "m")}`;

test.each([avx2, avx512])("a team shares out the tiles in time that one thread has", (target) => {
  const { team, alone } = plans(
    `${over("t", 0, "p")} {
      ${plane} B[i][j] = A[i - 1][j] + A[i + 1][j] + A[i][j - 1] + A[i][j + 1] + F[i][j];
      ${plane} A[i][j] = B[i][j];
    }`,
    target,
  );
  expect(tileSizesOf(alone).length).toBeGreaterThanOrEqual(3);
  expect(tileSizesOf(team).toSorted()).toEqual(tileSizesOf(alone).toSorted());
  expect(threadedLoopsOf(team.tree)).toEqual([loopsOf(team)[1]]);
});

test.each([
  ["an alignment table", `${plane} D[i][j] = max(D[i - 1][j - 1] + a[i] * b[j], max(D[i - 1][j], D[i][j - 1]) - 1);`],
  [
    "an interval recurrence",
    `for (i = n - 1; i >= 0; i--) ${over("j", "i + 1", "n")} ${over("k", "i", "j")}
      D[i][j] = min(D[i][j], D[i][k] + D[k + 1][j]);`,
  ],
])("%s keeps its register tiles, and runs in wavefronts of blocks", (_, loops) => {
  const { team, alone } = plans(`int D[n][m], a[n], b[m]; ${loops}`, avx512);
  expect(jamsOf(team)).toEqual(jamsOf(alone));
  expect(threadedLoopsOf(team.tree)).toEqual([loopsOf(team)[1]]);
});

test("the best score of an alignment is no pass of its own", () => {
  const { team } = plans(
    `int D[n][m], a[n], b[m], best[1]; ${plane} {
      D[i][j] = max(D[i - 1][j - 1] + a[i] * b[j], max(D[i - 1][j], D[i][j - 1]) - 1);
      best[0] = max(best[0], D[i][j]);
    }`,
    avx512,
    { isRegrouped: true },
  );
  expect(threadedLoopsOf(team.tree).map(({ values }) => values.size)).toEqual([2]);
});

test("a recurrence down the columns runs on strips of a page, unless it mostly waits for memory", () => {
  const stripsOf = (value) => {
    const { team } = plans(`${over("j", 0, "m")} ${over("i", 1, "n")} A[i][j] = ${value};`, avx512);
    return threadedLoopsOf(team.tree).map(({ tile }) => tile?.size);
  };
  expect(stripsOf("B[i][j] / (A[i - 1][j] + 1.0) / (B[i][j] + 2.0) / (A[i - 1][j] + 3.0)")).toEqual([512]);
  expect(stripsOf("A[i - 1][j] * 0.5 + B[i][j]")).toEqual([]);
});

test("a version for a small shape has threads for long calls, on its outermost loop alone", () => {
  const { versions } = plans(
    `${over("i", 0, "n")} ${over("j", 0, "m")} ${over("k", 0, "p")} C[i][j] += A[i][k] * B[k][j];`,
    avx512,
  );
  expect(versions.length).toBeGreaterThan(1);
  for (const version of versions.slice(1)) expect(threadedLoopsOf(version.tree)).toEqual([loopsOf(version)[0]]);
});
