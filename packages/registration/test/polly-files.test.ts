import { Relation, UnionSet } from "@hedron/polyhedra";
import { parseJscop } from "@hedron/scop";
import { expect, test } from "vitest";
import { clangPath, Folder, fixture, succeeded } from "./hosts.ts";
import { byColumns, kernelOf, main } from "./programs.ts";

function exportedByPolly(folder: Folder, ...args: string[]): string[] {
  const polly = ["-polly", "-polly-export", "-polly-process-unprofitable"].flatMap((word) => ["-mllvm", word]);
  succeeded(folder.run(clangPath, ["-O3", "-c", ...polly, ...args]));
  return folder.list().filter((name) => name.endsWith(".jscop"));
}

test.each(["linear-algebra/triangular-product.c", "solvers/ldl-factorization.c", "stencils/diffusion.c"])(
  "what Polly exports for %s parses, and prints back to equal sets",
  (program) => {
    const folder = new Folder();
    const names = exportedByPolly(
      folder,
      fixture(`../../../benchmarks/${program}`),
      `-I${fixture("../../../benchmarks")}`,
    );
    const statements = names.flatMap((name) => parseJscop(folder.read(name)).statements);
    expect(statements).not.toEqual([]);
    for (const { domain = "", schedule, accesses } of statements) {
      const set = UnionSet.parse(domain);
      expect(UnionSet.parse(`${set}`).equals(set), domain).toBe(true);
      for (const text of [schedule, ...accesses.map(({ relation }) => relation)]) {
        const relation = Relation.parse(text);
        expect(Relation.parse(`${relation}`).equals(relation), text).toBe(true);
      }
    }
  },
);

test("Polly's own tiled schedule is imported and runs", () => {
  const folder = new Folder({ "k.c": kernelOf(byColumns.replace("+= B[i][j]", "*= 3")), "main.c": main });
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

test("the example that uses polyhedra alone judges three orders", () => {
  const { stdout } = succeeded(
    new Folder().run(fixture("../../../node_modules/.bin/tsx"), [fixture("../../../examples/legal-orders.ts")]),
  );
  expect(stdout).toContain("[i, j] is legal\n[j, i] is illegal\n[i + j, i] is legal\n");
});
