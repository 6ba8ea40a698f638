/**
 * Decides which values get a statement and a temporary of their own. Any other value is recomputed inside the one
 * statement that uses it, which is right as long as nothing that it reads is overwritten in between.
 */
import { type Block, type Instruction, isTerminator, terminatorOf, type Value } from "@hedron/ir";
import { abs, spend } from "@hedron/polyhedra";
import type { Edge } from "../control/edges.ts";
import { baseIdentity } from "../evolution/symbolic.ts";
import type { Reference } from "../memory/references.ts";
import type { Modelling } from "../modelling.ts";
import { isPure, mayFault, mayRaiseFlag } from "../regions/effects.ts";
import { hasRaggedLoops } from "../respelling/obligations.ts";
import { type Copies, isVariable, type Place } from "./copies.ts";
import type { DataFlow } from "./data-flow.ts";
import { blockToSinkTo } from "./sinking.ts";
import { type Variable, type Variables, variableFor } from "./variables.ts";

export class Placement {
  /** The instructions that are statements, and where they run. */
  readonly statements = new Map<Instruction, Place>();
  private readonly temporaries = new Map<Instruction, Variable>();
  /** For each value, the statements that would recompute it. */
  private readonly demands = new Map<Instruction, Set<Place>>();
  private readonly sunk = new Map<Instruction, Block>();
  private readonly writes: readonly Reference[];

  constructor(
    private readonly modelling: Modelling,
    private readonly flow: DataFlow,
    private readonly variables: Variables,
    private readonly copies: Copies,
  ) {
    this.writes = flow.allReferences().filter(({ writes }) => writes);
    for (const { place, source } of copies.all) {
      this.demandPredicate(place);
      if (!isVariable(source)) this.demand(source, [place]);
    }
    for (const instruction of flow.instructions.toReversed()) {
      const isCarried = instruction.opcode === "phi" && variables.homeOf(instruction);
      if (flow.needed.has(instruction) && !isCarried) this.decide(instruction);
    }
  }

  /** The temporary from which users read the value; for a branch, its condition. */
  homeOf(instruction: Instruction): Variable | undefined {
    return this.variables.homeOf(instruction) ?? this.temporaries.get(instruction);
  }

  /** All users of the instruction have been decided. */
  private decide(instruction: Instruction): void {
    const { control } = this.modelling;
    let places = [...(this.demands.get(instruction) ?? [])];
    const isEffect = this.flow.effects.has(instruction);
    if (isEffect || this.variables.homeOf(instruction) || !this.canRecompute(instruction, places)) {
      const own = this.sink(instruction, places) ?? this.placeIn(instruction.parent, this.flow.orderOf(instruction));
      const isScatter = instruction.opcode === "store" && this.flow.indirect.has(instruction);
      const { type } = isTerminator(instruction) || isScatter ? instruction.operands[0] : instruction;
      this.statements.set(instruction, own);
      if (type.kind !== "void") this.temporaries.set(instruction, { ...variableFor(instruction), type });
      this.demandPredicate(own);
      places = [own];
    }
    const choosers = this.flow.choosersOf(instruction);
    // A store to one of several addresses is several statements, and the first must not change what the others read.
    if (choosers.length > 0 && instruction.opcode === "store")
      places = [...places, { ...places[0], order: places[0].order + 0.01 }];
    for (const { opcode, parent } of choosers)
      if (opcode === "phi") this.demandBranches(control.edgesInto(parent), undefined, places);
    for (const operand of this.flow.operandsOf(instruction)) this.demand(operand, places);
    if (instruction.opcode === "phi") {
      const edges = control.edgesInto(instruction.parent);
      const given = control.reachOf(instruction.parent).guarded;
      if (!control.areDisjoint(edges)) this.demandBranches(edges.slice(0, -1), given, places);
    }
  }

  private placeIn(block: Block, order: number): Place {
    const { region, control } = this.modelling;
    return { ...control.reachOf(block), loop: region.loopOf(block), order };
  }

  /** Just before the block; for a header, on the one way into its loop. */
  private placeAhead(block: Block): Place | undefined {
    const { region, control } = this.modelling;
    const order = this.flow.orderOf(block.instructions[0]) - 0.001;
    const inner = region.facts.loops.loopAt(block);
    if (inner === undefined) return this.placeIn(block, order);
    const [edge, other] = control.edgesInto(block).filter(({ from }) => !inner.contains(from));
    const loop = region.parentOf(inner);
    return edge && !other && region.loopOf(edge.from) === loop ? { ...edge, edge, loop, order } : undefined;
  }

