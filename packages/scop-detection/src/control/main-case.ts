/**
 * Assumes that the region's loops are entered. LLVM copies a nest for each size that may be zero; under this
 * assumption those copies are dead, and such sizes take the original code.
 *
 * The bounds are read roughly, without guards or wrapping. That is safe, because the result is tested at run time.
 */
import { type Instruction, incomingValue, type Loop, type Phi, terminatorOf, type Value } from "@hedron/ir";
import { Affine, atLeast, type Constraint, Polyhedron } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import { Polynomial } from "../evolution/polynomial.ts";
import { intrinsicName, isAddressCast, isZeroExtension } from "../idioms.ts";
import { addressStep } from "../memory/pointers.ts";
import type { Modelling } from "../modelling.ts";

/** A size is assumed to be at least this much on the word of a single loop, and no more. */
const largestMinimumSize = 8n;

export function assumeMainCase(modelling: Modelling): void {
  const { region, premises } = modelling;
  const survey = new Survey(modelling);
  const entered: { depth: number; values: Polyhedron }[] = [];
  const visit = (loop: Loop, outer: Polyhedron): void => {
    const range = outer.and(...survey.boundsOf(loop));
    if (loop.children.length === 0) {
      entered.push({ depth: loop.depth, values: range.shadow(range.variables().filter(isCounter)) });
    }
    for (const inner of loop.children) visit(inner, range);
  };
  for (const nest of region.nests) visit(nest, Polyhedron.universe);

  const possible = entered.filter(({ values }) => !premises.isEmpty(values));
  const depth = Math.max(...possible.map((loop) => loop.depth));
  const deepest = possible.filter((loop) => loop.depth === depth);
  // Other conditions, such as m > n for a loop over padding, commonly fail unless the main work needs them too.
  const isSafe = (constraint: Constraint): boolean =>
    isMinimumSize(constraint) || deepest.every(({ values }) => premises.proves(values, constraint));
  for (const { values } of possible) {
    for (const constraint of values.constraints) {
      if (constraint.expression.hasFloors || premises.known.implies(constraint) || !isSafe(constraint)) continue;
      if (!premises.known.and(constraint).isEmpty()) premises.assume(constraint, "the loops are entered");
    }
  }
}

function isMinimumSize({ kind, expression: { terms, constant } }: Constraint): boolean {
  return kind === "nonNegative" && terms.length === 1 && terms[0].coefficient > 0n && -constant <= largestMinimumSize;
}

/** Rough values, in which a loop's counter is the number of iterations so far. */
class Survey {
  private readonly values = new Map<Value, Polynomial | undefined>();

  constructor(private readonly modelling: Modelling) {}

  /** The counter's range as the source would have it: the test that ends the loop also guards its first iteration. */
  boundsOf(loop: Loop): Constraint[] {
    const counter = this.modelling.region.counterOf(loop);
    const started = atLeast(Affine.variable(counter), 0);
    const branch = loop.latch && terminatorOf(loop.latch);
    const test = branch?.operands[0];
    if (branch?.opcode !== "br" || test?.kind !== "instruction" || test.opcode !== "icmp") return [started];
    const gap = this.gap(test.operands[0], test.operands[1]);
    const slope = gap?.asAffine?.coefficient(counter) ?? 0n;
    if (!gap?.asAffine || slope === 0n) return [started];
    // `remaining` falls by `step` in each iteration, and the loop goes on while it is positive, or also at zero.
    const [remaining, step] = slope < 0n ? [gap.asAffine, -slope] : [gap.asAffine.negated(), slope];
    const holdsAtZero = test.predicate === "eq" || /^[su][lg]e$/.test(test.predicate);
    const continuesAtZero = holdsAtZero === (branch.blocks[0] === loop.header);
    const isEquality = test.predicate === "eq" || test.predicate === "ne";
    return [started, atLeast(isEquality ? remaining : remaining.plus(step), isEquality || continuesAtZero ? 0 : 1)];
  }

  private gap(a: Value, b: Value): Polynomial | undefined {
    if (a.type.kind !== "pointer") {
      const [left, right] = [this.of(a), this.of(b)];
      return left && right && left.minus(right);
    }
    const [left, right] = [this.walk(a), this.walk(b)];
    const apart = left && right && this.fixed(this.modelling.evolution.pointerGap(left.from, right.from, undefined));
    return left && right && apart?.plus(left.bytes).minus(right.bytes);
  }

