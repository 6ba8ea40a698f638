import { describe, expect, test } from "vitest";
import {
  exportJscop,
  flatScheduleOf,
  importJscop,
  originalOrder,
  parseScop,
  printAssignment,
  printScheduleTree,
} from "../src/index.ts";

const scop = parseScop(`
  double A[n][m], B[m];
  for (i = 0; i < n; i++) {
    for (j = 0; j < m; j++)
      S: A[i][j] = A[i][j] + B[j];
    T: A[i][0] = 1.0;
  }
`);
const exported = exportJscop({ scop, tree: originalOrder(scop.statements) }, { name: "%a---%b" });
const parameters = `[${scop.parameters.map(({ name }) => name).join(", ")}] ->`;

function importEdited(edit) {
  const document = JSON.parse(exported);
  edit(document);
  return importJscop(scop, JSON.stringify(document));
}

const scheduling = (relation: string) => (document) => {
  document.statements[0].schedule = `${parameters} { ${relation} }`;
};
const reading = (relation: string) => (document) => {
  document.statements[0].accesses[1].relation = `${parameters} { ${relation} }`;
};

test("an export has Polly's keys and notation", () => {
  const { arrays, statements, ...rest } = JSON.parse(exported);
  expect(rest).toEqual({ context: `${parameters} {  :  }`, name: "%a---%b" });
  expect(arrays).toEqual([
    { name: "MemRef_A", sizes: ["*", "m"], type: "double" },
    { name: "MemRef_B", sizes: ["*"], type: "double" },
  ]);
  expect(statements[0].accesses.map(({ kind }) => kind)).toEqual(["read", "read", "write"]);
  expect(statements[0].accesses[1].relation).toBe(`${parameters} { S[i0, i1] -> MemRef_B[i1] }`);
  expect(statements.map(({ schedule }) => schedule)).toEqual([
    `${parameters} { S[i0, i1] -> [i0, 0, i1] }`,
    `${parameters} { T[i0] -> [i0, 1, 0] }`,
  ]);
});

test("an export comes back as the same model and order, also with CRLF and a byte-order mark", () => {
  const imported = importJscop(scop, `\uFEFF${exported.replaceAll("\n", "\r\n")}`);
  expect(imported.scop).toEqual(scop);
  expect(imported.changedAccesses).toBe(0);
  expect(printScheduleTree(imported.tree)).toBe(printScheduleTree(originalOrder(scop.statements)));
});

test.each([
  ["S[a, b] -> [a, 0, -b]", "i0, 0, -i1"],
  ["S[a, b] -> [a, 0, floor(b/4), b]", "i0, 0, floor(i1/4), i1"],
  ["S[a, b] -> [a, 0, t, b] : 4t <= b <= 4t + 3", "i0, 0, floor(i1/4), i1"],
  ["S[a, b] -> [a]", "i0, 0, i1"],
])("the schedule %s runs S at %s", (relation, times) => {
  expect(
    flatScheduleOf(importEdited(scheduling(relation)).tree)
      .get("S")
      ?.join(", "),
  ).toBe(times);
});

test("a piecewise schedule and a piecewise access split the statement where either changes", () => {
  const {
    scop: split,
    tree,
    changedAccesses,
  } = importEdited((document) => {
    scheduling("S[i, j] -> [i, 0, j] : j < 4; S[i, j] -> [i, 2, -j] : j >= 4")(document);
    reading("S[i, j] -> MemRef_B[j] : i < 2; S[i, j] -> MemRef_A[0, j] : i >= 2")(document);
  });
  const at = (i0: bigint, i1: bigint) => {
    const point = new Map(Object.entries({ i0, i1, n: 9n, m: 9n }));
    return split.statements
      .filter(({ name, domain }) => name !== "T" && domain.contains(point))
      .map((each) => `${printAssignment(each).split("+ ")[1]} at ${flatScheduleOf(tree).get(each.name)?.[2]}`);
  };
  expect([at(1n, 3n), at(1n, 4n), at(2n, 3n), at(2n, 4n)]).toEqual([
    ["B[i1] at i1"],
    ["B[i1] at -i1"],
    ["A[0][i1] at i1"],
    ["A[0][i1] at -i1"],
  ]);
  expect(changedAccesses).toBe(1);
});

