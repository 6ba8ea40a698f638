/** Closed forms of phis: joins of affine branches, add-recurrences, rotations and values of the last iteration. */
import {
  type Block,
  type Instruction,
  type IntegerConstant,
  incomingValue,
  type Loop,
  type Phi,
  phisOf,
  type Value,
} from "@hedron/ir";
import { Affine, atLeast, atMost, equal, IntegerSet, Polyhedron, spend } from "@hedron/polyhedra";
import type { Incoming } from "../control/edges.ts";
import { sinceLastWrite } from "../memory/earlier-loads.ts";
import { addressStep } from "../memory/pointers.ts";
import type { Inductions, Modelling } from "../modelling.ts";
import { Polynomial } from "./polynomial.ts";
import {
  allNeeds,
  asConstant,
  byCases,
  constant,
  difference,
  mapValues,
  mentions,
  product,
  restrictNeeds,
  type Symbolic,
  substitute,
  sum,
  symbolicKey,
  whole,
} from "./symbolic.ts";

const longestRotation = 4;
const longestIncrement = 24;

export class InductionAnalysis implements Inductions {
  constructor(private readonly modelling: Modelling) {}

  valueOf(phi: Phi): Symbolic | undefined {
    const { region, control, evolution } = this.modelling;
    const loop = region.facts.loops.loopAt(phi.parent);
    if (!region.contains(phi.parent)) return loop?.contains(region.head) ? this.companion(phi, loop) : undefined;
    if (!loop) {
      const joined = this.join(phi, control.possibleIncoming(phi), (value, scope) => evolution.at(value, scope));
      return joined ?? this.advanced(phi);
    }
    const elapsed = this.elapsed(loop);
    const start = elapsed && this.startOf(phi, loop);
    if (!elapsed || !start) return undefined;
    const step = this.stepOf(phi, loop);
    if (step) return recurrence(start, step, elapsed);
    return this.rotation(phi, loop, start, elapsed) ?? this.delayed(phi, loop, start, elapsed);
  }

  firstCountOf(loop: Loop): Symbolic {
    const { uses } = this.modelling.region.facts;
    const phis = phisOf(loop.header).filter(({ type }) => type.kind === "integer" && type.bits > 1);
    // Uses other than stepping and testing: a variable that only counts the remaining iterations has none.
    const workOf = (phi: Phi): number =>
      [phi, ...phi.operands.filter((operand) => loop.defines(operand))]
        .flatMap((value) => uses.usersOf(value))
        .filter((user) => user.opcode !== "icmp" && user.opcode !== "phi" && !phi.operands.includes(user)).length;
    for (const phi of phis.sort((a, b) => workOf(b) - workOf(a))) {
      const step = this.stepOf(phi, loop);
      const direction = step && asConstant(step);
      if (direction !== 1n && (direction !== -1n || workOf(phi) === 0)) continue;
      const start = this.narrowStartOf(phi, loop)?.start ?? this.startOf(phi, loop);
      if (start?.pieces.every(({ value }) => value.degree <= 1)) return mapValues(start, (v) => v.scaled(direction));
    }
    return constant(0n);
  }

  beforeWidening(value: Value, bits: number, scope: Loop | undefined): Symbolic | undefined {
    const { region, evolution } = this.modelling;
    const phi = region.definition(value);
    const loop = phi && region.facts.loops.loopAt(phi.parent);
    if (phi?.opcode !== "phi" || !loop) return undefined;
    const narrow = this.narrowStartOf(phi, loop);
    const elapsed = narrow && narrow.bits >= bits ? this.elapsed(loop) : undefined;
    const step = elapsed && this.stepOf(phi, loop);
    return narrow && step && evolution.leave(recurrence(narrow.start, step, elapsed), phi.parent, scope);
  }

  /** Where only the low bits of a counter are used, LLVM extends its start with zeros, whatever the sign. */
  private narrowStartOf(phi: Phi, loop: Loop): { start: Symbolic; bits: number } | undefined {
    const { region, evolution } = this.modelling;
    const { isBasic, uses, layout } = region.facts;
    const wide = loop.entering.length === 1 ? incomingValue(phi, loop.entering[0]) : undefined;
    if (isBasic || wide?.kind !== "instruction" || wide.opcode !== "zext" || wide.flags.has("nneg")) return undefined;
    if (region.isSealed(wide) || !uses.usersOf(phi).some(({ opcode }) => opcode === "trunc")) return undefined;
    const start = evolution.at(wide.operands[0], region.scopeOfEdge(loop.entering[0], phi.parent));
    return start && { start, bits: layout.bitsOf(wide.operands[0].type) };
  }

