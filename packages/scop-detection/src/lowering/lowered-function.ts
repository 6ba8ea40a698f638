/**
 * A function without pairs of floats, library calls for complex products, idle stack marks and fused products, and the
 * way back for its models.
 */
import {
  type Block,
  f32,
  type Instruction,
  type IrFunction,
  i32,
  i64,
  instructionsOf,
  LoopInfo,
  phisOf,
  type Value,
} from "@hedron/ir";
import { IntegerSet } from "@hedron/polyhedra";
import type { Expression, Input, Scop, Site } from "@hedron/scop";
import { integerLiteral, operation } from "../operations.ts";
import { callRejection } from "../regions/call-rejection.ts";
import { Declined } from "../rejection.ts";
import { type CutCall, isComplexProduct, lowerComplexProducts } from "./complex-products.ts";
import { FusedSums } from "./fused-sums.ts";
import { withOrigins } from "./origins.ts";
import { type Part, pairAccessesOf, splitPairs } from "./pairs.ts";
import { idleStackMarksOf } from "./stack-marks.ts";
import { WorkingCopy } from "./working-copy.ts";

export class LoweredFunction {
  readonly fn: IrFunction;
  readonly cutCalls: readonly CutCall[];
  private readonly copy: WorkingCopy;
  private readonly parts: ReadonlyMap<Value, Part>;
  private readonly fusedSums: FusedSums;
  /** The host's instructions that have a result, and no twin in the copy. */
  private readonly dissolved: ReadonlySet<Value>;

  /** Absent if there is nothing to lower. */
  static of(host: IrFunction, fused: ReadonlySet<Instruction>): LoweredFunction | undefined {
    const hasPairs = !host.parent.dataLayout.bigEndian && pairAccessesOf(host).size > 0;
    const isNeeded =
      hasPairs || fused.size + idleStackMarksOf(host).length > 0 || instructionsOf(host).some(isComplexProduct);
    return isNeeded ? new LoweredFunction(host, fused) : undefined;
  }

  private constructor(host: IrFunction, fused: ReadonlySet<Instruction>) {
    this.copy = new WorkingCopy(host);
    this.fn = this.copy.fn;
    const marks = idleStackMarksOf(this.fn);
    for (const block of this.fn.blocks) block.instructions = block.instructions.filter((each) => !marks.includes(each));
    this.parts = host.parent.dataLayout.bigEndian ? new Map() : splitPairs(this.copy);
    this.cutCalls = lowerComplexProducts(this.copy, new LoopInfo(this.fn));
    this.fusedSums = new FusedSums(this.copy, fused);
    const kept = new Set(instructionsOf(this.fn).map((instruction) => this.copy.twinOf(instruction)));
    this.dissolved = new Set(instructionsOf(host).filter((instruction) => !kept.has(instruction)));
  }

  /** The model in terms of the host's function. */
  restore(scop: Scop & { site: Site }): Scop & { site: Site } {
    const traced = withOrigins(scop, (node) => this.fusedSums.expand(node));
    return {
      ...traced,
      inputs: traced.inputs.flatMap((input) =>
        input.source.kind === "host" ? this.hostInputs(input, input.source.value) : input,
      ),
      site: this.hostSite(scop.site),
    };
  }

  private twinOf(instruction: Instruction): Instruction {
    const twin = this.copy.twinOf(instruction);
    if (!twin) throw escapingPair(instruction);
    return twin;
  }

  private hostInputs(input: Input, value: Value): Input[] {
    if (value.kind !== "instruction") return [input];
    const part = this.parts.get(value);
    if (!part) return [{ ...input, source: { kind: "host", value: this.twinOf(value) } }];
    const whole = { name: `${input.name}.pair`, type: part.pair.type };
    const pair: Expression = { kind: "input", ...whole };
    const bits = whole.type === i64 ? pair : operation("bitcast", i64, pair);
    const shifted = operation("lshr", i64, bits, integerLiteral(i64, 32n * BigInt(part.index)));
    const extracted = operation("bitcast", f32, operation("trunc", i32, shifted));
    return [
      { ...whole, source: { kind: "host", value: part.pair } },
      { ...input, source: { kind: "computed", value: extracted, when: IntegerSet.universe } },
    ];
  }

  private hostSite({ start, end, blocks, nests, liveOuts }: Site): Site {
    const hostBlock = (block: Block): Block => this.copy.hostBlock(block);
    const cut = this.cutCalls.filter(({ test }) => blocks.includes(test)).map(({ call }) => call.parent);
    const site: Site = {
      start:
        start.kind === "edge"
          ? { ...start, from: hostBlock(start.from), to: hostBlock(start.to) }
          : { ...start, instruction: this.twinOf(start.instruction) },
      end:
        end.kind === "edges"
          ? { ...end, to: hostBlock(end.to) }
          : { ...end, instruction: this.twinOf(end.instruction) },
      blocks: [...blocks, ...cut].map(hostBlock),
      nests: nests.map((nest) => this.twinOf(nest)),
      liveOuts: liveOuts.map((liveOut) => ({ ...liveOut, instruction: this.twinOf(liveOut.instruction) })),
    };
    this.requireNoEscape(site);
    return site;
  }

  /** The model cannot give a value to an instruction that the copy lacks. */
  private requireNoEscape({ start, end, blocks }: Site): void {
    const inside = new Set(blocks.filter((block) => start.kind === "edge" || block !== start.instruction.parent));
    const users = instructionsOf(this.copy.host).filter(({ parent }) => !inside.has(parent));
    const used = users.flatMap(({ operands }) => operands).filter((value) => value.kind === "instruction");
    const needed = [
      ...used.filter(({ parent }) => inside.has(parent)),
      ...(end.kind === "edges" ? phisOf(end.to) : []),
    ];
    const lost = needed.find((value) => this.dissolved.has(value));
    if (lost?.opcode === "call") throw callRejection(lost);
    if (lost) throw escapingPair(lost);
  }
}

function escapingPair(instruction: Instruction): Declined {
  const advice = "two-scalars";
  return new Declined("unsupported-instruction", instruction, "a pair of floats is used after the loop", advice);
}
