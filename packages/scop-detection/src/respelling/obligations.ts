/** What a respelt nest leaves to its guard. */
import type { Argument, Block, Value } from "@hedron/ir";

export interface Obligations {
  /** The respelling is right if each `i1` is true wherever its block runs. */
  readonly requirements: { readonly block: Block; readonly holds: Value; readonly reason: string }[];
  readonly surveys: Survey[];
}

/** A made-up argument, which stands for an input that a pass over the `i64`'s values in a block gives. */
export interface Survey {
  readonly kind: "greatest" | "runningSums";
  readonly result: Argument;
  readonly value: Value;
  readonly block: Block;
}

export function noObligations(): Obligations {
  return { requirements: [], surveys: [] };
}

export function hasRaggedLoops({ surveys }: Obligations): boolean {
  return surveys.some(({ kind }) => kind === "greatest");
}