  /** A pointer as an invariant one plus bytes. */
  private walk(pointer: Value): { from: Value; bytes: Polynomial } | undefined {
    const { region, invariants } = this.modelling;
    if (invariants.of(pointer)) return { from: pointer, bytes: Polynomial.zero };
    const step = addressStep(pointer, region.facts.layout);
    const phi = step?.pointer;
    if (!step || step.indices.length > 0 || phi?.kind !== "instruction" || phi.opcode !== "phi") return undefined;
    const loop = region.facts.loops.loopAt(phi.parent);
    const from = loop && phi.operands.includes(pointer) ? incomingValue(phi, loop.entering[0]) : undefined;
    if (!loop || !from || !invariants.of(from)) return undefined;
    return { from, bytes: Polynomial.from(Affine.variable(region.counterOf(loop)).plus(1).times(step.bytes)) };
  }

  private fixed(value: { pieces: readonly { value: Polynomial }[] } | undefined): Polynomial | undefined {
    return value?.pieces.length === 1 ? value.pieces[0].value : undefined;
  }

  private of(value: Value): Polynomial | undefined {
    if (!this.values.has(value)) {
      this.values.set(value, undefined);
      this.values.set(value, this.evaluate(value));
    }
    return this.values.get(value);
  }

  private evaluate(value: Value): Polynomial | undefined {
    const { region, invariants, evolution } = this.modelling;
    const derived = value.kind === "instruction" && !region.isSealed(value) ? this.derive(value) : undefined;
    if (derived && derived.degree <= 1) return derived;
    const instruction = value.kind === "instruction" ? value : undefined;
    // A remainder is often zero, and a minimum or maximum is better judged once the sizes are known.
    if (instruction && ["and", "urem", "srem", "select", "call"].includes(instruction.opcode)) return undefined;
    // Only the difference of two addresses is a size.
    if (instruction && isAddressCast(instruction)) return undefined;
    // The size of a row is an exact quotient, and fixed although the row is not.
    if (!invariants.of(value) && !instruction?.flags.has("exact")) return undefined;
    const size = this.fixed(evolution.at(value, instruction && region.loopOf(instruction.parent)));
    return size?.varies ? undefined : size;
  }

  private derive(instruction: Instruction): Polynomial | undefined {
    const { opcode, operands, flags } = instruction;
    if (opcode === "phi")
      return this.modelling.region.contains(instruction.parent) ? this.ofPhi(instruction) : undefined;
    const isClamp = /^[su]max$/.test(intrinsicName(instruction)) && operands[1].kind === "integer";
    if (["sext", "zext", "trunc", "freeze"].includes(opcode) || isClamp || isZeroExtension(instruction)) {
      return this.of(operands[0]);
    }
    if (!["add", "sub", "mul", "shl", "xor"].includes(opcode) && !flags.has("disjoint")) return undefined;
    const [a, b] = operands.map((operand) => this.of(operand));
    if (!a || !b) return undefined;
    const fixed = b.asConstant;
    if (opcode === "shl") return fixed !== undefined && fixed >= 0n && fixed < 16n ? a.scaled(2n ** fixed) : undefined;
    if (opcode === "xor") return fixed === -1n ? b.minus(a) : undefined;
    const result = opcode === "mul" ? a.times(b) : opcode === "sub" ? a.minus(b) : a.plus(b);
    return result.mapCoefficients((coefficient) => BigInt.asIntN(32, coefficient));
  }

  private ofPhi(phi: Phi): Polynomial | undefined {
    const { region } = this.modelling;
    const loop = region.facts.loops.loopAt(phi.parent);
    if (!loop) return phi.operands.map((operand) => this.of(operand)).find((value) => value && value.degree > 0);
    const start = this.of(phi.operands[phi.blocks.indexOf(loop.entering[0])]);
    let next = incomingValue(phi, loop.latches[0]);
    if (next?.kind === "instruction" && next.opcode === "phi" && next.parent !== loop.header)
      next = next.operands.find(({ kind }) => kind !== "integer");
    if (!start || next?.kind !== "instruction" || next.opcode !== "add" || next.operands[0] !== phi) return undefined;
    const step = next.operands[1];
    return step.kind === "integer"
      ? start.plus(Polynomial.variable(region.counterOf(loop)).scaled(step.value))
      : undefined;
  }
}
