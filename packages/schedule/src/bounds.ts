import { Affine, equal, nonNegativeSides, type Polyhedron } from "@hedron/polyhedra";
import { affineFormula, countersOf, type Formula, type Statement } from "@hedron/scop";

export interface Bounds {
  readonly lower: readonly Affine[];
  readonly upper: readonly Affine[];
}

/** The bounds that the constraints put on one variable, in terms of the others. Those that floor it are left out. */
export function boundsOn(polyhedron: Polyhedron, name: string): Bounds {
  const [lower, upper]: Affine[][] = [[], []];
  for (const side of polyhedron.constraints.flatMap(nonNegativeSides)) {
    const slope = side.coefficient(name);
    const rest = side.minus(Affine.variable(name).times(slope));
    if (rest.mentions(name)) continue;
    if (slope > 0n) lower.push(rest.negated().ceilDiv(slope));
    if (slope < 0n) upper.push(rest.floorDiv(-slope));
  }
  return { lower, upper };
}

/** Functions of the parameters between which `value` stays over the statement's domain. */
export function rangeOver(statement: Statement, value: Affine): Bounds {
  const name = "(value)";
  const image = statement.domain.and(equal(Affine.variable(name), value)).shadow(countersOf(statement));
  return boundsOn(image, name);
}

/** At least the number of values that `value` takes over the statement's domain, if that is not empty. */
export function spanOver(statement: Statement, value: Affine): Formula | undefined {
  const { lower, upper } = rangeOver(statement, value);
  const spans = upper.flatMap((greatest) => lower.map((least) => affineFormula(greatest.minus(least).plus(1))));
  return spans.length > 1 ? { kind: "min", operands: spans } : spans[0];
}
