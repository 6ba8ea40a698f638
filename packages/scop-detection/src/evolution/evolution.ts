/** Scalar evolution: each integer and pointer as a function of the counters around it and of the parameters. */
import { type Block, type Instruction, i1, type Load, type Loop, type Value } from "@hedron/ir";
import { atLeast, atMost, type Constraint, IntegerSet, spend } from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import { intrinsicName, isAddressCast, isZeroExtension } from "../idioms.ts";
import { addressStep } from "../memory/pointers.ts";
import type { Evolution, Modelling } from "../modelling.ts";
import { Arithmetic, type Signedness } from "./arithmetic.ts";
import { inElements, isScaledStride } from "./byte-strides.ts";
import { Polynomial } from "./polynomial.ts";
import {
  allNeeds,
  asConstant,
  type Base,
  baseIdentity,
  byCases,
  type Choice,
  constant,
  difference,
  mapValues,
  mentions,
  type Need,
  overlaps,
  type Piece,
  product,
  type Symbolic,
  substitute,
  sum,
  whole,
} from "./symbolic.ts";

const mostPieces = 8;
const mostTerms = 48;
const highestDegree = 6;

/** Operations whose invariant results are parameters of their own, which keeps floors and cases out of the sets. */
const opaqueWhenInvariant = new Set(["udiv", "sdiv", "urem", "srem", "lshr", "ashr", "and"]);

export class EvolutionAnalysis implements Evolution {
  private readonly known = new Map<Value, Symbolic | undefined>();
  private readonly open = new Set<Value>();
  /** Counts the questions that came too early, or that led back to themselves. Such failures are not final. */
  private premature = 0;
  private cyclic = 0;

  private openChoice: Instruction | undefined;

  constructor(
    private readonly modelling: Modelling,
    /** Set in an analysis that only evaluates what depends on these choices. */
    private readonly choices?: readonly Choice[],
  ) {}

  supposing(choices: readonly Choice[], value: Value, scope: Loop | undefined): ReturnType<Evolution["supposing"]> {
    const analysis = new EvolutionAnalysis(this.modelling, choices);
    return { value: analysis.at(value, scope), open: analysis.openChoice };
  }

  at(value: Value, scope: Loop | undefined): Symbolic | undefined {
    const regardless = this.choices && this.modelling.evolution.at(value, scope);
    if (regardless) return regardless;
    const inside = this.of(value);
    return inside && value.kind === "instruction" ? this.leave(inside, value.parent, scope) : inside;
  }

  leave(inside: Symbolic, from: Block, scope: Loop | undefined): Symbolic | undefined {
    const { region, control, premises } = this.modelling;
    let result = inside;
    for (const loop of region.loopsLeft(from, scope)) {
      const counter = region.counterOf(loop);
      if (!mentions(result, counter) && result.needs.length === 0 && !result.pieces.some(isRow)) continue;
      const range = control.rangeOf(loop);
      if (!range && !mentions(result, counter) && !result.pieces.some(isRow) && result.needs.every(isFixed)) continue;
      if (!range) return this.tooEarly();
      const cases = range.last.map(({ where, value }) => ({
        where: IntegerSet.of(where),
        value: substitute(result, new Map([[counter, value]])),
      }));
      result = premises.prune(byCases(cases), range.entry);
    }
    return result;
  }

  reconsider(): void {
    this.known.clear();
  }

  tooEarly(): undefined {
    this.premature++;
    return undefined;
  }

  arithmetic(bits: number, block: Block): Arithmetic {
    const { premises, parameters, control } = this.modelling;
    return new Arithmetic(premises, parameters, bits, control.around(block));
  }

  private of(value: Value): Symbolic | undefined {
    if (this.known.has(value)) return this.known.get(value);
    if (this.open.has(value)) {
      this.cyclic++;
      return undefined;
    }
    spend(1);
    const [premature, cyclic] = [this.premature, this.cyclic];
    this.open.add(value);
    const result = this.evaluate(value);
    this.open.delete(value);
    const isFinal = premature === this.premature && (cyclic === this.cyclic || this.open.size === 0);
    if (result || isFinal) this.known.set(value, result);
    return result;
  }

