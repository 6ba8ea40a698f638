import { expect, test } from "vitest";
import { testProgram } from "../support/paths.ts";
import { expectOptimized } from "../support/programs.ts";

test("nests that are tiled or unrolled by hand run as new code, and sums of byte distances are left to LLVM", async () => {
  const { remarks, trace } = await expectOptimized({ path: testProgram("hand-tuned.c") });
  for (const line of [10, 21, 31])
    expect(trace.find((count) => count.line === line)).toMatchObject({ new: 1, fallback: 0 });
  for (const line of [10, 21]) expect(remarks.find((remark) => remark.line === line).message).toMatch(/packed/);
  expect(remarks.find(({ line }) => line === 40).message).toMatch(/no other order/);
});
