/** The integer unknowns of a model: invariant values, their products, and distances between pointers. */
import { type Instruction, i1, i64, instructionsOf, integerType, type Load, type Value } from "@hedron/ir";
import { Affine, type Atom, abs, equal, Polyhedron, type Variable } from "@hedron/polyhedra";
import type { Expression, Parameter } from "@hedron/scop";
import { isAddressCast } from "../idioms.ts";
import { addressStep } from "../memory/pointers.ts";
import { comparison, integerLiteral, operation } from "../operations.ts";
import type { Region } from "../regions/region.ts";
import type { Invariant, Invariants } from "./invariants.ts";
import { Polynomial, varies } from "./polynomial.ts";
import type { Premises } from "./premises.ts";
import { constant, type Need, type Symbolic, whole } from "./symbolic.ts";

const largestProduct = 2n ** 62n;

export const usualValue = "a stride or step has its usual value";

export class Parameters {
  private readonly declared = new Map<Variable, Parameter>();
  private readonly products = new Set<Variable>();
  private readonly distances = new Map<string, Polynomial>();
  private readonly containers = new Map<Invariant, Affine[]>();
  private readonly usual = new Map<Invariant, bigint>();

  constructor(
    private readonly region: Region,
    private readonly invariants: Invariants,
    private readonly premises: Premises,
    usualValues: ReadonlyMap<Value, bigint>,
  ) {
    for (const [value, usual] of usualValues) {
      const invariant = invariants.of(value);
      if (invariant) this.usual.set(invariant, usual);
    }
    invariants.reconsider();
  }

  /** After the context has been learnt, which must hold without any test. */
  assumeUsualValues(): void {
    for (const [invariant, usual] of this.usual)
      if (this.of(invariant))
        this.premises.assume(equal(Affine.variable(this.invariants.nameOf(invariant)), usual), usualValue);
  }

  /**
   * The parameter of an integer. It is read as signed, so that one parameter serves both extensions of a size,
   * unless its type is so narrow that sizes do reach the sign bit.
   */
  of(invariant: Invariant): Symbolic | undefined {
    const { type, source } = invariant;
    if (type.kind !== "integer" || type.bits > 64) return undefined;
    const name = this.invariants.nameOf(invariant);
    const signed = type.bits >= 32 || (type.bits > 1 && source.kind === "host" && this.isSigned(source.value));
    if (!this.declared.has(name)) {
      const size = 2n ** BigInt(type.bits);
      this.declared.set(name, { name, input: name, signed });
      this.premises.declareRange(name, signed ? -size / 2n : 0n, (signed ? size / 2n : size) - 1n);
    }
    const [value, usual] = [Polynomial.variable(name), this.usual.get(invariant)];
    if (usual === undefined) return { ...whole(value), signed, unsigned: !signed };
    const need: Need = { where: Polyhedron.universe, value, least: usual, greatest: usual, reason: usualValue };
    return { ...constant(usual), needs: [need] };
  }

  private isSigned(value: Value): boolean {
    if (value.kind === "argument" && value.attributes.has("signext")) return true;
    return this.region.facts.uses.usersOf(value).some(({ opcode }) => opcode === "sext");
  }

  get(name: Variable): Parameter | undefined {
    return this.declared.get(name);
  }

  isProduct(name: Variable): boolean {
    return this.products.has(name);
  }

  /** Makes the polynomial affine by giving each product of parameters a parameter of its own. */
  linearize(value: Polynomial): Affine | undefined {
    if (value.degree <= 1) return value.asAffine;
    const isOpaque = (atom: Atom): boolean => atom.kind === "floor" || varies(atom);
    if (value.terms.some(({ factors }) => factors.length > 1 && factors.some(isOpaque))) return undefined;
    const terms = value.terms.map(({ coefficient, factors }) => {
      if (factors.length === 0) return Affine.constant(coefficient);
      return (factors.length === 1 ? Affine.ofAtom(factors[0]) : this.productOf(factors)).times(coefficient);
    });
    return Affine.sum(terms);
  }

  private productOf(factors: readonly Atom[]): Affine {
    const operands = factors.map(({ key }) => this.invariants.named(key));
    const widened = (value: Expression, index: number): Expression =>
      value.type === i64
        ? value
        : operation(this.declared.get(factors[index].key)?.signed ? "sext" : "zext", i64, value);
    const product = this.invariants.derived(factors.map(({ key }) => key).join("_"), i64, operands, (values) =>
      values.map(widened).reduce((a, b) => operation("mul", i64, a, b)),
    );
    this.of(product);
    const name = this.invariants.nameOf(product);
    this.products.add(name);
    if (operands.reduce((bits, { type }) => bits + this.region.facts.layout.bitsOf(type), 0) > 64) {
      const exact = Polynomial.of([{ coefficient: 1n, factors }]);
      this.premises.assumeAtMost(exact, Polynomial.constant(largestProduct));
      this.premises.assumeAtMost(Polynomial.constant(-largestProduct), exact);
    } else if (operands.length === 2) this.premises.declareRange(name, -largestProduct, largestProduct);
    return Affine.variable(name);
  }