  elapsed(loop: Loop): Symbolic | undefined {
    const { region, control, evolution } = this.modelling;
    const first = control.firstCountOf(loop);
    return first ? difference(whole(Polynomial.variable(region.counterOf(loop))), first) : evolution.tooEarly();
  }

  private startOf(phi: Phi, loop: Loop): Symbolic | undefined {
    const { control, evolution } = this.modelling;
    const entering = control.possibleIncoming(phi).filter(({ from }) => !loop.contains(from));
    return this.join(phi, entering, (value, scope) => evolution.at(value, scope));
  }

  /** One value from those on several edges: they are all equal, or the edges are taken on disjoint sets. */
  private join(
    phi: Phi,
    incoming: readonly Incoming[],
    evaluate: (value: Value, scope: Loop | undefined, from: Block) => Symbolic | undefined,
  ): Symbolic | undefined {
    const { region, control, evolution, premises } = this.modelling;
    const values: Symbolic[] = [];
    for (const { value, from } of incoming) {
      const result = evaluate(value, region.scopeOfEdge(from, phi.parent), from);
      if (!result) return incoming.every(({ from }) => control.hasVisited(from)) ? undefined : evolution.tooEarly();
      values.push(result);
    }
    if (values.length <= 1) return values[0];
    const edges = incoming.flatMap(({ from }) => control.edge(from, phi.parent) ?? []);
    const areKnown = edges.length === incoming.length;
    if (values.every((value) => symbolicKey(value) === symbolicKey(values[0]))) {
      return {
        pieces: values[0].pieces,
        needs: areKnown ? values.flatMap(({ needs }, k) => restrictNeeds(needs, edges[k].domain)) : allNeeds(...values),
        signed: values.every(({ signed }) => signed),
        unsigned: values.every(({ unsigned }) => unsigned),
      };
    }
    if (!areKnown) return evolution.tooEarly();
    if (!control.areDisjoint(edges)) return undefined;
    const all = edges.reduce((union, { domain }) => union.union(domain), IntegerSet.empty).coalesce();
    const cases = edges.map(({ domain }, k) => ({ where: domain.gist(all), value: values[k] }));
    return premises.prune(byCases(cases), all);
  }

  /** A join that is a counter's next value is that counter plus its step, whichever edge is taken. */
  private advanced(next: Phi): Symbolic | undefined {
    const { region, evolution } = this.modelling;
    const loop = region.loopOf(next.parent);
    const counter = loop && phisOf(loop.header).find((phi) => this.nextOf(phi, loop) === next);
    const step = counter && this.stepOf(counter, loop);
    const current = step && evolution.at(counter, loop);
    return current && recurrence(current, step, constant(1n));
  }

  /** What each iteration adds to the phi, if that is the same throughout one run of the loop. */
  private stepOf(phi: Phi, loop: Loop): Symbolic | undefined {
    const { region, control } = this.modelling;
    const around = control.possibleIncoming(phi).filter(({ from }) => loop.contains(from));
    const step = this.join(phi, around, (value) => this.increment(value, phi, loop, loop, 0));
    return step && !mentions(step, region.counterOf(loop)) ? step : undefined;
  }

  /** value - phi, as code in `scope` sees it. It is exact if none of the additions on the way can overflow. */
  private increment(value: Value, phi: Phi, loop: Loop, scope: Loop | undefined, depth: number): Symbolic | undefined {
    if (value === phi) return constant(0n);
    if (value.kind !== "instruction" || !loop.defines(value) || depth > longestIncrement) return undefined;
    spend(4);
    const { region, evolution, control } = this.modelling;
    const { layout, loops } = region.facts;
    if (layout.bitsOf(value.type) < layout.bitsOf(phi.type)) return undefined;
    const here = region.loopOf(value.parent);
    const along = (operand: Value, seenFrom = here): Symbolic | undefined =>
      this.increment(operand, phi, loop, seenFrom, depth + 1);
    const inside = (): Symbolic | undefined => {
      const { opcode, flags, operands } = value;
      if (opcode === "phi") {
        const inner = loops.loopAt(value.parent);
        const incoming = control.possibleIncoming(value).filter(({ from }) => !inner?.contains(from));
        const arriving = (operand: Value, at: Loop | undefined, from: Block): Symbolic | undefined =>
          operand.kind === "integer" ? this.foldedIncrement(operand, phi, from, value.parent) : along(operand, at);
        const start = inner === loop ? undefined : this.join(value, incoming, arriving);
        if (!inner || !start) return start;
        const elapsed = this.elapsed(inner);
        const step = elapsed && this.stepOf(value, inner);
        return elapsed && step && recurrence(start, step, elapsed);
      }
      if (["sext", "zext", "trunc", "freeze"].includes(opcode)) {
        const before = along(operands[0]);
        return before && mapValues(before, (bits) => bits);
      }
      if (addressStep(value, layout)) {
        const before = along(operands[0]);
        const bytes = before && evolution.bytesOf(value, here);
        return before && bytes && sum(before, bytes);
      }
      if (opcode !== "add" && opcode !== "sub" && !flags.has("disjoint")) return undefined;
      for (const side of opcode === "sub" ? [0] : [0, 1]) {
        const before = along(operands[side]);
        if (!before) continue;
        const added = evolution.at(operands[1 - side], here);
        if (!added) return undefined;
        const signed = (flags.has("nsw") || flags.has("disjoint")) && before.signed && added.signed;
        const unsigned = (flags.has("nuw") || flags.has("disjoint")) && before.unsigned && added.unsigned;
        return { ...(opcode === "sub" ? difference : sum)(before, added), signed, unsigned };
      }
      return undefined;
    };
    const result = inside();
    return result && evolution.leave(result, value.parent, scope);
  }