  /** A later place, if only some iterations use the value. */
  private sink(instruction: Instruction, demands: readonly Place[]): Place | undefined {
    if (this.variables.homeOf(instruction)) return undefined;
    const block = blockToSinkTo(this.modelling.region, instruction, (user) => this.sunk.get(user) ?? user.parent);
    if (block === undefined) return undefined;
    const place = this.placeAhead(block);
    if (!place || !demands.every(({ order }) => order >= place.order) || !this.canRecompute(instruction, [place]))
      return undefined;
    this.sunk.set(instruction, block);
    return place;
  }

  private canRecompute(instruction: Instruction, places: readonly Place[]): boolean {
    if (places.length === 0 || this.flow.isStateless(instruction)) return true;
    const { region } = this.modelling;
    const loop = region.loopOf(instruction.parent);
    // A temporary in a loop with bounds from data would be written under a condition, and so tie its iterations together.
    const isInside = (place: Place): boolean => !loop || (place.loop !== undefined && loop.contains(place.loop));
    if (hasRaggedLoops(region.facts.obligations) && places.every(isInside) && this.isSteady(instruction)) return true;
    if (places.length > 1 && instruction.opcode !== "load") return false;
    if (places.some((place) => place.loop !== loop)) return false;
    const [from, to] = [this.flow.orderOf(instruction), Math.max(...places.map(({ order }) => order))];
    const isBetween = (order: number): boolean => from < order && order < to;
    spend(this.writes.length >> 2);
    const isOverwritten = (read: Reference): boolean =>
      this.writes.some((write) => isBetween(this.flow.orderOf(write.instruction)) && this.mayHit(write, read));
    const isReassigned = (operand: Value): boolean => {
      const home = this.variables.homeOf(this.flow.computation(operand));
      return (
        home !== undefined &&
        (home.members.some((member) => member.opcode !== "phi" && isBetween(this.flow.orderOf(member))) ||
          this.copies.all.some(({ target, place }) => target === home && isBetween(place.order)))
      );
    };
    return (
      !this.flow.references.get(instruction)?.some(isOverwritten) &&
      !this.flow.operandsOf(instruction).some(isReassigned)
    );
  }

  /** Whether it is cheap, and gives the same from arrays that nothing writes wherever it is computed in its iteration. */
  private isSteady(instruction: Instruction): boolean {
    const { flow } = this;
    spend(1);
    const { opcode, parent } = instruction;
    const isWritten = ({ base }: Reference): boolean => this.writes.some((write) => write.base.key === base.key);
    const isCheap = opcode === "br" || (isPure(instruction) && !mayFault(instruction) && !mayRaiseFlag(instruction));
    if (opcode === "load" ? flow.references.get(instruction)?.some(isWritten) : !isCheap) return false;
    const sources = flow.operandsOf(instruction).flatMap((operand) => flow.computation(operand) ?? []);
    const isAround = (source: Instruction): boolean =>
      this.modelling.region.loopOf(source.parent)?.contains(parent) ?? true;
    return (
      flow.choosersOf(instruction).length === 0 && sources.every((source) => isAround(source) && this.isSteady(source))
    );
  }

  /** Differently based references are assumed to be apart. */
  private mayHit(write: Reference, read: Reference): boolean {
    if (write.base.key !== read.base.key) return false;
    const { region } = this.modelling;
    const areSiblings =
      write.instruction.opcode === "store" &&
      region.loopOf(write.instruction.parent) === region.loopOf(read.instruction.parent);
    const gap =
      areSiblings && baseIdentity(write.base) === baseIdentity(read.base)
        ? write.offset.minus(read.offset).asConstant
        : undefined;
    return gap === undefined || abs(gap) < write.bytes || abs(gap) < read.bytes;
  }

  private demand(value: Value, places: readonly Place[]): void {
    const instruction = this.flow.computation(value);
    if (instruction) this.demandInstruction(instruction, places);
  }

  private demandInstruction(instruction: Instruction, places: readonly Place[]): void {
    this.demands.set(instruction, new Set([...(this.demands.get(instruction) ?? []), ...places]));
  }

  private demandPredicate(place: Place): void {
    const edges = place.edge ? [place.edge] : place.guarded ? this.modelling.control.edgesInto(place.guarded) : [];
    this.demandBranches(edges, undefined, [place]);
  }

  /** The branches on data that decide whether the edges are taken, once `given` is known to run. */
  private demandBranches(edges: readonly Edge[], given: Block | undefined, places: readonly Place[]): void {
    const all = new Set(edges);
    for (const { from, guarded, isDataDependent } of all) {
      if (isDataDependent) this.demandInstruction(terminatorOf(from), places);
      if (guarded && guarded !== given) for (const edge of this.modelling.control.edgesInto(guarded)) all.add(edge);
    }
  }
}