  private evaluate(value: Value): Symbolic | undefined {
    const { type } = value;
    if (type.kind !== "pointer" && (type.kind !== "integer" || type.bits === 1 || type.bits > 64)) return undefined;
    if (value.kind === "integer") return constant(value.value);
    const { region, invariants, parameters, control, premises } = this.modelling;
    const named = this.namedRow(value) ?? this.buffer(value);
    if (named) return named;
    const derived = region.isSealed(value) ? undefined : this.derive(value);
    const found =
      derived && value.kind === "instruction" ? premises.prune(derived, control.around(value.parent)) : derived;
    const isPlain = found?.pieces.length === 1 && isSmall(found);
    const isNarrow = type.kind === "integer" && type.bits < 32;
    if (isPlain && !isNarrow) return found;
    const invariant = invariants.of(value);
    if (!invariant) {
      if (value.kind === "instruction" && value.opcode === "load" && region.definition(value)) return this.row(value);
      return found && isSmall(found) ? found : undefined;
    }
    if (type.kind === "pointer")
      return whole(Polynomial.zero, { kind: "fixed", key: `${invariant.id}`, pointer: invariant });
    const parameter = parameters.of(invariant);
    if (parameter && value.kind === "instruction" && !region.isSealed(value))
      premises.deduce(this.factsAbout(value, parameter));
    return parameter;
  }

  private derive(value: Value): Symbolic | undefined {
    const { region, inductions, invariants } = this.modelling;
    const scope = value.kind === "instruction" ? region.loopOf(value.parent) : undefined;
    const step = addressStep(value, region.facts.layout);
    if (step) {
      const pointer = this.at(step.pointer, scope);
      const bytes = pointer && this.bytesOf(value, scope);
      return pointer && bytes && sum(pointer, bytes);
    }
    if (value.kind !== "instruction") return undefined;
    if (this.choices && this.isChoiceByData(value)) return this.chosen(value, this.choices, scope);
    if (value.opcode === "phi") return inductions.valueOf(value);
    const isPointerCast = value.opcode === "bitcast" && value.type.kind === "pointer";
    if (value.opcode === "freeze" || isPointerCast) return this.at(value.operands[0], scope);
    if (value.opcode === "select") return this.select(value, scope);
    if (value.type.kind !== "integer") return undefined;
    const isOpaque =
      opaqueWhenInvariant.has(value.opcode) &&
      !value.flags.has("exact") &&
      !isZeroExtension(value) &&
      !isScaledStride(value);
    if (isOpaque && invariants.of(value)) return undefined;
    const arithmetic = this.arithmetic(value.type.bits, value.parent);
    if (value.opcode === "call") return this.intrinsic(value, scope, arithmetic);
    if (["sext", "zext", "trunc"].includes(value.opcode)) return this.cast(value, scope, arithmetic);
    if (value.operands.length !== 2 || value.opcode === "opaque") return undefined;
    const [a, b] = value.operands;
    if (
      value.opcode === "sub" &&
      !region.isSealed(a) &&
      !region.isSealed(b) &&
      a.kind === "instruction" &&
      b.kind === "instruction"
    ) {
      if (isAddressCast(a) && isAddressCast(b)) return this.pointerGap(a.operands[0], b.operands[0], scope);
    }
    const left = this.at(a, scope);
    const right = left && this.at(b, scope);
    const result = left && right && this.binary(value, left, right, arithmetic);
    const hasFloors = result?.pieces.some(({ value }) => value.asAffine?.hasFloors);
    return hasFloors && invariants.of(value) ? undefined : result;
  }

