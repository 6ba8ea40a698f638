import { Affine, type Bounds, boundsOn, equal } from "@hedron/polyhedra";
import { affineFormula, countersOf, type Formula, type Statement } from "@hedron/scop";

/** Functions of the parameters between which `value` stays over the statement's domain. */
export function rangeOver(statement: Statement, value: Affine): Bounds {
  const name = "(value)";
  const image = statement.domain.and(equal(Affine.variable(name), value)).shadow(countersOf(statement));
  return boundsOn(image.constraints, name);
}

/** At least the number of values that `value` takes over the statement's domain, if that is not empty. */
export function spanOver(statement: Statement, value: Affine): Formula | undefined {
  const { lower, upper } = rangeOver(statement, value);
  const spans = upper.flatMap((greatest) => lower.map((least) => affineFormula(greatest.minus(least).plus(1))));
  return spans.length > 1 ? { kind: "min", operands: spans } : spans[0];
}
