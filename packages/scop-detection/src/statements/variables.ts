/**
 * Turns the phis that carry data round loops back into variables. A phi and its operands share one variable unless one
 * of them is live where another is defined, so `sum += x` becomes one statement again, however many guards and loops
 * the sum passes through.
 */
import type { Block, Instruction, Phi, Type } from "@hedron/ir";
import { spend } from "@hedron/polyhedra";
import type { Edge } from "../control/edges.ts";
import type { Modelling } from "../modelling.ts";
import { stemOf } from "../names.ts";
import type { DataFlow } from "./data-flow.ts";

/** A temporary of rank 0. It holds each of its members for as long as that is live. */
export interface Variable {
  readonly stem: string;
  readonly type: Type;
  readonly members: Instruction[];
}

interface Lifetime {
  readonly entered: Set<Block>;
  /** The edges on which a phi or a live-out takes the value. */
  readonly handedOver: Edge[];
  readonly users: Instruction[];
}

export function variableFor(instruction: Instruction): Variable {
  return { stem: stemOf(instruction, "t"), type: instruction.type, members: [instruction] };
}

export class Variables {
  /** The phis that are variables, in program order. Any other phi is a choice within an expression. */
  readonly phis: readonly Phi[];
  private readonly homes = new Map<Instruction, Variable>();
  private readonly lifetimes = new Map<Instruction, Lifetime>();

  constructor(
    private readonly modelling: Modelling,
    private readonly flow: DataFlow,
  ) {
    const all = flow.instructions.filter((phi): phi is Phi => phi.opcode === "phi" && flow.needed.has(phi));
    const web = this.connectedToLoops(all);
    this.phis = all.filter((phi) => web.has(phi));
    for (const member of web) this.lifetimes.set(member, { entered: new Set(), handedOver: [], users: [] });
    this.findLifetimes();
    for (const phi of this.phis) this.homes.set(phi, variableFor(phi));
    const depthOf = ({ from, to }: Edge): number => modelling.region.depthOf(modelling.region.scopeOfEdge(from, to));
    const links = this.phis.flatMap((phi) => flow.incomingOf(phi).map((incoming) => ({ phi, ...incoming })));
    for (const { phi, edge, value } of links.sort((a, b) => depthOf(b.edge) - depthOf(a.edge))) {
      const source = flow.computation(value);
      // A load that feeds the next iteration is best left a load, for its other users.
      const isCarriedLoad = source?.opcode === "load" && modelling.region.facts.loops.isBackEdge(edge.from, edge.to);
      if (source && web.has(source) && !isCarriedLoad) this.coalesce(phi, source);
    }
  }

  homeOf(instruction: Instruction | undefined): Variable | undefined {
    return instruction && this.homes.get(instruction);
  }

  /** Whether code at or behind the edge's target reads what the variable holds now. */
  isLiveOn({ members }: Variable, edge: Edge): boolean {
    return members.some((member) => this.isLiveAlong(member, edge));
  }

  private connectedToLoops(phis: readonly Phi[]): Set<Instruction> {
    const neighbours = new Map<Instruction, Instruction[]>();
    const link = (from: Instruction, to: Instruction): void => {
      neighbours.set(from, [...(neighbours.get(from) ?? []), to]);
    };
    for (const phi of phis) {
      for (const source of this.flow.operandsOf(phi).flatMap((operand) => this.flow.computation(operand) ?? [])) {
        if (this.flow.isStateless(source)) continue;
        link(phi, source);
        link(source, phi);
      }
    }
    const web = new Set<Instruction>(phis.filter((phi) => this.flow.isHeader(phi.parent)));
    for (const member of web) for (const neighbour of neighbours.get(member) ?? []) web.add(neighbour);
    return web;
  }

  private findLifetimes(): void {
    const { flow } = this;
    const handOvers = [
      ...this.phis.flatMap((phi) => flow.incomingOf(phi)),
      ...flow.liveOuts.flatMap(({ sources }) => sources),
    ];
    for (const { edge, value } of handOvers) this.use(flow.computation(value), edge.from)?.handedOver.push(edge);
    for (const user of flow.needed) {
      if (user.opcode === "phi") continue;
      for (const operand of flow.operandsOf(user)) this.use(flow.computation(operand), user.parent)?.users.push(user);
    }
  }

  /** Marks the value live on every path from its definition to the block. */
  private use(value: Instruction | undefined, block: Block): Lifetime | undefined {
    const lifetime = value && this.lifetimes.get(value);
    if (!value || !lifetime) return undefined;
    for (const pending = [block]; pending.length > 0; spend(1)) {
      const next = pending.pop();
      if (!next || next === value.parent || lifetime.entered.has(next)) continue;
      lifetime.entered.add(next);
      pending.push(...this.modelling.control.edgesInto(next).map(({ from }) => from));
    }
    return lifetime;
  }

  private isLiveAlong(value: Instruction, edge: Edge): boolean {
    const lifetime = this.lifetimes.get(value);
    return lifetime !== undefined && (lifetime.entered.has(edge.to) || lifetime.handedOver.includes(edge));
  }

  /** Whether the value is still needed just after the definition. The phis of a block are defined at once. */
  private isLiveAfter(value: Instruction, definition: Instruction): boolean {
    const { flow } = this;
    const block = definition.parent;
    const lifetime = this.lifetimes.get(value);
    if (definition.opcode === "phi") {
      return value.parent === block ? value.opcode === "phi" : lifetime?.entered.has(block) === true;
    }
    const isLater = (other: Instruction): boolean =>
      other.parent === block && flow.orderOf(other) > flow.orderOf(definition);
    if (isLater(value)) return false;
    return (
      lifetime?.users.some(isLater) === true ||
      this.modelling.control.edgesFrom(block).some((edge) => this.isLiveAlong(value, edge))
    );
  }

  private coalesce(phi: Phi, source: Instruction): void {
    const [kept, merged] = [this.homes.get(phi), this.homes.get(source) ?? variableFor(source)];
    if (!kept || kept === merged) return;
    spend(kept.members.length * merged.members.length);
    if (kept.members.some((a) => merged.members.some((b) => this.isLiveAfter(a, b) || this.isLiveAfter(b, a)))) return;
    kept.members.push(...merged.members);
    for (const member of merged.members) this.homes.set(member, kept);
  }
}
