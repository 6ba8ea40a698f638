/** The instructions whose results the region's effects need, and what each of them reads. */
import {
  type Block,
  type Instruction,
  isAccess,
  type Load,
  type Phi,
  type Store,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { abs, spend } from "@hedron/polyhedra";
import type { Edge } from "../control/edges.ts";
import { type AddressSum, gapByData } from "../memory/address-sums.ts";
import { type BlockOperation, expandBlockOperation } from "../memory/block-operations.ts";
import { addressStep } from "../memory/pointers.ts";
import { type IndirectReference, indirectReference, type Reference, referencesOf } from "../memory/references.ts";
import { admitScatter } from "../memory/scatters.ts";
import type { Modelling } from "../modelling.ts";
import { argumentsOf } from "../operations.ts";
import { classifyCall, errnoOf, isPure } from "../regions/effects.ts";
import { blaming } from "../rejection.ts";
import { findLiveOuts, type LiveOut } from "./live-outs.ts";

export class DataFlow {
  /** The head's terminator and the instructions of the live blocks, in program order. */
  readonly instructions: readonly Instruction[];
  /** Stores, block operations and calls that may set `errno`. */
  readonly effects: ReadonlySet<Instruction>;
  readonly liveOuts: readonly LiveOut[];
  /** The effects, the branches on data and all that they compute with, except leaves. */
  readonly needed = new Set<Instruction>();
  readonly references = new Map<Instruction, readonly Reference[]>();
  readonly indirect = new Map<Instruction, IndirectReference>();
  /** The stores among those. */
  readonly scatters: Store[] = [];
  /** For comparisons of pointers that depend on data: how far the first lies beyond the second. */
  readonly gaps = new Map<Instruction, AddressSum>();
  readonly blockOperations = new Map<Instruction, BlockOperation>();
  private readonly order: ReadonlyMap<Instruction, number>;
  private readonly leaves = new Map<Instruction, boolean>();
  private readonly stateless = new Map<Instruction, boolean>();

  constructor(private readonly modelling: Modelling) {
    const { region, control } = modelling;
    const blocks = control.liveBlocks();
    this.instructions = [terminatorOf(region.head), ...blocks.flatMap((block) => block.instructions)];
    this.order = new Map(this.instructions.map((instruction, index) => [instruction, index]));
    this.effects = new Set(this.instructions.filter(hasEffect));
    this.liveOuts = findLiveOuts(modelling, this);
    const onData = [region.head, ...blocks].filter(
      (block) => modelling.presumedEdges.has(block) || control.edgesFrom(block).some((edge) => edge.isDataDependent),
    );
    const checks = control.checks.flatMap(({ branch, failure }) => (failure ? branch : []));
    for (const root of [...this.effects, ...onData.map(terminatorOf), ...checks]) this.needed.add(root);
    for (const { value } of this.liveOuts.flatMap(({ sources }) => sources)) this.need(value);
    for (const { value } of region.facts.obligations.surveys) this.need(value);
    for (const instruction of this.needed) {
      spend(1);
      if (isAccess(instruction)) this.locate(instruction);
      if (instruction.opcode === "icmp" && instruction.operands[0].type.kind === "pointer") this.measure(instruction);
      for (const operand of this.operandsOf(instruction)) this.need(operand);
    }
    this.expandBlockOperations();
  }

  orderOf(instruction: Instruction): number {
    return this.order.get(instruction) ?? Number.NaN;
  }

  /** Every reference, in program order. */
  allReferences(): Reference[] {
    return this.instructions.flatMap((instruction) => this.references.get(instruction) ?? []);
  }

  /** Looks through phis that have one value on all their live edges. */
  resolve(value: Value): Value {
    const phi = this.modelling.region.definition(value);
    if (phi?.opcode !== "phi" || this.isHeader(phi.parent)) return value;
    const sources = new Set(this.modelling.control.possibleIncoming(phi).map((incoming) => incoming.value));
    return sources.size === 1 ? this.resolve([...sources][0]) : value;
  }

  /** The instruction behind a resolved value, unless that is a leaf: an input or a function of the counters. */
  computation(value: Value): Instruction | undefined {
    const instruction = this.modelling.region.definition(value);
    if (!instruction) return undefined;
    if (!this.leaves.has(instruction)) this.leaves.set(instruction, this.isLeaf(instruction));
    return this.leaves.get(instruction) ? undefined : instruction;
  }

  isHeader(block: Block): boolean {
    return this.modelling.region.facts.loops.loopAt(block) !== undefined;
  }

  /** Each live edge into the phi's block, with the resolved value on it. */
  incomingOf(phi: Phi): { edge: Edge; value: Value }[] {
    const edges = this.modelling.control.edgesInto(phi.parent);
    return edges.map((edge) => ({ edge, value: this.resolve(phi.operands[phi.blocks.indexOf(edge.from)]) }));
  }

  /** The resolved values that go into the instruction's result or into the cell that it writes. */
  operandsOf(instruction: Instruction): Value[] {
    if (instruction.opcode === "phi") return this.incomingOf(instruction).map(({ value }) => value);
    const conditions = this.choosersOf(instruction).flatMap(({ opcode, operands }) =>
      opcode === "phi" ? [] : operands[0],
    );
    return [...this.rawOperands(instruction), ...conditions].map((operand) => this.resolve(operand));
  }

  /** The instructions that pick the address of a load or store by data. */
  choosersOf(access: Instruction): Instruction[] {
    const choices = this.references.get(access)?.flatMap(({ choices = [] }) => choices);
    return [...new Set(choices?.map(({ chooser }) => chooser))];
  }

  private rawOperands(instruction: Instruction): readonly Value[] {
    const sum = this.indirect.get(instruction)?.sum ?? this.gaps.get(instruction);
    const indices = sum?.terms.map(({ index }) => index) ?? [];
    if (["store", "br", "switch"].includes(instruction.opcode))
      return [...instruction.operands.slice(0, 1), ...indices];
    if (sum || instruction.opcode === "load") return indices;
    const call = instruction.opcode === "call" ? classifyCall(instruction) : undefined;
    if (call?.kind === "block") return call.operation === "memset" ? [instruction.operands[1]] : [];
    const step = addressStep(instruction, this.modelling.region.facts.layout);
    return step ? [step.pointer, ...step.indices.map(({ index }) => index)] : argumentsOf(instruction);
  }

  /** Whether it is cheap and depends on counters and inputs alone, so that any user may recompute it. */
  isStateless(instruction: Instruction): boolean {
    const known = this.stateless.get(instruction);
    if (known !== undefined) return known;
    const isCheap =
      instruction.opcode === "call" ? instruction.type.kind === "integer" : !/div|rem/.test(instruction.opcode);
    const isFree = (operand: Value): boolean => {
      const source = this.computation(operand);
      return !source || this.isStateless(source);
    };
    const result = isPure(instruction) && isCheap && this.operandsOf(instruction).every(isFree);
    this.stateless.set(instruction, result);
    return result;
  }

  private isLeaf(instruction: Instruction): boolean {
    const { region, control, evolution, invariants, premises } = this.modelling;
    if (instruction.opcode !== "phi") {
      // Asking about loads would commit the model to leaving their cells alone.
      const isFromLeaves =
        isPure(instruction) && this.operandsOf(instruction).every((operand) => !this.computation(operand));
      return isFromLeaves && invariants.of(instruction)?.isHarmless === true;
    }
    const closed = this.isHeader(instruction.parent) && evolution.at(instruction, region.loopOf(instruction.parent));
    if (!closed) return false;
    const isPlain = closed.pieces.every(
      ({ value, base }) => base?.kind !== "row" && value.terms.every(({ coefficient }) => abs(coefficient) < 2n ** 31n),
    );
    if (isPlain) blaming(instruction, () => premises.require(closed.needs, control.reachOf(instruction.parent).domain));
    return isPlain;
  }

  private need(value: Value): void {
    const instruction = this.computation(value);
    if (instruction) this.needed.add(instruction);
  }

  private locate(access: Load | Store): void {
    const references = referencesOf(this.modelling, access);
    if (references) this.references.set(access, references);
    else this.indirect.set(access, indirectReference(this.modelling, access));
    if (references || access.opcode === "load") return;
    admitScatter(this.modelling, access);
    this.scatters.push(access);
  }

  private measure(comparison: Instruction): void {
    const [a, b] = comparison.operands;
    const gap = this.modelling.region.facts.isBasic ? undefined : gapByData(this.modelling, a, b, comparison);
    if (gap) this.gaps.set(comparison, gap);
  }

  /** Block operations take their cells from plain accesses, and failing that from one another. */
  private expandBlockOperations(): void {
    const others = this.allReferences();
    for (const call of this.effects) {
      const kind = call.opcode === "call" ? classifyCall(call) : undefined;
      if (call.opcode !== "call" || kind?.kind !== "block") continue;
      const expanded = blaming(call, () => expandBlockOperation(this.modelling, call, kind.operation, others));
      const references = expanded.source ? [expanded.target, expanded.source] : [expanded.target];
      this.blockOperations.set(call, expanded);
      this.references.set(call, references);
      others.push(...references);
    }
  }
}

function hasEffect(instruction: Instruction): boolean {
  if (instruction.opcode !== "call") return instruction.opcode === "store";
  return classifyCall(instruction).kind === "block" || errnoOf(instruction).length > 0;
}
