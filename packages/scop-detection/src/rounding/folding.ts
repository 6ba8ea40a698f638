/**
 * Unrolling or peeling may make both factors of a product constants. LLVM then rounds it otherwise than at run time:
 * apart from its sum where the machine would fuse, and together with a constant addend where the machine would not.
 */
import {
  f64,
  floatValue,
  type Instruction,
  instructionsOf,
  type Loop,
  type LoopInfo,
  scalarType,
  textConstant,
  type UseLists,
  type Value,
} from "@hedron/ir";
import { cellAt, underlyingPointer } from "../memory/pointers.ts";
import { argumentsOf } from "../operations.ts";
import { isPure } from "../regions/effects.ts";
import type { PlainBuild } from "./plain-build.ts";

/**
 * The values that may be a constant in some copy of their loop. If the function `isInlinedLater`, so may its scalar
 * arguments, and the scalars that it loads from fixed addresses.
 */
export function foldableValues(
  instructions: readonly Instruction[],
  isInlinedLater: boolean,
): (value: Value) => boolean {
  const foldable = new Set<Value>();
  const isFoldable = (value: Value): boolean =>
    value.kind === "instruction" ? foldable.has(value) : value.kind !== "argument" || isInlinedLater;
  const folds = (instruction: Instruction): boolean => {
    const { opcode, operands } = instruction;
    if (opcode === "phi") return operands.some(isFoldable);
    if (opcode === "select") return operands.slice(1).some(isFoldable);
    if (opcode !== "load") return isPure(instruction) && argumentsOf(instruction).every(isFoldable);
    const layout = instruction.parent.parent.parent.dataLayout;
    const table = underlyingPointer(operands[0], layout);
    if (isInlinedLater && cellAt(operands[0], layout).pointer.kind !== "instruction") return true;
    return table.kind === "global" && table.keyword === "constant" && isFoldable(operands[0]);
  };
  for (let known = -1; known < foldable.size; ) {
    known = foldable.size;
    for (const instruction of instructions) if (folds(instruction)) foldable.add(instruction);
  }
  return isFoldable;
}

/** Tells the host's operations of which the plain build has folded some copy, or may have. */
export function foldedIn(
  build: PlainBuild,
  host: readonly Instruction[],
  loops: LoopInfo,
  uses: UseLists,
): (operation: Instruction) => boolean {
  const copies = new Map<Instruction | undefined, Instruction[]>();
  for (const copy of instructionsOf(build.fn))
    copies.set(build.originOf(copy), [...(copies.get(build.originOf(copy)) ?? []), copy]);
  const constantsOf = ({ operands }: Instruction): number =>
    operands.filter(({ kind }) => kind === "constant" || kind === "integer").length;
  const copiesOf = (original: Instruction): Instruction[] =>
    (copies.get(original) ?? []).filter(({ opcode }) => opcode === original.opcode);
  const hasGainedConstant = (user: Instruction): boolean =>
    user.opcode !== "phi" && copiesOf(user).some((copy) => constantsOf(copy) > constantsOf(user));
  const isFoldable = foldableValues(host, false);
  const nests = [...nestsWithFoldedValues(build, host, loops)];
  return (operation) => {
    const derived = new Set([operation]);
    for (const value of derived)
      if (value === operation || isFoldable(value)) for (const user of uses.usersOf(value)) derived.add(user);
    derived.delete(operation);
    return (
      copiesOf(operation).length === 0 ||
      [...derived].some(hasGainedConstant) ||
      nests.some((nest) => nest.contains(operation.parent))
    );
  };
}

/** The outermost loops of the host in whose plain build a floating-point constant appears that the host lacks. */
function nestsWithFoldedValues(build: PlainBuild, host: readonly Instruction[], loops: LoopInfo): Set<Loop> {
  const known = new Set([0, ...host.flatMap(magnitudesIn)]);
  const nests = new Set<Loop>();
  for (const instruction of instructionsOf(build.fn)) {
    if (magnitudesIn(instruction).every((magnitude) => known.has(magnitude))) continue;
    // A new phi has no origin, but its neighbours do.
    const witnesses = instruction.opcode === "phi" ? instruction.parent.instructions : [instruction];
    for (const origin of witnesses.flatMap((witness) => build.originOf(witness) ?? []))
      for (const nest of loops.topLevel) if (nest.contains(origin.parent)) nests.add(nest);
  }
  return nests;
}

/** Of the constant operands and their lanes; the text itself where the type is wider than a double. */
function magnitudesIn({ operands }: Instruction): (number | string)[] {
  return operands.flatMap((operand) => {
    if (operand.kind !== "constant" || scalarType(operand.type).kind !== "float") return [];
    const numbers = operand.text.match(/0x\w+|\d+\.\d*e[-+]\d+/g) ?? [];
    return numbers.map((text) => {
      const value = floatValue(textConstant(f64, text));
      return value === undefined ? text : Math.abs(value);
    });
  });
}
