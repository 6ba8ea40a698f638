import type Fraction from "fraction.js";
import { Affine, type Point, type Variable } from "./affine.ts";
import { spend } from "./budget.ts";
import { conjoin, plainlyImplies } from "./conjunction.ts";
import { atLeast, type Constraint, constraintText, holdsAt, negations, nonNegativeSides } from "./constraint.ts";
import { mapOptimum, type Optimum } from "./optimum.ts";
import { encode } from "./solver/encoding.ts";
import { feasibleTableau, hasIntegerPoint } from "./solver/feasibility.ts";
import { areNonNegative, irredundant, type Precision } from "./solver/implication.ts";
import { integerMinimum, integerSample, lexicographicMinimum, rationalMinimum } from "./solver/optimization.ts";

/**
 * The integer points that satisfy a conjunction of constraints. Immutable.
 *
 * Construction tightens and deduplicates the constraints, joins opposite bounds into equalities and rewrites
 * `t <= floor(i/8)` as `8t <= i`. The rational operations see the result of that, with each floor q = ⌊e/d⌋ relaxed
 * to 0 ≤ e - dq ≤ d - 1. `project` and `shadow` are in `elimination-methods.ts`.
 */
export class Polyhedron {
  static readonly universe: Polyhedron = new Polyhedron([], false);
  static readonly empty: Polyhedron = new Polyhedron([atLeast(-1, 0)], true);

  declare readonly constraints: readonly Constraint[];
  declare private knownEmpty: boolean | undefined;
  declare private cachedKey: string | undefined;
  declare private isIrredundant: boolean;

  private constructor(constraints: readonly Constraint[], knownEmpty: boolean | undefined) {
    this.constraints = constraints;
    this.knownEmpty = knownEmpty;
    this.cachedKey = undefined;
    this.isIrredundant = false;
  }

  static of(constraints: Iterable<Constraint>): Polyhedron {
    return Polyhedron.universe.conjoined(Array.isArray(constraints) ? constraints : [...constraints]);
  }

  private conjoined(added: readonly Constraint[]): Polyhedron {
    spend(1);
    const constraints = this.knownEmpty ? undefined : conjoin(this.constraints, added);
    if (constraints === undefined) return Polyhedron.empty;
    const isSame =
      constraints.length === this.constraints.length && constraints.every((c, i) => c === this.constraints[i]);
    return isSame ? this : new Polyhedron(constraints, undefined);
  }

  /** Equal exactly for the same constraints, in any order. Equal sets can have different keys. */
  get key(): string {
    this.cachedKey ??= this.constraints
      .map(({ kind, expression }) => (kind === "zero" ? "=" : "≥") + expression.key)
      .sort()
      .join("");
    return this.cachedKey;
  }

  and(...constraints: readonly Constraint[]): Polyhedron {
    return this.conjoined(constraints);
  }

  intersect(other: Polyhedron): Polyhedron {
    return this.constraints.length === 0 ? other : this.conjoined(other.constraints);
  }

  /** Replaces variables, all at once: the preimage under the replacement. */
  substitute(replacements: ReadonlyMap<Variable, Affine>): Polyhedron {
    return this.mapExpressions((expression) => expression.substitute(replacements));
  }

  rename(newName: (name: Variable) => Variable): Polyhedron {
    return this.mapExpressions((expression) => expression.rename(newName));
  }

  private mapExpressions(change: (expression: Affine) => Affine): Polyhedron {
    spend(2 * this.constraints.length);
    let isSame = true;
    const changed = this.constraints.map((constraint) => {
      const expression = change(constraint.expression);
      if (expression === constraint.expression) return constraint;
      isSame = false;
      return { kind: constraint.kind, expression };
    });
    return isSame ? this : Polyhedron.of(changed);
  }

  /** The variables that occur, also inside floors, each once. */
  variables(): Variable[] {
    const names = new Set<Variable>();
    for (const { expression } of this.constraints) for (const name of expression.variables()) names.add(name);
    return [...names];
  }

  contains(point: Point): boolean {
    return this.constraints.every((constraint) => holdsAt(constraint, point));
  }

  /** Exact over the integers. */
  isEmpty(): boolean {
    this.knownEmpty ??= !hasIntegerPoint(encode(this.constraints));
    return this.knownEmpty;
  }

  /** True only for empty sets, but false for those that have rational points between the integer ones. */
  isRationallyEmpty(): boolean {
    return this.knownEmpty !== false && feasibleTableau(encode(this.constraints)) === undefined;
  }

  /** An integer point with a value for each of `variables()`, if there is one. */
  sample(): Point | undefined {
    const variables = this.variables();
    const values = integerSample(encode(this.constraints, variables.map(Affine.variable)));
    return values && new Map(variables.map((name, index) => [name, BigInt(values[index])]));
  }

