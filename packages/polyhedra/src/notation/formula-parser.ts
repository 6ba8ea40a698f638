/**
 * Formulas in isl's notation.
 *
 *     formula     = conjunction { ("or" | "||") conjunction }
 *     conjunction = literal { ("and" | "&&") literal }
 *     literal     = ("not" | "!") literal | "true" | "false" | "(" formula ")" | sums comparison sums { comparison sums }
 *                 | "exists" binding | "exists" "(" binding ")"
 *     binding     = name [ "=" sum ] { "," name [ "=" sum ] } ":" formula
 */
import { Affine } from "../affine.ts";
import { atLeast, atMost, type Constraint, equal, greaterThan, lessThan, negations } from "../constraint.ts";
import { IntegerSet } from "../integer-set.ts";
import {
  ExpressionParser,
  everywhere,
  type Piecewise,
  pairs,
  type Scope,
  scaledDifference,
} from "./expression-parser.ts";
import { Tokens } from "./tokens.ts";

/** The alternatives under which a comparison holds, given the difference of its sides. */
const COMPARISONS = new Map<string, (difference: Affine) => Constraint[]>([
  ["<", (difference) => [lessThan(difference, 0n)]],
  ["<=", (difference) => [atMost(difference, 0n)]],
  [">", (difference) => [greaterThan(difference, 0n)]],
  [">=", (difference) => [atLeast(difference, 0n)]],
  ["=", (difference) => [equal(difference, 0n)]],
  ["==", (difference) => [equal(difference, 0n)]],
  ["!=", (difference) => negations(equal(difference, 0n))],
]);

/** Reads a quasi-affine expression such as `2i + floor(n/4) - 1`. Every name is a variable. */
export function parseAffine(text: string): Affine {
  const tokens = new Tokens(text);
  const start = tokens.peek();
  const cases = new ExpressionParser(tokens, Affine.variable).integer();
  tokens.expectEnd();
  if (cases.length > 1) throw tokens.error("min and max are not affine", start);
  return cases[0].numerator;
}

/** Reads a formula such as `0 <= i < n and i mod 2 = 0`. Every free name is a variable. */
export function parseConditions(text: string): IntegerSet {
  const tokens = new Tokens(text);
  const set = new FormulaParser(tokens, Affine.variable).formula();
  tokens.expectEnd();
  return set;
}

/** The points where `left symbol right` holds. */
export function compare(tokens: Tokens, left: Piecewise, symbol: string, right: Piecewise): IntegerSet {
  const alternatives = COMPARISONS.get(symbol);
  if (alternatives === undefined) throw new RangeError(`"${symbol}" is not a comparison`);
  const pieces = pairs(tokens, left, right, (x, y, where) =>
    alternatives(scaledDifference(x, y)).map((c) => where.and(c)),
  );
  return left.length * right.length > 1 ? IntegerSet.of(...pieces).coalesce() : IntegerSet.of(...pieces);
}

export function both(tokens: Tokens, left: IntegerSet, right: IntegerSet): IntegerSet {
  tokens.limitCases(left.pieces.length, right.pieces.length);
  return left.intersect(right);
}

export class FormulaParser {
  constructor(
    private readonly tokens: Tokens,
    private readonly scope: Scope,
  ) {}

  formula(): IntegerSet {
    let set = this.conjunction();
    while (this.tokens.accept("or", "||")) set = set.union(this.conjunction());
    return set;
  }

  private conjunction(): IntegerSet {
    let set = this.literal();
    while (this.tokens.accept("and", "&&")) set = both(this.tokens, set, this.literal());
    return set;
  }

  private literal(): IntegerSet {
    return this.tokens.nested(() => this.signedAtom());
  }

  private signedAtom(): IntegerSet {
    const { tokens } = this;
    if (tokens.accept("not", "!")) return this.complement(this.literal());
    if (tokens.accept("true")) return IntegerSet.universe;
    if (tokens.accept("false")) return IntegerSet.empty;
    if (tokens.accept("exists")) return tokens.accept("(") ? this.closed(this.binding()) : this.binding();
    return this.startsNestedFormula() && tokens.accept("(") ? this.closed(this.formula()) : this.comparisons();
  }

  private complement({ pieces }: IntegerSet): IntegerSet {
    return pieces.reduce((rest, piece) => {
      this.tokens.limitCases(rest.pieces.length, 2);
      return rest.subtract(piece);
    }, IntegerSet.universe);
  }

  private closed(set: IntegerSet): IntegerSet {
    this.tokens.expect(")");
    return set;
  }

  /** A parenthesis opens a formula, and not an expression, if a comparison or truth value comes before it closes. */
  private startsNestedFormula(): boolean {
    if (this.tokens.peek().text !== "(") return false;
    for (let ahead = 1, depth = 1; depth > 0; ahead++) {
      const { kind, text } = this.tokens.peek(ahead);
      if (kind === "end") break;
      if (COMPARISONS.has(text) || text === "true" || text === "false") return true;
      if (text === "(") depth++;
      if (text === ")") depth--;
    }
    return false;
  }

  private binding(): IntegerSet {
    const { tokens } = this;
    const bound = new Map<string, Affine>();
    const scope: Scope = (name) => bound.get(name) ?? this.scope(name);
    let definitions = IntegerSet.universe;
    const variables = tokens.list(() => {
      // The position makes the name unique, so that it shadows any outer one.
      const variable = `∃${tokens.peek().offset}`;
      const name = tokens.expectName();
      if (tokens.accept("=")) {
        const value = new ExpressionParser(tokens, scope).integer();
        definitions = both(tokens, definitions, compare(tokens, everywhere(Affine.variable(variable)), "=", value));
      }
      bound.set(name, Affine.variable(variable));
      return variable;
    });
    tokens.expect(":");
    return both(tokens, definitions, new FormulaParser(tokens, scope).formula()).project(variables);
  }

  /** A chain such as `0 <= i, j < n`. */
  private comparisons(): IntegerSet {
    const { tokens } = this;
    const expressions = new ExpressionParser(tokens, this.scope);
    let lefts = tokens.list(() => expressions.sum());
    if (!COMPARISONS.has(tokens.peek().text)) throw tokens.unexpected("a comparison");
    let set = IntegerSet.universe;
    while (COMPARISONS.has(tokens.peek().text)) {
      const symbol = tokens.next().text;
      const rights = tokens.list(() => expressions.sum());
      for (const left of lefts)
        for (const right of rights) set = both(tokens, set, compare(tokens, left, symbol, right));
      lefts = rights;
    }
    return set;
  }
}