  /** A parameter for another one divided by a power of two, rounded down. */
  quotient(name: Variable, divisor: bigint): Affine {
    const opcode = this.declared.get(name)?.signed ? "ashr" : "lshr";
    const bits = BigInt(divisor.toString(2).length - 1);
    const quotient = this.invariants.shifted(opcode, this.invariants.named(name), bits, `${name}_by_${divisor}`);
    this.of(quotient);
    return Affine.variable(this.invariants.nameOf(quotient));
  }

  /** Assumes that two values of one type are equal. Gives the parameter that says so. */
  assumeEqual(a: Invariant, b: Invariant, reason: string): Variable {
    const bits = (value: Expression): Expression =>
      value.type.kind === "float" ? operation("bitcast", integerType(value.type.bits), value) : value;
    const same = this.invariants.derived("same", i1, [a, b], ([x, y]) => comparison("eq", bits(x), bits(y)));
    this.of(same);
    const name = this.invariants.nameOf(same);
    this.premises.assume(equal(Affine.variable(name), 1), reason);
    return name;
  }

  /**
   * a - b in bytes. Where the function counts elements between the two pointers, as `size()` does, the parameter is
   * that count.
   */
  distance(a: Invariant, b: Invariant): Polynomial {
    const known = this.distances.get(`${a.id} ${b.id}`) ?? this.distances.get(`${b.id} ${a.id}`)?.scaled(-1n);
    if (known) return known;
    const [isA, isB] = [a, b].map((pointer) => (value: Value) => this.invariants.of(value) === pointer);
    const forward = this.elementBetween(isA, isB);
    const backward = forward === undefined ? this.elementBetween(isB, isA) : undefined;
    if (backward !== undefined) return this.distance(b, a).scaled(-1n);
    const bytes = this.invariants.derived("bytes", i64, [a, b], (pointers) =>
      operation("sub", i64, ...pointers.map((pointer) => operation("ptrtoint", i64, pointer))),
    );
    const distance = this.counted(bytes, forward ?? 1n);
    this.distances.set(`${a.id} ${b.id}`, distance);
    if (forward !== undefined && distance.asAffine)
      this.containers.set(b, [...this.containerBytes(b), distance.asAffine]);
    return distance;
  }

  /** The sizes of the sequences of elements that are known to start at the pointer. */
  containerBytes(begin: Invariant): readonly Affine[] {
    return this.containers.get(begin) ?? [];
  }

  /** a - b in bytes, if the two loads give the ends of one row. */
  rowDistance(a: Load, b: Load): Polynomial | undefined {
    const forward = this.invariants.rowLength(b, a);
    const length = forward ?? this.invariants.rowLength(a, b);
    if (!length) return undefined;
    const [start, end] = forward ? [b, a] : [a, b];
    const distance =
      this.distances.get(`${length.id}`) ??
      this.counted(
        length,
        this.elementBetween(
          (value) => value === end,
          (value) => value === start,
        ) ?? 1n,
      );
    this.distances.set(`${length.id}`, distance);
    return distance.scaled(forward ? 1n : -1n);
  }

  /** A number of bytes as a multiple of a parameter that counts elements. */
  private counted(bytes: Invariant, element: bigint): Polynomial {
    const unit = integerLiteral(i64, element);
    const count = this.invariants.derived("size", i64, [bytes], ([all]) => operation("sdiv", i64, all, unit));
    if (element > 1n) {
      const covered = this.invariants.derived("covered", i64, [count], ([n]) => operation("mul", i64, n, unit));
      this.assumeEqual(covered, bytes, "two pointers are a whole number of elements apart");
    }
    this.of(count);
    return Polynomial.variable(this.invariants.nameOf(count)).scaled(element);
  }

  /** The size by which the function divides `end - begin`, or by which it steps a pointer from `begin`. */
  private elementBetween(isEnd: (value: Value) => boolean, isBegin: (value: Value) => boolean): bigint | undefined {
    const { facts, head } = this.region;
    const isVisible = ({ parent }: Instruction): boolean =>
      this.region.contains(parent) || facts.dominators.dominates(parent, head);
    const isAddressOf = (value: Value, isPointer: (value: Value) => boolean): boolean =>
      value.kind === "instruction" && isAddressCast(value) && isPointer(value.operands[0]);
    const visible = instructionsOf(facts.fn).filter(isVisible);
    for (const gap of visible) {
      if (gap.opcode !== "sub" || !isAddressOf(gap.operands[0], isEnd) || !isAddressOf(gap.operands[1], isBegin))
        continue;
      for (const { opcode, flags, operands } of facts.uses.usersOf(gap)) {
        if (!flags.has("exact") || operands[1].kind !== "integer" || operands[1].value <= 0n) continue;
        return opcode.endsWith("div") ? operands[1].value : 2n ** operands[1].value;
      }
    }
    for (const phi of visible) {
      if (phi.opcode !== "phi" || phi.type.kind !== "pointer" || !this.region.contains(phi.parent)) continue;
      if (!phi.operands.some(isBegin)) continue;
      const step = phi.operands.map((next) => addressStep(next, facts.layout)).find((next) => next?.pointer === phi);
      if (step && step.bytes !== 0n && step.indices.length === 0) return abs(step.bytes);
    }
    return undefined;
  }
}