  bytesOf(address: Value, scope: Loop | undefined): Symbolic | undefined {
    const { region } = this.modelling;
    const step = addressStep(address, region.facts.layout);
    let total = constant(step?.bytes ?? 0n);
    for (const { index, scale } of step?.indices ?? []) {
      const bits = region.facts.layout.bitsOf(index.type);
      const block = address.kind === "instruction" ? address.parent : region.head;
      const raw = this.at(index, scope);
      const number = raw && bits < 64 ? this.arithmetic(bits, block).read(raw, "signed") : raw;
      if (!number) return undefined;
      total = sum(total, product(number, constant(scale)));
    }
    return mapValues(total, (value) => value.mapCoefficients((coefficient) => BigInt.asIntN(64, coefficient)));
  }

  pointerGap(a: Value, b: Value, scope: Loop | undefined): Symbolic | undefined {
    if (a.kind === "constant" || b.kind === "constant") return undefined;
    const { parameters } = this.modelling;
    if (a.kind === "instruction" && a.opcode === "load" && b.kind === "instruction" && b.opcode === "load") {
      const length = parameters.rowDistance(a, b);
      if (length) return whole(length);
    }
    const [to, from] = [this.at(a, scope), this.at(b, scope)];
    if (!to || !from) return undefined;
    const pieces: Piece[] = [];
    for (const { where, left, right } of overlaps(to, from)) {
      const apart = this.baseGap(left.base, right.base);
      if (!apart) return undefined;
      pieces.push({ where, value: left.value.minus(right.value).plus(apart) });
    }
    return { pieces, needs: allNeeds(to, from), signed: false, unsigned: false };
  }

  private baseGap(a: Base | undefined, b: Base | undefined): Polynomial | undefined {
    const { parameters } = this.modelling;
    if (baseIdentity(a) === baseIdentity(b)) return Polynomial.zero;
    if (a?.kind === "fixed" && b?.kind === "fixed") return parameters.distance(a.pointer, b.pointer);
    if (a?.kind !== "row" || b?.kind !== "row" || a.offset.minus(b.offset).degree > 0) return undefined;
    return parameters.rowDistance(a.load, b.load);
  }

  private isChoiceByData({ opcode, operands: [first], parent }: Instruction): boolean {
    const { region, conditions } = this.modelling;
    if (!region.contains(parent)) return false;
    if (opcode === "phi") return !region.facts.loops.loopAt(parent);
    return /^(select|[sz]ext)$/.test(opcode) && first.type === i1 && !conditions.of(first, parent);
  }

  /** Selects with one condition, and the phis of one block, go the same way. */
  private chosen(value: Instruction, choices: readonly Choice[], scope: Loop | undefined): Symbolic | undefined {
    const deciderOf = ({ opcode, parent, operands }: Instruction): Block | Value =>
      opcode === "phi" ? parent : operands[0];
    const choice = choices.find(({ chooser }) => deciderOf(chooser) === deciderOf(value));
    if (!choice) {
      this.openChoice ??= value;
      return undefined;
    }
    const { chooser, operand } = choice;
    if (value.opcode === "select") return this.at(value.operands[operand], scope);
    if (value.opcode === "phi") return this.at(value.operands[value.blocks.indexOf(chooser.blocks[operand])], scope);
    return constant(operand === 2 ? 0n : value.opcode === "zext" ? 1n : -1n);
  }

  private buffer(value: Value): Symbolic | undefined {
    const { region, invariants } = this.modelling;
    const allocation = region.facts.buffers.allocations.has(value) ? region.definition(value) : undefined;
    const pointer = allocation && invariants.buffer(allocation);
    return pointer && whole(Polynomial.zero, { kind: "fixed", key: `${pointer.id}`, pointer });
  }

  private namedRow(value: Value): Symbolic | undefined {
    const { presumed, invariants } = this.modelling;
    const isNamed = value.kind === "instruction" && value.opcode === "load" && presumed.rows.has(value);
    return isNamed && invariants.confirmUnchanged(value) ? this.row(value) : undefined;
  }

