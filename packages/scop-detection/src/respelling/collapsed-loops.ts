/**
 * One loop that stands for several, and derives their counters by division, as OpenMP's `collapse` makes it. The counters
 * are the digits of its index in a mixed radix. It becomes one loop for each digit again. A thread's share may begin and
 * end in the middle of a row, so a digit starts at that of the first index only while those above it are the first's too.
 */
import {
  addBlock,
  addIncoming,
  type Block,
  type Builder,
  type Instruction,
  type IntegerType,
  integerConstant,
  type Loop,
  type Phi,
  phisOf,
  renameIncoming,
  retarget,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { type CountedLoop, countedLoopOf, overshootOf } from "./counted-loops.ts";
import type { Workshop } from "./workshop.ts";

/** A number that the loop computes in these instructions, and how it takes that apart. */
interface Numeral {
  readonly names: readonly Instruction[];
  readonly parts?: {
    readonly radix: Value;
    readonly quotient: Numeral;
    readonly remainder: Numeral;
    /** The number less the remainder, which is LLVM's spelling of quotient·radix. */
    readonly rowStarts: readonly Instruction[];
  };
}

export interface CollapsedLoop extends CountedLoop {
  /** The counter, or that plus `shift`. */
  readonly index: Numeral;
  readonly shift: Value | undefined;
}

/** Each further digit multiplies the pieces of every statement. */
const mostDigits = 3;
/** A smaller constant picks a channel or a colour, and not a row. */
const leastRadix = 8n;

export function collapsedLoopOf(loop: Loop): CollapsedLoop | undefined {
  const counted = countedLoopOf(loop);
  if (counted?.counter.step !== 1n) return undefined;
  const { phi, next } = counted.counter;
  const body = loop.blocks.flatMap(({ instructions }) => instructions);
  const shifted = body.filter(
    (each) =>
      each !== next &&
      each.opcode === "add" &&
      each.operands.includes(phi) &&
      each.operands.some((operand) => !loop.defines(operand)),
  );
  for (const name of [phi, ...shifted]) {
    const index = numeralOf([name], body, loop);
    const shift = name === phi ? undefined : name.operands.find((operand) => operand !== phi);
    if (index.parts && digitCount(index) <= mostDigits) return { ...counted, index, shift };
  }
  return undefined;
}

function numeralOf(names: readonly Instruction[], body: readonly Instruction[], loop: Loop): Numeral {
  const isName = (value: Value): boolean => names.some((name) => name === value);
  const isRadix = (value: Value): boolean =>
    value.kind === "integer" ? value.value >= leastRadix : !loop.defines(value);
  const divisions = body.filter(
    ({ opcode, operands }) => /^[su](div|rem)$/.test(opcode) && isName(operands[0]) && isRadix(operands[1]),
  );
  const takenOff = (remainder: Instruction): Instruction[] =>
    body.filter(({ opcode, operands }) => opcode === "sub" && isName(operands[0]) && operands[1] === remainder);
  const radix = divisions.find((each) => each.opcode.endsWith("div") || takenOff(each).length > 0)?.operands[1];
  if (radix === undefined) return { names };
  const isSame = (value: Value): boolean =>
    value === radix || (value.kind === "integer" && radix.kind === "integer" && value.value === radix.value);
  const [quotients, remainders] = ["div", "rem"].map((kind) =>
    divisions.filter(({ opcode, operands }) => opcode.endsWith(kind) && isSame(operands[1])),
  );
  const isWholeRows = (value: Value): boolean =>
    value.kind === "instruction" &&
    value.opcode === "mul" &&
    value.operands.some(isSame) &&
    quotients.some((quotient) => value.operands.includes(quotient));
  const differences = body.filter(
    ({ opcode, operands }) => opcode === "sub" && isName(operands[0]) && isWholeRows(operands[1]),
  );
  const [quotient, remainder] = [quotients, [...remainders, ...differences]].map((each) => numeralOf(each, body, loop));
  return { names, parts: { radix, quotient, remainder, rowStarts: remainders.flatMap(takenOff) } };
}

function digitCount({ parts }: Numeral): number {
  return parts ? digitCount(parts.quotient) + digitCount(parts.remainder) : 1;
}

/** A numeral's values at the first and the last index, and the greatest that it can have, unless it leads. */
interface Range {
  readonly first: Value;
  readonly last: Value;
  readonly top?: Value;
}

/** Gives the header of the outermost new loop. */
export function restoreLoops(workshop: Workshop, collapsed: CollapsedLoop): Block {
  return new Restorer(workshop, collapsed).restore();
}

const reason = "the collapsed loops count upward from no negative index";

class Restorer {
  private readonly ir: Builder;
  private readonly type: IntegerType;
  private readonly setup: Block;

  constructor(
    private readonly workshop: Workshop,
    private readonly collapsed: CollapsedLoop,
  ) {
    this.ir = workshop.builderFor(terminatorOf(collapsed.loop.header));
    this.type = collapsed.counter.phi.type as IntegerType;
    this.setup = addBlock(workshop.copy.fn, "digits");
  }

  restore(): Block {
    const { ir, setup, collapsed } = this;
    const { loop, entering, counter, index, shift } = collapsed;
    retarget(terminatorOf(entering), loop.header, setup);
    renameIncoming(loop.header, entering, setup);
    ir.positionAtEnd(setup);
    const ranges = this.digitsOf(index, this.wholeRange());
    const carried = phisOf(loop.header).filter((phi) => phi !== counter.phi);
    const levels = this.openLoops(ranges, carried);
    const replacements = new Map<Value, Value>();
    const value = this.compose(
      index,
      levels.map(({ digit }) => digit),
      replacements,
    );
    if (shift) replacements.set(counter.phi, ir.sub(value, shift, ["nsw"]));
    this.closeLoops(levels);
    this.workshop.copy.replace(replacements);
    return levels[0].digit.parent;
  }

  private constant(value: bigint | number): Value {
    return integerConstant(this.type, value);
  }

  private requireAtMost(low: Value, high: Value): void {
    this.workshop.require(this.setup, this.ir.icmp("sle", low, high), reason);
  }

  /** Where nothing is negative, signed and unsigned operations agree. */
  private wholeRange(): Range {
    const { ir, collapsed } = this;
    const { counter, bound, shift } = collapsed;
    const end = ir.sub(bound, this.constant(overshootOf(collapsed)));
    const [first, last] = [counter.start, end].map((value) => (shift ? ir.add(value, shift) : value));
    for (const value of [counter.start, first, bound, ir.add(end, this.constant(1))])
      this.requireAtMost(this.constant(0), value);
    this.requireAtMost(counter.start, end);
    this.requireAtMost(first, last);
    return { first, last };
  }

  /** The most significant first. */
  private digitsOf({ parts }: Numeral, range: Range): Range[] {
    const { ir } = this;
    const { first, last, top } = range;
    if (parts === undefined) {
      for (const end of [first, last]) this.requireAtMost(this.constant(0), end);
      for (const end of top ? [first, last] : []) this.requireAtMost(end, top ?? end);
      return [range];
    }
    const one = this.constant(1);
    this.requireAtMost(one, parts.radix);
    // The guard may divide before it has tested the radix.
    const radix =
      parts.radix.kind === "integer" ? parts.radix : ir.select(ir.icmp("sgt", parts.radix, one), parts.radix, one);
    const [high, low] = (["sdiv", "srem"] as const).map((opcode) => (value: Value) => ir.binary(opcode, value, radix));
    const lowTop = ir.sub(parts.radix, one);
    if (top) this.requireAtMost(lowTop, low(top));
    return [
      ...this.digitsOf(parts.quotient, { first: high(first), last: high(last), top: top && high(top) }),
      ...this.digitsOf(parts.remainder, { first: low(first), last: low(last), top: lowTop }),
    ];
  }

  /** The innermost of them takes over the header. Ends there, behind the phis. */
  private openLoops(ranges: readonly Range[], carried: readonly Phi[]): Level[] {
    const { ir, setup } = this;
    const { loop, latch } = this.collapsed;
    const levels: Level[] = [];
    let values = carried.map(({ operands, blocks }) => operands[blocks.indexOf(setup)]);
    const updated = carried.map(({ operands, blocks }) => operands[blocks.indexOf(latch)]);
    let edges: { readonly isFirst: Value; readonly isLast: Value } | undefined;
    for (const [depth, { first, last, top }] of ranges.entries()) {
      const start = edges ? ir.select(edges.isFirst, first, this.constant(0)) : first;
      const end = edges && top ? ir.select(edges.isLast, last, top) : last;
      const isInnermost = depth === ranges.length - 1;
      const [from, header] = [ir.block, isInnermost ? loop.header : addBlock(setup.parent, "row")];
      ir.br(header);
      if (isInnermost) {
        renameIncoming(header, setup, from);
        for (const [k, phi] of carried.entries()) phi.operands[phi.blocks.indexOf(from)] = values[k];
        ir.positionBefore(header.instructions[phisOf(header).length]);
      } else ir.positionAtEnd(header);
      const digit = ir.phi(this.type, [[start, from]]);
      const phis = isInnermost ? [] : carried.map(({ type, name }, k) => ir.phi(type, [[values[k], from]], name));
      levels.push({ digit, end, carried: phis.map((phi, k) => [phi, updated[k]]) });
      values = phis;
      const holdsSoFar = (above: Value | undefined, at: Value): Value => {
        const isAt = ir.icmp("eq", digit, at);
        return above ? ir.binary("and", above, isAt) : isAt;
      };
      if (!isInnermost) edges = { isFirst: holdsSoFar(edges?.isFirst, first), isLast: holdsSoFar(edges?.isLast, last) };
    }
    return levels;
  }

  private closeLoops(levels: readonly Level[]): void {
    const { ir } = this;
    const { latch, exit } = this.collapsed;
    latch.instructions.pop();
    ir.positionAtEnd(latch);
    for (const level of levels.toReversed()) {
      const { digit, end, carried } = level;
      addIncoming(digit, ir.add(digit, this.constant(1), ["nsw"]), ir.block);
      for (const [phi, updated] of carried) addIncoming(phi, updated, ir.block);
      const after = level === levels[0] ? exit : addBlock(latch.parent, "row.end");
      ir.condBr(ir.icmp("ne", digit, end), digit.parent, after);
      if (after === exit) renameIncoming(exit, latch, ir.block);
      else ir.positionAtEnd(after);
    }
  }

  /** Takes the numeral's digits from the front of the list. */
  private compose({ names, parts }: Numeral, digits: Value[], replacements: Map<Value, Value>): Value {
    const { ir } = this;
    const [high, low] = parts
      ? [parts.quotient, parts.remainder].map((part) => this.compose(part, digits, replacements))
      : digits.splice(0, 1);
    const rowStart = parts ? ir.mul(high, parts.radix, ["nsw"]) : high;
    const value = parts ? ir.add(rowStart, low, ["nsw"]) : high;
    for (const name of parts?.rowStarts ?? []) replacements.set(name, rowStart);
    for (const name of names) replacements.set(name, value);
    return value;
  }
}

interface Level {
  readonly digit: Phi;
  readonly end: Value;
  /** The phis that take the loop's other values round, each with its next value. */
  readonly carried: readonly (readonly [Phi, Value])[];
}
