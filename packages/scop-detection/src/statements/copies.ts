/** The assignments on edges that give phis and live-outs their values. */
import { type Block, type Instruction, type Loop, sameValue, terminatorOf, type Value } from "@hedron/ir";
import type { Edge, Reach } from "../control/edges.ts";
import type { Modelling } from "../modelling.ts";
import type { DataFlow } from "./data-flow.ts";
import { type Variable, type Variables, variableFor } from "./variables.ts";

/** Where and when a statement runs. */
export interface Place extends Reach {
  /** Increases in program order. An instruction has its index; copies lie between those. */
  readonly order: number;
  readonly loop: Loop | undefined;
  /** Set if the statement runs only when this edge is taken. */
  readonly edge?: Edge;
}

interface Transfer {
  readonly target: Variable;
  readonly source: Value | Variable;
  readonly origin: Instruction;
}

export interface Copy extends Transfer {
  readonly place: Place;
}

interface Move extends Transfer {
  readonly edge: Edge;
}

export function isVariable(source: Value | Variable): source is Variable {
  return "members" in source;
}

export class Copies {
  readonly all: Copy[] = [];
  readonly liveOuts: ReadonlyMap<Instruction, Variable>;

  constructor(
    private readonly modelling: Modelling,
    private readonly flow: DataFlow,
    private readonly variables: Variables,
  ) {
    const liveOuts = new Map<Instruction, Variable>();
    const byEdge = new Map<Edge, Move[]>();
    const add = (edge: Edge, target: Variable, source: Value, origin: Instruction): void => {
      if (this.homeOf(source) !== target)
        byEdge.set(edge, [...(byEdge.get(edge) ?? []), { edge, target, source, origin }]);
    };
    for (const phi of variables.phis) {
      const target = variables.homeOf(phi) ?? variableFor(phi);
      for (const { edge, value } of flow.incomingOf(phi)) add(edge, target, value, phi);
    }
    for (const { instruction, sources } of flow.liveOuts) {
      const target = { ...variableFor(instruction), members: [] };
      liveOuts.set(instruction, target);
      for (const { edge, value } of sources) add(edge, target, value, instruction);
    }
    this.liveOuts = liveOuts;
    const moves = [...byEdge.values()].flatMap((parallel) => this.sequenced(parallel));
    for (const [index, move] of moves.entries()) {
      this.all.push({ ...move, place: this.placeOf(move, (index + 1) / (moves.length + 1)) });
    }
    for (const copy of [...this.all]) this.mergeAcrossGuard(copy);
  }

  private homeOf(source: Value | Variable): Variable | undefined {
    return isVariable(source) ? source : this.variables.homeOf(this.flow.computation(source));
  }

  /** Orders simultaneous moves so that each variable is read before it is written; a cycle goes through a spare. */
  private sequenced(parallel: readonly Move[]): Move[] {
    const ordered: Move[] = [];
    for (let pending = [...parallel]; pending.length > 0; ) {
      const ready = pending.find(({ target }) => pending.every(({ source }) => this.homeOf(source) !== target));
      if (ready) {
        ordered.push(ready);
        pending = pending.filter((move) => move !== ready);
        continue;
      }
      const blocked = pending[0].target;
      const spare = { ...blocked, members: [] };
      ordered.push({ ...pending[0], target: spare, source: blocked });
      pending = pending.map((move) => (this.homeOf(move.source) === blocked ? { ...move, source: spare } : move));
    }
    return ordered;
  }

  /** `rank`, in (0, 1), orders the moves that come behind the same instruction. */
  private placeOf({ edge, target }: Move, rank: number): Place {
    const { region, control } = this.modelling;
    const loop = region.scopeOfEdge(edge.from, edge.to);
    const [left] = region.loopsLeft(edge.from, loop);
    if (left) {
      const end = Math.max(...left.blocks.filter((block) => control.isLive(block)).map((block) => this.endOf(block)));
      return { ...edge, edge, loop, order: end + 0.25 + 0.5 / left.depth + rank / 1000 };
    }
    const order = this.endOf(edge.from) + 0.1 + rank / 10;
    // A needless copy in the last iteration keeps the domain the same as that of the loop's body.
    const isHarmless =
      edge.to === loop?.header &&
      control
        .edgesFrom(edge.from)
        .every((other) => other === edge || (!loop.contains(other.to) && !this.variables.isLiveOn(target, other)));
    return isHarmless ? { ...control.reachOf(edge.from), loop, order } : { ...edge, edge, loop, order };
  }

  private endOf(block: Block): number {
    return this.flow.orderOf(terminatorOf(block));
  }

  /**
   * `sum = 0` in front of a guarded loop is one copy on the way in and one on the way round. If the variable is free
   * at the guard, a single copy there serves both.
   */
  private mergeAcrossGuard(copy: Copy): void {
    const { region, control } = this.modelling;
    const { target, source, place } = copy;
    const guard = place.edge?.from;
    if (!guard || isVariable(source) || !this.all.includes(copy) || region.loopOf(guard) !== place.loop) return;
    const isPlainGuard = control
      .edgesFrom(guard)
      .every((edge) => !this.variables.isLiveOn(target, edge) && edge.to !== place.loop?.header);
    if (!isPlainGuard) return;
    const writes = this.all.filter((other) => other.target === target && other.place.order > this.endOf(guard));
    const definitions = target.members
      .filter(({ opcode }) => opcode !== "phi")
      .map((member) => this.flow.orderOf(member));
    const isTwin = (other: Copy): boolean =>
      !isVariable(other.source) &&
      sameValue(other.source, source) &&
      other.place.loop === place.loop &&
      other.place.edge !== undefined &&
      region.facts.dominators.dominates(guard, other.place.edge.from);
    const others = [...writes.filter((other) => !isTwin(other)).map((other) => other.place.order), ...definitions];
    const nextWrite = Math.min(...others.filter((order) => order > this.endOf(guard)));
    const twins = writes.filter((other) => isTwin(other) && other.place.order < nextWrite);
    if (twins.length < 2 || !twins.includes(copy)) return;
    for (const twin of twins) this.all.splice(this.all.indexOf(twin), 1);
    this.all.push({ ...copy, place: { ...control.reachOf(guard), loop: place.loop, order: place.order - 0.1 } });
  }
}
