/** isl as the oracle for dependences. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { requireTool, withScratchFolder } from "@hedron/cli";
import { Affine, equal, type Polyhedron } from "@hedron/polyhedra";
import { type Dependence, dependencesOf, primed } from "@hedron/schedule";
import { type Access, countersOf, readsOf, type Scop, type Statement } from "@hedron/scop";
import { Dataflow } from "../../packages/schedule/src/analysis/dependences/dataflow.ts";
import { testProgram } from "./paths.ts";
import { toolchain } from "./programs.ts";

const claims = ["flow", "anti", "output", "last writer"] as const;

/** The seven lines that `isl-dependences.c` reads. Names are replaced by numbered ones, which isl can always read. */
function linesFor(scop: Scop, analyse: (scop: Scop) => Dependence[]): string[] {
  const parameters = new Map(scop.parameters.map(({ name }, index) => [name, `p${index}`]));
  const renamed = (name: string): string => parameters.get(name) ?? name;
  const union = (parts: readonly string[]): string => `[${[...parameters.values()]}] -> { ${parts.join("; ")} }`;
  const vector = (values: readonly Affine[]): string => `[${values.map((value) => value.rename(renamed))}]`;
  const nameOf = (statement: Statement): string => `S${scop.statements.indexOf(statement)}`;
  const instance = (statement: Statement, rename: (name: string) => string = String): string =>
    `${nameOf(statement)}[${countersOf(statement).map(rename)}]`;
  const where = (set: Polyhedron): string => (set.constraints.length > 0 ? ` : ${set.rename(renamed)}` : "");
  const pairs = (source: Statement, target: Statement, set: Polyhedron): string =>
    `${instance(source)} -> ${instance(target, primed)}${where(set.intersect(scop.context))}`;
  const touch = (statement: Statement, { array, subscripts }: Access): string =>
    `${instance(statement)} -> A${scop.arrays.findIndex(({ name }) => name === array)}${vector(subscripts)}` +
    where(statement.domain.intersect(scop.context));
  const longest = Math.max(...scop.statements.map(({ position }) => 2 * position.length));
  const timeOf = (statement: Statement): string => {
    const times = statement.position.flatMap((place, depth) => [place, countersOf(statement)[depth] ?? 0]);
    return `${instance(statement)} -> [${Array.from({ length: longest }, (_, d) => times[d] ?? 0)}]`;
  };
  const dependences = analyse(scop);
  const dataflow = Dataflow.of(scop);
  const lastWriters = (reader: Statement, access: Access): string[] =>
    dataflow.sources(reader, access).flatMap(({ where: readers, writer, instance: written }) => {
      if (!writer) return [];
      const same = countersOf(writer).map((name, d) => equal(Affine.variable(name), written[d].rename(primed)));
      return pairs(writer, reader, readers.rename(primed).and(...same));
    });
  return [
    scop.statements.flatMap((each) => readsOf(each).map(({ access }) => touch(each, access))),
    scop.statements.map((each) => touch(each, each.write)),
    scop.statements.map(timeOf),
    ...["flow", "anti", "output"].map((kind) =>
      dependences.filter((each) => each.kind === kind).map((each) => pairs(each.source, each.target, each.pairs)),
    ),
    scop.statements.flatMap((each) => readsOf(each).flatMap(({ access }) => lastWriters(each, access))),
  ].map(union);
}

/** isl knows nothing of reductions, `errno` or assumptions. */
function plain(scop: Scop): Scop {
  const statements = scop.statements.map((each) => ({ ...each, reduction: undefined, ordered: undefined }));
  return { ...scop, assumptions: [], statements };
}

/** Builds a program of test/programs with isl, and gives its answers to these lines. */
export function askIsl(program: string, lines: readonly string[]): Promise<string[]> {
  return withScratchFolder(async (folder) => {
    const source = testProgram(program);
    const oracle = join(folder, "oracle");
    execFileSync(requireTool(toolchain, "clang"), [source, "-lisl", "-o", oracle]);
    const input = lines.map((line) => `${line}\n`).join("");
    return execFileSync(oracle, { input, encoding: "utf8", maxBuffer: 1 << 28, timeout: 300_000 }).split("\n");
  });
}

/** One line for each relation of a model that differs from isl's. */
export async function disagreementsWithIsl(models: readonly Scop[], analyse = dependencesOf): Promise<string[]> {
  const verdicts = await askIsl(
    "isl-dependences.c",
    models.flatMap((model) => linesFor(plain(model), analyse)),
  );
  return models.flatMap((_, index) =>
    claims.flatMap((claim, offset) => {
      const verdict = verdicts[index * claims.length + offset];
      return verdict === "equal" ? [] : `model ${index}, ${claim}: isl has ${verdict}`;
    }),
  );
}
