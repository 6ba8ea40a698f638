import { Affine, atLeast, atMost, boundsOn, lessThan, Polyhedron } from "@hedron/polyhedra";
import {
  counter,
  countersOf,
  depthOf,
  isCounter,
  originalOrder,
  type ScheduleTree,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { accessesOf, bodyOf } from "../accesses.ts";
import { checkSchedule } from "../check/legality.ts";
import type { Dataflow } from "../dependences/dataflow.ts";
import { counterValue, mapPlacement } from "../rows.ts";

/**
 * Removes one loop over tiles that the source has written out, so that the scheduler can choose tiles of its own:
 *
 *     for t: … for 32t ≤ i < 32t + 32: S(i)     becomes     … for i: S(i)
 *
 * That is another order of the instances, so the legality check must accept it.
 */
export function untile(flow: Dataflow): Dataflow {
  const { statements } = flow.scop;
  for (let depth = Math.max(0, ...statements.map(depthOf)) - 2; depth >= 0; depth--) {
    for (const first of statements) {
      const inLoop = statements.filter((other) => sharedDepth(first, other) > depth);
      const joined = inLoop[0] === first ? joinAll(inLoop, depth, flow.known) : undefined;
      if (joined === undefined || hasTies(joined, flow.known)) continue;
      const result = withoutLoop(statements, joined, depth);
      const tree = inOldCounters(originalOrder(result), joined);
      if (checkSchedule({ scop: flow.scop, tree }).length === 0) return flow.with(result);
    }
  }
  return flow;
}

/** A statement whose counter of points runs on through all tiles. */
interface Joined {
  /** Without the counter of tiles, but still at its old position. */
  readonly statement: Statement;
  /** Its counters as functions of the old ones. */
  readonly counters: ReadonlyMap<string, Affine>;
}

function joinAll(statements: readonly Statement[], depth: number, known: Polyhedron): Map<string, Joined> | undefined {
  const all = new Map<string, Joined>();
  for (const statement of statements) {
    const joined = join(statement, depth, known);
    if (joined === undefined) return undefined;
    all.set(statement.name, joined);
  }
  return all;
}

/** Whether two instances would get the same time, as the halves of tiles that overlap do. Nothing would order them. */
function hasTies(joined: ReadonlyMap<string, Joined>, known: Polyhedron): boolean {
  const all = [...joined.values()].map(({ statement }) => statement);
  const tie = (a: Statement, b: Statement): boolean =>
    `${a.position}` === `${b.position}` && !known.intersect(a.domain).intersect(b.domain).isEmpty();
  return all.some((a, index) => all.slice(0, index).some((b) => tie(a, b)));
}

function join(statement: Statement, depth: number, known: Polyhedron): Joined | undefined {
  const tile = counter(depth);
  const kept = countersOf(statement).toSpliced(depth, 1);
  for (const shift of shiftsThatHide(tile, statement, kept.slice(depth))) {
    const moved = (sign: bigint): Map<string, Affine> =>
      new Map(
        shift ? [[shift.point, Affine.variable(shift.point).plusMultiple(counterValue(depth), sign * shift.size)]] : [],
      );
    const shifted = shift ? substituteStatement(statement, moved(-1n)) : statement;
    if (expressionsOf(shifted).some((value) => value.mentions(tile))) continue;
    const domain = acrossTiles(shifted.domain, tile, known);
    if (domain === undefined) continue;
    return {
      statement: substituteStatement({ ...shifted, domain }, new Map(kept.map((name, d) => [name, counterValue(d)]))),
      counters: new Map(kept.map((name, d) => [counter(d), Affine.variable(name).substitute(moved(1n))])),
    };
  }
  return undefined;
}

/** A loop over points that starts at zero in each tile shows as size·tile + point. One that runs on needs no shift. */
function shiftsThatHide(
  tile: string,
  statement: Statement,
  points: readonly string[],
): ({ point: string; size: bigint } | undefined)[] {
  const use = expressionsOf(statement).find((value) => value.mentions(tile));
  if (use === undefined) return [undefined];
  return points
    .filter((point) => use.coefficient(point) !== 0n)
    .map((point) => ({ point, size: use.coefficient(tile) / use.coefficient(point) }))
    .filter(({ size }) => size > 1n);
}

/** All that the statement computes from its counters, but for its domain. */
function expressionsOf(statement: Statement): Affine[] {
  const inBody = bodyOf(statement).flatMap((node) => {
    if (node.kind === "index") return [node.value];
    const pieces = node.kind === "piecewise" ? node.cases.flatMap(({ where }) => where.pieces) : [];
    return pieces.flatMap(({ constraints }) => constraints.map(({ expression }) => expression));
  });
  return [...accessesOf(statement).flatMap(({ subscripts }) => subscripts), ...inBody];
}

/** The domain without its counter t, if that is some ⌊point / size⌋. Then L ≤ t ≤ U is size·L ≤ point < size·(U + 1). */
function acrossTiles(domain: Polyhedron, tile: string, known: Polyhedron): Polyhedron | undefined {
  // point - size·t ≥ 0
  const start = domain.constraints.find(
    ({ kind, expression }) =>
      kind === "nonNegative" &&
      expression.coefficient(tile) < -1n &&
      !expression.hasFloors &&
      hasOtherCounters(expression, tile) &&
      domain.implies(lessThan(expression, -expression.coefficient(tile))),
  );
  if (start === undefined) return undefined;
  const [point, size] = [start.expression.without(tile), -start.expression.coefficient(tile)];
  const inTile = Polyhedron.of([start, lessThan(start.expression, size)]);
  const { constraints } = domain.gist(inTile.intersect(known));
  const onTile = constraints.filter(({ expression }) => expression.mentions(tile));
  if (onTile.some(({ expression }) => hasOtherCounters(expression, tile))) return undefined;
  const { lower, upper } = boundsOn(onTile, tile);
  return Polyhedron.of([
    ...constraints.filter((constraint) => !onTile.includes(constraint)),
    ...lower.map((bound) => atLeast(point, bound.times(size))),
    ...upper.map((bound) => atMost(point, bound.times(size).plus(size - 1n))),
  ]);
}

function hasOtherCounters(value: Affine, tile: string): boolean {
  return value.without(tile).variables().some(isCounter);
}

/** What the loop held takes its place in the sequence around it. */
function withoutLoop(
  statements: readonly Statement[],
  joined: ReadonlyMap<string, Joined>,
  depth: number,
): Statement[] {
  const inside = [...joined.values()].map(({ statement }) => statement);
  const loop = inside[0].position[depth];
  const added = Math.max(...inside.map(({ position }) => position[depth + 1]));
  return statements.map((statement) => {
    const { position } = statement;
    const moved = joined.get(statement.name)?.statement;
    if (moved) return { ...moved, position: position.toSpliced(depth, 2, loop + position[depth + 1]) };
    const follows = sharedDepth(statement, inside[0]) === depth && position[depth] > loop;
    return follows ? { ...statement, position: position.with(depth, position[depth] + added) } : statement;
  });
}

function inOldCounters(tree: ScheduleTree, joined: ReadonlyMap<string, Joined>): ScheduleTree {
  if (tree.kind === "sequence")
    return { ...tree, children: tree.children.map((child) => inOldCounters(child, joined)) };
  if (tree.kind !== "band") return tree;
  const members = tree.members.map(({ values }) => ({
    values: mapPlacement(values, (value, name) => value.substitute(joined.get(name)?.counters ?? new Map())),
  }));
  return { ...tree, members, child: inOldCounters(tree.child, joined) };
}
