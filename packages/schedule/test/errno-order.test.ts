import { parseAffine } from "@hedron/polyhedra";
import { parseScop } from "@hedron/scop";
import { expect, test } from "vitest";
import { checkSchedule } from "../src/index.ts";

test("calls that may set different errno values keep their order, though their cells are independent", () => {
  const scop = parseScop("for (i = 0; i < n; i++) for (j = 0; j < n; j++) S: A[i][j] = log(B[i][j]);");
  const members = ["i1", "i0"].map((text) => ({ values: new Map([["S", parseAffine(text)]]) }));
  const tree = { kind: "band", permutable: false, members, child: { kind: "leaf", statement: "S" } };
  const faultsIf = (ordered) =>
    checkSchedule({ scop: { ...scop, statements: scop.statements.map((each) => ({ ...each, ordered })) }, tree });
  expect(faultsIf(false)).toEqual([]);
  expect(faultsIf(true).join()).toMatch(/errno.* is reversed/);
});
