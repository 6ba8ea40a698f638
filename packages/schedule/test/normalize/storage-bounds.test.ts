/** Storage is sized from domains alone, so normalization must not drop a bound because an assumption implies it. */
import { parseConditions } from "@hedron/polyhedra";
import { originalOrder } from "@hedron/scop";
import { expect, test } from "vitest";
import { expandScalars, simplify } from "../../src/analysis/normalize/index.ts";
import { withStorage } from "../../src/analysis/storage/layout.ts";
import { expectSameBehaviour, model } from "./support.ts";

function assuming(conditions: string, scop) {
  const test = { kind: "within", set: parseConditions(conditions) };
  return { ...scop, assumptions: [{ kind: "holds", reason: conditions, test }] };
}

/** With each statement in loops of its own, an expanded scalar needs all its cells at once. */
function withDistributedStorage(scop) {
  const children = scop.statements.map((statement) => originalOrder([statement]));
  return withStorage(scop, { kind: "sequence", children });
}

test("the copy to a live-out keeps the bounds of its writer", () => {
  const before = assuming("n >= 1", model("for (i = 0; i < n; i++) { s = x[i] / a; y[i] += s; }", "s"));
  const after = expandScalars(before);
  expectSameBehaviour(before, after, [[1], [4]]);
  expect(withDistributedStorage(after)).toMatchObject({ kind: "local", array: "s_1" });
});

test("a merged statement keeps the bounds of its pieces", () => {
  const text = `for (i = 0; i < n; i++) {
    if (i < p) t = x[i] / a; else t = x[i] / a;
    if (i >= m) { if (i < q) y[i] = t; else y[i] = t; }
  }`;
  const before = assuming("m >= 0", model(text));
  const after = expandScalars(simplify(before));
  expect(after.statements).toHaveLength(2);
  expectSameBehaviour(before, after);
  expect(withDistributedStorage(after)).toMatchObject({ kind: "local", array: "t" });
});
