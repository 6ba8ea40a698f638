/** Names the cause where a nest is declined for a loop whose bounds are read from an array. */
import { type Instruction, type Loop, terminatorOf } from "@hedron/ir";
import { Declined } from "../rejection.ts";
import { loopsIn, sliceOf } from "../respelling/slices.ts";

/**
 * The true cause, if `why` blames such a loop of the nest. LLVM puts `if (start[i] < start[i + 1])` in front of it,
 * which would pass for a condition that the user wrote.
 */
export function blameRaggedLoop(nest: Loop, why: Declined): Declined | undefined {
  const { reason, instruction: blamed } = why;
  if (!blamed || (reason !== "data-dependent-loop" && reason !== "unknown-trip-count")) return undefined;
  const tested = sliceOf(blamed.operands, nest);
  const ragged = loopsIn(nest).find((loop) =>
    boundsReadBy(loop, nest).some((load) => tested.has(load) || blamed.parent === loop.header),
  );
  const detail = "a bound is read from an array, as in a sparse matrix";
  return ragged && new Declined("unknown-trip-count", terminatorOf(ragged.header), detail, "");
}

/** The integer loads behind the loop's exit tests whose addresses move with an outer loop, but not with this one. */
function boundsReadBy(loop: Loop, nest: Loop): Instruction[] {
  const tests = loop.exitingBlocks().flatMap((block) => terminatorOf(block).operands);
  return [...sliceOf(tests, nest)].filter(({ opcode, type, operands }) => {
    if (opcode !== "load" || type.kind !== "integer") return false;
    const counters = [...sliceOf(operands, nest)].filter((each) => each.opcode === "phi");
    return counters.length > 0 && !counters.some((phi) => loop.defines(phi));
  });
}
