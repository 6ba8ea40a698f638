import { type ScheduleTree, statementsOf } from "@hedron/scop";
import type { Dependence } from "./dependences.ts";
import { among, insideOf, isCarriedBy } from "./distances.ts";

/** The tree with `independent` set on exactly the loops that carry none of the dependences. */
export function markIndependent(tree: ScheduleTree, dependences: readonly Dependence[]): ScheduleTree {
  if (tree.kind === "leaf") return tree;
  if (tree.kind === "sequence") {
    return {
      ...tree,
      children: tree.children.map((child) => markIndependent(child, among(dependences, statementsOf(child)))),
    };
  }
  if (tree.kind !== "band") return { ...tree, child: markIndependent(tree.child, dependences) };
  let left = dependences;
  const members = tree.members.map((member) => {
    const independent = !left.some((dependence) => isCarriedBy(dependence, member.values));
    left = insideOf(left, [member.values]);
    return { ...member, independent };
  });
  return { ...tree, members, child: markIndependent(tree.child, left) };
}
