import { nodesOf } from "@hedron/scop";
import { expect, test } from "vitest";
import { assertDomain, modelOf } from "./models.ts";

test("a value that LLVM has hoisted ahead of its test is computed only where the test holds", () => {
  const scop = modelOf(`void kernel(long n, double A[restrict n][n], double C[restrict n][n]) {
    for (long i = 0; i < n; i++)
      for (long j = 0; j < n; j++) {
        double state = A[i][j], divisor = i - j;
        for (long k = 0; k < n; k++) {
          if (i > j) C[i][k] += state * (3 / divisor);
          state = state * state - 1;
        }
        A[i][j] = state;
      }
  }`);
  const quotients = scop.statements.filter(({ value }) => nodesOf(value).some(({ opcode }) => opcode === "fdiv"));
  expect(quotients.map(({ position }) => position.length)).toEqual([3]);
  assertDomain(scop, quotients, "0 <= i1 < i0 < n");
});