  /** A pointer that is read from a table at an affine place is the base of a row. */
  private row(load: Load): Symbolic | undefined {
    if (load.type.kind !== "pointer") return undefined;
    const address = this.at(load.operands[0], this.modelling.region.loopOf(load.parent));
    if (!address) return undefined;
    const pieces: Piece[] = [];
    for (const { where, value: offset, base: table } of address.pieces) {
      if (!table || !offset.isLinearInCounters) return undefined;
      pieces.push({ where, value: Polynomial.zero, base: { kind: "row", key: `*${table.key}`, load, table, offset } });
    }
    return { ...address, pieces };
  }

  private select(select: Instruction, scope: Loop | undefined): Symbolic | undefined {
    const { region, conditions } = this.modelling;
    const ifTrue = this.at(select.operands[1], scope);
    const ifFalse = ifTrue && this.at(select.operands[2], scope);
    const condition = ifFalse && conditions.of(select.operands[0], select.parent);
    if (!ifTrue || !ifFalse || !condition) return undefined;
    return this.arithmetic(region.facts.layout.bitsOf(select.type), select.parent).choose(condition, ifTrue, ifFalse);
  }

  private cast(cast: Instruction, scope: Loop | undefined, wide: Arithmetic): Symbolic | undefined {
    const { region, conditions, invariants, inductions } = this.modelling;
    const [source] = cast.operands;
    const bits = region.facts.layout.bitsOf(source.type);
    if (bits === 1) {
      const condition = conditions.of(source, cast.parent);
      return condition && wide.choose(condition, constant(cast.opcode === "zext" ? 1n : -1n), constant(0n));
    }
    const narrow = cast.opcode === "trunc" ? inductions.beforeWidening(source, wide.bits, scope) : undefined;
    if (narrow) return wide.reduced(narrow);
    const operand = this.at(source, scope);
    if (!operand) return undefined;
    if (cast.opcode === "trunc") {
      const signed = cast.flags.has("nsw") && operand.signed;
      const unsigned = cast.flags.has("nuw") && (operand.unsigned || operand.signed);
      return signed || unsigned ? { ...operand, signed, unsigned } : wide.reduced(operand);
    }
    const isEither = cast.flags.has("nneg") && (operand.signed || operand.unsigned);
    if (isEither) return { ...operand, signed: true, unsigned: true };
    const as = cast.opcode === "zext" ? "unsigned" : "signed";
    if (bits < 32 && !operand[as] && invariants.of(cast)) return undefined;
    const number = this.arithmetic(bits, cast.parent).read(operand, as);
    return number && { ...number, signed: true };
  }

  private binary(origin: Instruction, a: Symbolic, b: Symbolic, arithmetic: Arithmetic): Symbolic | undefined {
    const { opcode, flags } = origin;
    // Without overflow, an operation on exact numbers gives an exact number.
    const ring = (result: Symbolic, other = b): Symbolic => {
      const signed = (flags.has("nsw") || flags.has("disjoint")) && a.signed && other.signed;
      const unsigned = (flags.has("nuw") || flags.has("disjoint")) && a.unsigned && other.unsigned;
      return signed || unsigned ? { ...result, signed, unsigned } : arithmetic.reduced(result);
    };
    if (opcode === "add" || (opcode === "or" && flags.has("disjoint"))) return ring(sum(a, b));
    if (opcode === "sub") return ring(difference(a, b));
    if (opcode === "mul") return ring(product(a, b));
    const fixed = origin.operands[1].kind === "integer" ? asConstant(b) : undefined;
    if (fixed === undefined)
      return opcode === "srem" || opcode === "urem" ? arithmetic.periodic(opcode, a, b) : undefined;
    if (opcode === "and") return arithmetic.masked(a, fixed);
    if (opcode === "or") {
      const common = arithmetic.masked(a, fixed);
      return common && difference(sum(a, b), common);
    }
    if (opcode === "xor") {
      if (fixed === -1n) return { ...difference(b, a), signed: a.signed };
      const common = arithmetic.masked(a, fixed);
      return common && difference(sum(a, b), product(common, constant(2n)));
    }
    const isShift = ["shl", "lshr", "ashr"].includes(opcode);
    if (isShift ? fixed < 0n || fixed >= arithmetic.bits : fixed <= 0n) return undefined;
    const divisor = isShift ? 2n ** fixed : fixed;
    if (opcode === "shl") return ring(product(a, constant(divisor)), constant(divisor));
    const number = arithmetic.read(a, ["lshr", "udiv", "urem"].includes(opcode) ? "unsigned" : "signed");
    if (!number) return undefined;
    const truncates = (opcode === "sdiv" || opcode === "srem") && !flags.has("exact");
    const elements = isScaledStride(origin) ? inElements(this.modelling, number, divisor) : undefined;
    if (elements) return elements;
    const quotient = truncates ? arithmetic.truncatingDivide(number, divisor) : arithmetic.floorDivide(number, divisor);
    if (!quotient || !opcode.endsWith("rem")) return quotient;
    return { ...difference(number, product(quotient, constant(divisor))), signed: true, unsigned: opcode === "urem" };
  }

