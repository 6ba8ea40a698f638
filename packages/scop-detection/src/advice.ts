/**
 * Every change that a remark can suggest. `test/advice/advice.test.ts` makes each of them to a declined nest, and
 * fails unless the nest is then transformed.
 */
import type { IrFunction } from "@hedron/ir";
import { type Wording, wordedFor } from "./wording.ts";

/** A remedy is not offered in a language for which it has no words. */
export const remedies = {
  "move-call": "move the call out of the nest",
  "inline-call": {
    c: "if the function only computes, inline it with __attribute__((always_inline))",
    fortran: "if the procedure only computes, write its body into the loop",
  },
  "const-call": { c: "declare it __attribute__((const)) if its result depends only on its arguments", fortran: "" },
  "call-by-name": "call by name a function that is inlined",
  "move-input-output": "move it out of the nest",
  "declare-before": "declare it before the nest",
  "allocate-before": "allocate before the nest",
  "size-container": { c: "size it before the nest, and index it", fortran: "" },
  "elementwise-loops": { c: "", fortran: "write the array operation as loops over the elements" },
  contiguous: { c: "", fortran: "declare the assumed-shape and pointer arrays contiguous" },
  "no-overflow-tests": { c: "build without -fsanitize=undefined and -ftrapv", fortran: "" },
  "limited-range": { c: "build with -fcx-limited-range", fortran: "" },
  "complex-by-parts": "write it out by real and imaginary parts",
  "no-math-errno": { c: "build with -fno-math-errno", fortran: "" },
  "no-contraction": "build with -ffp-contract=off",
  "remove-hint": { c: "remove the loop's pragma", fortran: "remove the loop's directive" },
  "structured-loops": "replace goto by structured loops and ifs",
  "single-exit": {
    c: "end the loop by its counter alone, without a second condition, break, return or throw",
    fortran: "end the loop by its counter alone, without a second condition, exit, return or goto",
  },
  "check-before": "check before the nest",
  "no-assertions": { c: "turn an assert off with -DNDEBUG", fortran: "" },
  "check-row": { c: "check the row too, as in a.at(i).at(j)", fortran: "" },
  "loop-over-rows": { c: "loop up to a.size()", fortran: "" },
  "fixed-count": "count with a fixed step up to a bound that is computed before the nest",
  "local-counter": "count with a local variable whose address is not taken",
  canonicalize: "for unoptimized IR, run polly-canonicalize first",
  "remove-condition": "remove the condition if it only saves time",
  "constant-block": "in loops tiled by hand, make the tile's size a constant",
  "ordinary-copy": "work on an ordinary copy inside the nest",
  "scalar-elements": { c: "compute on the elements one by one", fortran: "" },
  "two-scalars": "keep its parts in two scalars",
  "one-array": "index one array instead of choosing or loading a pointer",
  "full-rows": "if the array is packed, as a triangle may be, store it with full rows",
  "no-overlap": {
    c: "declare the pointers __restrict",
    fortran: "pass the arrays as arguments that are neither pointer nor target",
  },
  "one-shape": "use the same element type and row length in each access",
  "local-size": "copy it to a local variable before the nest",
  "split-nest": "split them into several nests",
  "roll-up": "turn the repeated code into a loop",
  "raise-budget": "raise -hedron-budget",
} as const satisfies Record<string, Wording>;

export type Remedy = keyof typeof remedies;

/** Remedies of which any one may do, or none. */
export type Advice = Remedy | readonly Remedy[] | "";

/** The clause to append to a cause. */
export function adviceClause(fn: IrFunction, advice: Advice): string {
  const texts = [advice || []].flat().flatMap((remedy) => wordedFor(fn, remedies[remedy]) || []);
  return texts.length > 0 ? `; ${texts.join(", or ")}` : "";
}
