import { blockOf, gridOf, mapTree, parseScheduleTree, parseScop, printScheduleTree, treeNodes } from "@hedron/scop";
import { describe, expect, test } from "vitest";
import { checkSchedule, normalize, planOffload } from "../src/index.ts";
import { avx2 } from "./support/targets.ts";

function planned(text) {
  const outcome = planOffload(normalize(parseScop(text)), avx2);
  expect(outcome.reason).toBeUndefined();
  expect(checkSchedule(outcome.offload)).toEqual([]);
  return outcome.offload;
}

const launchesOf = ({ tree }) => treeNodes(tree).filter(({ kind }) => kind === "launch");
const alongX = (launch) =>
  [
    ...gridOf(launch)
      .find(({ grid }) => grid.axis === 0)
      .values.values(),
  ].join();
const square = "for (i = 1; i < n; i++) for (j = 1; j < n; j++)";
const product = `${square} for (k = 0; k < n; k++) S: C[i][j] = C[i][j] + A[i][k] * B[k][j];`;

test.each([
  ["B[i][j] = A[i - 1][j] + A[i][j - 1] + A[i][j + 1];", "i1"],
  ["B[j][i] = A[j - 1][i] + A[j][i - 1] + A[j][i + 1];", "i0"],
])("the loads of %s are coalesced: a warp lies along the rows", (body, counter) => {
  const launches = launchesOf(planned(`${square} S: ${body}`));
  expect(launches.map(alongX)).toEqual([counter]);
  expect(blockOf(launches[0])).toEqual([32, 8, 1]);
});

test("time steps stay on the host, around a kernel for each sweep", () => {
  const sweep = (to, from) =>
    `${square} ${to}[i][j] = ${from}[i - 1][j] + ${from}[i + 1][j] + ${from}[i][j - 1] + ${from}[i][j + 1];`;
  const offload = planned(`for (t = 0; t < m; t++) { ${sweep("B", "A")} ${sweep("A", "B")} }`);
  expect(printScheduleTree(offload.tree)).toMatch(/^band\n {2}for \{ \w+: i0; \w+: i0 \}\n {2}sequence\n {4}launch/);
  expect(launchesOf(offload).map(alongX)).toEqual(["i2", "i2"]);
});

test("a recurrence along both loops becomes a wavefront", () => {
  const { tree } = planned(`${square} S: A[i][j] = A[i - 1][j] + A[i][j - 1];`);
  expect(printScheduleTree(tree)).toMatch(/^band\n {2}for \{ S: i0 \+ i1( - \d)? \}\n {2}launch/);
});

test("all-pairs paths get one loop on the host, and grids of two dimensions", () => {
  const offload = planned(
    "for (k = 0; k < n; k++) for (i = 0; i < n; i++) for (j = 0; j < n; j++) D[i][j] = D[i][j] + D[i][k] * D[k][j];",
  );
  expect(offload.tree.child.kind).toBe("sequence");
  expect(launchesOf(offload).filter((launch) => gridOf(launch).length === 2)).toHaveLength(4);
});

test("a nest without a parallel loop is declined", () => {
  expect(planOffload(parseScop(`${square} S: x[0] = x[0] * A[i][j];`), avx2).reason).toMatch(/no parallel loop/);
});

test("a device's tree reads back from its text", () => {
  const text = printScheduleTree(planned(product).tree);
  expect(text).toMatch(/launch.*16 to a block along y.*holds its write.*pack A.*pack B.*barrier/s);
  expect(printScheduleTree(parseScheduleTree(text))).toBe(text);
});

describe("the legality check refuses", () => {
  const faultsAfter = (text, change) => {
    const { scop, tree } = planned(text);
    return checkSchedule({ scop, tree: mapTree(tree, change) }).join("; ");
  };
  const without = (kind) => (node) => (node.kind === kind ? node.child : node);

  test("shared memory without a barrier", () => {
    expect(faultsAfter(product, without("barrier"))).toMatch(/no barrier stands between/);
  });

  test("a barrier that threads may not all reach", () => {
    const waiting = (node) => (node.kind === "leaf" ? { kind: "barrier", child: node } : node);
    expect(faultsAfter(`${square} B[i][j] = A[i][j];`, waiting)).toMatch(/threads that share no tile wait/);
  });

  test("a grid outside a launch", () => {
    expect(faultsAfter(product, without("launch"))).toMatch(/outside a launch/);
  });

  test("shared memory that is too small", () => {
    const halved = (node) =>
      node.kind === "pack"
        ? { ...node, layout: [node.layout[0], { ...node.layout[1], extent: node.layout[0].extent }] }
        : node;
    expect(faultsAfter(product, halved)).toMatch(/does not fit/);
  });

  test("a dependence across the grid", () => {
    const tree = parseScheduleTree(
      "launch\n  band\n    for { S: i0 }, 8 to a block along y\n    for { S: i1 }, 32 to a block along x\n    S",
    );
    expect(checkSchedule({ scop: parseScop(`${square} S: A[i][j] = A[i - 1][j];`), tree }).join()).toMatch(
      /marked independent/,
    );
  });

  test("a dependence between the threads of a tile", () => {
    const text =
      "band\n  for { S: i0 }\n  for { S: floor(i1/64) }\n  launch\n    jam, 1 lanes\n      64 of { S: i1 }, 64 to a block along x\n      S";
    const faults = (body) => checkSchedule({ scop: parseScop(`${square} S: ${body}`), tree: parseScheduleTree(text) });
    expect(faults("A[i][j] = A[i - 1][j];")).toEqual([]);
    expect(faults("A[i][j] = A[i][j - 1];").join()).toMatch(/joins the threads of a block/);
  });
});
