import { type Affine, equal, IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { counter, depthOf, type Statement, sharedDepth, substituteStatement } from "@hedron/scop";
import { type Dataflow, readTouches, writeOf } from "../dataflow.ts";
import { primed } from "../dependences.ts";
import { type Touch, timeOf } from "../nearest-touch.ts";
import { atInstance, lexicographicallyPositive } from "../regions.ts";
import { mapStatements } from "./edits.ts";
import { operatorKey, ownInstance, sameCell, spelledAlike } from "./expressions.ts";

/**
 * Joins statements that are pieces of one: the arms of a branch, unswitched copies, or a loop and an iteration that
 * was peeled from it. A guest joins a host if the host's body is right for it too, their domains together are convex,
 * and no dependence is reversed when the guest's instances run in the host's place.
 */
export function mergeStatements(start: Dataflow): Dataflow {
  let flow = start;
  for (let next = mergeOnePair(flow); next !== undefined; next = mergeOnePair(flow)) flow = next;
  return flow;
}

function mergeOnePair(flow: Dataflow): Dataflow | undefined {
  for (const host of flow.scop.statements) {
    for (const guest of flow.writersOf(host.write.array)) {
      if (guest === host || guest.ordered !== host.ordered || operatorKey(guest.value) !== operatorKey(host.value))
        continue;
      for (const placement of placements(host, guest)) {
        const domain = joinedDomain(flow, host, guest, placement);
        if (domain === undefined) continue;
        return mapStatements(flow, (other) => (other === guest ? [] : other === host ? { ...host, domain } : other));
      }
    }
  }
  return undefined;
}

interface Placement {
  /** The host's counters, as functions of the guest's. */
  readonly instance: readonly Affine[];
  /** The guest, over the host's counters. */
  readonly placed: Statement;
}

/** With a loop fewer than the host, the guest may be the iteration just beyond a bound of the host's own loop. */
function placements(host: Statement, guest: Statement): Placement[] {
  const own = ownInstance(guest);
  if (depthOf(guest) === depthOf(host)) return [{ instance: own, placed: guest }];
  const depth = sharedDepth(host, guest);
  if (depthOf(guest) !== depthOf(host) - 1) return [];
  const [peeled, ...inner] = ownInstance(host).slice(depth);
  const shifted = substituteStatement(guest, atInstance([...own.slice(0, depth), ...inner]));
  return host.domain.constraints.flatMap(({ kind, expression }) => {
    const factor = expression.coefficient(counter(depth));
    const value = peeled.plusMultiple(expression.plus(1), -factor);
    if (kind === "zero" || factor * factor !== 1n || [peeled, ...inner].some((name) => value.mentions(`${name}`)))
      return [];
    return {
      instance: own.toSpliced(depth, 0, value),
      placed: { ...shifted, domain: shifted.domain.and(equal(peeled, value)) },
    };
  });
}

function joinedDomain(
  flow: Dataflow,
  host: Statement,
  guest: Statement,
  { instance, placed }: Placement,
): Polyhedron | undefined {
  const region = placed.domain.intersect(flow.known);
  if (!sameBody(host, placed, region)) return undefined;
  const neighbours = flow.scop.statements.filter(
    (other) => other !== guest && `${other.position}` === `${host.position}`,
  );
  if (!neighbours.every(({ domain }) => domain.intersect(region).isEmpty())) return undefined;
  const domain = convexUnion(host.domain, placed.domain, flow.known);
  return domain !== undefined && keepsDependences(flow, guest, timeOf(host.position, instance)) ? domain : undefined;
}

function sameBody(a: Statement, b: Statement, region: Polyhedron): boolean {
  const samePredicate =
    a.predicate && b.predicate ? spelledAlike(a.predicate, b.predicate, region) : a.predicate === b.predicate;
  return samePredicate && spelledAlike(a.value, b.value, region) && sameCell(a.write, b.write, region);
}

/** The constraints of either that hold for both, if they let in no other point. */
function convexUnion(a: Polyhedron, b: Polyhedron, known: Polyhedron): Polyhedron | undefined {
  const both = IntegerSet.of(a.intersect(known), b.intersect(known));
  const hull = both.hull();
  return IntegerSet.of(hull).isSubsetOf(both) ? hull.withoutRedundancy().gist(known) : undefined;
}

/** Whether the statement may run at `newTime`, a function of its counters that keeps its own instances in order. */
function keepsDependences(flow: Dataflow, moved: Statement, newTime: readonly Affine[]): boolean {
  const oldTime = timeOf(moved.position, ownInstance(moved));
  return flow.scop.statements.every((other) => {
    if (other === moved) return true;
    const time = timeOf(other.position, ownInstance(other)).map((value) => value.rename(primed));
    const lead = (own: readonly Affine[], sign: number): Affine[] =>
      own.slice(0, time.length).map((value, d) => value.minus(time[d]).times(sign));
    const isReversed = (pairs: Polyhedron, sign: number): boolean =>
      lexicographicallyPositive(pairs, lead(oldTime, sign))
        .flatMap((part) => lexicographicallyPositive(part, lead(newTime, -sign)))
        .some((part) => !part.isEmpty());
    return conflicts(moved, other, flow.known).every(
      (pairs) => pairs.isEmpty() || !(isReversed(pairs, 1) || isReversed(pairs, -1)),
    );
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
