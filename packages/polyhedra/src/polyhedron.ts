import type Fraction from "fraction.js";
import type { Affine, Point, Variable } from "./affine.ts";
import { atLeast, type Constraint, constraintText, holdsAt } from "./constraint.ts";
import type { IntegerSet } from "./integer-set.ts";
import type { Optimum } from "./optimum.ts";

export function pending(..._arguments: unknown[]): never {
  throw new Error("not implemented");
}

/** The integer points that satisfy a conjunction of constraints. Immutable. */
export class Polyhedron {
  static readonly universe: Polyhedron = new Polyhedron([]);
  static readonly empty: Polyhedron = new Polyhedron([atLeast(-1, 0)]);
  private constructor(readonly constraints: readonly Constraint[]) {}
  static of(constraints: Iterable<Constraint>): Polyhedron {
    return new Polyhedron([...constraints]);
  }
  /** Equal exactly for the same constraints. */
  get key(): string {
    return this.toString();
  }
  and(...constraints: readonly Constraint[]): Polyhedron {
    return Polyhedron.of([...this.constraints, ...constraints]);
  }
  intersect(other: Polyhedron): Polyhedron {
    return this.and(...other.constraints);
  }
  /** Replaces variables, all at once: the preimage under the replacement. */
  substitute(replacements: ReadonlyMap<Variable, Affine>): Polyhedron {
    return Polyhedron.of(
      this.constraints.map(({ kind, expression }) => ({ kind, expression: expression.substitute(replacements) })),
    );
  }
  rename(newName: (name: Variable) => Variable): Polyhedron {
    return Polyhedron.of(
      this.constraints.map(({ kind, expression }) => ({ kind, expression: expression.rename(newName) })),
    );
  }
  variables(): Variable[] {
    return [...new Set(this.constraints.flatMap((c) => c.expression.variables()))];
  }
  contains(point: Point): boolean {
    return this.constraints.every((c) => holdsAt(c, point));
  }
  /** Exact over the integers. */
  isEmpty(): boolean {
    return pending();
  }
  /** Cheaper than `isEmpty`; may miss that a set is empty. */
  isRationallyEmpty(): boolean {
    return pending();
  }
  /** An integer point with a value for each of `variables()`, if there is one. */
  sample(): Point | undefined {
    return pending();
  }
  implies(constraint: Constraint): boolean {
    return pending(constraint);
  }
  isSubsetOf(other: Polyhedron): boolean {
    return pending(other);
  }
  minimum(objective: Affine): Optimum {
    return pending(objective);
  }
  maximum(objective: Affine): Optimum {
    return pending(objective);
  }
  rationalMinimum(objective: Affine): Optimum<Fraction> {
    return pending(objective);
  }
  rationalMaximum(objective: Affine): Optimum<Fraction> {
    return pending(objective);
  }
  /** The lexicographically least values that `variables` take at an integer point, in their order. */
  lexicographicMinimum(variables: readonly Variable[]): Optimum<readonly bigint[]> {
    return pending(variables);
  }
  /** Eliminates `variables` cheaply. The result contains the exact projection and may be larger. */
  shadow(variables: readonly Variable[]): Polyhedron {
    return pending(variables);
  }
  /** Eliminates `variables` exactly. */
  project(variables: readonly Variable[]): IntegerSet {
    return pending(variables);
  }
  withoutRedundancy(): Polyhedron {
    return pending();
  }
  withExplicitEqualities(): Polyhedron {
    return pending();
  }
  /** A simpler polyhedron that agrees with this one inside `context`. */
  gist(context: Polyhedron): Polyhedron {
    return pending(context);
  }
  toString(): string {
    return this.constraints.map(constraintText).join(" and ") || "true";
  }
}
