import { Affine, type Variable } from "./affine.ts";
import { atLeast, equal } from "./constraint.ts";
import { widen } from "./integers.ts";
import { Polyhedron } from "./polyhedron.ts";
import { encode } from "./solver/encoding.ts";
import { generators } from "./solver/generators.ts";
import type { Row } from "./solver/row.ts";

/**
 * The affine form of Farkas' lemma: the constraints on (cₓ…, c₀) under which Σ cₓ·x + c₀ ≥ 0 on the whole rational
 * polyhedron. `coefficientNames` names cₓ for each variable x; other variables, and floors, have the coefficient 0.
 *
 * A form is non-negative exactly if it is so at every vertex and along every ray, and constant along every line, so
 * each generator gives one constraint and there are no multipliers to eliminate. The result has no redundancy.
 */
export function nonNegativeForms(
  polyhedron: Polyhedron,
  coefficientNames: ReadonlyMap<Variable, Variable>,
  constantName: Variable,
): Polyhedron {
  const system = encode(polyhedron.constraints, [], [...coefficientNames.keys()]);
  const { lines, rays } = generators(system);
  if (rays.every((ray) => ray[0] === 0)) return Polyhedron.universe;
  const names = [constantName, ...coefficientNames.values()];
  const coefficients = names.map(Affine.variable);
  const valueAt = (generator: Row): Affine =>
    coefficients.reduce(
      (sum, coefficient, column) => sum.plusMultiple(coefficient, widen(generator[column])),
      Affine.zero,
    );
  const forms = Polyhedron.of([
    ...lines.map((line) => equal(valueAt(line), 0n)),
    ...rays.map((ray) => atLeast(valueAt(ray), 0n)),
  ]);
  // Generators can become redundant only when coordinates are dropped or identified.
  return new Set(names).size === system.width ? forms : forms.withoutRedundancy("rational");
}
