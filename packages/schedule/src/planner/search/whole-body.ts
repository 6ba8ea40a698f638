/** Orders that keep the statements of one loop body together. They need no integer program, and few estimates. */
import { depthOf, originalOrder, type Placement, type Statement, sharedDepth } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import type { Dependence } from "../../analysis/dependences/dependences.ts";
import { insideOf, isCarriedBy, isViolatedBy } from "../../analysis/dependences/distances.ts";
import { markIndependent } from "../../analysis/dependences/independence.ts";
import { freeDirections, isAligned, sourceLoop } from "../../analysis/rows.ts";
import { unitDirection } from "../workload/directions.ts";
import { type Candidate, candidateOf, fixedRows, isJammed, type Place, type Search, under } from "./candidate.ts";
import { originOf } from "./splitting.ts";

/** A nest of more statements would use up the whole effort, and seldom gains by more than an interchange. */
export const longNest = 24;
/** In such a nest, a loop body of more statements is not searched statement by statement. */
const longBody = 8;

function shareBody(a: Statement, b: Statement): boolean {
  return depthOf(a) > 0 && depthOf(a) === depthOf(b) && sharedDepth(a, b) === depthOf(a);
}

export function longBodiesAmong(statements: readonly Statement[]): Search["longBodies"] {
  const entries = statements.flatMap((statement) => {
    const nest = statements.filter((other) => sharedDepth(statement, other) > 0);
    const body = nest.filter((other) => shareBody(statement, other));
    return nest.length > longNest && body.length > longBody ? [[statement, body[0]] as const] : [];
  });
  return new Map(entries);
}

export function longBodyOf({ longBodies }: Search, statement: Statement): Statement | undefined {
  return longBodies.get(originOf(statement));
}

/**
 * Joins neighbouring components of one long body, to be planned as one. A statement that its two innermost loops link
 * to another iteration of the body stays apart: it may forbid the order that is best for the others.
 */
export function joinLongBodies(search: Search, { dependences }: Place, components: Statement[][]): Statement[][] {
  const isAcrossIterations = (dependence: Dependence): boolean => {
    const { source, target } = dependence;
    if (!longBodyOf(search, source) || !shareBody(source, target)) return false;
    const depths = [1, 2].map((outward) => depthOf(source) - outward).filter((depth) => depth >= 0);
    return depths.some((depth) => isCarriedBy(dependence, sourceLoop([source, target], depth)));
  };
  const linked = new Set(dependences.filter(isAcrossIterations).flatMap(({ source, target }) => [source, target]));
  const joined: Statement[][] = [];
  for (const component of components) {
    const both = [...(joined.at(-1) ?? []), ...component];
    const body = joined.length > 0 && longBodyOf(search, both[0]);
    if (body && both.every((each) => longBodyOf(search, each) === body && !linked.has(each)))
      joined.splice(-1, 1, both);
    else joined.push(component);
  }
  return joined;
}

/** The source's order of the loops that the scope leaves, and the one with the shortest strides innermost. */
export function wholeBodyOrders(search: Search, place: Place, statements: readonly Statement[]): Candidate[] {
  const isOneBody = statements.every((statement) => shareBody(statement, statements[0]));
  if (!isOneBody || isJammed(place) || !fixedRows(place).every((row) => isAligned(row, statements))) return [];
  const loops = freeLoops(place, statements);
  const rowsOf = (order: readonly number[]): Placement[] => order.map((depth) => sourceLoop(statements, depth));
  const candidates = [[loops], interchanges(search, statements, loops)].map((orders) => {
    const rows = orders.map(rowsOf).find((each) => keepsDependences(place, each));
    const body = originalOrder(statements, depthOf(statements[0]));
    const nodes = rows?.map((values) => ({ values }));
    return (
      nodes &&
      candidateOf(search, place, markIndependent(under(nodes, body, statements), place.dependences), statements)
    );
  });
  return candidates.filter((candidate) => candidate !== undefined);
}

/** The depths of the source's loops that have several iterations in the scope. */
function freeLoops(place: Place, statements: readonly Statement[]): number[] {
  const rows = fixedRows(place);
  const loops: number[] = [];
  for (let depth = 0; depth < depthOf(statements[0]); depth++) {
    const moves = (statement: Statement): boolean => freeDirections(statement, rows).some((free) => free[depth] !== 0n);
    if (!statements.some(moves)) continue;
    rows.push(sourceLoop(statements, depth));
    loops.push(depth);
  }
  return loops;
}

/** All loops by falling stride, or else only the one with the least moved inward. None if that is innermost already. */
function interchanges({ problem }: Search, statements: readonly Statement[], loops: readonly number[]): number[][] {
  // Temporaries get their storage after the order is fixed.
  const accesses = statements
    .flatMap((statement) => accessesOf(statement))
    .filter(({ array }) => !problem.array(array).temporaryUses);
  const reach = (depth: number): number =>
    accesses.reduce((sum, access) => sum + problem.stepBytes(access, unitDirection(depthOf(statements[0]), depth)), 0);
  const byStride = loops.toSorted((a, b) => reach(b) - reach(a));
  const innermost = byStride[byStride.length - 1];
  return innermost === loops.at(-1) ? [] : [byStride, [...loops.filter((depth) => depth !== innermost), innermost]];
}

/** Whether the loops, around the statements in the source's sequence, run each source before its target. */
function keepsDependences({ dependences }: Place, rows: readonly Placement[]): boolean {
  let left = dependences;
  for (const row of rows) {
    if (left.some((dependence) => isViolatedBy(dependence, row))) return false;
    left = insideOf(left, [row]);
  }
  const placeOf = (statement: Statement): number => statement.position[depthOf(statement)];
  return left.every(({ kind, source, target }) => kind === "reduction" || placeOf(source) < placeOf(target));
}
