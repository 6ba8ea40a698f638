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
