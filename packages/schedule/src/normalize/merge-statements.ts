import { type Affine, equal, IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { counter, depthOf, type Statement, sharedDepth, substituteStatement } from "@hedron/scop";
import type { Dataflow } from "../dataflow.ts";
import { timeOf } from "../nearest-touch.ts";
import { atInstance } from "../regions.ts";
import { mapStatements } from "./edits.ts";
import { operatorKey, ownInstance, sameCell, spelledAlike } from "./expressions.ts";
import { keepsDependences } from "./interference.ts";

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
