import { expect, test } from "vitest";
import { inFolder } from "../support/commands.ts";

const source = `static double a[300 * 300], b[300 * 300], c[300 * 300];
__attribute__((noinline)) void multiply(int n, const double *left, const double *right, double *result) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) result[i * n + j] += left[i * n + k] * right[k * n + j];
}
int main(void) {
  multiply(300, a, b, c);
  multiply(2, a, b, c);
  multiply(300, a, c, c);
  multiply(200, a, c + 1, c);
}
`;

test("the trace names each test that sent a nest to the fallback, and no other", () =>
  inFolder({ "a.c": source }, async ({ hedron, run }) => {
    expect(await hedron(["cc", "-O3", "-hedron-trace", "-hedron-measure=false", "a.c"])).toMatchObject({
      status: 0,
      stderr: "",
    });
    expect((await run("./a.out")).stderr.split("\n")).toEqual([
      "hedron: a.c:3 new=1 fallback=3",
      "hedron:   1 failed the test that the loops are long enough to gain",
      expect.stringMatching(/^hedron: {3}2 failed the test that (right and result|result and right) do not overlap$/),
      "",
    ]);
  }));
