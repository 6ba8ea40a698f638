import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { bodyCost } from "../src/cpu/cost/body.ts";
import { Problem } from "../src/planner/workload/problem.ts";
import { Workload } from "../src/planner/workload/workload.ts";
import { avx512 } from "./support/targets.ts";

/** For vectors along j, in a loop over i. */
function cyclesOf(cell) {
  const scop = parseScop(`for (i = 0; i < n; i++) for (j = 0; j < n; j++) C[${cell}] += A[i] * B[j];`);
  return bodyCost(new Problem(scop, new Workload(scop).large, avx512, false), scop.statements[0], {
    inner: [1, 0],
    points: [{ direction: [0, 1], size: 32 }],
    lanes: 8,
    registerBits: 512,
    packed: new Set(),
    inRegisters: new Set(),
    holdsWrite: false,
  }).cycles;
}

test("an update that slides by part of a vector costs more than one that slides by a whole", () => {
  expect(cyclesOf("i + j")).toBeGreaterThan(1.5 * cyclesOf("8 * i + j"));
});

test("an update of spaced cells costs more if the next iteration loads them again", () => {
  expect(cyclesOf("3 * j")).toBeGreaterThan(1.25 * cyclesOf("1000 * i + 3 * j"));
});
