/** Truth values and branches as sets of counters and parameters. */
import {
  type Block,
  type Instruction,
  type IntegerCompare,
  type IntegerPredicate,
  incomingValue,
  type Loop,
  type Phi,
  terminatorOf,
  type Value,
} from "@hedron/ir";
import { Affine, atLeast, equal, IntegerSet, Polyhedron, spend } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import type { Conditions, Modelling } from "../modelling.ts";
import { isNull } from "../regions/buffers.ts";
import { negated } from "./arithmetic.ts";
import { allNeeds, type Condition, constant, restrictNeeds, type Symbolic } from "./symbolic.ts";

const always: Condition = { holds: IntegerSet.universe, needs: [] };
const never: Condition = { holds: IntegerSet.empty, needs: [] };

const mostPieces = 12;

export class ConditionAnalysis implements Conditions {
  constructor(private readonly modelling: Modelling) {}

  ofEdge(from: Block, to: Block): Condition | undefined {
    const branch = terminatorOf(from);
    if (branch.blocks.every((target) => target === to)) return always;
    if (branch.opcode === "switch") return this.ofCase(branch, to);
    const condition = branch.opcode === "br" ? this.ofBranch(branch.operands[0], from) : undefined;
    return condition && (branch.blocks[0] === to ? condition : negated(condition));
  }

  /** A fixed condition that would split everything under it many times becomes a parameter of its own. */
  private ofBranch(test: Value, from: Block): Condition | undefined {
    const exact = this.of(test, from);
    return (exact && this.fixedCases(exact, from) > 3 ? this.asParameter(test) : undefined) ?? exact;
  }

  /** Into how many cases a condition without counters, or else its negation, splits the region's own code. */
  private fixedCases({ holds }: Condition, user: Block): number {
    const { region, premises } = this.modelling;
    if ((user !== region.head && !region.contains(user)) || holds.variables().some(isCounter)) return 1;
    return Math.max(...[holds, holds.complement()].map((side) => side.intersect(premises.known).pieces.length));
  }

  private asParameter(test: Value): Condition | undefined {
    const { invariants, parameters } = this.modelling;
    const invariant = invariants.of(test);
    if (!invariant || !parameters.of(invariant)) return undefined;
    const flag = Affine.variable(invariants.nameOf(invariant));
    return { holds: IntegerSet.of(Polyhedron.of([atLeast(flag, 1)])), needs: [] };
  }

  private ofCase(branch: Instruction, to: Block): Condition | undefined {
    const isDefault = branch.blocks[0] === to;
    let matches = never;
    for (const [index, label] of branch.operands.entries()) {
      if (index === 0 || (branch.blocks[index] === to) === isDefault) continue;
      const match = this.compare("eq", branch.operands[0], label, branch.parent);
      if (!match) return undefined;
      matches = { holds: matches.holds.union(match.holds), needs: allNeeds(matches, match) };
    }
    return isDefault ? negated(matches) : matches;
  }

  of(value: Value, user: Block): Condition | undefined {
    if (value.kind === "integer") return value.value === 0n ? never : always;
    spend(4);
    const { region } = this.modelling;
    const derived = value.kind === "instruction" && !region.isSealed(value) ? this.derive(value, user) : undefined;
    if (!derived || derived.holds.pieces.length > mostPieces) return this.asParameter(value);
    // `mode != 0` would give each statement under it a copy for negative modes and one for positive.
    const splitsMode = region.facts.modes.decideAlone(value) && this.fixedCases(derived, user) > 1;
    return (splitsMode ? this.asParameter(value) : undefined) ?? derived;
  }

  private derive(instruction: Instruction, user: Block): Condition | undefined {
    const { opcode, operands } = instruction;
    if (opcode === "icmp") return this.ofComparison(instruction, user);
    if (opcode === "freeze") return this.of(operands[0], user);
    if (opcode === "trunc") return this.isOdd(operands[0], user);
    if (opcode === "phi") return this.ofPhi(instruction, user);
    if (!["and", "or", "xor", "select"].includes(opcode)) return undefined;
    const parts: Condition[] = [];
    for (const operand of operands) {
      const part = this.of(operand, user);
      if (!part) return undefined;
      parts.push(part);
    }
    const [a, b, c] = parts;
    if (opcode === "select") return choice(a, b, c);
    if (opcode === "xor") return choice(a, negated(b), b);
    return opcode === "and" ? choice(a, b, never) : choice(a, always, b);
  }

  private ofComparison(comparison: IntegerCompare, user: Block): Condition | undefined {
    const { predicate, flags, operands } = comparison;
    // Operands of the same sign compare alike as signed and as unsigned.
    const isSigned = flags.has("samesign") && predicate[0] === "u";
    return this.compare(isSigned ? signedForm(predicate) : predicate, operands[0], operands[1], user);
  }

