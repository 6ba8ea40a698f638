/**
 * Expressions in isl's notation.
 *
 *     sum     = product { ("+" | "-") product }
 *     product = factor { ("*" | "/" | "//" | "%" | "mod") factor }
 *     factor  = "-" factor | number [ factor ] | name | "(" sum ")" | ("floor" | "ceil") "(" sum ")"
 *             | ("floord" | "ceild") "(" sum "," sum ")" | ("min" | "max") "(" sum { "," sum } ")"
 */
import { Affine } from "../affine.ts";
import { atMost, lessThan } from "../constraint.ts";
import { Polyhedron } from "../polyhedron.ts";
import type { Token, Tokens } from "./tokens.ts";

/** The value numerator / denominator, taken at the points of `where`. */
export interface Case {
  readonly where: Polyhedron;
  readonly numerator: Affine;
  readonly denominator: bigint;
}

/** Disjoint cases that cover all points. Only `min` and `max` make more than one. */
export type Piecewise = readonly Case[];

/** What a name stands for, or `undefined` if it is not declared. */
export type Scope = (name: string) => Affine | undefined;

const FUNCTIONS = ["floor", "ceil", "floord", "ceild", "min", "max"];

export function everywhere(numerator: Affine): Piecewise {
  return [{ where: Polyhedron.universe, numerator, denominator: 1n }];
}

/** Combines each case of one value with each of another. */
export function pairs<Result>(
  tokens: Tokens,
  a: Piecewise,
  b: Piecewise,
  join: (x: Case, y: Case, where: Polyhedron) => Result[],
): Result[] {
  tokens.limitCases(a.length, b.length);
  return a.flatMap((x) => b.flatMap((y) => join(x, y, x.where.intersect(y.where))));
}

/** A positive multiple of x - y. */
export function scaledDifference(x: Case, y: Case): Affine {
  return x.numerator.times(y.denominator).minus(y.numerator.times(x.denominator));
}

export class ExpressionParser {
  constructor(
    private readonly tokens: Tokens,
    private readonly scope: Scope,
  ) {}

  /** An expression whose values are integers. */
  integer(): Piecewise {
    const start = this.tokens.peek();
    return this.sum().map((value) => {
      const numerator = value.numerator.floorDiv(value.denominator);
      if (!numerator.times(value.denominator).equals(value.numerator)) {
        throw this.tokens.error("a quotient needs floor or ceil around it", start);
      }
      return { where: value.where, numerator, denominator: 1n };
    });
  }

  sum(): Piecewise {
    let total = this.product();
    for (let sign = this.tokens.accept("+", "-"); sign; sign = this.tokens.accept("+", "-")) {
      const subtracted = sign.text === "-" ? this.product() : negated(this.product());
      total = pairs(this.tokens, total, subtracted, (x, y, where) => [
        { where, numerator: scaledDifference(x, y), denominator: x.denominator * y.denominator },
      ]);
    }
    return total;
  }

  private product(): Piecewise {
    let value = this.factor();
    for (;;) {
      const operator = this.tokens.accept("*", "/", "//", "%", "mod");
      if (operator === undefined) return value;
      const operand = this.factor();
      if (operator.text === "*") value = this.times(value, operand, operator);
      else if (operator.text === "/") value = this.over(value, operand, operator);
      else if (operator.text === "//") value = floor(this.over(value, operand, operator));
      else value = this.modulo(value, operand, operator);
    }
  }

  private factor(): Piecewise {
    return this.tokens.nested(() => this.signedAtom());
  }

  private signedAtom(): Piecewise {
    const { tokens } = this;
    const token = tokens.peek();
    if (tokens.accept("-")) return negated(this.factor());
    if (tokens.accept(...FUNCTIONS)) return this.call(token);
    if (tokens.accept("(")) {
      const value = this.sum();
      tokens.expect(")");
      return value;
    }
    if (token.kind === "number") {
      const value = everywhere(Affine.constant(BigInt(tokens.next().text)));
      const { kind, text } = tokens.peek();
      return kind === "name" || text === "(" || FUNCTIONS.includes(text)
        ? this.times(value, this.factor(), token)
        : value;
    }
    if (token.kind !== "name") throw tokens.unexpected("an expression");
    const value = this.scope(tokens.next().text);
    if (value === undefined) throw tokens.error(`"${token.text}" is not declared`, token);
    return everywhere(value);
  }

  private call(name: Token): Piecewise {
    this.tokens.expect("(");
    const operands = this.tokens.list(() => this.sum());
    this.tokens.expect(")");
    if (name.text === "min") return this.minimum(operands);
    if (name.text === "max") return negated(this.minimum(operands.map(negated)));
    const hasDivisor = name.text.endsWith("d");
    if (operands.length !== (hasDivisor ? 2 : 1)) {
      throw this.tokens.error(`${name.text} takes ${hasDivisor ? "two arguments" : "one argument"}`, name);
    }
    const value = hasDivisor ? this.over(operands[0], operands[1], name) : operands[0];
    return name.text.startsWith("floor") ? floor(value) : negated(floor(negated(value)));
  }

  /** The first operand that is least: it is below all before it, and above none after it. */
  private minimum(operands: readonly Piecewise[]): Piecewise {
    return operands.flatMap((candidate, place) =>
      operands.reduce((cases, other, otherPlace) => {
        if (otherPlace === place) return cases;
        const beats = otherPlace < place ? lessThan : atMost;
        return pairs(this.tokens, cases, other, (x, y, where) => [
          { ...x, where: where.and(beats(scaledDifference(x, y), 0n)) },
        ]);
      }, candidate),
    );
  }

  private times(a: Piecewise, b: Piecewise, operator: Token): Piecewise {
    return pairs(this.tokens, a, b, (x, y, where) => {
      const [constant, other] = x.numerator.isConstant ? [x.numerator, y.numerator] : [y.numerator, x.numerator];
      if (!constant.isConstant) throw this.tokens.error("a product needs a constant factor", operator);
      return [{ where, numerator: other.times(constant.constant), denominator: x.denominator * y.denominator }];
    });
  }

  private over(value: Piecewise, operand: Piecewise, operator: Token): Piecewise {
    const divisor = this.divisor(operand, operator);
    return value.map((x) => ({ ...x, denominator: x.denominator * divisor }));
  }

  private modulo(value: Piecewise, operand: Piecewise, operator: Token): Piecewise {
    const divisor = this.divisor(operand, operator);
    return value.map((x) => ({ ...x, numerator: x.numerator.mod(x.denominator * divisor) }));
  }

  private divisor([{ numerator, denominator }, ...others]: Piecewise, operator: Token): bigint {
    if (others.length > 0 || denominator !== 1n || !numerator.isConstant || numerator.constant <= 0n) {
      throw this.tokens.error("a divisor must be a positive integer", operator);
    }
    return numerator.constant;
  }
}

function negated(value: Piecewise): Piecewise {
  return value.map((x) => ({ ...x, numerator: x.numerator.negated() }));
}

function floor(value: Piecewise): Piecewise {
  return value.map(({ where, numerator, denominator }) => ({
    where,
    numerator: numerator.floorDiv(denominator),
    denominator: 1n,
  }));
}
