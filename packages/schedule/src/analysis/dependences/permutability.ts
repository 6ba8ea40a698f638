import { type Band, type BandMember, type ScheduleTree, statementsOf } from "@hedron/scop";
import { isOverSums } from "../rows.ts";
import type { Dependence } from "./dependences.ts";
import { among, insideOf, runsBackward } from "./distances.ts";

/**
 * Joins directly nested loops into permutable bands: runs of loops along each of which no dependence that is left at
 * the first runs backward. Of `for i: for j: A[i][j] = A[i - 1][j + 1]`, each loop is a band of its own, since the
 * distance (1, -1) is negative along j; without the `+ 1` they are one.
 *
 * A loop over tiles counts as its row does, and leaves all dependences to the loops inside.
 */
export function markPermutable(tree: ScheduleTree, dependences: readonly Dependence[]): ScheduleTree {
  if (tree.kind === "leaf") return tree;
  if (tree.kind === "sequence") {
    const children = tree.children.map((child) => markPermutable(child, among(dependences, statementsOf(child))));
    return { ...tree, children };
  }
  // The points of a register tile run inside the loops below it, which may therefore not change places with any.
  if (tree.kind === "jam") return tree;
  if (tree.kind !== "band") return { ...tree, child: markPermutable(tree.child, dependences) };

  const isForward = (member: BandMember): boolean =>
    ![...member.values.keys()].some((name) => isOverSums(member, name)) &&
    dependences.every((each) => each.kind === "reduction" || !runsBackward(each, member.tile?.values ?? member.values));
  const permutable = tree.members.every(isForward);
  let band: Band = { ...tree, permutable };
  while (permutable && band.child.kind === "band" && band.child.members.every(isForward))
    band = { ...band, members: [...band.members, ...band.child.members], child: band.child.child };
  const rows = band.members.flatMap(({ tile, values }) => (tile ? [] : [values]));
  return { ...band, child: markPermutable(band.child, insideOf(dependences, rows)) };
}
