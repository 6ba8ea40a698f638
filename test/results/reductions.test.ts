import { expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { expectOptimized } from "../support/programs.ts";

const path = testProgram("reductions.c");

test("reductions whose order is free run on threads", async () => {
  const { remarks, trace } = await expectOptimized({ path }, { options: ["-polly-parallel"] });
  for (const line of [12, 20, 30, 39]) {
    expect(remarks.find((remark) => remark.line === line).message).toMatch(/threaded/);
    expect(trace.find((count) => count.line === line).new).toBeGreaterThan(0);
  }
});

test("a floating-point sum without such leave keeps its order", async () => {
  const source = `#include <stdio.h>
    static double a[900][900];
    __attribute__((noinline)) double total(int n) {
      double sum = 0;
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) sum += a[i][j];
      return sum;
    }
    int main(int argc, char **argv) {
      for (int i = 0; i < 900; i++)
        for (int j = 0; j < 900; j++) a[i][j] = 1.0 / (1 + i + 3 * j);
      printf("%a\\n", total(899 + argc));
    }`;
  const { remarks } = await expectOptimized(source, { options: ["-polly-parallel"] });
  expect(remarks.find(({ line }) => line === 5).message).not.toMatch(/threaded/);
});
