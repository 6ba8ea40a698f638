import { Affine } from "@hedron/polyhedra";
import { expect, test } from "vitest";
import { affineFormula, parseScop, type ScheduleTree } from "../src/index.ts";
import { interpret, withLiveOuts } from "./support/interpreter.ts";

const [i, j] = ["i0", "i1"].map(Affine.variable);
const leaf: ScheduleTree = { kind: "leaf", statement: "S" };
const loops = (values: Affine[], child = leaf): ScheduleTree => ({
  kind: "band",
  members: values.map((value) => ({ values: new Map([["S", value]]) })),
  permutable: false,
  child,
});
const nest = (body: string) =>
  parseScop(
    `${/P/.test(body) ? "int P[n], Q[n][n];" : ""} for (i = 0; i < n; i++) for (j = 0; j < n; j++) S: ${body};`,
  );

test.each([
  ["A[i][j] = A[i - 1][j] + 1", true],
  ["A[i][j] = A[i - 1][j + 1] + 1", false],
  ["A[0] += B[i][j]", false],
  ["P[0] += Q[i][j]", true],
])("interchange around %s keeps the outcome: %s", (body, same) => {
  const [before, after] = [undefined, loops([j, i])].map((tree) => interpret(nest(body), { n: 4 }, tree));
  expect(JSON.stringify(before) === JSON.stringify(after)).toBe(same);
});

test("the lanes of a vector read before they write", () => {
  const scop = nest("A[i][j] = A[i][j - 1]");
  const jammed = (lanes: number) =>
    loops([i, j.floorDiv(2)], {
      kind: "jam",
      dimensions: [{ values: new Map([["S", j]]), size: 2 }],
      lanes,
      child: leaf,
    });
  expect(interpret(scop, { n: 3 }, jammed(1))).toEqual(interpret(scop, { n: 3 }));
  expect(interpret(scop, { n: 3 }, jammed(2))).not.toEqual(interpret(scop, { n: 3 }));
});

test("a pack reads through its layout", () => {
  const scop = nest("A[i][j] = B[j]");
  const read = { array: "B", subscripts: [j] };
  const packed = (index: Affine): ScheduleTree => ({
    kind: "pack",
    statement: "S",
    read,
    layout: [{ index, extent: affineFormula(Affine.constant(3)) }],
    child: loops([i, j]),
  });
  expect(interpret(scop, { n: 3 }, packed(j))).toEqual(interpret(scop, { n: 3 }));
  expect(interpret(scop, { n: 3 }, packed(i))).not.toEqual(interpret(scop, { n: 3 }));
  expect(() => interpret(scop, { n: 4 }, packed(j))).toThrow("leaves its buffer");
});

test("temporaries count only as live-outs", () => {
  const [first, last] = ["s = B[0]", "s = B[j]"].map(nest);
  expect(interpret(first, { n: 2 }).memory).toEqual({});
  const [a, b] = [first, last].map((scop) => interpret(withLiveOuts(scop, "s"), { n: 2 }).liveOuts);
  expect(a).not.toEqual(b);
});

test("a tree that leaves instances unordered is refused", () => {
  expect(() => interpret(nest("A[i][j] = 0"), { n: 2 }, loops([i]))).toThrow("does not tell the instances of S apart");
});
