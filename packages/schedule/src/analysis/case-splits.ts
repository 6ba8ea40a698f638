/** Case distinctions on sets of instances, kept as lists of disjoint, non-empty polyhedra. */
import {
  type Affine,
  type Constraint,
  equal,
  greaterThan,
  negations,
  type Polyhedron,
  type Variable,
} from "@hedron/polyhedra";
import { counter } from "@hedron/scop";

export interface Split {
  readonly inside: Polyhedron | undefined;
  readonly outside: readonly Polyhedron[];
}

/** Divides a non-empty region by `cut`. A region that lies on one side comes back as it is. */
export function split(region: Polyhedron, cut: Polyhedron): Split {
  const present = new Set(region.constraints.map(keyOf));
  const fresh = cut.constraints.filter((constraint) => !present.has(keyOf(constraint)));
  if (fresh.length > 0 && region.and(...fresh).isEmpty()) return { inside: undefined, outside: [region] };
  let inside = region;
  const outside: Polyhedron[] = [];
  for (const constraint of fresh) {
    const beyond = negations(constraint)
      .map((negation) => inside.and(negation))
      .filter((part) => !part.isEmpty());
    outside.push(...beyond);
    if (beyond.length > 0) inside = inside.and(constraint);
  }
  return { inside, outside };
}

function keyOf({ kind, expression }: Constraint): string {
  return kind === "zero" ? `=${expression.key}` : expression.key;
}

/** Whether two vectors are equal throughout a non-empty region. */
export function agreeOn(region: Polyhedron, a: readonly Affine[], b: readonly Affine[]): boolean {
  return a.every((value, index) => {
    const difference = value.minus(b[index]);
    return difference.isConstant ? difference.constant === 0n : region.implies(equal(difference, 0));
  });
}

/** The disjoint parts of the region, some of which may be empty, in which the first non-zero entry is positive. */
export function lexicographicallyPositive(region: Polyhedron, vector: readonly Affine[]): Polyhedron[] {
  const parts: Polyhedron[] = [];
  let tied = region;
  for (const entry of vector) {
    if (entry.isConstant) {
      if (entry.constant === 0n) continue;
      return entry.constant > 0n ? [...parts, tied] : parts;
    }
    parts.push(tied.and(greaterThan(entry, 0)));
    tied = tied.and(equal(entry, 0));
  }
  return parts;
}

/** The substitution that gives the counters these values. */
export function atInstance(instance: readonly Affine[]): Map<Variable, Affine> {
  return new Map(instance.map((value, depth) => [counter(depth), value]));
}
