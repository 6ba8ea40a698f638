import { negations } from "./constraint.ts";
import type { Polyhedron } from "./polyhedron.ts";

/**
 * The points of `source` outside all of `removed`, as disjoint, non-empty polyhedra. It is lazy, so that a test of
 * inclusion stops at the first. Outside c₁ ∧ c₂ ∧ … lie ¬c₁, then c₁ ∧ ¬c₂, and so on.
 */
export function* difference(source: Polyhedron, removed: readonly Polyhedron[]): Generator<Polyhedron> {
  if (source.isEmpty()) return;
  const index = removed.findIndex((piece) => !source.intersect(piece).isEmpty());
  if (index < 0) {
    yield source;
    return;
  }
  const later = removed.slice(index + 1);
  let inside = source;
  for (const constraint of removed[index].gist(source).constraints) {
    for (const negation of negations(constraint)) yield* difference(inside.and(negation), later);
    inside = inside.and(constraint);
  }
}

export function isCovered(source: Polyhedron, cover: readonly Polyhedron[]): boolean {
  if (cover.length === 1) return source.isSubsetOf(cover[0]);
  return difference(source, cover).next().done === true;
}
