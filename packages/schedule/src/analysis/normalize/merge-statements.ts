import { type Affine, equal, IntegerSet, type Polyhedron, spend } from "@hedron/polyhedra";
import { counter, depthOf, isCounter, type Statement, sharedDepth, substituteStatement } from "@hedron/scop";
import { bodyOf } from "../accesses.ts";
import { atInstance } from "../case-splits.ts";
import type { Dataflow } from "../dependences/dataflow.ts";
import { timeOf } from "../dependences/nearest-touch.ts";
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
      spend(1);
      if (guest === host) continue;
      for (const union of unionsOf(host, guest, flow.known)) {
        if (!fitsAmongOthers(flow, host, guest, union)) continue;
        const joined = { ...host, domain: union.domain };
        return mapStatements(flow, (other) => (other === guest ? [] : other === host ? joined : other));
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
  spend(2 * bodyOf(guest).length);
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

/** A placement in which the two are one statement, with this domain. */
interface Union extends Placement {
  readonly domain: Polyhedron;
}

/** By host and guest. Each merge and each round asks about all pairs again, and most statements have not changed. */
const knownUnions = new WeakMap<Statement, Map<Statement, { known: Polyhedron; unions: readonly Union[] }>>();

function unionsOf(host: Statement, guest: Statement, known: Polyhedron): readonly Union[] {
  if (guest.ordered !== host.ordered || guest.value.kind !== host.value.kind) return [];
  const byGuest = knownUnions.get(host) ?? new Map();
  knownUnions.set(host, byGuest);
  const earlier = byGuest.get(guest);
  if (earlier?.known === known) return earlier.unions;
  const alike = operatorKey(guest.value) === operatorKey(host.value) ? placements(host, guest) : [];
  const unions = alike.flatMap(({ instance, placed }) => {
    if (!sameBody(host, placed, placed.domain.intersect(known))) return [];
    const domain = convexUnion(host.domain, placed.domain, known);
    return domain === undefined ? [] : { instance, placed, domain };
  });
  byGuest.set(guest, { known, unions });
  return unions;
}

function fitsAmongOthers(flow: Dataflow, host: Statement, guest: Statement, { instance, placed }: Union): boolean {
  const region = placed.domain.intersect(flow.known);
  spend(flow.scop.statements.length);
  const neighbours = flow.scop.statements.filter(
    (other) => other !== guest && `${other.position}` === `${host.position}`,
  );
  return (
    neighbours.every(({ domain }) => domain.intersect(region).isEmpty()) &&
    keepsDependences(flow, guest, timeOf(host.position, instance))
  );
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
  if (!IntegerSet.of(hull).isSubsetOf(both)) return undefined;
  // Storage is sized from the domains alone, so a bound of both stays even where an assumption implies it.
  const needed = hull.withoutRedundancy().gist(known);
  const shared = IntegerSet.of(a, b)
    .hull()
    .constraints.filter(({ expression }) => expression.variables().some(isCounter));
  return needed.and(...shared.filter((bound) => !needed.implies(bound)));
}
