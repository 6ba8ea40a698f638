/**
 * A corner of a statement's iteration space, seen along two of its loops, with every size set to about the window's.
 * Real tiles would be larger than the window, so they are drawn in their true directions but at most `drawnTile` wide.
 */
import { Affine, atLeast, BudgetExceeded, equal, type Point, type Polyhedron, withBudget } from "@hedron/polyhedra";
import { dependencesOf, primed } from "@hedron/schedule";
import {
  childrenOf,
  counter,
  countersOf,
  depthOf,
  type JamDimension,
  nodesOf,
  placementOf,
  type ScheduledScop,
  type ScheduleTree,
  type Scop,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import type { Picture } from "./format.ts";

const windowSize = 12;
const drawnTile = 4;
const steps = 500_000;

/** Of the deepest statement. There is none of a single loop, or where it would take too long. */
export function pictureOf(scheduled: ScheduledScop, nameOf: (array: string) => string): Picture | undefined {
  const weight = ({ value }: Statement): number => nodesOf(value).length;
  const [statement] = scheduled.scop.statements.toSorted((a, b) => depthOf(b) - depthOf(a) || weight(b) - weight(a));
  if (statement === undefined || depthOf(statement) < 2) return undefined;
  try {
    return withBudget(steps, () => draw(scheduled, statement, nameOf(statement.write.array)));
  } catch (error) {
    if (error instanceof BudgetExceeded) return undefined;
    throw error;
  }
}

function draw({ scop, tree }: ScheduledScop, statement: Statement, array: string): Picture | undefined {
  const sizes = smallSizes(scop, statement);
  const values = new Map([...sizes].map(([name, value]) => [name, Affine.constant(value)]));
  const domain = statement.domain.substitute(values);
  const flows = shortestFlows(scop, statement, values);
  const carrier = flows.map(({ distance }) => distance.findLastIndex(Boolean)).find((depth) => depth > 0);
  const depths = [0, carrier ?? 1] as const;
  const axes = depths.map(counter);
  const corner = axes.map((axis) => domain.minimum(Affine.variable(axis)));
  const [top, left] = corner.map((least) => (least.kind === "bounded" ? least.value : undefined));
  if (top === undefined || left === undefined) return undefined;

  const cells = Array.from({ length: windowSize ** 2 }, (_, at) => {
    const [row, column] = [Math.floor(at / windowSize), at % windowSize];
    const point: Point = new Map([...sizes, [axes[0], top + BigInt(row)], [axes[1], left + BigInt(column)]]);
    return { row, column, point };
  });
  const cellsIn = (set: Polyhedron): typeof cells => {
    const projection = set.project(set.variables().filter((name) => !axes.includes(name)));
    return cells.filter(({ point }) => projection.contains(point));
  };
  const isAcross = ({ along }: { along: Affine }): number => Number(along.variables().includes(axes[1]));
  const tiles = tilesOf(tree, statement)
    .filter(({ along }) => !along.isConstant && along.variables().every((name) => cells[0].point.has(name)))
    .sort((a, b) => isAcross(a) - isAcross(b));
  const arrows = flows.flatMap(({ distance, sources }) => {
    const [down, across] = depths.map((depth) => Number(distance[depth] ?? 0));
    return down || across ? cellsIn(sources).map(({ row, column }) => [row, column, row + down, column + across]) : [];
  });
  return {
    array,
    loops: depths.map((depth) => depth + 1),
    tileSizes: tiles.map(({ size }) => size),
    points: cellsIn(domain).map(({ row, column, point }) => ({
      row,
      column,
      tile: tiles.map(({ along, size }) => Number(along.floorDiv(Math.min(size, drawnTile)).evaluate(point))),
    })),
    arrows: [...new Map(arrows.map((arrow) => [arrow.join(), arrow])).values()].filter((arrow) =>
      arrow.every((coordinate) => 0 <= coordinate && coordinate < windowSize),
    ),
  };
}

/** Values of the parameters for which the statement runs: the window's size where that is possible, or else near it. */
function smallSizes({ parameters, context }: Scop, { domain }: Statement): Map<string, bigint> {
  let set = domain.intersect(context);
  for (const { name } of parameters) {
    const choices = [equal, atLeast].map((relation) => set.and(relation(Affine.variable(name), windowSize)));
    set = choices.find((choice) => !choice.isEmpty()) ?? set;
  }
  const sample = set.sample();
  return new Map(parameters.map(({ name }) => [name, sample?.get(name) ?? 0n]));
}

interface Flow {
  /** In the loops that both ends share. */
  readonly distance: readonly bigint[];
  /** The pairs that have this distance. */
  readonly sources: Polyhedron;
}

/** For each dependence that carries the statement's result within its nest, the lexicographically least distance. */
function shortestFlows(scop: Scop, statement: Statement, sizes: ReadonlyMap<string, Affine>): Flow[] {
  return dependencesOf(scop).flatMap(({ kind, source, target, pairs }) => {
    if (source.name !== statement.name || (kind !== "flow" && kind !== "reduction")) return [];
    const shared = countersOf(source).slice(0, source === target ? undefined : sharedDepth(source, target));
    const gap = (name: string): Affine => Affine.variable(primed(name)).minus(Affine.variable(name));
    const gaps = shared.map((name) => `gap ${name}`);
    const small = pairs.substitute(sizes);
    const least = small
      .and(...shared.map((name, depth) => equal(Affine.variable(gaps[depth]), gap(name))))
      .lexicographicMinimum(gaps);
    if (shared.length < depthOf(statement) || least.kind !== "bounded") return [];
    const sources = small.and(...shared.map((name, depth) => equal(gap(name), least.value[depth])));
    return [{ distance: least.value, sources }];
  });
}

/** The outermost tile in each direction. */
function tilesOf(tree: ScheduleTree, { name }: Statement): { along: Affine; size: number }[] {
  const above = (node: ScheduleTree): JamDimension[] | undefined => {
    if (node.kind === "leaf") return node.statement === name ? [] : undefined;
    const inner = childrenOf(node).map(above).find(Boolean);
    return inner && node.kind === "band" ? [...node.members.flatMap(({ tile }) => tile ?? []), ...inner] : inner;
  };
  const tiles = (above(tree) ?? []).map(({ values, size }) => ({ along: placementOf(values, name), size }));
  return tiles.filter(({ along }, at) => tiles.findIndex((other) => other.along.equals(along)) === at);
}
