/** The meaning of bounds, subscripts and conditions. */
import {
  Affine,
  atLeast,
  atMost,
  type Constraint,
  equal,
  greaterThan,
  lessThan,
  negations,
  Polyhedron,
} from "@hedron/polyhedra";
import type { Application, Term } from "./syntax.ts";
import { ScopSyntaxError } from "./tokens.ts";

/** The values of the loop variables and parameters that are in scope. */
export type Bindings = ReadonlyMap<string, Affine>;

export interface Piece<Value> {
  readonly where: Polyhedron;
  readonly value: Value;
}

/** Disjoint polyhedra that together cover everything. */
export interface Partition {
  readonly holds: readonly Polyhedron[];
  readonly fails: readonly Polyhedron[];
}

const comparisons = new Map([
  ["<", lessThan],
  ["<=", atMost],
  [">", greaterThan],
  [">=", atLeast],
  ["==", equal],
]);

export function notAffine({ place }: Term): never {
  throw new ScopSyntaxError(place, "expected an affine expression of loop variables and parameters");
}

export function affineOf(term: Term, bindings: Bindings): Affine {
  const pieces = piecesOf(term, bindings);
  return pieces.length === 1 ? pieces[0].value : notAffine(term);
}

/** Every choice of one piece for each term, with the terms' values there. */
export function jointPieces(terms: readonly Term[], bindings: Bindings): Piece<Affine[]>[] {
  return terms.reduce<Piece<Affine[]>[]>(
    (joint, term) =>
      joint.flatMap((left) =>
        piecesOf(term, bindings).map(({ where, value }) => ({
          where: left.where.intersect(where),
          value: [...left.value, value],
        })),
      ),
    [{ where: Polyhedron.universe, value: [] }],
  );
}

function piecesOf(term: Term, bindings: Bindings): Piece<Affine>[] {
  const where = Polyhedron.universe;
  if (term.kind === "number")
    return /^\d+$/.test(term.text) ? [{ where, value: Affine.constant(BigInt(term.text)) }] : notAffine(term);
  if (term.kind === "reference")
    return [{ where, value: (term.operands.length === 0 && bindings.get(term.name)) || notAffine(term) }];
  if (term.operator === "?") {
    const { holds, fails } = partitionOf(term.operands[0], bindings);
    return [holds, fails].flatMap((sets, arm) =>
      piecesOf(term.operands[arm + 1], bindings).flatMap(({ where, value }) =>
        sets.map((set) => ({ where: set.intersect(where), value })),
      ),
    );
  }
  return jointPieces(term.operands, bindings).flatMap(({ where, value: [a, b] }) => {
    if (b === undefined || (term.operator !== "min" && term.operator !== "max"))
      return [{ where, value: apply(term, a, b) }];
    const [low, high] = term.operator === "min" ? [a, b] : [b, a];
    return [
      { where: where.and(atMost(a, b)), value: low },
      { where: where.and(greaterThan(a, b)), value: high },
    ];
  });
}

/** Division rounds down. */
function apply(term: Application, a: Affine, b: Affine | undefined): Affine {
  const { operator } = term;
  if (b === undefined) return operator === "neg" ? a.negated() : notAffine(term);
  if (operator === "+") return a.plus(b);
  if (operator === "-") return a.minus(b);
  if (operator === "*" && a.isConstant) return b.times(a.constant);
  if (operator === "*" && b.isConstant) return a.times(b.constant);
  if (operator === "/" && b.isConstant && b.constant > 0n) return a.floorDiv(b.constant);
  if (operator === "%" && b.isConstant && b.constant > 0n) return a.mod(b.constant);
  return notAffine(term);
}

export function intersections(left: readonly Polyhedron[], right: readonly Polyhedron[]): Polyhedron[] {
  return left.flatMap((a) => right.map((b) => a.intersect(b)));
}

function negate({ holds, fails }: Partition): Partition {
  return { holds: fails, fails: holds };
}

function both(a: Partition, b: Partition): Partition {
  return { holds: intersections(a.holds, b.holds), fails: [...a.fails, ...intersections(a.holds, b.fails)] };
}

export function partitionOf(term: Term, bindings: Bindings): Partition {
  if (term.kind !== "application") return notAffine(term);
  const { operator, operands } = term;
  const operand = (index: number): Partition => partitionOf(operands[index], bindings);
  if (operator === "!") return negate(operand(0));
  if (operator === "&&") return both(operand(0), operand(1));
  if (operator === "||") return negate(both(negate(operand(0)), negate(operand(1))));
  if (operator === "!=") return negate(partitionOf({ ...term, operator: "==" }, bindings));
  const compare = comparisons.get(operator) ?? notAffine(term);
  const [left, right] = operands;
  // x < min(a, b) and x > max(a, b) are convex, so they need no case distinction.
  if (right.kind === "application" && right.operator === { "<": "min", ">": "max" }[operator[0]]) {
    return right.operands.map((bound) => partitionOf({ ...term, operands: [left, bound] }, bindings)).reduce(both);
  }
  const cases = jointPieces(operands, bindings).map(
    ({ where, value: [a, b] }): Piece<Constraint> => ({ where, value: compare(a, b) }),
  );
  return {
    holds: cases.map(({ where, value }) => where.and(value)),
    fails: cases.flatMap(({ where, value }) => negations(value).map((negation) => where.and(negation))),
  };
}