test("parameters are matched by position, and a narrower context becomes a run-time test", () => {
  const { scop: narrowed } = importJscop(
    scop,
    exported.replace(/\bn\b/g, "p_0").replace(/\bm\b/g, "p_1").replace("{  :  }", "{  : p_1 <= 64 }"),
  );
  expect(narrowed.statements).toEqual(scop.statements);
  const [{ test: added }] = narrowed.assumptions;
  expect([64n, 65n].map((m) => added.set.contains(new Map([["m", m]])))).toEqual([true, false]);
});

test("an edited access replaces the old one", () => {
  const { scop: edited, changedAccesses } = importEdited(reading("S[i, j] -> MemRef_B[m - 1 - j]"));
  expect(changedAccesses).toBe(1);
  expect(printAssignment(edited.statements[0])).toMatch(/\+ B\[(-i1 \+ m|m - i1) - 1\]$/);
});

describe("the order of a file's lists", () => {
  test.each([
    ["accesses", ({ statements: [{ accesses }] }) => accesses.push(accesses.shift())],
    ["statements", (document) => document.statements.reverse()],
    ["arrays", (document) => document.arrays.reverse()],
  ])("means nothing for its %s", (_, reorder) => {
    const imported = importEdited(reorder);
    expect(imported.scop).toEqual(scop);
    expect(printScheduleTree(imported.tree)).toBe(printScheduleTree(originalOrder(scop.statements)));
  });

  test("means nothing for its parameters, where the domains tell them apart", () => {
    const context = parameters.replace(/(\w), (\w)(.*)/, "$2, $1$3 { : m <= 64 }");
    const [{ test: added }] = importEdited((document) => Object.assign(document, { context })).scop.assumptions;
    expect(added.set.variables()).toEqual(["m"]);
  });

  const readingInTurn = (first: string, second: string) => (document) => {
    for (const [at, cell] of [first, second].entries()) {
      document.statements[0].accesses[at].relation = `${parameters} { S[i, j] -> MemRef_${cell} }`;
    }
  };

  test.each([
    ["B[0]", "A[i, j]", "A[i0][i1] + B[0]"],
    ["A[i, 0]", "B[0]", "A[i0][0] + B[0]"],
    ["B[j]", "B[j]", "B[i1] + B[i1]"],
  ])("with the reads %s and %s gives %s", (first, second, value) => {
    expect(printAssignment(importEdited(readingInTurn(first, second)).scop.statements[0])).toBe(`A[i0][i1] = ${value}`);
  });

  test("is refused where it leaves open which read was edited", () => {
    expect(() => importEdited(readingInTurn("B[j]", "B[0]"))).toThrow("statements[0].accesses: are ambiguous");
  });
});

describe("a file in Polly's terms", () => {
  const region = parseScop(`
    double A[n][m], B[n][m];
    for (i = 1; i < n; i++) for (j = i; j < m; j++) S: A[i][j] = B[i][j] + A[i - 1][j];
  `);
  const file = (cells: string[], domain = "0 <= a <= q - 2 and 0 <= b <= p - 2 - a") =>
    JSON.stringify({
      context: "[p, q, unused] -> { : unused >= 0 }",
      statements: [
        {
          domain: `[p, q] -> { Stmt1[a, b] : ${domain} }`,
          schedule: "[p, q] -> { Stmt1[a, b] -> [a, -b] }",
          accesses: cells.map((cell, at) => ({
            kind: at < 2 ? "read" : "write",
            relation: `[p, q] -> { Stmt1[a, b] -> MemRef${cell} }`,
          })),
        },
      ],
    });
  const cells = ["0[a, 1 + a + b]", "1[1 + a, 1 + a + b]", "0[1 + a, 1 + a + b]"];

  test("has its parameters, arrays and counters found, and its schedule translated", () => {
    const { scop: imported, tree } = importJscop(region, file(cells));
    expect(imported).toEqual(region);
    expect(flatScheduleOf(tree).get("S")?.join(", ")).toBe("i0 - 1, i0 - i1");
  });

  test.each([
    ["statements[0].domain: is not that of the region's S", file(cells, "0 <= a < q and 0 <= b < p")],
    ["arrays: are not used as the region's are", file(cells.with(0, "1[a, 1 + a + b]"))],
    ["statements[0].accesses[0]: is no access of the region's S", file(cells.with(0, "0[a, b]"))],
    ["statements[0].accesses: lack one of the region's S", file(cells.with(0, cells[1]))],
  ])("is refused with %s", (message, text) => {
    expect(() => importJscop(region, text)).toThrow(message);
  });
});

