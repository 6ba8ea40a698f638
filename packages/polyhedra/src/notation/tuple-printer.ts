import type { Affine, Variable } from "../affine.ts";
import { abs } from "../integers.ts";
import type { Polyhedron } from "../polyhedron.ts";
import type { Entry, Tuple } from "../tuples/tuple-table.ts";

/** Prints entries whose sets are over the variables of their tuples, one clause for each piece. */
export function tuplesText(parameters: readonly Variable[], entries: readonly Entry[]): string {
  const clauses = entries.flatMap(({ tuples, set }) => set.pieces.map((piece) => clauseText(tuples, piece)));
  const body = clauses.length === 0 ? "{ }" : `{ ${clauses.join("; ")} }`;
  return parameters.length === 0 ? body : `[${parameters.join(", ")}] -> ${body}`;
}

/** A coordinate that earlier ones and the parameters determine is printed as that expression: `S[i] -> A[i + 1]`. */
function clauseText(tuples: readonly Tuple[], piece: Polyhedron): string {
  const later = tuples.flatMap(({ variables }) => variables);
  let conditions = piece;
  const coordinateText = (name: Variable): string => {
    later.shift();
    const value = definition(conditions, name, later);
    if (value === undefined) return name;
    conditions = conditions.substitute(new Map([[name, value]]));
    return `${value}`;
  };
  const head = tuples.map(({ name, variables }) => `${name}[${variables.map(coordinateText).join(", ")}]`).join(" -> ");
  return conditions.constraints.length === 0 ? head : `${head} : ${conditions}`;
}

function definition({ constraints }: Polyhedron, name: Variable, later: readonly Variable[]): Affine | undefined {
  for (const { kind, expression } of constraints) {
    const coefficient = expression.coefficient(name);
    if (kind !== "zero" || abs(coefficient) !== 1n) continue;
    const value = expression.without(name).times(-coefficient);
    if (![name, ...later].some((other) => value.mentions(other))) return value;
  }
  return undefined;
}
