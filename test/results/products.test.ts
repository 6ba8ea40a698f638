import { expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { expectOptimized } from "../support/programs.ts";

const path = testProgram("product-orders.c");
const inOrder = ([outer, middle, inner]) => [`-DOUTER=${outer}`, `-DMIDDLE=${middle}`, `-DINNER=${inner}`];

/** The program makes two calls on separate arrays, and one on arrays that overlap. */
const expectedTrace = [{ new: 2, fallback: 1 }];

test.each(["ijk", "ikj", "jik", "jki", "kij", "kji"])("the product in the order %s keeps its bits", async (order) => {
  expect((await expectOptimized({ path }, { flags: inOrder(order) })).trace).toMatchObject(expectedTrace);
});

test("the product keeps its bits on threads", async () => {
  const { trace, remarks } = await expectOptimized({ path }, { flags: inOrder("ijk"), options: ["-polly-parallel"] });
  expect(trace).toMatchObject(expectedTrace);
  expect(remarks[0].message).toMatch(/thread/);
});

test("the idle lanes of a partial tile divide without raising an exception", async () => {
  const { trace } = await expectOptimized(`
    #include <fenv.h>
    #include <stdio.h>
    enum { N = 131 };
    static double a[N * N], c[N * N];
    __attribute__((noinline)) void quotients(int n, const double *a, double *c) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] / a[k * n + j];
    }
    __attribute__((optnone, noinline)) int main(void) {
      for (int i = 0; i < N * N; i++) a[i] = 1 + i % 7;
      quotients(N, a, c);
      printf("%a %d\\n", c[N * N - 1], fetestexcept(FE_INVALID | FE_DIVBYZERO));
    }`);
  expect(trace).toMatchObject([{ new: 1, fallback: 0 }]);
});
