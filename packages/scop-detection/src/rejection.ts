import type { Instruction } from "@hedron/ir";
import { type Wording, wordedFor } from "./wording.ts";

/** For each reason to decline a nest: the cause in the user's terms, and a change that would help. */
const explanations = {
  "unsupported-function": ["the function cannot be optimized", ""],
  "already-optimized": ["an inner loop is optimized already", ""],
  "vectorize-hint": [
    "a floating-point sum has a vectorize hint, which leaves its order to LLVM",
    "remove the hint to keep the written order",
  ],
  contraction: [
    "it cannot be told which products the compiler fuses with their sums, so new loops might round otherwise",
    "build with -ffp-contract=off, or allow other roundings with -ffast-math",
  ],
  "irregular-control-flow": [
    "control enters or leaves the loop in an irregular way",
    "replace goto by structured loops and ifs",
  ],
  "early-exit": [
    "the loop can be left early",
    { c: "move the break, return or throw out of the loop", fortran: "move the exit, return or goto out of the loop" },
  ],
  "uneven-exit": [
    "the test that ends the loop differs between the paths through its body, perhaps after LLVM copied it",
    "",
  ],
  "check-on-data": [
    "an assertion or bounds check depends on data, or is not affine",
    { c: "check before the nest, or turn assertions off with -DNDEBUG", fortran: "check before the nest" },
  ],
  "unchecked-row": [
    "a check may fail before the last row is reached, and nothing says how many rows exist",
    "check the row too, as in a.at(i).at(j), or loop up to a.size()",
  ],
  "unknown-trip-count": [
    "the number of iterations is not an affine function of outer counters and fixed sizes",
    "count with a fixed step up to a bound that is computed before the nest",
  ],
  "counter-in-memory": [
    "the loop's counter or bound is kept in memory, and changes in each iteration",
    "count with a local variable whose address is not taken; for unoptimized IR, run polly-canonicalize first",
  ],
  "data-dependent-loop": [
    "an inner loop runs only under a condition on data, or on a product or quotient of variables",
    "remove the condition if it only saves time, or move it out of the nest",
  ],
  call: [
    "a call may have side effects",
    {
      c: "make the function inlinable, or declare it __attribute__((const)) if its result depends only on its arguments",
      fortran: "write the function's body into the loop",
    },
  ],
  "volatile-or-atomic": ["an access is volatile or atomic", "work on an ordinary copy inside the nest"],
  "unsupported-instruction": ["an operation is not supported", ""],
  "variant-base": [
    "the address of an array changes inside the nest",
    "index one array instead of choosing or loading a pointer",
  ],
  "non-affine-access": [
    "an array that the nest writes has a subscript that is not affine",
    "write subscripts as sums of counters times fixed sizes",
  ],
  "unbounded-indirect-read": [
    "a read with a computed subscript may overlap an array that the nest writes",
    {
      c: "declare the pointers __restrict",
      fortran: "pass the arrays as arguments that are neither pointer nor target",
    },
  ],
  "irregular-shape": [
    "the accesses to an array do not agree on one shape",
    "use the same element type and row length in each access",
  ],
  "size-overwritten": [
    "a size or pointer that the nest depends on may be in an array that it writes",
    "copy it to a local variable before the nest",
  ],
  "false-assumption": ["the model would never apply", ""],
  "no-effect": ["the nest computes nothing that is used", ""],
  "too-many-assignments": ["the loops have too many assignments once inlined and unrolled", "split them"],
  "too-long-chain": [
    "too many operations or branches depend on one another in a chain",
    "turn the repeated code into a loop, or move a part of it into a function that is not inlined",
  ],
  "too-complex": ["the nest is too complex to analyse within the budget", "split it, or simplify its conditions"],
} as const satisfies Record<string, readonly [cause: string, advice: Wording]>;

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
    private readonly advice: Wording = explanations[reason][1],
  ) {
    super(explanations[reason][0]);
  }

  /** An instruction of a lowered copy is reported by its origin. */
  rejecting(nest: Instruction): Rejection {
    const [loop, instruction] = [nest, this.instruction ?? nest].map((each) => each.origin ?? each);
    const [detail, advice] = [this.detail, this.advice].map((wording) => wordedFor(loop.parent.parent, wording));
    const message = `${this.message}${detail ? ` (${detail})` : ""}${advice ? `; ${advice}` : ""}`;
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
