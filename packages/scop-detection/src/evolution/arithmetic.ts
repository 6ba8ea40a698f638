/** LLVM's integer operations on symbolic values of one width, within one domain. */
import type { IntegerPredicate } from "@hedron/ir";
import {
  Affine,
  abs,
  atLeast,
  atMost,
  type Constraint,
  equal,
  floorDiv,
  greaterThan,
  IntegerSet,
  lessThan,
  type Polyhedron,
} from "@hedron/polyhedra";
import { isCounter } from "@hedron/scop";
import type { Parameters } from "./parameters.ts";
import { Polynomial } from "./polynomial.ts";
import type { Premises } from "./premises.ts";
import {
  allNeeds,
  byCases,
  type Condition,
  constant,
  difference,
  inexact,
  mapValues,
  type Need,
  overlaps,
  type Piece,
  type Symbolic,
  sum,
} from "./symbolic.ts";

export type Signedness = "signed" | "unsigned";

const relations: Readonly<Record<string, (a: Affine, b: bigint) => Constraint>> = {
  lt: lessThan,
  le: atMost,
  gt: greaterThan,
  ge: atLeast,
  eq: equal,
};

export function negated({ holds, needs }: Condition): Condition {
  return { holds: holds.complement(), needs };
}

export class Arithmetic {
  private readonly modulus: bigint;

  constructor(
    private readonly premises: Premises,
    private readonly parameters: Parameters,
    readonly bits: number,
    private readonly domain: IntegerSet,
  ) {
    this.modulus = 2n ** BigInt(bits);
  }

  /** The same bits with the smallest coefficients, which is what the source wrote if it did not mean to wrap. */
  reduced(operand: Symbolic): Symbolic {
    return mapValues(operand, (value) => value.mapCoefficients((coefficient) => BigInt.asIntN(this.bits, coefficient)));
  }

  /** The number that the bits stand for. Absent if the coefficients are so large that wrapping is surely meant. */
  read(operand: Symbolic, as: Signedness): Symbolic | undefined {
    if (operand[as]) return operand;
    const wrap = as === "signed" ? BigInt.asIntN : BigInt.asUintN;
    const isOtherwiseExact = operand.signed || operand.unsigned;
    const least = as === "unsigned" ? 0n : isOtherwiseExact ? undefined : -this.modulus / 2n;
    const greatest = as === "signed" ? this.modulus / 2n - 1n : isOtherwiseExact ? undefined : this.modulus - 1n;
    const needs = [...operand.needs];
    const pieces: Piece[] = [];
    let isUnchanged = true;
    for (const piece of operand.pieces) {
      const { where, value } = piece;
      const fixed = value.asConstant;
      if (fixed !== undefined) isUnchanged &&= wrap(this.bits, fixed) === fixed;
      else if (!isOtherwiseExact && this.isHashLike(value)) return undefined;
      else needs.push({ where, value, least, greatest });
      pieces.push(fixed === undefined ? piece : { where, value: Polynomial.constant(wrap(this.bits, fixed)) });
    }
    return { ...(isUnchanged ? operand : inexact), pieces, needs, [as]: true };
  }

  private isHashLike({ terms }: Polynomial): boolean {
    return terms.some(({ coefficient, factors }) => factors.length > 0 && abs(coefficient) * 256n > this.modulus);
  }

  isNonNegative({ pieces }: Symbolic): boolean {
    return pieces.every(({ where, value }) => {
      const affine = value.asAffine;
      return affine !== undefined && this.premises.proves(this.domain.intersect(where), atLeast(affine, 0));
    });
  }

  /** The pieces' polynomials passed through an affine operation. */
  private mapAffine(operand: Symbolic, change: (value: Affine) => Affine): Symbolic | undefined {
    const pieces: Piece[] = [];
    for (const { where, value } of operand.pieces) {
      const affine = this.parameters.linearize(value);
      if (!affine) return undefined;
      pieces.push({ where, value: Polynomial.from(change(affine)) });
    }
    return { pieces, needs: operand.needs, ...inexact };
  }

  /** ⌊number / divisor⌋ for a positive divisor. */
  floorDivide(number: Symbolic, divisor: bigint): Symbolic | undefined {
    const divides = ({ value }: Piece): boolean =>
      value.terms.every(({ coefficient, factors }) => factors.length === 0 || coefficient % divisor === 0n);
    const quotient = number.pieces.every(divides)
      ? mapValues(number, (value) => value.mapCoefficients((coefficient) => floorDiv(coefficient, divisor)))
      : this.mapAffine(number, (value) => value.floorDiv(divisor));
    return quotient && { ...quotient, signed: number.signed || divisor > 1n, unsigned: number.unsigned };
  }

