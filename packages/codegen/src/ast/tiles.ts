/** Conditions on the points of a register tile. */
import { Affine, atLeast, atMost, type Constraint, lessThan, type Optimum, type Polyhedron } from "@hedron/polyhedra";
import { accessKey, constantOf, type Formula } from "@hedron/scop";
import { beyond, inequalities, occursInFloor } from "./bounds.ts";
import { type Assignment, accessesOf, type Buffer, type PointCondition, type Run, type Tile } from "./nodes.ts";

export function withinTile(context: Polyhedron, { dimensions }: Tile): Polyhedron {
  return context.and(
    ...dimensions.flatMap(({ variable, size }) => [
      atLeast(Affine.variable(variable), 0),
      lessThan(Affine.variable(variable), size),
    ]),
  );
}

export function variesInTile({ expression }: Constraint, { dimensions }: Tile): boolean {
  return dimensions.some(({ variable }) => expression.mentions(variable));
}

/**
 * For each linear inequality that varies in the tile, the condition that all points satisfy it: its value at the
 * worst corner. Of 8t + p < n with 0 ≤ p < 8, that is 8t + 7 < n.
 */
export function forAllPoints(set: Polyhedron, tile: Tile, context: Polyhedron): Constraint[] {
  if (tile.dimensions.length === 0) return [];
  return beyond(withinTile(context, tile), set.constraints)
    .filter((constraint) => constraint.kind === "nonNegative" && variesInTile(constraint, tile))
    .filter(({ expression }) => !tile.dimensions.some(({ variable }) => occursInFloor(expression, variable)))
    .map(({ expression }) => {
      const worst = tile.dimensions.map(
        ({ variable, size }) =>
          [variable, Affine.constant(expression.coefficient(variable) > 0n ? 0 : size - 1)] as const,
      );
      return atLeast(expression.substitute(new Map(worst)), 0);
    });
}

/**
 * Conditions, each weaker than the one before, under which only the first few vectors of each row can be active.
 * A version for each spares the idle arithmetic of a narrow last tile.
 */
export function narrowTiles(set: Polyhedron, tile: Tile, context: Polyhedron): Constraint[] {
  const last = tile.dimensions.at(-1);
  if (last === undefined || tile.lanes === 1) return [];
  const others = tile.dimensions.slice(0, -1);
  const edge = beyond(withinTile(context, tile), set.constraints).find(
    ({ kind, expression }) =>
      kind === "nonNegative" &&
      expression.coefficient(last.variable) < 0n &&
      !occursInFloor(expression, last.variable) &&
      !others.some(({ variable }) => expression.mentions(variable)),
  );
  if (edge === undefined) return [];
  return (tile.lowering?.narrowWidths ?? [])
    .map((width) => lessThan(edge.expression.substitute(new Map([[last.variable, Affine.constant(width)]])), 0))
    .filter((narrow) => !context.and(narrow).isEmpty());
}

/** As many of the constraints, taken in order, as can hold together in `context`. */
export function attainable(constraints: readonly Constraint[], context: Polyhedron): readonly Constraint[] {
  const kept: Constraint[] = [];
  for (const constraint of constraints) if (!context.and(...kept, constraint).isEmpty()) kept.push(constraint);
  return beyond(context, kept);
}

/** The mask for those of `constraints` that vary in the tile, and the accesses that can do without it. */
export function masking(
  constraints: readonly Constraint[],
  { assignment, tile }: Pick<Run, "assignment" | "tile">,
  context: Polyhedron,
  buffers: readonly Buffer[],
): Pick<Run, "mask" | "inBounds"> {
  const varying = inequalities(constraints.filter((constraint) => variesInTile(constraint, tile)));
  const mask = varying.map(({ expression }) => pointCondition(expression, tile, context));
  const inBounds =
    tile.dimensions.length === 0 ? new Set<string>() : accessesInBounds(assignment, withinTile(context, tile), buffers);
  return { mask, inBounds };
}

function pointCondition(expression: Affine, tile: Tile, context: Polyhedron): PointCondition {
  const terms = Affine.ofTerms(
    expression.terms.filter(({ atom }) => !variesInTile(atLeast(Affine.ofAtom(atom), 0), tile)),
  );
  const bound = (optimum: Optimum): bigint | undefined => (optimum.kind === "bounded" ? optimum.value : undefined);
  return {
    expression,
    shared: { terms, least: bound(context.minimum(terms)), greatest: bound(context.maximum(terms)) },
  };
}

function accessesInBounds(assignment: Assignment, points: Polyhedron, buffers: readonly Buffer[]): Set<string> {
  const safe = accessesOf(assignment).filter(({ array, subscripts }) =>
    buffers
      .find(({ name }) => name === array)
      ?.extents.every(
        (extent, dimension) =>
          points.implies(atLeast(subscripts[dimension], 0)) && isBelow(subscripts[dimension], extent, points),
      ),
  );
  return new Set(safe.map(accessKey));
}

/** May miss that index < extent throughout `points`. */
function isBelow(index: Affine, extent: Formula, points: Polyhedron): boolean {
  if (extent.kind === "affine") return points.implies(lessThan(index, extent.value));
  if (extent.kind === "min") return extent.operands.every((operand) => isBelow(index, operand, points));
  if (extent.kind === "max") return extent.operands.some((operand) => isBelow(index, operand, points));
  const constant = constantOf(extent);
  return constant !== undefined && points.implies(atMost(index, constant - 1n));
}
