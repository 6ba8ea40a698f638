/**
 * LLVM keeps `start[i + 1]` in a phi to be the next iteration's `start[i]`. The guard can evaluate only the load, so it
 * is put back. The first iteration must have got the same cell's content, which is required.
 */
import {
  firstNonPhi,
  type Instruction,
  type IntegerType,
  incomingValue,
  integerConstant,
  type Load,
  type Loop,
  type Phi,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { isPure, mayFault } from "../regions/effects.ts";
import { type Stepping, steppingOf } from "./counted-loops.ts";
import { loopsIn, sliceOf } from "./slices.ts";
import type { Workshop } from "./workshop.ts";

export interface CarriedLoad {
  readonly loop: Loop;
  readonly phi: Phi;
  readonly first: Load;
  readonly next: Load;
  /** The first load comes before the nest, so its cell may have changed since. */
  readonly isAhead: boolean;
}

/** Those from which the values are computed. `isReadable` tells the loads before the nest that may be repeated in it. */
export function carriedLoadsBehind(
  values: readonly Value[],
  nest: Loop,
  isReadable: (load: Load) => boolean,
): CarriedLoad[] {
  return [...sliceOf(values, nest)].flatMap((phi) => {
    const loop = [nest, ...loopsIn(nest)].find(({ header }) => header === phi.parent);
    if (phi.opcode !== "phi" || !loop?.latch || loop.entering.length !== 1) return [];
    const [first, next] = [loop.entering[0], loop.latch].map((from) => incomingValue(phi, from));
    if (!isLoad(first) || !isLoad(next) || !loop.defines(next) || !(nest.defines(first) || isReadable(first)))
      return [];
    const isRepeatable = (part: Instruction): boolean =>
      part.opcode === "phi" ? part.parent === loop.header && !!steppingOf(part, loop) : isPure(part) && !mayFault(part);
    return [...sliceOf(next.operands, loop)].every(isRepeatable)
      ? { loop, phi, first, next, isAhead: !nest.defines(first) }
      : [];
  });
}

function isLoad(value: Value | undefined): value is Load {
  return value?.kind === "instruction" && value.opcode === "load";
}

export function loadAgain(workshop: Workshop, { loop, phi, first, next, isAhead }: CarriedLoad): void {
  const ir = workshop.builderFor(next);
  const back = ({ step }: Stepping, from: Value): Value =>
    from.type.kind === "pointer"
      ? ir.offset(from, -step)
      : ir.sub(from, integerConstant(from.type as IntegerType, step), ["nsw"]);
  const earlier = (value: Value, now: (counter: Stepping) => Value): Value => {
    if (value.kind !== "instruction" || !loop.defines(value)) return value;
    const counter = value.opcode === "phi" ? steppingOf(value, loop) : undefined;
    if (counter) return back(counter, now(counter));
    return ir.copy(
      value,
      value.operands.map((operand) => earlier(operand, now)),
    );
  };
  const [[entering], [address]] = [loop.entering, next.operands];
  const reason = "a size or pointer is unchanged";
  ir.positionBefore(terminatorOf(entering));
  workshop.require(
    entering,
    ir.icmp(
      "eq",
      earlier(address, ({ start }) => start),
      first.operands[0],
    ),
    reason,
  );
  if (isAhead) workshop.require(entering, ir.icmp("eq", ir.copy(first, first.operands), first), reason);
  ir.positionBefore(firstNonPhi(loop.header));
  workshop.copy.replace(new Map([[phi, ir.copy(next, [earlier(address, (counter) => counter.phi)])]]));
}
