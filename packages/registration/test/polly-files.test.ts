import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { definedFunctions, parseModule } from "@hedron/ir";
import { Relation, UnionSet } from "@hedron/polyhedra";
import { importJscop, JscopError, parseJscop } from "@hedron/scop";
import { detectScops } from "@hedron/scop-detection";
import { expect, test } from "vitest";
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
        importJscop(model, text);
      } catch (error) {
        expect(error).toBeInstanceOf(JscopError);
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
