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

test("weights that are packed with an operand keep the bits, at every count of rows in the last tile", async () => {
  const { trace, remarks } = await expectOptimized(
    `
    #include <stdio.h>
    enum { N = 140 };
    static double w[N], x[N * N], y[N * N], c[N * N];
    __attribute__((noinline)) void weighted(int m, int n, const double *w, const double *x, const double *y, double *c) {
      for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
          for (int k = 0; k < n; k++) c[i * n + j] += w[k] * x[k * m + i] * y[k * n + j];
    }
    __attribute__((optnone, noinline)) int main(void) {
      for (int i = 0; i < N * N; i++) w[i % N] = 1.0 / (3 + i), x[i] = 1.0 / (1 + i % 7), y[i] = 1.0 / (1 + i % 11);
      for (int m = 121; m <= 128; m++) weighted(m, 131, w, x, y, c);
      fwrite(c, 1, sizeof c, stdout);
    }`,
    { options: ["-hedron-force-version=large"] },
  );
  expect(remarks[0].message).toMatch(/packed 2 operands/);
  expect(trace).toMatchObject([{ new: 8, fallback: 0 }]);
});
