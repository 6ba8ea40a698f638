import { expect, test } from "vitest";
import { testProgram } from "./support/paths.ts";
import { expectOptimized } from "./support/programs.ts";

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
