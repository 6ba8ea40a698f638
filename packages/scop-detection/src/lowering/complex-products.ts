/**
 * C's complex product (a + bi)(c + di) is computed in line as x = ac - bd, y = ad + bc, and if both are NaN a library
 * call recovers infinities (C11, G.5.1).
 *
 * Finite operands never get there. x is then NaN only if ac and bd overflow with equal signs, so that abcd > 0, and y
 * only if ad and bc overflow with opposite signs, so that abcd < 0. In an innermost loop the call is therefore cut
 * off, and the operands must be tested before the nest. Elsewhere it is cheap enough to spell out.
 */
import {
  type Block,
  Builder,
  type Call,
  callArguments,
  calleeName,
  floatConstant,
  type Instruction,
  integerConstant,
  integerType,
  type LoopInfo,
  phisOf,
  predecessors,
  successors,
  terminatorOf,
  UseLists,
  type Value,
} from "@hedron/ir";
import { withoutSign } from "../rounding/terms.ts";
import type { WorkingCopy } from "./working-copy.ts";

export const complexProductNames = "__mul[sd]c3";
const complexProductName = new RegExp(`^${complexProductNames}$`);

/** A call that is gone from the copy, on the condition that its operands are finite whenever `test` runs. */
export interface CutCall {
  readonly call: Call;
  readonly test: Block;
  readonly operands: readonly Value[];
}

export function isComplexProduct(instruction: Instruction): instruction is Call {
  return instruction.opcode === "call" && complexProductName.test(calleeName(instruction) ?? "");
}

export function lowerComplexProducts(copy: WorkingCopy, loops: LoopInfo): CutCall[] {
  const calls = copy.fn.blocks.flatMap((block) => block.instructions.filter(isComplexProduct));
  const isInnermost = ({ parent }: Call): boolean => loops.loopFor(parent)?.children.length === 0;
  const uses = new UseLists(copy.fn);
  for (const call of calls) if (loops.loopFor(call.parent) && !isInnermost(call)) spellOut(copy, call, uses);
  return calls.filter(isInnermost).flatMap((call) => cutOff(copy, call) ?? []);
}

function cutOff({ fn }: WorkingCopy, call: Call): CutCall | undefined {
  const block = call.parent;
  // LLVM gives equal products one test, so this call may have gone with another's block.
  if (!fn.blocks.includes(block)) return undefined;
  const [test, ...others] = predecessors(block);
  const [join, ...further] = successors(block);
  const branch = terminatorOf(test);
  const [condition] = branch.operands;
  if (others.length + further.length > 0 || branch.opcode !== "br" || !branch.blocks.includes(join)) return undefined;
  const onNaN = branch.blocks[0] === block ? "uno" : "ord";
  if (condition.kind !== "instruction" || condition.opcode !== "fcmp" || condition.predicate !== onNaN)
    return undefined;
  const operands = callArguments(call).map(withoutSign);
  if (operands.some((operand) => operand.kind === "instruction" && operand.parent === block)) return undefined;
  branch.operands = [];
  branch.blocks = [join];
  for (const phi of phisOf(join)) {
    phi.operands = phi.operands.filter((_, k) => phi.blocks[k] !== block);
    phi.blocks = phi.blocks.filter((from) => from !== block);
  }
  fn.blocks = fn.blocks.filter((other) => other !== block);
  return { call, test, operands };
}

/** Replaces the two parts of the call's result by the library's computation. */
function spellOut(copy: WorkingCopy, call: Call, uses: UseLists): void {
  const users = uses.usersOf(call);
  const partOf = (user: Instruction): number | undefined => {
    if (user.opcode === "extractvalue") return user.indices[0];
    const [, index] = user.operands;
    return user.opcode === "extractelement" && index.kind === "integer" ? Number(index.value) : undefined;
  };
  if (users.some((user) => partOf(user) === undefined)) return;
  const builder = Builder.before(call);
  builder.origin = call.origin;
  const parts = product(builder, callArguments(call));
  copy.replace(new Map([[call, parts[0]], ...users.map((user): [Value, Value] => [user, parts[partOf(user) ?? 0]])]));
}

/**
 * An infinite factor is boxed: its parts become ±1 where infinite and ±0 where not. In any other, NaN becomes ±0.
 * If a factor or a partial product is infinite and the plain result is NaN, the result is ∞ times the new product.
 */
function product(builder: Builder, factors: readonly Value[]): Value[] {
  const { type } = factors[0];
  const word = integerType(builder.module.dataLayout.bitsOf(type));
  const [zero, one, infinity] = [0, 1, Number.POSITIVE_INFINITY].map((value) => floatConstant(type, value));
  const bitsOf = (value: Value): Value => builder.cast("bitcast", value, word);
  const withSignOf = (magnitude: Value, signed: Value): Value => {
    const sign = builder.binary("and", bitsOf(signed), integerConstant(word, 1n << BigInt(word.bits - 1)));
    return builder.cast("bitcast", builder.binary("or", bitsOf(magnitude), sign), type);
  };
  const isNotANumber = (value: Value): Value => builder.fcmp("uno", value, zero);
  const any = (tests: readonly Value[]): Value => tests.reduce((a, b) => builder.binary("or", a, b));
  const isInfinite = (value: Value): Value =>
    any([infinity, floatConstant(type, Number.NEGATIVE_INFINITY)].map((end) => builder.fcmp("oeq", value, end)));
  const partials = ([a, b, c, d]: readonly Value[]): Value[] =>
    [
      [a, c],
      [b, d],
      [a, d],
      [b, c],
    ].map(([left, right]) => builder.binary("fmul", left, right));
  const combined = ([ac, bd, ad, bc]: readonly Value[]): Value[] => [
    builder.binary("fsub", ac, bd),
    builder.binary("fadd", ad, bc),
  ];
  const infinite = factors.map(isInfinite);
  const boxes = [any(infinite.slice(0, 2)), any(infinite.slice(2))];
  const adjusted = factors.map((part, k) => {
    const boxed = withSignOf(builder.select(infinite[k], one, zero), part);
    return builder.select(any([boxes[k >> 1], isNotANumber(part)]), boxed, part);
  });
  const plain = combined(partials(factors));
  const isLost = builder.binary("and", isNotANumber(plain[0]), isNotANumber(plain[1]));
  const recovers = builder.binary("and", isLost, any([...boxes, ...partials(factors).map(isInfinite)]));
  return combined(partials(adjusted)).map((part, k) =>
    builder.select(recovers, builder.binary("fmul", infinity, part), plain[k]),
  );
}
