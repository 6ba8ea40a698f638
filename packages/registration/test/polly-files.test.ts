import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { definedFunctions, parseModule } from "@hedron/ir";
import { Relation, UnionSet } from "@hedron/polyhedra";
import { importJscop, JscopError, parseJscop } from "@hedron/scop";
import { detectScops } from "@hedron/scop-detection";
import { describe, expect, test } from "vitest";
import { allBenchmarks } from "../../../benchmarks/catalog.ts";
import { vectorizerStartIr } from "../../../test/support/vectorizer-start.ts";
import { clangPath, Folder, fixture, succeeded } from "./hosts.ts";
import { byColumns, main } from "./programs.ts";

function exportedByPolly(folder: Folder, ...args: string[]): string[] {
  const polly = ["-polly", "-polly-export", "-polly-process-unprofitable"].flatMap((word) => ["-mllvm", word]);
  succeeded(folder.run(clangPath, ["-O3", "-c", ...polly, ...args]));
  return folder.list().filter((name) => name.endsWith(".jscop"));
}

/** `HEDRON_ALL_BENCHMARKS=1` takes every program of `benchmarks/`. */
const programs = process.env.HEDRON_ALL_BENCHMARKS
  ? [...new Set(allBenchmarks().map(({ source }) => source))]
  : ["linear-algebra/triangular-product.c", "solvers/ldl-factorization.c", "stencils/diffusion.c"].map((name) =>
      fixture(`../../../benchmarks/${name}`),
    );

test.each(programs)("what Polly exports for %s prints back to equal sets, and is taken or told why not", (program) => {
  const folder = new Folder();
  const flags = [`-I${dirname(program)}`];
  const texts = exportedByPolly(folder, program, ...flags).map((name) => folder.read(name));
  const statements = texts.flatMap((text) => parseJscop(text).statements);
  // Polly finds no region in some of the other programs.
  if (!process.env.HEDRON_ALL_BENCHMARKS) expect(statements).not.toEqual([]);
  for (const { domain = "", schedule, accesses } of statements) {
    const set = UnionSet.parse(domain);
    expect(UnionSet.parse(`${set}`).equals(set), domain).toBe(true);
    for (const text of [schedule, ...accesses.map(({ relation }) => relation)]) {
      const relation = Relation.parse(text);
      expect(Relation.parse(`${relation}`).equals(relation), text).toBe(true);
    }
  }
  // Polly names its regions after blocks that it has split, so each file is tried on each of ours.
  const functions = [...definedFunctions(parseModule(vectorizerStartIr(readFileSync(program, "utf8"), { flags })))];
  const models = functions.flatMap((fn) => detectScops(fn).scops.map(({ scop }) => scop));
  expect(models).not.toEqual([]);
  for (const model of models) {
    for (const text of texts) {
      try {
        expect(importJscop(model, text).changedAccesses).toBe(0);
      } catch (error) {
        if (!(error instanceof JscopError)) throw error;
        expect(error.message).toMatch(/^(context|arrays|statements)\S*: /);
      }
    }
  }
});

test("Polly's own tiled schedule is imported and runs", () => {
  // Polly 22 recovers the rows of an array only where their length is a parameter.
  const source = `void kernel(long n, double A[][n]) {${byColumns.replace("+= B[i][j]", "*= 3")}\n}`;
  const folder = new Folder({ "k.c": source, "main.c": main });
  const [theirs] = exportedByPolly(folder, "k.c");
  const text = folder.read(theirs);
  expect(text).toContain("32");
  const exported = succeeded(folder.clang(["-c", "k.c"], { options: ["-polly-export", "-polly-optimizer=none"] }));
  folder.write(/Writing '(.*)'/.exec(exported.stderr)?.[1] ?? "", text);
  const { stderr } = succeeded(
    folder.clang(["-c", "k.c", "-Rpass=polly"], { options: ["-polly-import", "-hedron-trace"] }),
  );
  expect(stderr).toContain("imported the schedule from");
  expect(folder.execute("k.o", "main.c")).toMatchObject({
    stdout: folder.execute("k.c", "main.c").stdout,
    stderr: "hedron: k.c:2 new=1 fallback=0\n",
  });
});

describe("Polly's unedited export is the same program", () => {
  const loops = "for (long j = 0; j < n; j++) for (long i = 0; i < n; i++)";
  const sourceOf = (
    body: string,
  ) => `void kernel(long n, double A[restrict][300], double B[restrict][300], double *restrict x) {
    if (n < 9 || n > 299) __builtin_unreachable();
    ${body}
  }`;

  function imported(body: string, edit = (text: string) => text) {
    const folder = new Folder({ "k.c": sourceOf(body), "main.c": main });
    const flags = ["-O2", "-fno-unroll-loops", "k.c"];
    const [theirs] = exportedByPolly(folder, ...flags, "-mllvm", "-polly-optimizer=none");
    const text = edit(folder.read(theirs));
    const exported = succeeded(folder.clang(["-c", ...flags], { options: ["-polly-export", "-polly-optimizer=none"] }));
    folder.write(/Writing '(.*)'/.exec(exported.stderr)?.[1] ?? "", text);
    const options = ["-polly-import", "-hedron-trace"];
    const { stderr: messages } = succeeded(folder.clang(["-c", ...flags, "-Rpass=polly"], { options }));
    const { stdout, stderr: trace } = folder.execute("k.o", "main.c");
    expect(stdout).toBe(folder.execute("k.c", "main.c").stdout);
    return { messages, trace };
  }

  test.each([
    ["reads in another order", `${loops} x[j] += A[i][j] * 2;`],
    ["reads of one array in another order", `${loops} A[i][j] = B[i][j] + B[j][i] * 2;`],
    ["arrays that differ only in their names", `${loops} A[i][j] += B[i][j] * 3;`],
    ["loops from 1", "for (long j = 1; j < n; j++) for (long i = 1; i < n; i++) A[i][j] = B[i - 1][j] - B[i][j - 1];"],
    ["a triangle", "for (long j = 0; j < n; j++) for (long i = j; i < n; i++) A[i][j] *= 3;"],
    ["two statements", `${loops} A[i][j] *= 3; ${loops} B[i][j] += A[j][i] * 5;`],
  ])("with %s", (_, body) => {
    const { messages, trace } = imported(body);
    expect(messages).toContain("imported the schedule from");
    expect(trace).toMatch(/^(hedron: .* new=1 fallback=0\n)+$/);
  });

  test("or is refused, as where Polly reads in the loop what Hedron reads before it", () => {
    const { messages, trace } = imported(`${loops} if (i > j) A[i][j] *= x[0];`);
    expect(messages).toMatch(/export it with Hedron; the nest stays as it was/);
    expect(trace).toBe("");
  });

  test("and a changed access in it is refused", () => {
    const { messages } = imported(`${loops} x[j] += A[i][j] * 2;`, (text) =>
      text.replace(/(MemRef\d)\[i0\]/, "$1[i1]"),
    );
    expect(messages).toMatch(
      /statements\[0\]\.accesses\[\d\]: is no access of the region's S\d; .*export it with Hedron/,
    );
  });
});
