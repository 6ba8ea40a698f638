import type { Instruction, Loop, Value } from "@hedron/ir";

export function loopsIn({ children }: Loop): Loop[] {
  return children.flatMap((child) => [child, ...loopsIn(child)]);
}

/** The instructions of the loop that the values are computed from. */
export function sliceOf(values: readonly Value[], loop: Loop): Set<Instruction> {
  const isInside = (value: Value): value is Instruction => value.kind === "instruction" && loop.defines(value);
  const slice = new Set(values.filter(isInside));
  for (const { operands } of slice) for (const operand of operands.filter(isInside)) slice.add(operand);
  return slice;
}
