import type { Affine, IntegerSet } from "@hedron/polyhedra";

/** A mathematical integer that the generated code computes from the parameters, without overflow. */
export type Formula =
  | { readonly kind: "affine"; readonly value: Affine }
  | { readonly kind: "sum" | "product" | "min" | "max"; readonly operands: readonly Formula[] };

/** A condition that the generated code tests. */
export type Test =
  | { readonly kind: "within"; readonly set: IntegerSet }
  | { readonly kind: "atMost"; readonly left: Formula; readonly right: Formula }
  | { readonly kind: "all" | "any"; readonly operands: readonly Test[] };

export function affineFormula(value: Affine): Formula {
  return { kind: "affine", value };
}

export function constantOf(formula: Formula): bigint | undefined {
  if (formula.kind === "affine") return formula.value.isConstant ? formula.value.constant : undefined;
  const values = formula.operands.map(constantOf).filter((value) => value !== undefined);
  if (values.length < formula.operands.length) return undefined;
  if (formula.kind === "sum") return values.reduce((a, b) => a + b, 0n);
  if (formula.kind === "product") return values.reduce((a, b) => a * b, 1n);
  return values.reduce((a, b) => (a < b === (formula.kind === "min") ? a : b));
}

export function isAlwaysBelow(formula: Formula, bound: number): boolean {
  const value = constantOf(formula);
  return value !== undefined && value < bound;
}
