/** The common first steps of projection and parametric optimization. */
import { Affine, type Atom, type Variable } from "./affine.ts";
import { atLeast, atMost, type Constraint } from "./constraint.ts";
import { abs, floorDiv } from "./integers.ts";
import { Polyhedron } from "./polyhedron.ts";

/** A polyhedron in which the `unknowns` occur outside floors only. Everything else in it is a parameter. */
export interface Linearized {
  readonly polyhedron: Polyhedron;
  readonly unknowns: readonly Variable[];
}

/** Turns each floor that mentions one of `variables` into a further unknown q with 0 ≤ e - dq ≤ d - 1. */
export function linearize(polyhedron: Polyhedron, variables: readonly Variable[]): Linearized {
  const unknowns = [...new Set(variables)];
  const definitions: Constraint[] = [];
  const lift = (atom: Atom): Affine | undefined => {
    if (atom.kind !== "floor" || !variables.some((name) => atom.numerator.mentions(name))) return undefined;
    const name = `∃${atom.key}`;
    const quotient = Affine.variable(name);
    if (!unknowns.includes(name)) {
      const rest = atom.numerator.replaceAtoms(lift).minus(quotient.times(atom.denominator));
      unknowns.push(name);
      definitions.push(atLeast(rest, 0n), atMost(rest, atom.denominator - 1n));
    }
    return quotient;
  };
  const lifted = polyhedron.constraints.map(({ kind, expression }) => ({
    kind,
    expression: expression.replaceAtoms(lift),
  }));
  return { polyhedron: definitions.length === 0 ? polyhedron : Polyhedron.of([...lifted, ...definitions]), unknowns };
}

/**
 * Removes one unknown for each equality on the unknowns. The integer points of the result correspond one to one to
 * those of the problem, and `tracked` comes back in terms of the remaining unknowns, whose meaning may have changed.
 *
 * An equality with several unknowns and no coefficient ±1 is reduced as in Euclid's algorithm. One with a single
 * unknown, a·x + f = 0, gives x = ⌊-f/a⌋, and stays behind as the condition that a divides f.
 */
export function solveEqualities(
  problem: Linearized,
  tracked: readonly Affine[] = [],
): Linearized & { readonly tracked: readonly Affine[] } {
  let { polyhedron, unknowns } = problem;
  let values = tracked;
  const replace = (name: Variable, value: Affine): ReadonlyMap<Variable, Affine> => {
    const replacement = new Map([[name, value]]);
    polyhedron = polyhedron.substitute(replacement);
    values = values.map((expression) => expression.substitute(replacement));
    return replacement;
  };
  for (
    let equality = easiestEquality(polyhedron, unknowns);
    equality;
    equality = easiestEquality(polyhedron, unknowns)
  ) {
    for (;;) {
      const expression: Affine = equality;
      const [name, ...others] = byCoefficient(expression, unknowns);
      const least = expression.coefficient(name);
      if (abs(least) === 1n || others.length === 0) {
        replace(
          name,
          expression
            .without(name)
            .times(least > 0n ? -1n : 1n)
            .floorDiv(abs(least)),
        );
        unknowns = unknowns.filter((unknown) => unknown !== name);
        break;
      }
      const shift = others.map((other) => Affine.variable(other).times(floorDiv(expression.coefficient(other), least)));
      equality = expression.substitute(replace(name, Affine.variable(name).minus(Affine.sum(shift))));
    }
  }
  return { polyhedron, unknowns, tracked: values };
}

/** The unknowns of an expression, from the least coefficient up, and the later unknown first among equals. */
function byCoefficient(expression: Affine, unknowns: readonly Variable[]): Variable[] {
  return unknowns
    .filter((name) => expression.coefficient(name) !== 0n)
    .reverse()
    .sort((a, b) => Number(abs(expression.coefficient(a)) - abs(expression.coefficient(b))));
}

/** An equality on the unknowns, if possible one in which some unknown has the coefficient ±1. */
export function easiestEquality(polyhedron: Polyhedron, unknowns: readonly Variable[]): Affine | undefined {
  let found: Affine | undefined;
  for (const { kind, expression } of polyhedron.constraints) {
    if (kind !== "zero") continue;
    for (const { atom, coefficient } of expression.terms) {
      if (!unknowns.includes(atom.key)) continue;
      if (abs(coefficient) === 1n) return expression;
      found ??= expression;
    }
  }
  return found;
}
