import type { Polyhedron } from "@hedron/polyhedra";
import type { Test } from "./formula.ts";
import type { Scop } from "./model.ts";

/** What holds of the parameters wherever the model is valid. */
export function knownBehindGuard({ context, assumptions }: Scop): Polyhedron {
  return assumptions
    .flatMap((assumption) => (assumption.kind === "holds" ? convexParts(assumption.test) : []))
    .reduce((known, part) => known.intersect(part), context);
}

/** Polyhedra that all hold if the test passes. */
export function convexParts(test: Test): readonly Polyhedron[] {
  if (test.kind === "within") return test.set.pieces.length === 1 ? test.set.pieces : [];
  return test.kind === "all" ? test.operands.flatMap(convexParts) : [];
}
