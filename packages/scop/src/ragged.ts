/**
 * A loop with bounds from data is modelled as one up to their greatest distance, in which each statement has the
 * predicate `counter < length`, after Zhao, Kruse and Cohen, "A polyhedral compilation framework for loops with dynamic
 * data-dependent bounds" (2018). Code that knows the length ahead of the loop ends it there.
 */
import { i1 } from "@hedron/ir";
import type { Affine, Variable } from "@hedron/polyhedra";
import type { Expression } from "./expression.ts";
import type { Scop } from "./model.ts";

/** Marks the comparison of such a counter with its length. */
export const raggedFlag = "ragged";

/** The longest row says little about the work of a call, so plans and choices take every row to be this long. */
export const usualRowLength = 24;

/** The parameters that stand for the greatest lengths. */
export function longestRowsOf({ inputs, parameters }: Scop): Variable[] {
  const surveyed = inputs.filter(({ source }) => source.kind === "greatest").map(({ name }) => name);
  return parameters.filter(({ input }) => surveyed.includes(input)).map(({ name }) => name);
}

/** `entered && position < length && rest`, each evaluated only if those before it hold. */
export interface RaggedTest {
  readonly entered: readonly Expression[];
  /** `position < length` */
  readonly isInRow: Expression;
  readonly position: Affine;
  /** An `i64`. */
  readonly length: Expression;
  readonly rest: Expression | undefined;
}

/** The test of the outermost such loop. */
export function raggedTestOf(predicate: Expression | undefined): RaggedTest | undefined {
  const conjuncts = predicate ? conjunctsOf(predicate) : [];
  const at = conjuncts.findIndex((node) => node.kind === "operation" && node.flags.includes(raggedFlag));
  const test = conjuncts[at];
  if (test?.kind !== "operation" || test.operands[0].kind !== "index") return undefined;
  const later = conjuncts.slice(at + 1);
  return {
    entered: conjuncts.slice(0, at),
    isInRow: test,
    position: test.operands[0].value,
    length: test.operands[1],
    rest: later.length > 0 ? later.reduceRight((rest, first) => provided([first], rest, never)) : undefined,
  };
}

/** The length, or 0 if the loop is not entered. */
export function tripsOf({ entered, length }: RaggedTest): Expression {
  return provided(entered, length, { kind: "constant", type: length.type, text: "0" });
}

const never: Expression = { kind: "constant", type: i1, text: "false" };

function provided(conditions: readonly Expression[], value: Expression, otherwise: Expression): Expression {
  return conditions.reduceRight(
    (rest, test): Expression => ({ kind: "conditional", type: value.type, operands: [test, rest, otherwise] }),
    value,
  );
}

function conjunctsOf(test: Expression): Expression[] {
  if (test.kind !== "conditional") return [test];
  const [first, second, otherwise] = test.operands;
  return otherwise.kind === "constant" && otherwise.text === "false" ? [first, second].flatMap(conjunctsOf) : [test];
}
