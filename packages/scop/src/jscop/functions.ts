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

/** For the instances in `where`, a function is `name[values]`. */
export interface FunctionPiece {
  readonly where: Polyhedron;
  readonly name: string;
  readonly values: readonly Affine[];
}

/** The model's parameter for each of the file's. */
export type ParameterMatch = ReadonlyMap<Variable, Variable>;

/** The file's counters of a statement as functions of the model's, where they start elsewhere. */
export type CounterShift = ReadonlyMap<Variable, Affine>;

export function parametersOf(context: string): Variable[] {
  return /^\s*\[([^\]]*)\]/.exec(context)?.[1].match(/[^\s,]+/g) ?? [];
}

export class NotationReader {
  /** The set that the file's `context` describes, without the parameters that have no match. */
  readonly context: IntegerSet;

  constructor(
    private readonly scop: Scop,
    context: string,
    private readonly parameters: ParameterMatch,
  ) {
    const [part, ...others] = parsed("context", () => UnionSet.parse(context.replace(/\{\s*:/, "{ [] :"))).parts();
    if (part === undefined || part.set.isEmpty()) throw new JscopError("context", "is empty");
    if (others.length > 0 || part.tuple.variables.length > 0)
      throw new JscopError("context", "is not a set of parameters");
    const unmatched = parametersOf(context).filter((name) => !parameters.has(name));
    this.context = this.inOwnNames("context", unmatched.length > 0 ? part.set.project(unmatched) : part.set, [], []);
  }

  /** The instances of the statement that can run under the file's context. */
  instancesOf(statement: Statement): IntegerSet {
    return this.context.intersect(statement.domain.intersect(this.scop.context));
  }

  /** Reads `{ S[counters] }`; nothing if it is not one set with as many counters as the statement. */
  domainFor(statement: Statement, key: string, text: string): IntegerSet | undefined {
    const counters = countersOf(statement);
    const parts = parsed(key, () => UnionSet.parse(text)).parts();
    if (parts.length !== 1 || parts[0].tuple.variables.length !== counters.length) return undefined;
    const known = this.context.intersect(this.scop.context);
    return this.inOwnNames(key, parts[0].set, parts[0].tuple.variables, counters).intersect(known);
  }

  /**
   * Reads `{ S[counters] -> name[values] }`, which must be a function on the whole domain. The pieces are disjoint
   * and cover the domain within the file's context. A function that needs no cases has one, which holds everywhere.
   */
  functionOn(statement: Statement, key: string, text: string, shift?: CounterShift): FunctionPiece[] {
    const counters = countersOf(statement);
    const domain = this.instancesOf(statement);
    const parts = parsed(key, () => Relation.parse(text)).parts();
    if (new Set(parts.map(({ source }) => source.name)).size > 1) throw new JscopError(key, "names several statements");
    const notFunction = new JscopError(key, "gives some instance more than one value");
    const pieces: FunctionPiece[] = [];
    let uncovered = domain;
    for (const { source, target, set } of parts) {
      if (source.variables.length !== counters.length) {
        throw new JscopError(key, `has ${source.variables.length} counters, but the statement has ${counters.length}`);
      }
      const outputs = target.variables.map((_, d) => `output ${d}`);
      const named = this.inOwnNames(key, set, [...source.variables, ...target.variables], [...counters, ...outputs]);
      const written = shift ? named.substitute(shift) : named;
      const graph = written.intersect(domain);
      const graphOf = (values: readonly Affine[]): Polyhedron =>
        Polyhedron.of(values.map((value, d) => equal(Affine.variable(outputs[d]), value)));
      const isWhole = (values: readonly Affine[]): boolean =>
        parts.length === 1 && domain.intersect(graphOf(values)).equals(graph);
      const stated = statedValues(written, outputs).find(isWhole);
      if (stated) return [{ where: Polyhedron.universe, name: target.name, values: stated }];

      const least = parametricMinimum(graph, outputs);
      if (least.kind === "unbounded") throw notFunction;
      const whole = least.pieces.find(({ values }) => isWhole(values));
      if (whole) return [{ where: Polyhedron.universe, name: target.name, values: whole.values }];
      for (const { where, values } of least.pieces) {
        if (!graph.intersect(where).isSubsetOf(graphOf(values))) throw notFunction;
        if (!domain.intersect(where).isSubsetOf(uncovered)) throw notFunction;
        uncovered = uncovered.subtract(where);
        pieces.push({ where, name: target.name, values });
      }
    }
    if (!uncovered.isEmpty()) throw new JscopError(key, "does not cover the statement's domain");
    return pieces;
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

/** The expressions as they were written, for each piece in which every output has an equation. */
function statedValues(written: IntegerSet, outputs: readonly Variable[]): Affine[][] {
  return written.pieces
    .map((piece) => outputs.flatMap((output) => definitionIn(piece, output, outputs) ?? []))
    .filter((values) => values.length === outputs.length);
}

function definitionIn({ constraints }: Polyhedron, output: Variable, outputs: readonly Variable[]): Affine | undefined {
  return constraints
    .filter(({ kind, expression }) => kind === "zero" && expression.coefficient(output) ** 2n === 1n)
    .map(({ expression }) => expression.without(output).times(-expression.coefficient(output)))
    .find((value) => !outputs.some((other) => value.mentions(other)));
}
