/** What LLVM makes of plain loops comes back as the statements of the source. */
import { parseModule } from "@hedron/ir";
import { normalize } from "@hedron/schedule";
import { printAssignment, type Scop } from "@hedron/scop";
import { detectScops } from "@hedron/scop-detection";
import { describe, expect, test } from "vitest";
import { expectSameBehaviour } from "../../packages/schedule/test/normalize/support.ts";
import { vectorizerStartIr } from "../support/vectorizer-start.ts";

function normalized(body: string, qualifier: string): Scop {
  const arrays = ["A", "B", "C"].map((name) => `double ${name}[${qualifier}][64]`).join(", ");
  const source = `void f(int n, ${arrays}) { ${body} }`;
  const fn = parseModule(vectorizerStartIr(source, { flags: ["-ffp-contract=off"] })).functions.get("f");
  const { scops } = detectScops(fn);
  expect(scops).toHaveLength(1);
  const after = normalize(scops[0].scop);
  expectSameBehaviour(scops[0].scop, after, [[4], [5]]);
  return after;
}

/** LLVM commutes operands, so each statement is given as its cell and the sorted cells that it reads. */
function outline({ statements }: Scop): string[] {
  return statements.map((statement) => {
    const [write, ...reads] = printAssignment(statement)
      .replace(/^if \((.*)\) (\w+\[.*)$/, "$2 $1")
      .match(/\w+(\[[^\]]*\])+/g);
    return [write, "<-", ...new Set(reads.sort())].join(" ");
  });
}

const loop = (name: string, end = "n", start = "0") => `for (int ${name} = ${start}; ${name} < ${end}; ${name}++)`;
const square = `${loop("i")} ${loop("j")}`;
const product = ["C[i0][i1] <-", "C[i0][i1] <- A[i0][i2] B[i2][i1] C[i0][i1]"];

describe.each(["", "restrict"])("with the qualifier '%s'", (qualifier) => {
  test.each([
    ["a sum in memory", `${square} { C[i][j] = 0; ${loop("k")} C[i][j] += A[i][k] * B[k][j]; }`, product],
    ["a sum in a variable", `${square} { double s = 0; ${loop("k")} s += A[i][k] * B[k][j]; C[i][j] = s; }`, product],
    ["a sum that may be empty", `${square} { C[i][j] = 0; ${loop("k", "j")} C[i][j] += A[i][k] * B[k][j]; }`, product],
    [
      "a triangular solve",
      `${square} { double w = B[j][i]; ${loop("k", "j")} w -= A[j][k] * B[k][i]; B[j][i] = w / A[j][j]; }`,
      ["B[i1][i0] <- A[i1][i2] B[i1][i0] B[i2][i0]", "B[i1][i0] <- A[i1][i1] B[i1][i0]"],
    ],
    [
      "a conditional minimum",
      `${square} ${loop("k")} if (A[i][k] + B[k][j] < C[i][j]) C[i][j] = A[i][k] + B[k][j];`,
      ["C[i0][i1] <- A[i0][i2] B[i2][i1] C[i0][i1]"],
    ],
    [
      "a sweep in place",
      `${loop("i", "n", "1")} ${loop("j", "n", "1")} A[i][j] = (A[i - 1][j] + A[i][j - 1] + A[i][j] + A[i][j + 1]) / 3;`,
      ["A[i0][i1] <- A[i0 - 1][i1] A[i0][i1 + 1] A[i0][i1 - 1] A[i0][i1]"],
    ],
  ])("%s needs no temporary", (_, body, statements) => {
    const scop = normalized(body, qualifier);
    expect(outline(scop)).toEqual(statements);
    expect(scop.arrays.filter(({ storage }) => storage.kind === "temporary")).toEqual([]);
  });
});
