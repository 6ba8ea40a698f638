/** Loops that step a counter by one until it meets a bound, and the phis that step along with it. */
import {
  type Block,
  type Builder,
  type Instruction,
  type IntegerType,
  i64,
  incomingValue,
  integerConstant,
  type Loop,
  type Phi,
  phisOf,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { addressStep } from "../memory/pointers.ts";

export interface Stepping {
  readonly phi: Phi;
  readonly start: Value;
  readonly next: Instruction;
  /** For a pointer, in bytes. */
  readonly step: bigint;
}

export interface CountedLoop {
  readonly loop: Loop;
  readonly entering: Block;
  /** The only block that leaves. */
  readonly latch: Block;
  readonly exit: Block;
  /** An integer with a step of 1 or -1. */
  readonly counter: Stepping;
  /** Whether the test is on the counter's next value. */
  readonly testsNext: boolean;
  /** The loop goes on until the tested value is at the bound, or until it is at it or beyond, or only beyond. */
  readonly until: "at" | "reached" | "passed";
  readonly isUnsigned: boolean;
  readonly bound: Value;
}

export function steppingOf(phi: Phi, loop: Loop): Stepping | undefined {
  const [start, next] = [loop.entering[0], loop.latches[0]].map((from) => incomingValue(phi, from));
  if (!start || next?.kind !== "instruction" || next.operands[0] !== phi) return undefined;
  const [, added] = next.operands;
  if (next.opcode === "add" && added.kind === "integer") return { phi, start, next, step: added.value };
  const offset = addressStep(next, phi.parent.parent.parent.dataLayout);
  return offset?.indices.length === 0 ? { phi, start, next, step: offset.bytes } : undefined;
}

export function countedLoopOf(loop: Loop): CountedLoop | undefined {
  const { latch, entering } = loop;
  const [edge, ...others] = loop.exitEdges();
  if (!latch || entering.length !== 1 || edge?.from !== latch || others.length > 0) return undefined;
  const { opcode, operands, blocks } = terminatorOf(latch);
  const [test] = operands;
  if (opcode !== "br" || test.kind !== "instruction" || test.opcode !== "icmp") return undefined;
  const side = test.operands.findIndex((operand) => loop.defines(operand));
  const [tested, bound] = [test.operands[side], test.operands[1 - side]];
  const counter = phisOf(loop.header)
    .flatMap((phi) => steppingOf(phi, loop) ?? [])
    .find(({ phi, next }) => phi === tested || next === tested);
  if (!counter || loop.defines(bound) || tested.type.kind !== "integer" || counter.step ** 2n !== 1n) return undefined;
  const staysIfTrue = blocks[0] === loop.header;
  const relation = test.predicate.slice(-2);
  const isEquality = relation === "eq" || relation === "ne";
  const staysBelow = ((relation[0] === "l") === (side === 0)) === staysIfTrue;
  if (isEquality ? (relation === "ne") !== staysIfTrue : staysBelow !== counter.step > 0n) return undefined;
  return {
    loop,
    entering: entering[0],
    latch,
    exit: edge.to,
    counter,
    testsNext: tested === counter.next,
    until: isEquality ? "at" : (relation[1] === "t") === staysIfTrue ? "reached" : "passed",
    isUnsigned: test.predicate[0] === "u",
    bound,
  };
}

/** How far the bound lies beyond the counter's last value. */
export function overshootOf({ testsNext, until }: CountedLoop): bigint {
  return BigInt(testsNext) - BigInt(until === "passed");
}

/** The phi's value after `elapsed` steps, an `i64`. It overflows only if the steps would. */
export function valueAfter(ir: Builder, { phi, start, next, step }: Stepping, elapsed: Value): Value {
  const distance = step === 1n ? elapsed : ir.mul(elapsed, integerConstant(i64, step), ["nsw"]);
  return displacedBy(ir, start, distance, next.flags.has("nsw"), phi.name);
}

/** start + distance, an `i64`, in the type of `start`. */
export function displacedBy(ir: Builder, start: Value, distance: Value, isExact: boolean, name: string): Value {
  if (start.type.kind === "pointer") return ir.offset(start, distance, [], name);
  const wide = ir.add(ir.resize(start, i64), distance, isExact ? ["nsw"] : [], name);
  return start.type === i64 ? wide : ir.cast("trunc", wide, start.type as IntegerType, isExact ? ["nsw"] : [], name);
}
