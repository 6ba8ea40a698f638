/** The answer to an optimization problem. */
export type Optimum<Value = bigint> =
  { readonly kind: "empty" } | { readonly kind: "unbounded" } | { readonly kind: "bounded"; readonly value: Value };

export function mapOptimum<From, To>(optimum: Optimum<From>, convert: (value: From) => To): Optimum<To> {
  return optimum.kind === "bounded" ? { kind: "bounded", value: convert(optimum.value) } : optimum;
}
