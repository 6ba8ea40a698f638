import type { Instruction } from "@hedron/ir";
import { type Advice, adviceClause } from "./advice.ts";
import { type Wording, wordedFor } from "./wording.ts";

/** For each reason to decline a nest: the cause in the user's terms, and what usually helps. */
export const explanations = {
  "unsupported-function": ["the function cannot be optimized", ""],
  unwanted: ["the nest is not worth a model", ""],
  "already-optimized": ["an inner loop is optimized already", ""],
  "vectorize-hint": ["a floating-point sum has a vectorize hint, which leaves its order to LLVM", "remove-hint"],
  contraction: [
    "it cannot be told which products the compiler fuses with their sums, so new loops might round otherwise",
    "no-contraction",
  ],
  "irregular-control-flow": ["control enters or leaves the loop in an irregular way", "structured-loops"],
  "early-exit": ["the loop can be left early", "single-exit"],
  "uneven-exit": [
    "the test that ends the loop differs between the paths through its body, perhaps after LLVM copied it",
    "",
  ],
  "check-on-data": [
    "an assertion or bounds check is not affine, and cannot be made ahead of the nest",
    ["check-before", "no-assertions"],
  ],
  "unchecked-row": [
    "a check may fail before the last row is reached, and nothing says how many rows exist",
    ["check-row", "loop-over-rows"],
  ],
  "unknown-trip-count": [
    "the number of iterations is not an affine function of outer counters and fixed sizes",
    "fixed-count",
  ],
  "counter-in-memory": [
    "the loop's counter or bound is kept in memory, and changes in each iteration",
    ["local-counter", "canonicalize"],
  ],
  "data-dependent-loop": [
    "an inner loop runs only under a condition on data, or on a product or quotient of variables",
    ["remove-condition", "constant-block"],
  ],
  call: ["a call may have side effects", "move-call"],
  "volatile-or-atomic": ["an access is volatile or atomic", "ordinary-copy"],
  "unsupported-instruction": ["an operation is not supported", ""],
  "variant-base": ["the address of an array changes inside the nest", "one-array"],
  "non-affine-access": ["an array that the nest writes has a subscript that is not affine", "full-rows"],
  "unbounded-indirect-read": [
    "a read with a computed subscript may overlap an array that the nest writes",
    "no-overlap",
  ],
  scatter: ["data choose the cell that is written, and that store cannot be set apart from the rest of the nest", ""],
  "unbounded-scatter": ["a store with a computed subscript may overlap another array of the nest", "no-overlap"],
  "irregular-shape": ["the accesses to an array do not agree on one shape", "one-shape"],
  "unknown-stride": [
    "the shape of an array cannot be told while its first dimension may have any stride",
    "contiguous",
  ],
  "size-overwritten": ["a size or pointer that the nest depends on may be in an array that it writes", "local-size"],
  "false-assumption": ["the model would never apply", ""],
  "no-effect": ["the nest computes nothing that is used", ""],
  "too-many-assignments": ["the loops have too many assignments once inlined and unrolled", "split-nest"],
  "too-long-chain": ["too many operations or branches depend on one another in a chain", "roll-up"],
  "too-complex": ["the nest is too complex to analyse within the budget", "raise-budget"],
} as const satisfies Record<string, readonly [cause: string, advice: Advice]>;

export type RejectionReason = keyof typeof explanations;

export interface Rejection {
  readonly reason: RejectionReason;
  /** The terminator of the header of the loop that is declined. */
  readonly nest: Instruction;
  /** The instruction that is in the way. */
  readonly instruction: Instruction;
  /** The cause and a change that would help, in the user's terms. */
  readonly message: string;
}

/** Unwinds the modelling of one region. It never leaves this package. */
export class Declined extends Error {
  constructor(
    readonly reason: RejectionReason,
    public instruction?: Instruction,
    private readonly detail: Wording = "",
    private readonly advice: Advice = explanations[reason][1],
  ) {
    super(explanations[reason][0]);
  }

  /** An instruction of a lowered copy is reported by its origin. */
  rejecting(nest: Instruction): Rejection {
    const [loop, instruction] = [nest, this.instruction ?? nest].map((each) => each.origin ?? each);
    const fn = loop.parent.parent;
    const detail = wordedFor(fn, this.detail);
    const message = `${this.message}${detail ? ` (${detail})` : ""}${adviceClause(fn, this.advice)}`;
    return { reason: this.reason, nest: loop, instruction, message };
  }
}

/** Runs the action; if it declines without naming an instruction, names this one. */
export function blaming<Result>(instruction: Instruction, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (error instanceof Declined) error.instruction ??= instruction;
    throw error;
  }
}
