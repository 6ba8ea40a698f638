import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { kernelText, runWithDriver } from "./support/native.ts";
import { behindRowPointers } from "./support/storage.ts";
import { band, held, tiled } from "./support/trees.ts";

test("a vector with no active lane is not loaded from a null row, which would be slow", () => {
  const sums = parseScop("double A[n][m], y[m]; for (j = 0; j < m; j++) for (i = 0; i < n; i++) S: y[j] += A[i][j];");
  const kernel = kernelText(behindRowPointers(sums, "A"), { tree: tiled([["i0", 32]], 4, band([held("i1")], "S")) });
  // Each masked load first shows its address to the driver.
  const watched = kernel.replace(/^.*= call .*@llvm\.masked\.load.*?\((ptr [^,]+),.*$/gm, "  call void @watch($1)\n$&");
  const driver = `bool kernel(int, int, double *, double **);
    static int loads, low;
    void watch(void *address) { loads++, low += (unsigned long)address < 4096; }
    int main(void) {
      double row[3] = {1, 2, 3}, *rows[2] = {row, row}, y[3] = {0};
      bool ran = kernel(2, 3, y, rows);
      printf("%d %g %d %d", ran, y[2], loads > 0, low);
    }`;
  expect(runWithDriver(`${watched}\ndeclare void @watch(ptr)\n`, driver).stdout).toBe("1 6 1 0");
});
