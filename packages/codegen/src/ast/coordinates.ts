/**
 * The change from a statement's counters to the variables of the new loops.
 *
 * Each loop gives an equation, variable = f(counters), and the equations are used from the outermost inward:
 *
 * - A floor of counters is named by it. t = ⌊k/256⌋ turns that floor into t wherever it occurs, so that
 *   `k mod 256` becomes k - 256t, and adds 256t ≤ k ≤ 256t + 255 to the domain.
 * - Otherwise a counter is solved for. Euclid's steps i → i - qj, which are unimodular, leave a unit coefficient
 *   or a single counter; v = 2i gives i = ⌊v/2⌋, and the equation stays as the condition that v is even.
 */
import {
  Affine,
  abs,
  atLeast,
  atMost,
  type Constraint,
  equal,
  IntegerSet,
  Polyhedron,
  type Variable,
} from "@hedron/polyhedra";
import { type Access, type Expression, rewriter } from "@hedron/scop";
import type { Assignment } from "./nodes.ts";

export interface Coordinate {
  readonly variable: Variable;
  readonly value: Affine;
}

export type AffineMap = (value: Affine) => Affine;

export interface CoordinateChange {
  /** Over the new variables, the parameters and the undetermined counters. */
  readonly domain: Polyhedron;
  /** Takes a function of the counters to the same function of what `domain` is over. */
  readonly map: AffineMap;
  readonly undetermined: readonly Variable[];
}

export function changeCoordinates(
  domain: Polyhedron,
  counters: readonly Variable[],
  coordinates: readonly Coordinate[],
): CoordinateChange {
  const solver = new Solver(domain, counters);
  for (const { variable, value } of coordinates) solver.require(solver.map(value).minus(Affine.variable(variable)));
  solver.useEqualities();
  return { domain: Polyhedron.of(solver.constraints), map: solver.map, undetermined: [...solver.unknowns] };
}

class Solver {
  constraints: readonly Constraint[];
  readonly unknowns: Set<Variable>;
  private readonly steps: AffineMap[] = [];

  constructor(domain: Polyhedron, counters: readonly Variable[]) {
    this.constraints = domain.constraints;
    this.unknowns = new Set(counters);
  }

  readonly map: AffineMap = (value) => this.steps.reduce((result, step) => step(result), value);

  require(zero: Affine): void {
    this.constraints = [...this.constraints, equal(zero, 0)];
    if (!this.nameFloor(zero)) this.solve(zero);
  }

  /** Solves for what the loops leave open, by the equalities of the domain, be they stated or implied. */
  useEqualities(): void {
    const solveOne = (): boolean =>
      this.constraints.some(({ kind, expression }) => kind === "zero" && this.solve(expression));
    while (this.unknowns.size > 0) {
      if (solveOne()) continue;
      this.constraints = Polyhedron.of(this.constraints).withExplicitEqualities().constraints;
      if (!solveOne()) return;
    }
  }

  private nameFloor(zero: Affine): boolean {
    for (const { atom, coefficient } of zero.terms) {
      if (atom.kind !== "floor" || abs(coefficient) !== 1n) continue;
      if (!atom.numerator.variables().some((name) => this.unknowns.has(name))) continue;
      const floor = Affine.ofAtom(atom).plusMultiple(zero, -coefficient);
      const remainder = atom.numerator.plusMultiple(floor, -atom.denominator);
      this.apply((value) => value.replaceAtoms(({ key }) => (key === atom.key ? floor : undefined)));
      this.constraints = [...this.constraints, atLeast(remainder, 0), atMost(remainder, atom.denominator - 1n)];
      return true;
    }
    return false;
  }

  private solve(zero: Affine): boolean {
    const inFloors = new Set(
      zero.terms.flatMap(({ atom }) => (atom.kind === "floor" ? atom.numerator.variables() : [])),
    );
    const [pivot, other] = zero.terms
      .filter(({ atom }) => this.unknowns.has(atom.key) && !inFloors.has(atom.key))
      .sort((a, b) => Number(abs(a.coefficient) - abs(b.coefficient)));
    if (pivot === undefined) return false;
    const unknown = Affine.ofAtom(pivot.atom);
    if (other !== undefined && abs(pivot.coefficient) !== 1n) {
      const reduced = unknown.plusMultiple(Affine.ofAtom(other.atom), -(other.coefficient / pivot.coefficient));
      return this.solve(this.substitute(pivot.atom.key, reduced)(zero));
    }
    const rest = zero.plusMultiple(unknown, -pivot.coefficient);
    this.substitute(pivot.atom.key, (pivot.coefficient > 0n ? rest.negated() : rest).floorDiv(abs(pivot.coefficient)));
    this.unknowns.delete(pivot.atom.key);
    return true;
  }

  private substitute(name: Variable, replacement: Affine): AffineMap {
    const replacements = new Map([[name, replacement]]);
    return this.apply((value) => value.substitute(replacements));
  }

  private apply(step: AffineMap): AffineMap {
    this.steps.push(step);
    this.constraints = this.constraints.map(({ kind, expression }) => ({ kind, expression: step(expression) }));
    return step;
  }
}

export function mapAccess({ array, subscripts }: Access, map: AffineMap): Access {
  return { array, subscripts: subscripts.map(map) };
}

export function mapAssignment(assignment: Assignment, map: AffineMap): Assignment {
  const mapPiece = ({ constraints }: Polyhedron): Polyhedron =>
    Polyhedron.of(constraints.map(({ kind, expression }) => ({ kind, expression: map(expression) })));
  const mapped = rewriteAssignment(assignment, (node) => {
    if (node.kind === "read") return { ...node, access: mapAccess(node.access, map) };
    if (node.kind === "index") return { ...node, value: map(node.value) };
    if (node.kind !== "piecewise") return node;
    const cases = node.cases.map(({ where, value }) => ({
      where: IntegerSet.of(...where.pieces.map(mapPiece)),
      value,
    }));
    return { ...node, cases };
  });
  const prefetches = assignment.prefetches?.map((cell) => mapAccess(cell, map));
  return { ...mapped, write: mapAccess(assignment.write, map), prefetches };
}

export function rewriteAssignment(assignment: Assignment, rewrite: (node: Expression) => Expression): Assignment {
  const visit = rewriter(rewrite);
  const { name, write, value, predicate, origin, prefetches } = assignment;
  return { name, write, value: visit(value), predicate: predicate && visit(predicate), origin, prefetches };
}