  private compare(predicate: IntegerPredicate, a: Value, b: Value, user: Block): Condition | undefined {
    const { region, evolution } = this.modelling;
    const scope = region.loopOf(user);
    const arithmetic = evolution.arithmetic(region.facts.layout.bitsOf(a.type), user);
    const isBuffer = region.facts.buffers.allocations.has(a) && region.definition(a) !== undefined;
    if (isBuffer && isNull(b) && (predicate === "eq" || predicate === "ne")) return predicate === "eq" ? never : always;
    if (a.type.kind === "pointer") {
      // No object straddles the middle or the end of the address space.
      const gap = evolution.pointerGap(a, b, scope);
      return gap && arithmetic.compare(signedForm(predicate), gap, constant(0n));
    }
    const left = evolution.at(a, scope);
    const right = left && evolution.at(b, scope);
    return left && right && arithmetic.compare(predicate, left, right);
  }

  private isOdd(value: Value, user: Block): Condition | undefined {
    const { region, evolution, invariants } = this.modelling;
    return invariants.of(value) ? undefined : oddOf(evolution.at(value, region.loopOf(user)));
  }

  /**
   * A truth value that each iteration negates, which is what LLVM may make of `(j + colour) % 2`, or one that is
   * constant after the first iteration, which may end a loop of two.
   */
  private ofToggle(phi: Phi, loop: Loop): Condition | undefined {
    const { inductions } = this.modelling;
    if (loop.entering.length !== 1 || !loop.latch) return undefined;
    const [start, next] = [loop.entering[0], loop.latch].map((from) => incomingValue(phi, from));
    if (start && next?.kind === "integer" && !this.modelling.region.facts.isBasic) {
      const [first, elapsed] = [this.of(start, loop.entering[0]), inductions.elapsed(loop)];
      const isFirst =
        elapsed && this.modelling.evolution.arithmetic(64, phi.parent).relate(elapsed, constant(0n), "le");
      return first && isFirst && choice(isFirst, first, next.value === 0n ? never : always);
    }
    if (!start || next?.kind !== "instruction" || !["xor", "add", "sub"].includes(next.opcode)) return undefined;
    const [before, change] = next.operands;
    if (before !== phi || change.kind !== "integer" || change.value === 0n) return undefined;
    const first = this.of(start, loop.entering[0]);
    const isFlipped = first && oddOf(inductions.elapsed(loop));
    return isFlipped && choice(isFlipped, negated(first), first);
  }

  /** A phi that joins affine branches, as `&&` leaves behind. */
  private ofPhi(phi: Phi, user: Block): Condition | undefined {
    const { region, control, evolution } = this.modelling;
    if (!region.contains(phi.parent)) return undefined;
    if (region.loopsLeft(phi.parent, region.loopOf(user)).length > 0) return undefined;
    const loop = region.facts.loops.loopAt(phi.parent);
    if (loop) return this.ofToggle(phi, loop);
    if (!control.hasVisited(phi.parent)) return evolution.tooEarly();
    const edges = control.edgesInto(phi.parent);
    if (!control.areDisjoint(edges)) return undefined;
    let result = never;
    for (const { from, domain } of edges) {
      const part = this.of(phi.operands[phi.blocks.indexOf(from)], phi.parent);
      if (!part) return undefined;
      const needs = [...result.needs, ...restrictNeeds(part.needs, domain)];
      result = { holds: result.holds.union(domain.intersect(part.holds)), needs };
    }
    return result;
  }
}

/** Where the number is odd. */
function oddOf(number: Symbolic | undefined): Condition | undefined {
  const parts = number?.pieces.map(({ where, value }) => value.asAffine && where.and(equal(value.asAffine.mod(2), 1)));
  if (!number || !parts?.every((part) => part !== undefined)) return undefined;
  return { holds: IntegerSet.of(...parts), needs: number.needs };
}

function signedForm(predicate: IntegerPredicate): IntegerPredicate {
  const forms: Partial<Record<IntegerPredicate, IntegerPredicate>> = { ult: "slt", ule: "sle", ugt: "sgt", uge: "sge" };
  return forms[predicate] ?? predicate;
}

/** `test ? ifTrue : ifFalse`. An arm's needs count only where it is chosen. */
function choice(test: Condition, ifTrue: Condition, ifFalse: Condition): Condition {
  const otherwise = test.holds.complement();
  const holds = test.holds.intersect(ifTrue.holds).union(otherwise.intersect(ifFalse.holds));
  const needs = [...test.needs, ...restrictNeeds(ifTrue.needs, test.holds), ...restrictNeeds(ifFalse.needs, otherwise)];
  return { holds: holds.pieces.length > 1 ? holds.coalesce() : holds, needs };
}
