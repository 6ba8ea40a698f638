import { placementOf, type ScheduleTree, statementsOf } from "@hedron/scop";
import type { Dependence } from "./dependences.ts";
import { among, insideOf, isCarriedBy, runsBackward } from "./distances.ts";
import { mapPlacement } from "./rows.ts";

/**
 * Where two nested loops over tiles both carry dependences, and only forward, runs the tiles (a, b) in the
 * order of a + b. Tiles with the same sum are independent, so threads can share them.
 */
export function withWavefronts(tree: ScheduleTree, dependences: readonly Dependence[]): ScheduleTree {
  if (tree.kind === "sequence") {
    return {
      ...tree,
      children: tree.children.map((child) => withWavefronts(child, among(dependences, statementsOf(child)))),
    };
  }
  if (tree.kind !== "band" || tree.members.length !== 1) return tree;
  const [outer] = tree.members;
  const { child } = tree;
  if (!outer.tile)
    return outer.independent ? tree : { ...tree, child: withWavefronts(child, insideOf(dependences, [outer.values])) };
  if (child.kind !== "band" || child.members.length !== 1 || child.child.kind === "jam" || child.child.kind === "pack")
    return tree;
  const [inner] = child.members;
  const carries =
    !outer.independent && !inner.independent && dependences.some((dependence) => isCarriedBy(dependence, inner.values));
  if (
    !inner.tile ||
    !carries ||
    dependences.some((dependence) => runsBackward(dependence, inner.values) || runsBackward(dependence, outer.values))
  )
    return tree;
  const front = {
    values: mapPlacement(outer.values, (value, name) => value.plus(placementOf(inner.values, name))),
    tile: inner.tile,
  };
  return { ...tree, members: [front], child: { ...child, members: [{ ...outer, independent: true }] } };
}
