/**
 * Flattening. If the inner of two schedule dimensions takes only the values l … u, for constants l and u, then
 * (outer, inner) orders the instances as the single dimension (u - l + 1)·outer + inner does.
 */
import type { Affine } from "@hedron/polyhedra";
import { withStorage } from "@hedron/schedule";
import { flatScheduleOf, type Scop, treeOfFlatSchedule } from "@hedron/scop";
import { type ScopTransform, scheduledOf } from "../regions/scop-pass.ts";

/** A wider range comes from the type of a size, not from a size. */
const widestRange = 1n << 20n;

export const flattenSchedule: ScopTransform = (state) => {
  const { scop } = state;
  const flat = flatScheduleOf(scheduledOf(state).tree);
  const times = scop.statements.map(({ name }) => [...(flat.get(name) ?? [])]);
  const depth = times[0]?.length ?? 0;
  for (let d = depth - 1; d > 0; d--) {
    const width = widthOf(
      scop,
      times.map((vector) => vector[d]),
    );
    if (width === undefined) continue;
    for (const vector of times) vector.splice(d - 1, 2, vector[d - 1].times(width).plus(vector[d]));
  }
  if (depth === 0 || times[0].length === depth) return undefined;
  const tree = treeOfFlatSchedule(scop, new Map(scop.statements.map(({ name }, index) => [name, times[index]])));
  const summary = `flattened the schedule from ${depth} dimensions to ${times[0].length}`;
  return {
    kind: "changed",
    state: { scop, schedule: { tree: withStorage(scop, tree), summary, isOurs: state.schedule?.isOurs ?? true } },
  };
};

/** The number of values from the least to the greatest that a dimension takes, if that is a modest constant. */
function widthOf({ statements, context }: Scop, values: readonly Affine[]): bigint | undefined {
  const extremes = statements.flatMap(({ domain }, index) => {
    const instances = domain.intersect(context);
    return [instances.minimum(values[index]), instances.maximum(values[index])];
  });
  if (extremes.some(({ kind }) => kind === "unbounded")) return undefined;
  const bounds = extremes.flatMap((extreme) => ("value" in extreme ? extreme.value : [])).sort((a, b) => Number(a - b));
  const width = (bounds.at(-1) ?? 0n) - (bounds[0] ?? 0n) + 1n;
  return width <= widestRange ? width : undefined;
}
