/**
 * Mathematical integers in IR. Each carries an interval that holds it, and its type is the narrowest multiple of
 * 64 bits that holds the interval, so that no operation overflows.
 */
import { type BinaryOpcode, type IntegerType, i64, integerConstant, integerType, type Value } from "@hedron/ir";
import {
  type Affine,
  type Atom,
  type Constraint,
  ceilDiv,
  floorDiv,
  type IntegerSet,
  type Polyhedron,
  type Variable,
} from "@hedron/polyhedra";
import type { Formula, Test } from "@hedron/scop";
import { no, type Writer, yes } from "./writer.ts";

export interface Integer {
  readonly value: Value;
  readonly low: bigint;
  readonly high: bigint;
}

const least = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const greatest = (a: bigint, b: bigint): bigint => (a > b ? a : b);

const [least64, greatest64] = [-(2n ** 63n), 2n ** 63n - 1n];

function typeFor(low: bigint, high: bigint): IntegerType {
  if (low >= least64 && high <= greatest64) return i64;
  let bits = 128;
  while (BigInt.asIntN(bits, low) !== low || BigInt.asIntN(bits, high) !== high) bits += 64;
  return integerType(bits);
}

function typeForBoth(a: Integer, b: Integer, low = 0n, high = 0n): IntegerType {
  return typeFor(least(low, least(a.low, b.low)), greatest(high, greatest(a.high, b.high)));
}

function bitsOf({ type }: Value): number {
  if (type.kind !== "integer") throw new Error(`${type.text} is not an integer type`);
  return type.bits;
}

export function constant(value: bigint | number): Integer {
  const exact = BigInt(value);
  return { value: integerConstant(typeFor(exact, exact), exact), low: exact, high: exact };
}

function isExactly({ low, high }: Integer, value: bigint): boolean {
  return low === value && high === value;
}

export class Integers {
  /** In the order of binding: the parameters, then the loops from the outside in. */
  readonly variables = new Map<Variable, Integer>();

  constructor(private readonly writer: Writer) {}

  /** Binds the variables of a calling function, whose values reach this one through `pass`. */
  inherit({ variables }: Integers, pass: (value: Value) => Value): void {
    for (const [name, integer] of variables) this.variables.set(name, { ...integer, value: pass(integer.value) });
  }

  /** An integer of any width, read as signed or as unsigned. */
  from(value: Value, signed: boolean): Integer {
    const bits = bitsOf(value);
    const [low, high] = signed
      ? [-(1n << BigInt(bits - 1)), (1n << BigInt(bits - 1)) - 1n]
      : [0n, (1n << BigInt(bits)) - 1n];
    const type = typeFor(low, high);
    return { value: type.bits > bits ? this.writer.cast(signed ? "sext" : "zext", value, type) : value, low, high };
  }

  /** The same integer, now known to lie between `low` and `high`. */
  narrowed(integer: Integer, low: bigint, high: bigint): Integer {
    const [from, to] = [greatest(integer.low, low), least(integer.high, high)];
    return from > to ? constant(low) : this.result(from, to, () => integer.value);
  }

  /** Takes from `known` the constant bounds of the variables bound so far. */
  assume(known: Polyhedron): void {
    for (const { kind, expression } of known.constraints) {
      const [term, other] = expression.terms;
      const integer = term && !other ? this.variables.get(term.atom.key) : undefined;
      if (integer === undefined || term.coefficient * term.coefficient !== 1n) continue;
      const bound = -expression.constant * term.coefficient;
      const low = kind === "zero" || term.coefficient > 0n ? bound : integer.low;
      const high = kind === "zero" || term.coefficient < 0n ? bound : integer.high;
      this.variables.set(term.atom.key, this.narrowed(integer, low, high));
    }
  }

  /** The integer modulo 2^bits. */
  wrapped({ value }: Pick<Integer, "value">, type: IntegerType = i64): Value {
    if (value.kind === "integer") return integerConstant(type, value.value);
    if (bitsOf(value) === type.bits) return value;
    return this.writer.cast(bitsOf(value) > type.bits ? "trunc" : "sext", value, type);
  }

  private result(low: bigint, high: bigint, compute: () => Value): Integer {
    if (low === high) return constant(low);
    return { value: this.wrapped({ value: compute() }, typeFor(low, high)), low, high };
  }

  private operate(opcode: BinaryOpcode, a: Integer, b: Integer, extremes: bigint[]): Integer {
    const low = extremes.reduce(least);
    const high = extremes.reduce(greatest);
    return this.result(low, high, () => {
      const type = typeForBoth(a, b, low, high);
      const flags = ["add", "sub", "mul"].includes(opcode) ? (["nsw"] as const) : [];
      return this.writer.binary(opcode, this.wrapped(a, type), this.wrapped(b, type), flags);
    });
  }

  private alike(a: Integer, b: Integer): [Value, Value] {
    const type = typeForBoth(a, b);
    return [this.wrapped(a, type), this.wrapped(b, type)];
  }