  /** Behind a test `j == 0`, LLVM turns `j + 1` into 1. This gives the increment back, for the edge that carries it. */
  private foldedIncrement(next: IntegerConstant, phi: Phi, from: Block, to: Block): Symbolic | undefined {
    const { uses, dominators } = this.modelling.region.facts;
    for (const test of uses.usersOf(phi)) {
      const [, known] = test.operands;
      if (test.opcode !== "icmp" || !["eq", "ne"].includes(test.predicate)) continue;
      if (known.kind !== "integer" || known.type !== next.type) continue;
      const leadsHere = ({ opcode, parent, blocks }: Instruction): boolean => {
        if (opcode !== "br" || blocks[0] === blocks[1]) return false;
        const ifEqual = blocks[test.predicate === "eq" ? 0 : 1];
        return (parent === from && ifEqual === to) || dominators.edgeDominates(parent, ifEqual, from);
      };
      if (!uses.usersOf(test).some(leadsHere)) continue;
      return { ...constant(next.value - known.value), unsigned: 0n <= known.value && known.value <= next.value };
    }
    return undefined;
  }

  private nextOf(phi: Phi, loop: Loop): Value | undefined {
    const values = new Set(loop.latches.map((latch: Block) => incomingValue(phi, latch)));
    return values.size === 1 ? [...values][0] : undefined;
  }

  /** Phis that pass their values round, as swapped buffers do, or one that toggles, as in `k = 1 - k`. */
  private rotation(phi: Phi, loop: Loop, start: Symbolic, elapsed: Symbolic): Symbolic | undefined {
    const count = elapsed.pieces.length === 1 ? elapsed.pieces[0].value.asAffine : undefined;
    if (!count) return undefined;
    const values = [start];
    const toggled = this.toggled(phi, loop, start);
    if (toggled) values.push(toggled);
    for (let next = this.nextOf(phi, loop); !toggled && next !== phi; next = this.nextOf(next, loop)) {
      if (next?.kind !== "instruction" || next.opcode !== "phi" || next.parent !== loop.header) return undefined;
      const value = values.length < longestRotation ? this.startOf(next, loop) : undefined;
      if (!value) return undefined;
      values.push(value);
    }
    const [even, odd] = values.map(asConstant);
    if (values.length === 2 && even !== undefined && odd !== undefined) {
      const value = Polynomial.from(
        count
          .mod(2)
          .times(odd - even)
          .plus(even),
      );
      return { ...whole(value), signed: values.every(({ signed }) => signed) };
    }
    const turn = (k: number): IntegerSet => IntegerSet.of(Polyhedron.of([equal(count.mod(values.length), k)]));
    return byCases(values.map((value, k) => ({ where: turn(k), value })));
  }

  /** The second value of a phi whose update is its own inverse. */
  private toggled(phi: Phi, loop: Loop, start: Symbolic): Symbolic | undefined {
    const next = this.nextOf(phi, loop);
    if (next?.kind !== "instruction") return undefined;
    const [a, b] = next.operands;
    const first = asConstant(start);
    if (first === undefined || phi.type.kind !== "integer") return undefined;
    if (next.opcode === "xor" && a === phi && b.kind === "integer") return constant(first ^ b.value);
    const isMirror = next.opcode === "sub" && b === phi && a.kind === "integer";
    return isMirror ? constant(BigInt.asIntN(phi.type.bits, a.value - first)) : undefined;
  }