  /** Whether the constraint holds at every integer point. */
  implies(constraint: Constraint): boolean {
    return (
      plainlyImplies(this.constraints, constraint) ||
      negations(constraint).every((negation) => this.and(negation).isEmpty())
    );
  }

  /** `implies` for each of several constraints, which is quicker than asking one by one. */
  impliesEach(constraints: readonly Constraint[]): boolean[] {
    const open = constraints.map((c) => (plainlyImplies(this.constraints, c) ? [] : nonNegativeSides(c)));
    const answers = areNonNegative(this.constraints, open.flat());
    return open.map((sides) => answers.splice(0, sides.length).every((holds) => holds));
  }

  isSubsetOf(other: Polyhedron): boolean {
    return other.constraints.every((constraint) => this.implies(constraint));
  }

  /** The least value at an integer point. */
  minimum(objective: Affine): Optimum {
    const system = encode(this.constraints, [objective]);
    return mapOptimum(integerMinimum(system, system.outputs[0]), BigInt);
  }

  /** The greatest value at an integer point. */
  maximum(objective: Affine): Optimum {
    return mapOptimum(this.minimum(objective.negated()), (value) => -value);
  }

  rationalMinimum(objective: Affine): Optimum<Fraction> {
    const system = encode(this.constraints, [objective]);
    return rationalMinimum(system, system.outputs[0]);
  }

  rationalMaximum(objective: Affine): Optimum<Fraction> {
    return mapOptimum(this.rationalMinimum(objective.negated()), (value) => value.neg());
  }

  /**
   * The lexicographically least values that `variables` take at an integer point, in their order. Other variables take
   * whatever values allow that. Quickest when every variable has a constant lower bound.
   */
  lexicographicMinimum(variables: readonly Variable[]): Optimum<readonly bigint[]> {
    const system = encode(this.constraints, variables.map(Affine.variable), variables);
    return mapOptimum(lexicographicMinimum(system), (values) => values.map(BigInt));
  }

  /**
   * The same set, with no constraint that follows from the others; `Polyhedron.empty` if it is empty.
   * With "rational" precision, what only an argument about integers shows may be missed.
   */
  withoutRedundancy(precision: Precision = "integer"): Polyhedron {
    if (this.isIrredundant || this.constraints.length === 0) return this;
    if (precision === "rational") return this.keepingNeeded(this.constraints, [], precision);
    if (this.isEmpty()) return Polyhedron.empty;
    const result = this.keepingNeeded(this.constraints, [], precision);
    result.isIrredundant = result.constraints.length > 0;
    return result;
  }

  /** The same set, with each inequality that is tight at all integer points turned into an equality. */
  withExplicitEqualities(): Polyhedron {
    if (this.isEmpty()) return Polyhedron.empty;
    const bounds = this.constraints.filter(({ kind }) => kind === "nonNegative").map(({ expression }) => expression);
    const isTight = areNonNegative(
      this.constraints,
      bounds.map((bound) => bound.negated()),
    );
    return this.conjoined(bounds.filter((_, i) => isTight[i]).map((expression) => ({ kind: "zero", expression })));
  }

  /**
   * The constraints that are still needed inside `context`: `gist(c).intersect(c)` equals `intersect(c)`.
   * The result is `Polyhedron.empty` if that intersection is empty.
   */
  gist(context: Polyhedron): Polyhedron {
    if (context.intersect(this).isEmpty()) return Polyhedron.empty;
    const open = this.constraints.filter((constraint) => !plainlyImplies(context.constraints, constraint));
    return this.keepingNeeded(open, context.constraints, "integer");
  }

  /** Of two constraints that imply each other, the simpler one stays. With "integer" precision the set is not empty. */
  private keepingNeeded(
    candidates: readonly Constraint[],
    context: readonly Constraint[],
    precision: Precision,
  ): Polyhedron {
    if (candidates.length === 0) return Polyhedron.universe;
    const needed = irredundant(
      candidates.toSorted((a, b) => complexity(b) - complexity(a)),
      context,
      precision,
    );
    if (needed === undefined) return Polyhedron.empty;
    if (needed.size === this.constraints.length) return this;
    if (needed.size === 0) return Polyhedron.universe;
    return new Polyhedron(
      candidates.filter((c) => needed.has(c)),
      precision === "integer" ? false : undefined,
    );
  }

  /** A formula that `parseConditions` reads. */
  toString(): string {
    return this === Polyhedron.empty ? "false" : this.constraints.map(constraintText).join(" and ") || "true";
  }
}

function complexity({ kind, expression }: Constraint): number {
  return (kind === "zero" ? 0 : 1000) + (expression.hasFloors ? 100 : 0) + expression.terms.length;
}
