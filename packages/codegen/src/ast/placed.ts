import type { Polyhedron, Variable } from "@hedron/polyhedra";
import { nodesOf, type Scop } from "@hedron/scop";
import { occursInFloor } from "./bounds.ts";
import type { Assignment, Tile } from "./nodes.ts";

/** A statement in the coordinates of the new loops. */
export interface Placed {
  readonly assignment: Assignment;
  /** Over the loops' variables, the tile's point and the parameters. Exact. */
  readonly domain: Polyhedron;
  readonly loops: readonly Variable[];
  /** `shadows[d]` is over `loops[0..d]` and the parameters, and contains the projection of the domain. */
  readonly shadows: readonly Polyhedron[];
  /** The depth of the innermost loop that may run more than once, or -1. */
  readonly innermost: number;
  readonly tile: Tile;
  /** About the number of instructions in one copy of its code. */
  readonly weight: number;
  readonly pads: boolean;
  /** It fills a buffer in a block's shared memory. */
  readonly isSharedCopy?: boolean;
}

export const singlePoint: Tile = { dimensions: [], lanes: 1 };

export function placed(assignment: Assignment, exact: Polyhedron, loops: readonly Variable[], tile: Tile): Placed {
  const domain = exact.withoutRedundancy();
  const shadows: Polyhedron[] = [];
  let shadow = domain;
  let hidden = tile.dimensions.map(({ variable }) => variable);
  for (const loop of loops.toReversed()) {
    for (const variable of hidden) shadow = shadow.shadow([variable]).withoutRedundancy();
    shadows.unshift(shadow);
    hidden = [loop];
  }
  const isFixed = (variable: Variable, depth: number): boolean =>
    shadows[depth].constraints.some(
      ({ kind, expression }) =>
        kind === "zero" && expression.mentions(variable) && !occursInFloor(expression, variable),
    );
  const innermost = loops.findLastIndex((variable, depth) => !isFixed(variable, depth));
  const vectors = tile.dimensions.reduce((points, { size }) => points * size, 1) / tile.lanes;
  const weight = vectors * (1 + nodesOf(assignment.predicate, assignment.value).length);
  return { assignment, domain, loops, shadows, innermost, tile, weight, pads: false };
}

/** The names of the new variables, which differ from those of the parameters. */
export interface Names {
  loop(depth: number): Variable;
  point(dimension: number): Variable;
}

export function namesFor({ parameters }: Scop): Names {
  const free = (name: string): string => (parameters.some((other) => other.name === name) ? free(`${name}_`) : name);
  return { loop: (depth) => free(`c${depth}`), point: (dimension) => free(`p${dimension}`) };
}