  /** A phi that holds what another value was one iteration ago. */
  private delayed(phi: Phi, loop: Loop, start: Symbolic, elapsed: Symbolic): Symbolic | undefined {
    const { region, evolution } = this.modelling;
    const count = elapsed.pieces.length === 1 ? elapsed.pieces[0].value.asAffine : undefined;
    const next = this.nextOf(phi, loop);
    const current = count && next && evolution.at(next, loop);
    if (!count || !current) return undefined;
    const counter = region.counterOf(loop);
    const previous = substitute(current, new Map([[counter, Affine.variable(counter).minus(1)]]));
    if (this.startsWithRow(phi, loop, previous, count)) return previous;
    return byCases([
      { where: IntegerSet.of(Polyhedron.of([atLeast(count, 1)])), value: previous },
      { where: IntegerSet.of(Polyhedron.of([atMost(count, 0)])), value: start },
    ]);
  }

  /**
   * LLVM keeps `rows[i + 1]` to be the next iteration's `rows[i]`, and loads the first one ahead of the region. Taken as
   * an array of its own, that row would always overlap the others.
   */
  private startsWithRow(phi: Phi, loop: Loop, row: Symbolic, count: Affine): boolean {
    const { region, evolution } = this.modelling;
    const [first, ...others] = phi.operands.filter((_, edge) => !loop.contains(phi.blocks[edge]));
    const load = others.length === 0 ? sinceLastWrite(region).find((earlier) => earlier === first) : undefined;
    const address = load && evolution.at(load.operands[0], loop);
    if (address?.pieces.length !== 1 || address.needs.length > 0 || row.pieces.length !== 1) return false;
    const [{ base }, { base: table, value: offset }] = [row.pieces[0], address.pieces[0]];
    if (base?.kind !== "row" || table?.kind !== "fixed" || base.table.key !== table.key) return false;
    const gap = base.offset.minus(offset).asAffine;
    const isWholeRow = row.pieces[0].value.asConstant === 0n;
    return isWholeRow && gap !== undefined && Polyhedron.of([equal(count, 0)]).implies(equal(gap, 0));
  }

  /**
   * In a loop around the region, a counter that runs beside an earlier one with a unit step is a function of that one.
   * LLVM gives `k + 1` a phi of its own, and as an unrelated parameter it would hide that rows differ from row k.
   */
  private companion(phi: Phi, loop: Loop): Symbolic | undefined {
    const { evolution } = this.modelling;
    const own = this.constantRecurrence(phi, loop);
    if (!own) return undefined;
    const candidates = phisOf(loop.header).flatMap((other) => {
      const found = other.type === phi.type ? this.constantRecurrence(other, loop) : undefined;
      return found?.step === 1n || found?.step === -1n ? [{ other, ...found }] : [];
    });
    const leader = candidates.find(({ start }) => start.kind === "integer" && start.value === 0n) ?? candidates[0];
    if (!leader || leader.other === phi) return undefined;
    const [start, origin, current] = [own.start, leader.start, leader.other].map((v) => evolution.at(v, undefined));
    if (!start || !origin || !current) return undefined;
    const signed = own.isExact && leader.isExact && start.signed && origin.signed && current.signed;
    return { ...sum(start, product(difference(current, origin), constant(own.step * leader.step))), signed };
  }

  private constantRecurrence(phi: Phi, loop: Loop): { start: Value; step: bigint; isExact: boolean } | undefined {
    const start = loop.entering.length === 1 ? incomingValue(phi, loop.entering[0]) : undefined;
    const next = this.nextOf(phi, loop);
    // Partial redundancy elimination may put a copy of the increment on each path.
    const isJoin = next?.kind === "instruction" && next.opcode === "phi" && !this.modelling.region.facts.isBasic;
    const sums = (isJoin ? next.operands : [next]).map((sum) => {
      if (sum?.kind !== "instruction" || sum.opcode !== "add" || sum.operands[0] !== phi) return undefined;
      const [, step] = sum.operands;
      return step.kind === "integer" ? { step: step.value, isExact: sum.flags.has("nsw") } : undefined;
    });
    const step = sums[0]?.step;
    if (!start || step === undefined || sums.some((sum) => sum?.step !== step)) return undefined;
    if (isJoin && this.modelling.region.facts.loops.loopAt(next.parent)) return undefined;
    return { start, step, isExact: sums.every((sum) => sum?.isExact) };
  }
}

function recurrence(start: Symbolic, step: Symbolic, elapsed: Symbolic): Symbolic {
  return {
    ...sum(start, product(step, elapsed)),
    signed: start.signed && step.signed,
    unsigned: start.unsigned && step.unsigned,
  };
}
