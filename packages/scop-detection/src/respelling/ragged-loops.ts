/**
 * Loops whose bounds are read from an array, as `for (k = start[i]; k < start[i + 1]; k++)` in a sparse product. Each
 * becomes `for (t = 0; t < longest; t++) if (t < length) { k = start[i] + t; … }`, whose domain is affine.
 */
import {
  addBlock,
  addIncoming,
  type Builder,
  type Flag,
  firstNonPhi,
  i64,
  instructionsOf,
  integerConstant,
  type Loop,
  phisOf,
  renameIncoming,
  splitBlock,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { raggedFlag } from "@hedron/scop";
import { type CountedLoop, countedLoopOf, steppingOf, valueAfter } from "./counted-loops.ts";
import { loopsIn, sliceOf } from "./slices.ts";
import type { Workshop } from "./workshop.ts";

/** The outermost such loops inside the nest. */
export function raggedLoopsIn(nest: Loop): CountedLoop[] {
  const ragged = loopsIn(nest)
    .flatMap((loop) => countedLoopOf(loop) ?? [])
    .filter((counted) => hasBoundsFromData(counted, nest) && canCount(counted) && leavesOnlyPhis(counted));
  return ragged.filter(({ loop }) => !ragged.some((other) => other.loop !== loop && other.loop.contains(loop)));
}

/** Some integer behind them is loaded from an address that moves with an outer loop. */
function hasBoundsFromData({ counter, bound }: CountedLoop, nest: Loop): boolean {
  return [...sliceOf([counter.start, bound], nest)].some(
    ({ opcode, type, operands }) =>
      opcode === "load" &&
      type.kind === "integer" &&
      [...sliceOf(operands, nest)].some((each) => each.opcode === "phi"),
  );
}

/** A counter that must meet or pass its bound may wrap around on the way, unless a flag or its width rules that out. */
function canCount({ until, isUnsigned, counter: { phi, next } }: CountedLoop): boolean {
  return until === "reached" || phi.type === i64 || next.flags.has(isUnsigned ? "nuw" : "nsw");
}

/** Later code uses only the next values of phis, which the skipped iterations can pass on. */
function leavesOnlyPhis({ loop, latch }: CountedLoop): boolean {
  const carried = phisOf(loop.header)
    .filter((phi) => !steppingOf(phi, loop))
    .map(({ operands, blocks }) => operands[blocks.indexOf(latch)]);
  return instructionsOf(latch.parent)
    .filter(({ parent }) => !loop.contains(parent))
    .every(({ operands }) => operands.every((operand) => !loop.defines(operand) || carried.includes(operand)));
}

export function countUpToLongest(workshop: Workshop, counted: CountedLoop): void {
  const { loop, entering, latch, exit } = counted;
  const { header } = loop;
  const { fn } = workshop.copy;
  const ending = terminatorOf(latch);
  const outsiders = instructionsOf(fn).filter(({ parent }) => !loop.contains(parent));
  const inside = new Set<Value>(loop.blocks.flatMap(({ instructions }) => instructions));
  const steppings = phisOf(header).flatMap((phi) => steppingOf(phi, loop) ?? []);
  const carried = phisOf(header).filter((phi) => !steppings.some((each) => each.phi === phi));
  const ir = workshop.builderFor(ending);

  const length = lengthOf(ir.positionBefore(terminatorOf(entering)), counted);
  const longest = workshop.survey("greatest", "longest", length, entering);
  const body = splitBlock(firstNonPhi(header));
  const last = ending.parent;
  const join = addBlock(fn, "skipped");
  header.instructions.pop();
  const elapsed = ir.positionAtEnd(header).phi(i64, [[integerConstant(i64, 0), entering]]);
  const isInRow = Object.assign(ir.icmp("slt", elapsed, length), { flags: new Set([raggedFlag as Flag]) });
  ir.condBr(isInRow, body, join);
  ir.positionBefore(body.instructions[0]);
  workshop.copy.replace(new Map(steppings.map((each) => [each.phi, valueAfter(ir, each, elapsed)])));

  last.instructions.pop();
  ir.positionAtEnd(last).br(join);
  ir.positionAtEnd(join);
  for (const block of [header, exit]) renameIncoming(block, last, join);
  for (const phi of carried) {
    const at = phi.blocks.indexOf(join);
    const updated = phi.operands[at];
    const kept = ir.phi(
      phi.type,
      [
        [updated, last],
        [phi, header],
      ],
      phi.name,
    );
    phi.operands[at] = kept;
    workshop.copy.handOver(updated, kept);
    for (const user of inside.has(updated) ? outsiders : [])
      user.operands = user.operands.map((operand) => (operand === updated ? kept : operand));
  }
  const next = ir.add(elapsed, integerConstant(i64, 1), ["nsw", "nuw"]);
  addIncoming(elapsed, next, join);
  ir.condBr(ir.icmp("ne", next, longest), header, exit);
}

/** The iterations of the loop once it is entered. */
function lengthOf(ir: Builder, { counter, testsNext, bound, isUnsigned, until }: CountedLoop): Value {
  const { start, step } = counter;
  const widened = (value: Value): Value => ir.resize(value, i64, isUnsigned ? "zext" : "sext");
  const countFrom = (first: Value, extra: number): Value => {
    const [low, high] = step > 0n ? [first, bound] : [bound, first];
    const distance = ir.sub(widened(high), widened(low));
    return extra === 0 ? distance : ir.add(distance, integerConstant(i64, extra));
  };
  if (until === "at") return countFrom(start, testsNext ? 0 : 1);
  const tested = testsNext ? ir.add(start, counter.next.operands[1]) : start;
  const relation = `${isUnsigned ? "u" : "s"}${step > 0n ? "l" : "g"}${until === "reached" ? "t" : "e"}` as const;
  const length = countFrom(tested, until === "reached" ? 1 : 2);
  return ir.select(ir.icmp(relation, tested, bound), length, integerConstant(i64, 1));
}
