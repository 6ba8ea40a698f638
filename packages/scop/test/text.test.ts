import { expect, test } from "vitest";
import { originalOrder, parseScop, printAssignment, printScheduleTree, printScop } from "../src/index.ts";

const assignments = (text: string) => parseScop(text).statements.map(printAssignment);

test("a model prints its parameters, arrays and statements", () => {
  const scop = parseScop(`
    float A[n][m], s;
    for (i = 0; i < n; i++) {
      s = 0; // a temporary
      for (j = 0; j < m; j++)
        Sum: s += A[i][j];
      y[i + 1] = alpha * (s - 1);
    }`);
  expect(printScop(scop)).toMatchInlineSnapshot(`
    "parameters n, m
    temporary s: float
    array A[][]: 4 bytes at A, strides (4m, 4)
    array y[]: 8 bytes at y, strides (8)
    { S0[i0] : i0 >= 0 and n >= i0 + 1 } at 0.0
      s = 0.0
    { Sum[i0, i1] : i0 >= 0 and n >= i0 + 1 and i1 >= 0 and m >= i1 + 1 } at 0.1.0
      s = s + A[i0][i1]
    { S2[i0] : i0 >= 0 and n >= i0 + 1 } at 0.2
      y[i0 + 1] = alpha * fpext(s - 1.0)
    "
  `);
  expect(printScheduleTree(originalOrder(scop.statements))).toMatchInlineSnapshot(`
    "band
      for { S0: i0; Sum: i0; S2: i0 }
      sequence
        S0
        band
          for { Sum: i1 }
          Sum
        S2
    "
  `);
});

test("a loop with another step than 1 counts from zero", () => {
  expect(assignments("for (i = n - 1; i >= 0; i -= 2) A[i] = 0;")).toEqual(["A[n - 2i0 - 1] = 0.0"]);
});

test("a domain that is a union gives several statements at one position", () => {
  const { statements } = parseScop("for (i = 0; i < n; i++) if (i != m) S: A[i] = 0;");
  expect(statements.map(({ name, position }) => `${name} ${position}`)).toEqual(["S 0,0", "S_1 0,0"]);
});

test("conditions on counters give cases, and conditions on data do not", () => {
  const kinds = (value: string) => parseScop(`for (i = 0; i < n; i++) A[i] = ${value};`).statements[0].value.kind;
  expect(["B[max(i - 1, 0)]", "i < n - 1 ? x : y", "B[i] < 0 ? x : y"].map(kinds)).toEqual([
    "piecewise",
    "piecewise",
    "conditional",
  ]);
  expect(assignments("if (A[0] < 0) A[0] = -A[0];")).toEqual(["if (fcmp.olt(A[0], 0.0)) A[0] = -A[0]"]);
});

test.each([
  ["A[0] = 1", "1:9: expected ';', but found the end"],
  ["for (i = 0; i < n; i++)\n  A[i * i] = 0;", "2:7: expected an affine expression"],
  ["A[0] = A[0][1];", "1:8: 'A' has rank 1, but 2 subscripts"],
  ["A[0] = f(x);", "1:8: 'f' is not defined on double"],
  ["S: x = 0; S: y = 0;", "1:14: two statements are named 'S'"],
])("%j is refused with a position", (text, message) => {
  expect(() => parseScop(text)).toThrow(message);
});
