/** Questions about what runs between two times. They take a few emptiness tests, and no search for a last write. */
import { Affine, equal, type Polyhedron } from "@hedron/polyhedra";
import type { Access, Statement } from "@hedron/scop";
import { lexicographicallyPositive } from "../case-splits.ts";
import { type Dataflow, readTouches, writeOf } from "../dependences/dataflow.ts";
import { primed } from "../dependences/dependences.ts";
import { type Touch, timeOf } from "../dependences/nearest-touch.ts";
import { ownInstance } from "./expressions.ts";

type Time = readonly Affine[];

/** The parts of the region in which `first` is strictly before `second`. */
function ordered(region: Polyhedron, first: Time, second: Time): Polyhedron[] {
  return lexicographicallyPositive(
    region,
    first.slice(0, second.length).map((value, d) => second[d].minus(value)),
  );
}

function primedTime(statement: Statement): Affine[] {
  return timeOf(statement.position, ownInstance(statement)).map((value) => value.rename(primed));
}

/** Whether, for some point of `where`, the cell is written between reads at the two times, in either order. */
export function isWrittenBetween(flow: Dataflow, cell: Access, a: Time, b: Time, where: Polyhedron): boolean {
  // Within one instance, the reads come before the write.
  const [first, second] = [a, b].map((time) => [...time, Affine.zero]);
  return flow.writersOf(cell.array).some((writer) => {
    const time = [...primedTime(writer), Affine.constant(1)];
    const meets = writer.write.subscripts.map((value, d) => equal(value.rename(primed), cell.subscripts[d]));
    const pairs = where.and(...writer.domain.rename(primed).constraints, ...meets);
    const liesBetween = (start: Time, end: Time): boolean =>
      ordered(pairs, start, time).some((after) => ordered(after, time, end).some((part) => !part.isEmpty()));
    return liesBetween(first, second) || liesBetween(second, first);
  });
}

/** Whether the statement may run at `newTime`, a function of its counters that keeps its own instances in order. */
export function keepsDependences(flow: Dataflow, moved: Statement, newTime: Time): boolean {
  const oldTime = timeOf(moved.position, ownInstance(moved));
  return flow.scop.statements.every((other) => {
    if (other === moved) return true;
    const time = primedTime(other);
    const isReversed = (pairs: Polyhedron): boolean =>
      [
        ...ordered(pairs, oldTime, time).flatMap((part) => ordered(part, time, newTime)),
        ...ordered(pairs, time, oldTime).flatMap((part) => ordered(part, newTime, time)),
      ].some((part) => !part.isEmpty());
    return conflicts(moved, other, flow.known).every((pairs) => pairs.isEmpty() || !isReversed(pairs));
  });
}

/** The pairs of instances whose order matters, with the second statement's counters primed. */
function conflicts(first: Statement, second: Statement, known: Polyhedron): Polyhedron[] {
  const pairsOf = (a: Polyhedron, b: Polyhedron): Polyhedron => known.intersect(a).intersect(b.rename(primed));
  if (first.ordered && second.ordered) return [pairsOf(first.domain, second.domain)];
  const meeting = (a: Touch, b: Touch): Polyhedron[] => {
    if (a.access.array !== b.access.array) return [];
    return [
      pairsOf(a.domain, b.domain).and(
        ...a.access.subscripts.map((value, d) => equal(value, b.access.subscripts[d].rename(primed))),
      ),
    ];
  };
  return [
    ...[writeOf(second), ...readTouches(second)].flatMap((touch) => meeting(writeOf(first), touch)),
    ...readTouches(first).flatMap((touch) => meeting(touch, writeOf(second))),
  ];
}
