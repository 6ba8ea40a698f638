/** Reading the bounds of one variable from constraints. */
import { Affine, atLeast, atMost, type Constraint, Polyhedron, type Variable } from "@hedron/polyhedra";

/** The constraints with each equality as two inequalities. */
export function inequalities(constraints: readonly Constraint[]): Constraint[] {
  return constraints.flatMap((constraint) =>
    constraint.kind === "zero" ? [atLeast(constraint.expression, 0), atMost(constraint.expression, 0)] : constraint,
  );
}

export function distinct(constraints: readonly Constraint[]): Constraint[] {
  return [
    ...new Map(constraints.map((constraint) => [constraint.kind + constraint.expression.key, constraint])).values(),
  ];
}

export function occursInFloor(expression: Affine, variable: Variable): boolean {
  return expression.terms.some(({ atom }) => atom.kind === "floor" && atom.numerator.mentions(variable));
}

/**
 * A superset in which `variable` is in no floor. Each such floor becomes an unknown with its two defining
 * inequalities and is eliminated, so ⌊v/64⌋ ≤ t gives v ≤ 64t + 63, and a congruence gives nothing.
 */
export function linearIn(set: Polyhedron, variable: Variable): Polyhedron {
  const quotients = new Map<string, Affine>();
  const definitions: Constraint[] = [];
  const lift = (expression: Affine): Affine =>
    expression.replaceAtoms((atom) => {
      if (atom.kind !== "floor" || !atom.numerator.mentions(variable)) return undefined;
      if (!quotients.has(atom.key)) {
        const numerator = lift(atom.numerator);
        const quotient = Affine.variable(`#quotient${quotients.size}`);
        const remainder = numerator.plusMultiple(quotient, -atom.denominator);
        definitions.push(atLeast(remainder, 0), atMost(remainder, atom.denominator - 1n));
        quotients.set(atom.key, quotient);
      }
      return quotients.get(atom.key);
    });
  const lifted = set.constraints.map(({ kind, expression }) => ({ kind, expression: lift(expression) }));
  if (quotients.size === 0) return set;
  // As inequalities, so that the elimination cannot bring a floor back to state a congruence.
  let rows = inequalities([...lifted, ...definitions]).map(({ expression }) => expression);
  for (const quotient of quotients.values()) rows = eliminated(rows, quotient.variables()[0]);
  return Polyhedron.of(rows.map((row) => atLeast(row, 0))).withoutRedundancy();
}

/** One step of Fourier-Motzkin elimination, on expressions that are non-negative. */
function eliminated(rows: readonly Affine[], variable: Variable): Affine[] {
  const withSign = (sign: number): Affine[] =>
    rows.filter((row) => Math.sign(Number(row.coefficient(variable))) === sign);
  const sums = withSign(1).flatMap((lower) =>
    withSign(-1).map((upper) =>
      lower.times(-upper.coefficient(variable)).plusMultiple(upper, lower.coefficient(variable)),
    ),
  );
  return Polyhedron.of([...withSign(0), ...sums].map((row) => atLeast(row, 0))).constraints.flatMap((constraint) =>
    inequalities([constraint]).map(({ expression }) => expression),
  );
}

/** variable ≡ residue (mod step) */
export interface Stride {
  readonly step: bigint;
  readonly residue: Affine;
}

/** Whether `expression ≥ 0` holds a remainder to its least or greatest value, as `i mod 2 ≥ 1` does, and so is an equality. */
function isTightOnRemainder(expression: Affine): boolean {
  return expression.terms.some(({ atom }) => {
    if (atom.kind !== "floor") return false;
    const remainder = atom.numerator.mod(atom.denominator);
    return [remainder.negated(), remainder.minus(atom.denominator - 1n)].some((tight) => tight.equals(expression));
  });
}

/** The congruence that follows from an equality ±v + e + m⌊…v…⌋ = 0, if the set has one. */
export function strideOf(set: Polyhedron, variable: Variable): Stride | undefined {
  for (const { kind, expression } of set.constraints) {
    const sign = expression.coefficient(variable);
    if (sign * sign !== 1n || (kind !== "zero" && !isTightOnRemainder(expression))) continue;
    const floors = expression.terms.filter(({ atom }) => atom.kind === "floor" && atom.numerator.mentions(variable));
    const multiples = Affine.ofTerms(floors);
    const step = multiples.content();
    if (step > 1n) return { step, residue: Affine.variable(variable).plusMultiple(expression.minus(multiples), -sign) };
  }
  return undefined;
}

/** The constraints that, inside `context`, describe the set. */
export function beyond(context: Polyhedron, constraints: readonly Constraint[]): readonly Constraint[] {
  return Polyhedron.of(constraints).gist(context).constraints;
}
