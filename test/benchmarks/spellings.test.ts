/** The spellings in `benchmarks/spellings`, at small sizes and with default options. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import {
  allSpellings,
  buildSpellings,
  computations,
  isIn,
  type Program,
  runSpelling,
} from "../../benchmarks/spellings/suite.ts";
import { toolchain } from "../support/programs.ts";

const sizes = { product: [131, 150, 141], filter: [301, 403, 403], solve: [211, 150, 211] };
const folder = mkdtempSync(join(tmpdir(), "hedron-spellings-"));
let plain: Program;
let hedron: Program;

beforeAll(async () => {
  plain = await buildSpellings(toolchain, "plain", folder);
  hedron = await buildSpellings(toolchain, "hedron", folder);
});
afterAll(() => rmSync(folder, { recursive: true }));

describe.each(computations)("%s", (computation) => {
  const spellings = allSpellings().filter((spelling) => spelling.computation === computation);

  test("has at least ten spellings, in three languages", () => {
    expect(spellings.length).toBeGreaterThanOrEqual(10);
    expect(new Set(spellings.map(({ file }) => file)).size).toBe(3);
  });

  test.each(spellings)("$name is transformed, and gives the bits of the first spelling", async (spelling) => {
    const kinds = hedron.remarks.filter((remark) => isIn(spelling, remark)).map(({ kind }) => kind);
    expect(kinds).toContain("transformed");
    const { hash } = await runSpelling(plain, spellings[0], sizes[computation]);
    expect(await runSpelling(plain, spelling, sizes[computation])).toMatchObject({ hash, ranNewCode: false });
    expect(await runSpelling(hedron, spelling, sizes[computation])).toMatchObject({ hash, ranNewCode: true });
  });
});

test("every transformed nest has a line, also the copies of loops that flang makes", () => {
  expect(hedron.remarks.filter(({ kind, line }) => kind === "transformed" && line === 0)).toEqual([]);
});
