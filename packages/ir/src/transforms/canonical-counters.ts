/**
 * Canonical counters: as wide as a pointer, stepped by an `add`, and one for each start and step.
 *
 * A counter i = start + k·step whose addition is `nsw` never wraps, so sext(i) is the counter sext(start) + k·sext(step).
 * For the same reason sext(a + b) = sext(a) + sext(b) for each `nsw` operation on it. Every narrow value becomes a
 * `trunc nsw` of the wide one, which cancels against a later `sext`.
 */
import type { Loop } from "../analysis/loops.ts";
import { UseLists } from "../analysis/uses.ts";
import type { Block, Instruction, Phi, Value } from "../core/graph.ts";
import { addIncoming, flagSet, incomingValue, isBinary } from "../core/instructions.ts";
import { firstNonPhi, phisOf, terminatorOf } from "../core/module.ts";
import { type IntegerType, integerType } from "../core/types.ts";
import { integerConstant, sameValue, signedValue } from "../core/values.ts";
import { Builder } from "../edit/builder.ts";
import { removeInstructions, replaceValues } from "../edit/surgery.ts";

interface Counter {
  readonly phi: Phi;
  readonly start: Value;
  readonly step: Value;
  readonly next: Instruction;
}

/** Needs one edge into the loop and one back, and changes no edge. What it leaves unused is for dead-code removal. */
export function canonicalizeCounters(loop: Loop): boolean {
  const { header, latch } = loop;
  const [preheader, otherEntrance] = loop.entering;
  if (otherEntrance || !latch || [preheader, latch].some((block) => terminatorOf(block).opcode !== "br")) return false;
  const specialized = phisOf(header).filter((phi) => specializeForBackEdge(phi, latch));
  const wideType = integerType(header.parent.parent.dataLayout.pointerBits());
  const counters = (): Counter[] => phisOf(header).flatMap((phi) => asCounter(phi, loop, preheader, latch) ?? []);
  const normalized = counters().filter(({ next }) => next.opcode === "sub" && stepByAddition(next));
  const narrow = counters().filter(
    ({ phi: { type }, next }) => type.kind === "integer" && type.bits < wideType.bits && next.flags.has("nsw"),
  );
  for (const counter of narrow) new Widening(loop, preheader, latch, wideType).run(counter.phi);
  return mergeEqual(counters()) || specialized.length + normalized.length + narrow.length > 0;
}

/** The latch's condition is known on the back edge, so there `i + zext(condition)`, as in Rust's ranges, has a fixed step. */
function specializeForBackEdge(phi: Phi, latch: Block): boolean {
  const branch = terminatorOf(latch);
  const [condition] = branch.operands;
  const next = incomingValue(phi, latch);
  if (!condition || branch.blocks[0] === branch.blocks[1] || next?.kind !== "instruction") return false;
  const isStep = (value: Value): boolean =>
    value.kind === "instruction" && value.opcode === "zext" && value.operands[0] === condition;
  if (next.opcode !== "add" || next.type.kind !== "integer" || !next.operands.some(isStep)) return false;
  const step = integerConstant(next.type, branch.blocks[0] === phi.parent ? 1 : 0);
  const [left, right] = next.operands.map((operand) => (isStep(operand) ? step : operand));
  phi.operands[phi.blocks.indexOf(latch)] = Builder.before(branch).binary(
    "add",
    left,
    right,
    [...next.flags],
    next.name,
  );
  return true;
}

function asCounter(phi: Phi, loop: Loop, preheader: Block, latch: Block): Counter | undefined {
  const [start, next] = [incomingValue(phi, preheader), incomingValue(phi, latch)];
  if (!start || phi.type.kind !== "integer" || phi.operands.length !== 2 || next?.kind !== "instruction")
    return undefined;
  const [left, right] = next.operands;
  if (next.opcode !== "add" && next.opcode !== "sub") return undefined;
  const step = left === phi ? right : next.opcode === "add" && right === phi ? left : undefined;
  return step && !loop.defines(step) ? { phi, start, step, next } : undefined;
}