  /** C's division, which rounds towards zero. */
  truncatingDivide(number: Symbolic, divisor: bigint): Symbolic | undefined {
    const down = this.floorDivide(number, divisor);
    if (!down || this.isNonNegative(number)) return down;
    const up = this.mapAffine(number, (value) => value.ceilDiv(divisor));
    const isNegative = this.relate(number, constant(0n), "lt");
    return up && isNegative && this.choose(isNegative, { ...up, signed: true }, down);
  }

  /**
   * The remainder of x by a size n, as at periodic boundaries: x, x - n or x - 2n. If x is a counter below n plus an
   * offset, as in `(i + k + n) % n`, the offset is assumed to keep x above -n and below 3n.
   */
  periodic(opcode: "srem" | "urem", dividend: Symbolic, divisor: Symbolic): Symbolic | undefined {
    const [x, n] = [this.read(dividend, "signed"), this.read(divisor, "signed")];
    if (!x || !n) return undefined;
    const once = difference(x, n);
    const twice = difference(once, n);
    const below = (bound: Symbolic): Symbolic => difference(constant(-1n), bound);
    const isFirst = this.relate(x, n, "lt");
    if (!isFirst) return undefined;
    if (this.isNonNegative(x) && this.isNonNegative(below(twice)))
      return { ...this.choose(isFirst, x, once), signed: true, unsigned: true };
    const isSecond = this.relate(once, n, "lt");
    if (!isSecond || !this.runsThrough(x, n)) return undefined;
    const margins = [opcode === "urem" ? x : sum(x, sum(n, constant(-1n))), below(difference(twice, n))];
    const reason = "a periodic subscript stays near its range";
    const needs = margins.flatMap(({ pieces }) =>
      pieces.map(({ where, value }) => ({ where, value, least: 0n, reason })),
    );
    const remainder = this.choose(isFirst, x, this.choose(isSecond, once, twice));
    return { ...remainder, needs: [...remainder.needs, ...needs], signed: true, unsigned: opcode === "urem" };
  }

  /** Whether x has a term ±i for a counter with 0 ≤ i ≤ n, and only unit coefficients. */
  private runsThrough(x: Symbolic, n: Symbolic): boolean {
    const [value, size] = [x, n].map(({ pieces }) => (pieces.length === 1 ? pieces[0].value.asAffine : undefined));
    if (!value || !size || size.variables().some(isCounter)) return false;
    const isWithin = (name: string): boolean =>
      [atLeast(Affine.variable(name), 0), atMost(Affine.variable(name), size)].every((bound) =>
        this.premises.proves(this.domain, bound),
      );
    return (
      value.terms.every(({ coefficient }) => abs(coefficient) === 1n) &&
      value.variables().filter(isCounter).some(isWithin)
    );
  }

  /** x mod 2^count. Congruence is enough for that, but a wide mask is better assumed to clear nothing. */
  lowBits(operand: Symbolic, count: number): Symbolic | undefined {
    if (count >= this.bits) return operand;
    const size = 2n ** BigInt(count);
    if (count >= 28) {
      const narrow = new Arithmetic(this.premises, this.parameters, count, this.domain);
      return narrow.read(narrow.reduced(operand), "unsigned");
    }
    const reduced = mapValues(operand, (value) => value.mapCoefficients((coefficient) => coefficient % size));
    return this.liesIn(operand, size) ? operand : this.mapAffine(reduced, (value) => value.mod(size));
  }

  /** Whether 0 ≤ polynomial < size is proved. */
  liesIn({ pieces }: Symbolic, size: bigint): boolean {
    return pieces.every(({ where, value }) =>
      this.premises.meets({ where, value, least: 0n, greatest: size - 1n }, this.domain),
    );
  }

  /** x & mask for a mask whose ones are adjacent. */
  masked(operand: Symbolic, mask: bigint): Symbolic | undefined {
    const [, ones, zeros] = /^(1+)(0*)$/.exec(BigInt.asUintN(this.bits, mask).toString(2)) ?? [];
    if (ones === undefined) return undefined;
    const top = ones.length + zeros.length;
    const upper = this.lowBits(operand, top);
    const lower = zeros.length === 0 ? constant(0n) : this.lowBits(operand, zeros.length);
    if (!upper || !lower) return undefined;
    const exactness = top < this.bits ? { signed: true, unsigned: true } : operand;
    return { ...difference(upper, lower), signed: exactness.signed, unsigned: exactness.unsigned };
  }