  private intrinsic(call: Instruction, scope: Loop | undefined, arithmetic: Arithmetic): Symbolic | undefined {
    const name = intrinsicName(call);
    if (!/^([su]m(in|ax)|abs|usub\.sat)$/.test(name)) return undefined;
    const a = this.at(call.operands[0], scope);
    if (!a) return undefined;
    if (name === "abs") {
      const number = arithmetic.read(a, "signed");
      const isNegative = number && arithmetic.relate(number, constant(0n), "lt");
      if (!number || !isNegative) return undefined;
      const signed = call.operands[1].kind === "integer" && call.operands[1].value === 1n;
      return { ...arithmetic.choose(isNegative, difference(constant(0n), number), number), signed, unsigned: true };
    }
    const b = this.at(call.operands[1], scope);
    if (!b) return undefined;
    const as: Signedness = name[0] === "s" ? "signed" : "unsigned";
    const extreme = arithmetic.extreme(name.endsWith("min") ? "min" : "max", as, a, b);
    if (name !== "usub.sat") return extreme;
    const subtrahend = arithmetic.read(b, "unsigned");
    return extreme && subtrahend && { ...difference(extreme, subtrahend), unsigned: true };
  }

  /** How the parameter for an invariant minimum, maximum or quotient relates to its operands. */
  private factsAbout(origin: Instruction, parameter: Symbolic): Constraint[] {
    const { premises } = this.modelling;
    const result = parameter.pieces[0].value.asAffine;
    const name = origin.opcode === "call" ? intrinsicName(origin) : origin.opcode;
    if (!result || !parameter.signed || !/^(sm(in|ax)|[al]shr|[su]div)$/.test(name)) return [];
    const [a, b] = origin.operands.slice(0, 2).map((operand) => {
      const value = this.at(operand, undefined);
      return value?.signed && value.needs.length === 0 && value.pieces.length === 1
        ? value.pieces[0].value.asAffine
        : undefined;
    });
    if (name === "smin" || name === "smax") {
      return [a, b].flatMap((bound) => (bound ? (name === "smax" ? atLeast : atMost)(result, bound) : []));
    }
    if (!a || !b?.isConstant || b.constant <= 0n || b.constant > 16n) return [];
    if (name !== "ashr" && !premises.known.implies(atLeast(a, 0))) return [];
    const divisor = name.endsWith("shr") ? 2n ** b.constant : b.constant;
    return [atMost(result.times(divisor), a), atMost(a, result.times(divisor).plus(divisor - 1n))];
  }
}

function isFixed({ where, value }: Need): boolean {
  return !value.varies && !where.variables().some(isCounter);
}

function isRow({ base }: Piece): boolean {
  return base?.kind === "row";
}

function isSmall({ pieces }: Symbolic): boolean {
  return (
    pieces.length <= mostPieces &&
    pieces.every(({ value }) => value.terms.length <= mostTerms && value.degree <= highestDegree)
  );
}
