/** Reads the sets and relations of a JSCoP file in the model's own variables. */
import {
  Affine,
  equal,
  type IntegerSet,
  NotationError,
  Polyhedron,
  parametricMinimum,
  Relation,
  UnionSet,
  type Variable,
} from "@hedron/polyhedra";
import type { Scop, Statement } from "../model.ts";
import { countersOf } from "../statement.ts";
import { JscopError } from "./document.ts";

export class NotationReader {
  /** The set that the file's `context` describes. */
  readonly context: IntegerSet;
  private readonly parameters: ReadonlyMap<Variable, Variable>;

  /** Parameters are matched by their position in the context. */
  constructor(
    private readonly scop: Scop,
    context: string,
  ) {
    const names = /^\s*\[([^\]]*)\]/.exec(context)?.[1].match(/[^\s,]+/g) ?? [];
    if (names.length !== scop.parameters.length) {
      throw new JscopError("context", `has ${names.length} parameters, but the region has ${scop.parameters.length}`);
    }
    this.parameters = new Map(names.map((name, index) => [name, scop.parameters[index].name]));
    const [part, ...others] = parsed("context", () => UnionSet.parse(context.replace(/\{\s*:/, "{ [] :"))).parts();
    if (part === undefined || part.set.isEmpty()) throw new JscopError("context", "is empty");
    if (others.length > 0 || part.tuple.variables.length > 0)
      throw new JscopError("context", "is not a set of parameters");
    this.context = this.inOwnNames("context", part.set, [], []);
  }

  /** Reads `{ S[counters] -> name[values] }`, which must be one quasi-affine function on the whole domain. */
  functionOn(statement: Statement, key: string, text: string): { name: string; values: readonly Affine[] } {
    const parts = parsed(key, () => Relation.parse(text)).parts();
    if (parts.length !== 1)
      throw new JscopError(key, `must relate one statement to one tuple, but has ${parts.length} such parts`);
    const [{ source, target, set }] = parts;
    const counters = countersOf(statement);
    if (source.variables.length !== counters.length) {
      throw new JscopError(key, `has ${source.variables.length} counters, but the statement has ${counters.length}`);
    }
    const outputs = target.variables.map((_, d) => `output ${d}`);
    const written = this.inOwnNames(key, set, [...source.variables, ...target.variables], [...counters, ...outputs]);
    const domain = this.context.intersect(statement.domain.intersect(this.scop.context));
    const graph = written.intersect(domain);
    for (const values of candidates(written, graph, outputs)) {
      const equations = values.map((value, d) => equal(Affine.variable(outputs[d]), value));
      if (domain.intersect(Polyhedron.of(equations)).equals(graph)) return { name: target.name, values };
    }
    const covers = domain.isSubsetOf(graph.project(outputs));
    throw new JscopError(
      key,
      covers ? "is not one quasi-affine function of the counters" : "does not cover the statement's domain",
    );
  }

  private inOwnNames(key: string, set: IntegerSet, theirs: readonly Variable[], ours: readonly Variable[]): IntegerSet {
    return set.rename((name) => {
      const own = ours[theirs.indexOf(name)] ?? this.parameters.get(name);
      if (own === undefined) throw new JscopError(key, `uses the parameter ${name}, which the context does not have`);
      return own;
    });
  }
}

function parsed<Result>(key: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    throw error instanceof NotationError ? new JscopError(key, error.message) : error;
  }
}

/** The expressions as they were written, if each output has an equation; then the least image, piece by piece. */
function* candidates(
  written: IntegerSet,
  graph: IntegerSet,
  outputs: readonly Variable[],
): Iterable<readonly Affine[]> {
  for (const piece of written.pieces) {
    const values = outputs.flatMap((output) => definitionIn(piece, output, outputs) ?? []);
    if (values.length === outputs.length) yield values;
  }
  const least = parametricMinimum(graph, outputs);
  if (least.kind !== "unbounded") yield* least.pieces.map(({ values }) => values);
}

function definitionIn({ constraints }: Polyhedron, output: Variable, outputs: readonly Variable[]): Affine | undefined {
  return constraints
    .filter(({ kind, expression }) => kind === "zero" && expression.coefficient(output) ** 2n === 1n)
    .map(({ expression }) => expression.without(output).times(-expression.coefficient(output)))
    .find((value) => !outputs.some((other) => value.mentions(other)));
}