  choose({ holds, needs }: Condition, ifTrue: Symbolic, ifFalse: Symbolic): Symbolic {
    const chosen = byCases([
      { where: holds, value: ifTrue },
      { where: holds.complement(), value: ifFalse },
    ]);
    return this.premises.prune({ ...chosen, needs: [...needs, ...chosen.needs] }, this.domain);
  }

  extreme(kind: "min" | "max", as: Signedness, left: Symbolic, right: Symbolic): Symbolic | undefined {
    const [a, b] = [this.read(left, as), this.read(right, as)];
    const takesLeft = a && b && this.relate(a, b, kind === "min" ? "le" : "ge");
    return a && b && takesLeft && this.choose(takesLeft, a, b);
  }

  /** Compares the polynomials themselves. */
  relate(a: Symbolic, b: Symbolic, relation: string): Condition | undefined {
    const parts: Polyhedron[] = [];
    for (const { where, left, right } of overlaps(a, b)) {
      const gap = this.parameters.linearize(left.value.minus(right.value));
      if (!gap) return undefined;
      parts.push(where.and(relations[relation](gap, 0n)));
    }
    return { holds: IntegerSet.of(...parts), needs: allNeeds(a, b) };
  }

  compare(predicate: IntegerPredicate, a: Symbolic, b: Symbolic): Condition | undefined {
    if (predicate === "eq" || predicate === "ne") {
      const same = this.equality(a, b);
      return same && (predicate === "eq" ? same : negated(same));
    }
    const relation = predicate.slice(1);
    if (predicate[0] === "u") return this.compareUnsigned(relation, a, b);
    const [left, right] = [this.read(a, "signed"), this.read(b, "signed")];
    return left && right && this.relate(left, right, relation);
  }

  /** Congruent numbers are equal if they are less than the modulus apart. */
  private equality(a: Symbolic, b: Symbolic): Condition | undefined {
    if ((a.signed && b.signed) || (a.unsigned && b.unsigned)) return this.relate(a, b, "eq");
    const gap = this.reduced(difference(a, b));
    if (gap.pieces.some(({ value }) => this.isHashLike(value))) return undefined;
    const bound = this.modulus - 1n;
    const needs = gap.pieces.map(({ where, value }): Need => ({ where, value, least: -bound, greatest: bound }));
    return this.relate({ ...gap, needs: [...gap.needs, ...needs] }, constant(0n), "eq");
  }

  /**
   * LLVM spells `0 <= x && x < n` as one unsigned comparison, so a negative x is no accident. Read as signed, operands
   * of one sign compare as usual and those of different signs the other way round. A fixed size that is compared
   * with a counter is assumed not to be negative.
   */
  private compareUnsigned(relation: string, a: Symbolic, b: Symbolic): Condition | undefined {
    if (a.unsigned && b.unsigned) return this.relate(a, b, relation);
    const moves = ({ pieces }: Symbolic): boolean => pieces.some(({ value }) => value.varies);
    const isSize = (side: Symbolic, other: Symbolic): boolean =>
      moves(other) && !moves(side) && side.pieces.every(({ value }) => value.degree > 0);
    const isPlain = (side: Symbolic, other: Symbolic): boolean =>
      side.unsigned || isSize(side, other) || this.isNonNegative(side);
    const [isLeftPlain, isRightPlain] = [isPlain(a, b), isPlain(b, a)];
    const read = (side: Symbolic, isPlain: boolean): Symbolic | undefined => {
      const number = isPlain ? this.read(side, "unsigned") : side;
      return isLeftPlain && isRightPlain ? number : number && this.read(number, "signed");
    };
    const [left, right] = [read(a, isLeftPlain), read(b, isRightPlain)];
    const plain = left && right && this.relate(left, right, relation);
    if (!left || !right || !plain || (isLeftPlain && isRightPlain)) return plain;
    const negatives = (side: Symbolic, isPlain: boolean): IntegerSet =>
      (isPlain ? undefined : this.relate(side, constant(0n), "lt")?.holds) ?? IntegerSet.empty;
    const [lowLeft, lowRight] = [negatives(left, isLeftPlain), negatives(right, isRightPlain)];
    const mixed = lowLeft.subtract(lowRight).union(lowRight.subtract(lowLeft));
    return { holds: plain.holds.subtract(mixed).union(mixed.subtract(plain.holds)).coalesce(), needs: plain.needs };
  }
}