const withNewArray = (type: string, size: string, relation: string) => (document) => {
  document.arrays.push({ name: "E", sizes: [size], type });
  reading(relation)(document);
};

test("a further array is created", () => {
  const { scop: edited } = importEdited(withNewArray("double", "8", "S[i, j] -> E[j mod 8]"));
  expect(edited.arrays.at(-1)).toMatchObject({ rank: 1, cellBytes: 8, storage: { kind: "temporary" } });
});

describe("a broken file names the key and the cause", () => {
  test.each([
    ["statements[1].schedule: expected string", (document) => delete document.statements[1].schedule],
    ["statements: has 1 entries, but the region has 2", (document) => document.statements.pop()],
    ["context: has 0 parameters, but the region has 2", (document) => Object.assign(document, { context: "{ : }" })],
    [
      "arrays[1]: does not match the region's MemRef_B",
      (document) => Object.assign(document.arrays[1], { type: "float" }),
    ],
    ["statements[0].accesses: has 2 entries", (document) => document.statements[0].accesses.pop()],
    [/^statements\[0\]\.schedule: .* at line 1, column \d+$/, scheduling("S[i, j] -> [i +]")],
    ["statements[0].schedule: has 1 counters, but the statement has 2", scheduling("S[i] -> [i]")],
    ["statements[0].schedule: does not cover the statement's domain", scheduling("S[i, j] -> [i, j] : j > 0")],
    [
      "statements[0].schedule: gives some instance more than one value",
      scheduling("S[i, j] -> [i, t] : j <= t <= j + 1"),
    ],
    [
      "schedule: gives some instance more than one value",
      scheduling("S[i, j] -> [i, j] : j <= 4; S[i, j] -> [i, -j] : j >= 4"),
    ],
    [
      "relation: gives some instance more than one value",
      reading("S[i, j] -> MemRef_B[j]; S[i, j] -> MemRef_A[i, j] : j = 2"),
    ],
    ["schedule: does not cover", scheduling("S[i, j] -> [i, j] : j < 4; S[i, j] -> [i, -j] : j > 4")],
    ["statements[0].schedule: does not cover", scheduling("")],
    ["statements[0].accesses[1].relation: there is no array X", reading("S[i, j] -> X[j]")],
    ["MemRef_A has 2 dimensions, not 1", reading("S[i, j] -> MemRef_A[j]")],
    ["E holds float, but the access is to double", withNewArray("float", "8", "S[i, j] -> E[0]")],
    ["E is too small for this access", withNewArray("double", "8", "S[i, j] -> E[j]")],
    ["arrays[2].sizes: a new array needs constant, positive sizes", withNewArray("double", "*", "S[i, j] -> E[0]")],
  ])("%s", (message, edit) => {
    expect(() => importEdited(edit)).toThrow(message);
  });

  test.each([
    ['{\n  "context": ', "line 2, column 14"],
    ['{\n  "context": ""\n  "statements": []\n}', "line 3, column 3"],
    ['{\n  "statements": [{},\n  ]\n}', "line 3, column 3"],
  ])("%j is not JSON", (text, place) => {
    expect(() => importJscop(scop, text)).toThrow(new RegExp(`^not JSON: .* at ${place}$`));
  });
});