  add(a: Integer, b: Integer): Integer {
    if (isExactly(a, 0n) || isExactly(b, 0n)) return isExactly(a, 0n) ? b : a;
    return this.operate("add", a, b, [a.low + b.low, a.high + b.high]);
  }

  subtract(a: Integer, b: Integer): Integer {
    return this.operate("sub", a, b, [a.low - b.high, a.high - b.low]);
  }

  multiply(a: Integer, b: Integer): Integer {
    if (isExactly(a, 1n) || isExactly(b, 1n)) return isExactly(a, 1n) ? b : a;
    return this.operate("mul", a, b, [a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high]);
  }

  /** A shift for a power of two. Otherwise the dividend is raised by a multiple of the divisor until it is not negative. */
  floorDivide(a: Integer, divisor: bigint): Integer {
    const quotients = (b: Integer): bigint[] => [floorDiv(b.low, divisor), floorDiv(b.high, divisor)];
    if ((divisor & (divisor - 1n)) === 0n) {
      const shift = least(BigInt(divisor.toString(2).length - 1), BigInt(bitsOf(a.value) - 1));
      return this.operate("ashr", a, constant(shift), quotients(a));
    }
    const bias = greatest(0n, ceilDiv(-a.low, divisor));
    const raised = this.add(a, constant(bias * divisor));
    return this.add(this.operate("udiv", raised, constant(divisor), quotients(raised)), constant(-bias));
  }

  extremum(kind: "min" | "max", a: Integer, b: Integer): Integer {
    if (a.high <= b.low) return kind === "min" ? a : b;
    if (b.high <= a.low) return kind === "min" ? b : a;
    const pick = kind === "min" ? least : greatest;
    return this.result(pick(a.low, b.low), pick(a.high, b.high), () =>
      this.writer.intrinsic(`llvm.s${kind}`, this.alike(a, b)),
    );
  }

  magnitude(a: Integer): Integer {
    if (a.low >= 0n) return a;
    const result = this.extremum("max", a, this.subtract(constant(0), a));
    return this.narrowed(result, 0n, result.high);
  }

  select(condition: Value, a: Integer, b: Integer): Integer {
    if (condition.kind === "integer") return condition.value === 0n ? b : a;
    return this.result(least(a.low, b.low), greatest(a.high, b.high), () =>
      this.writer.select(condition, ...this.alike(a, b)),
    );
  }

  atMost(a: Integer, b: Integer): Value {
    if (a.high <= b.low) return yes;
    return a.low > b.high ? no : this.writer.compare("sle", ...this.alike(a, b));
  }

  atom(atom: Atom): Integer {
    return atom.kind === "floor"
      ? this.floorDivide(this.affine(atom.numerator), atom.denominator)
      : this.variable(atom.name);
  }

  variable(name: Variable): Integer {
    const integer = this.variables.get(name);
    if (integer === undefined) throw new Error(`the variable ${name} is used where it has no value`);
    return integer;
  }

  /** The place, in the order of binding, of the atom's last variable. */
  depthOf(atom: Atom): number {
    const names = atom.kind === "floor" ? atom.numerator.variables() : [atom.name];
    return [...this.variables.keys()].findLastIndex((name) => names.includes(name));
  }

  /** Sums from the outermost term inward, so that partial sums can leave the inner loops. */
  affine({ terms, constant: offset }: Affine): Integer {
    const sum = terms
      .toSorted((a, b) => this.depthOf(a.atom) - this.depthOf(b.atom))
      .reduce((total, { atom, coefficient }) => {
        const value = this.atom(atom);
        return coefficient === -1n
          ? this.subtract(total, value)
          : this.add(total, this.multiply(value, constant(coefficient)));
      }, constant(0));
    return this.add(sum, constant(offset));
  }

  formula(formula: Formula): Integer {
    if (formula.kind === "affine") return this.affine(formula.value);
    const { kind } = formula;
    const operands = formula.operands.map((operand) => this.formula(operand));
    if (kind === "sum") return operands.reduce((a, b) => this.add(a, b), constant(0));
    if (kind === "product") return operands.reduce((a, b) => this.multiply(a, b), constant(1));
    return operands.reduce((a, b) => this.extremum(kind, a, b));
  }

  holds({ kind, expression }: Constraint): Value {
    const value = this.affine(expression.minus(expression.constant));
    const bound = constant(-expression.constant);
    if (kind === "nonNegative") return this.atMost(bound, value);
    if (bound.low < value.low || bound.low > value.high) return no;
    return value.low === value.high ? yes : this.writer.compare("eq", ...this.alike(value, bound));
  }

  allHold(constraints: readonly Constraint[]): Value {
    return this.writer.all(constraints.map((constraint) => this.holds(constraint)));
  }

  within(set: IntegerSet): Value {
    return this.writer.any(set.pieces.map(({ constraints }) => this.allHold(constraints)));
  }

  test(test: Test): Value {
    if (test.kind === "within") return this.within(test.set);
    if (test.kind === "atMost") return this.atMost(this.formula(test.left), this.formula(test.right));
    return this.writer[test.kind](test.operands.map((operand) => this.test(operand)));
  }
}
