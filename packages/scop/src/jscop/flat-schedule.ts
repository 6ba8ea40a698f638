/** A schedule as one vector of times for each statement, compared lexicographically. */
import { Affine, equal, type Polyhedron } from "@hedron/polyhedra";
import type { Scop, Statement } from "../model.ts";
import { type JamDimension, placementOf, type ScheduleTree, sequenceOf } from "../schedule-tree.ts";
import { countersOf } from "../statement.ts";

/** By statement name. The vectors have one length. */
export type FlatSchedule = ReadonlyMap<string, readonly Affine[]>;

/** The order of the tree. Its marks, vector lanes and buffers have no flat form. */
export function flatScheduleOf(root: ScheduleTree): FlatSchedule {
  const walk = (tree: ScheduleTree, jammed: readonly JamDimension[]): [string, Affine[]][] => {
    switch (tree.kind) {
      case "leaf":
        return [[tree.statement, jammed.map(({ values, size }) => placementOf(values, tree.statement).mod(size))]];
      case "sequence":
        return tree.children.flatMap((child, place) =>
          walk(child, jammed).map(([name, times]): [string, Affine[]] => [name, [Affine.constant(place), ...times]]),
        );
      case "band":
        return walk(tree.child, jammed).map(([name, times]) => [
          name,
          [...tree.members.map(({ values }) => placementOf(values, name)), ...times],
        ]);
      default:
        return walk(tree.child, tree.kind === "jam" ? tree.dimensions : jammed);
    }
  };
  return padded(walk(root, []));
}

export function padded(vectors: readonly (readonly [string, readonly Affine[]])[]): FlatSchedule {
  const length = Math.max(0, ...vectors.map(([, times]) => times.length));
  return new Map(vectors.map(([name, times]) => [name, Array.from({ length }, (_, d) => times[d] ?? Affine.zero)]));
}

/**
 * A dimension that is constant for every statement becomes a sequence, and any other a loop. Instances with
 * equal times run by statement, in the model's order, and then by their counters.
 */
export function treeOfFlatSchedule({ statements, context }: Scop, flat: FlatSchedule): ScheduleTree {
  const timesOf = ({ name }: Statement): readonly Affine[] => flat.get(name) ?? [];
  const build = (group: readonly Statement[], d: number): ScheduleTree => {
    if (group.every((each) => d >= timesOf(each).length)) {
      return sequenceOf(group.map((each) => leafOf(each, timesOf(each), context)));
    }
    const values = new Map(group.map((each) => [each.name, timesOf(each)[d]]));
    if ([...values.values()].every(({ isConstant }) => isConstant)) {
      const placeOf = ({ name }: Statement): bigint => placementOf(values, name).constant;
      const places = [...new Set(group.map(placeOf))].sort((a, b) => Number(a - b));
      return sequenceOf(
        places.map((place) =>
          build(
            group.filter((each) => placeOf(each) === place),
            d + 1,
          ),
        ),
      );
    }
    return { kind: "band", members: [{ values }], permutable: false, child: build(group, d + 1) };
  };
  return build(statements, 0);
}

function leafOf(statement: Statement, times: readonly Affine[], context: Polyhedron): ScheduleTree {
  const counters = countersOf(statement);
  const other = (name: string): string => (counters.includes(name) ? `${name}'` : name);
  const simultaneous = context
    .intersect(statement.domain)
    .intersect(statement.domain.rename(other))
    .and(...times.map((time) => equal(time, time.rename(other))));
  const members = counters
    .map((name) => Affine.variable(name))
    .filter((counter) => !simultaneous.implies(equal(counter, counter.rename(other))))
    .map((counter) => ({ values: new Map([[statement.name, counter]]) }));
  const leaf: ScheduleTree = { kind: "leaf", statement: statement.name };
  return members.length === 0 ? leaf : { kind: "band", members, permutable: false, child: leaf };
}
