import { parseConditions } from "@hedron/polyhedra";
import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { densityOf } from "../src/analysis/bounds.ts";
import { Workload } from "../src/planner/workload/workload.ts";

function spansOf(text) {
  const scop = parseScop(text);
  return new Workload(scop).large.shapeOf(scop.statements[0]).spans;
}

test("the taps of a filter are taken to be few, also where the border cuts them off", () => {
  const [signal, taps] = spansOf(
    "for (x = 0; x < n; x++) for (k = -r; k <= r; k++) if (x + k >= 0 && x + k < n) B[x] = T[k + r] * A[x + k];",
  );
  expect(signal).toBeGreaterThan(20 * taps);
});

test("a sum that starts at its lag is taken to be long", () => {
  const [, signal] = spansOf("for (l = 0; l < m; l++) for (i = l; i < n; i++) B[l] += A[i] * A[i - l];");
  expect(signal).toBeGreaterThan(1000);
});

test.each([
  ["(i0 + i1) mod 2 = 0", 1 / 2],
  ["(i0 + i1) mod 2 >= 1", 1 / 2],
  ["i0 mod 4 >= 1", 3 / 4],
  ["(i0 + 1) mod 4 <= 1", 1 / 2],
  ["i0 <= n", 1],
])("the domain %s has the density %d", (condition, density) => {
  expect(densityOf({ domain: parseConditions(condition).pieces[0] })).toBe(density);
});
