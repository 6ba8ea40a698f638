/** Constructors of formulas that fold what they can. */
import { Affine } from "@hedron/polyhedra";
import { affineFormula, constantOf, type Formula, printFormula } from "@hedron/scop";

export function constantFormula(value: bigint | number): Formula {
  return affineFormula(Affine.constant(value));
}

/** The least or greatest of at least one formula. Of operands that differ by a constant, one stays. */
export function extremum(kind: "min" | "max", formulas: readonly Formula[]): Formula {
  const kept = new Map<string, Formula>();
  for (const formula of formulas.flatMap((operand) => (operand.kind === kind ? operand.operands : [operand]))) {
    if (formula.kind !== "affine") {
      kept.set(printFormula(formula), formula);
      continue;
    }
    const { key } = withoutConstant(formula.value);
    const rival = kept.get(key);
    if (rival?.kind !== "affine" || formula.value.constant < rival.value.constant === (kind === "min")) {
      kept.set(key, formula);
    }
  }
  const operands = [...kept.values()];
  return operands.length === 1 ? operands[0] : { kind, operands };
}

export function product(formulas: readonly Formula[]): Formula {
  const factor = formulas.reduce((total, formula) => total * (constantOf(formula) ?? 1n), 1n);
  const varying = formulas.filter((formula) => constantOf(formula) === undefined);
  return varying.length === 0
    ? constantFormula(factor)
    : { kind: "product", operands: [...varying, constantFormula(factor)] };
}

/** Applies a non-decreasing function to a nest of minima and maxima. */
export function mapBound(bound: Formula, map: (value: Affine) => Affine): Formula {
  if (bound.kind === "affine") return affineFormula(map(bound.value));
  return { kind: bound.kind, operands: bound.operands.map((operand) => mapBound(operand, map)) };
}

export function withoutConstant(value: Affine): Affine {
  return value.minus(value.constant);
}
