import { Affine, atLeast, equal, nonNegativeSides, type Polyhedron } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import { factorsKey, type Monomial, Polynomial, varies } from "./polynomial.ts";

/** A lower and an upper bound on an affine function over a domain, in terms of the parameters. */
function boundsOver(value: Affine, domain: Polyhedron): { low: Affine; high: Affine } | undefined {
  const name = "#value";
  const graph = domain.and(equal(Affine.variable(name), value));
  const range = graph.shadow(graph.variables().filter(isCounter)).withoutRedundancy("rational");
  const sides = range.constraints.flatMap(nonNegativeSides);
  const solved = (sign: bigint): Affine | undefined => {
    for (const side of sides.toSorted((a, b) => a.terms.length - b.terms.length)) {
      const coefficient = side.coefficient(name);
      const rest = side.minus(Affine.variable(name).times(coefficient));
      if (coefficient * sign <= 0n || rest.mentions(name)) continue;
      return sign > 0n ? rest.negated().ceilDiv(coefficient) : rest.floorDiv(-coefficient);
    }
    return undefined;
  };
  const [low, high] = [solved(1n), solved(-1n)];
  return low && high && { low, high };
}

/**
 * Polynomials in the parameters such that, over the domain, the value is at least the least of `lows` and at most the
 * greatest of `highs`. The value is written as Σ stride·subscript + rest, and each affine subscript is bounded alone;
 * a stride of unknown sign doubles the candidates.
 */
export function extremesOf(
  value: Polynomial,
  domain: Polyhedron,
): { lows: Polynomial[]; highs: Polynomial[] } | undefined {
  if (!value.isLinearInCounters) return undefined;
  const strides = new Map<string, Monomial>();
  for (const { factors } of value.terms.filter((term) => term.factors.some(varies))) {
    const stride = { coefficient: 1n, factors: factors.filter((factor) => !varies(factor)) };
    strides.set(factorsKey(stride), stride);
  }
  let rest = value;
  let lows = [Polynomial.zero];
  let highs = [Polynomial.zero];
  for (const monomial of strides.values()) {
    const stride = Polynomial.of([monomial]);
    const { quotient, remainder } = rest.dividedBy(stride);
    const bounds = boundsOver(quotient, domain);
    if (!bounds) return undefined;
    rest = remainder;
    const [low, high] = [bounds.low, bounds.high].map((bound) => Polynomial.from(bound).times(stride));
    const isPositive = monomial.factors.every((atom) => domain.implies(atLeast(Affine.ofAtom(atom), 0)));
    lows = lows.flatMap((sum) => (isPositive ? [low] : [low, high]).map((term) => sum.plus(term)));
    highs = highs.flatMap((sum) => (isPositive ? [high] : [low, high]).map((term) => sum.plus(term)));
  }
  return { lows: lows.map((low) => low.plus(rest)), highs: highs.map((high) => high.plus(rest)) };
}
