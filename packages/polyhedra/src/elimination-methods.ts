/** The two methods of `Polyhedron` that are built on whole polyhedra and on their unions, and so come after both. */
import type { Variable } from "./affine.ts";
import { IntegerSet } from "./integer-set.ts";
import { Polyhedron } from "./polyhedron.ts";
import { project, shadow } from "./projection.ts";

declare module "./polyhedron.ts" {
  interface Polyhedron {
    /** Eliminates `variables` cheaply. The result contains the exact projection and may be larger. */
    shadow(variables: readonly Variable[]): Polyhedron;
    /** Eliminates `variables` exactly: the points for which some integer values of them satisfy the constraints. */
    project(variables: readonly Variable[]): IntegerSet;
  }
}

Polyhedron.prototype.shadow = function (variables) {
  return shadow(this, variables);
};

Polyhedron.prototype.project = function (variables) {
  return IntegerSet.of(...project(this, variables));
};