/** i − c becomes i + (−c), unless −c does not fit. */
function stepByAddition(next: Instruction): boolean {
  const [phi, step] = next.operands;
  if (step.kind !== "integer") return false;
  const negated = integerConstant(step.type, -step.value);
  if (negated.value === step.value) return false;
  const flags = flagSet(next.flags.has("nsw") ? ["nsw"] : []);
  Object.assign(next, { opcode: "add", operands: [phi, negated], flags });
  return true;
}

function mergeEqual(counters: readonly Counter[]): boolean {
  const replacements = new Map<Value, Value>();
  for (const { phi, start, step, next } of counters) {
    // Different flags would make one of them poison where the other is not.
    const first = counters.find(
      (other) =>
        other.next.opcode === next.opcode &&
        [...other.next.flags].join() === [...next.flags].join() &&
        sameValue(other.start, start) &&
        sameValue(other.step, step),
    );
    if (first && first.phi !== phi) replacements.set(phi, first.phi);
  }
  if (replacements.size === 0) return false;
  const header = counters[0].phi.parent;
  replaceValues(header.parent, replacements);
  removeInstructions(header, (instruction) => replacements.has(instruction));
  return true;
}

class Widening {
  private readonly wide = new Map<Value, Value>();

  constructor(
    private readonly loop: Loop,
    private readonly preheader: Block,
    private readonly latch: Block,
    private readonly type: IntegerType,
  ) {}

  run(phi: Phi): void {
    const { header } = this.loop;
    const uses = new UseLists(this.loop);
    const [start, next] = [this.preheader, this.latch].map((from) => incomingValue(phi, from) ?? phi);
    const entry = this.extended(start, terminatorOf(this.preheader));
    const widePhi = Builder.atEnd(header).phi(this.type, [[entry, this.preheader]], phi.name);
    header.instructions.splice(header.instructions.indexOf(phi), 1);
    Builder.before(firstNonPhi(header)).insert(phi);
    this.widened(phi, widePhi);
    // Widening a user adds it to the map, and so to this iteration.
    for (const narrow of this.wide.keys()) for (const user of uses.usersOf(narrow)) this.widenUser(user);
    addIncoming(widePhi, this.extended(next, terminatorOf(this.latch)), this.latch);
    for (const user of this.loop.blocks.flatMap((block) => block.instructions)) {
      user.operands = user.operands.map((operand) => this.withoutRoundTrip(operand));
    }
  }

  private widenUser(user: Instruction): void {
    if (this.wide.has(user)) return;
    const builder = Builder.before(user);
    builder.location = user.metadata.get("dbg");
    const operands = (): Value[] => user.operands.map((operand) => this.extended(operand, user));
    if (user.opcode === "icmp" && user.operands[0].type !== this.type) {
      // Sign extension keeps both the signed and the unsigned order.
      user.operands = operands();
    } else if (isBinary(user) && ["add", "sub", "mul"].includes(user.opcode) && user.flags.has("nsw")) {
      const [left, right] = operands();
      this.widened(user, builder.binary(user.opcode, left, right, ["nsw"], user.name));
    }
  }

  /** Turns `narrow` into a truncation in place, so that its users need not be found. */
  private widened(narrow: Instruction, wide: Instruction): void {
    this.wide.set(narrow, wide);
    Object.assign(narrow, { opcode: "trunc", name: "", operands: [wide], blocks: [], flags: flagSet(["nsw"]) });
  }

  private extended(value: Value, user: Instruction): Value {
    if (value.kind === "integer") return integerConstant(this.type, signedValue(value));
    const isInvariant = this.loop.contains(user.parent) && !this.loop.defines(value);
    const point = isInvariant ? terminatorOf(this.preheader) : user;
    return this.wide.get(value) ?? Builder.before(point).cast("sext", value, this.type);
  }

  /** sext(trunc nsw x) is x. */
  private withoutRoundTrip(value: Value): Value {
    const isExtension = value.kind === "instruction" && value.opcode === "sext" && value.type === this.type;
    return (isExtension && this.wide.get(value.operands[0])) || value;
  }
}
