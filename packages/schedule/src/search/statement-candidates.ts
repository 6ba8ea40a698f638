import { type BandMember, hasPack, type Placement, placementOf, type ScheduleTree, type Statement } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { moves } from "../cost/model.ts";
import { hasOwnTileSizes } from "../options.ts";
import { followsSkews, freeDirections, tileLoop } from "../rows.ts";
import { findBand } from "./band.ts";
import { cacheTilings, counterAlong } from "./cache-tiles.ts";
import { Origins } from "./origins.ts";
import { packedBlocks } from "./packing.ts";
import { carriesInnermost, type Kernel, kernelsAround, lanesFor, type Subject } from "./register-tiles.ts";
import { isNegligible } from "./relevance.ts";
import {
  enter,
  fixedRows,
  isJam,
  isTiled,
  loopIn,
  type Node,
  type Plan,
  planOf,
  type Scope,
  type Search,
  sizedAround,
  under,
} from "./scope.ts";

/** Orders, register tiles and cache tiles for one statement in a permutable band, the plainest first. */
export function statementCandidates(
  search: Search,
  scope: Scope,
  statement: Statement,
  band: readonly Placement[],
): Plan[] {
  const rest = restOf(search, scope, statement, band);
  if (rest === undefined) return [];
  const subject = { search, scope, statement, band, rest };
  const plan = (tree: ScheduleTree): Plan => planOf(search, scope, tree, [statement]);
  const sumRows = band.filter((row) => !moves(statement.write, counterAlong(statement, row).direction));
  const innerRows = rest.length === 0 ? band.toReversed() : [sumRows.at(-1)];
  const orders = innerRows.flatMap((innerRow) => {
    const inner = innerRow ? [{ values: innerRow, independent: !carriesInnermost(subject, innerRow) }] : [];
    return outerOrders(subject, innerRow ? [innerRow] : []).map((outer) =>
      plan(around(statement, [...outer, ...inner, ...rest])),
    );
  });
  // A statement that only fills memory is for LLVM, which can merge its loops into one call of memset.
  if (isNegligible(search, [statement]) || accessesOf(statement).length === 1) return orders;

  const kernels =
    search.options.registerTiling === false ? [] : innerRows.flatMap((innerRow) => kernelsAround(subject, innerRow));
  const strips =
    search.options.registerTiling === false ? [] : innerRows.flatMap((innerRow) => inStrips(subject, innerRow));
  const jammed = [...strips, ...shortlist(kernels).flatMap((kernel) => aroundKernel(subject, kernel))].map(plan);
  // Packed blocks are cache tiles too, and unlike these they do not suffer from awkward strides.
  const mayTile =
    search.options.tiling !== false && band.length > 1 && !isTiled(scope) && !jammed.some(({ tree }) => hasPack(tree));
  // Cache tiles change only the wait for memory, so they are tried on the plans that compute fastest.
  const promising = [...orders, ...jammed]
    .filter(({ tree }) => mayTile && !isHeldAcrossLoops(tree))
    .sort((a, b) => a.cycles - a.memory - (b.cycles - b.memory))
    .slice(0, 2)
    .filter(({ cycles, memory }) => memory > cycles / 5 || search.model.hasThreads);
  const tiled = promising.flatMap((inner) =>
    cacheTilings(search, scope, [statement], band)
      .filter(
        ({ weighed }) => hasOwnTileSizes(search.options) || !cutsRegisterTile(weighed, inner.tree, statement.name),
      )
      .map((tiles) => sizedAround(search, scope, tiles, inner)),
  );
  return [...orders, ...tiled, ...jammed];
}

/** A kernel that computes this much slower than the best cannot make up for it by waiting less for memory. */
function shortlist(kernels: readonly Kernel[]): Kernel[] {
  const guesses = kernels
    .map(({ cycles }) => cycles)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const limit = Math.min(guesses[0] * 2 + 0.3, guesses[mostKernels - 1] ?? Number.POSITIVE_INFINITY);
  return kernels.filter(({ cycles }) => cycles === 0 || cycles <= limit);
}

const mostKernels = 5;

/** Inside a narrower cache tile, every register tile would be a partial one. */
function cutsRegisterTile(tiles: readonly Node[], tree: ScheduleTree, name: string): boolean {
  if (tree.kind !== "jam") return "child" in tree && cutsRegisterTile(tiles, tree.child, name);
  return tiles.some((node) => {
    const tile = isJam(node) ? undefined : node.tile;
    return tree.dimensions.some(
      ({ values, size }) =>
        tile && tile.size < size && placementOf(tile.values, name).equals(placementOf(values, name)),
    );
  });
}

/** Tiles of the sum would cut short the life of its accumulators, which is what the kernel is for. */
function isHeldAcrossLoops(tree: ScheduleTree): boolean {
  if (tree.kind === "band" && tree.members[0].holdsWrite) return tree.child.kind !== "leaf";
  return "child" in tree && isHeldAcrossLoops(tree.child);
}

function around(statement: Statement, nodes: readonly Node[]): ScheduleTree {
  return under(nodes, { kind: "leaf", statement: statement.name }, [statement]);
}

/** Plain loops over what the band leaves free. Nothing, if no rows are found for it. */
function restOf(
  search: Search,
  outer: Scope,
  statement: Statement,
  band: readonly Placement[],
): BandMember[] | undefined {
  const rest: BandMember[] = [];
  let scope = enter(
    outer,
    band.map((values) => ({ values })),
  );
  while (freeDirections(statement, fixedRows(scope)).length > 0) {
    const [row] = findBand(search, [statement], scope.dependences, fixedRows(scope));
    if (row === undefined) return undefined;
    rest.push(loopIn(scope, row));
    scope = enter(scope, rest.slice(-1));
  }
  return rest;
}

/** Loops over the rows that `taken` leaves, to go outside it: in the band's order, and with the longest strides outermost. */
function outerOrders({ search, scope, statement, band }: Subject, taken: readonly Placement[]): BandMember[][] {
  const rows = band.filter((row) => !taken.includes(row));
  const reach = (row: Placement): number =>
    accessesOf(statement).reduce(
      (sum, access) => sum + search.model.stepBytes(access, counterAlong(statement, row).direction),
      0,
    );
  const byStride = rows.toSorted((a, b) => reach(b) - reach(a));
  const isBandOrder = (order: readonly Placement[]): boolean => order.every((row, d) => row === band[d]);
  return (byStride.every((row, d) => row === rows[d]) ? [rows] : [rows, byStride])
    .filter(
      (order) => isBandOrder([...order, ...taken]) || followsSkews(statement, fixedRows(scope), [...order, ...taken]),
    )
    .map((order) => order.map((values) => ({ values })));
}

/**
 * An independent innermost loop as vectors of our own. LLVM does as well on a long one, but it finishes a short one
 * in scalar code, and gives up on a square root that may set errno.
 */
function inStrips(subject: Subject, innerRow: Placement | undefined): ScheduleTree[] {
  const { search, statement, rest } = subject;
  if (innerRow === undefined || rest.length > 0 || carriesInnermost(subject, innerRow)) return [];
  const { depth, direction } = counterAlong(statement, innerRow);
  const lanes = lanesFor(search, [statement], innerRow);
  const [outer] = outerOrders(subject, [innerRow]);
  const isAdjacent =
    search.model.stepBytes(statement.write, direction) === search.model.array(statement.write.array).cellBytes;
  if (lanes < 2 || outer === undefined || !isAdjacent || !search.model.machine.hasMasks) return [];
  const [free] = freeDirections(statement, [...fixedRows(subject.scope), ...outer.map(({ values }) => values)]);
  if (free === undefined || free.some((change, d) => (change !== 0n) !== (d === depth))) return [];
  // The loops outside have fixed any counters that the row is skewed by.
  const values = new Origins(search, [statement]).counterRow(depth);
  return [
    around(statement, [
      ...outer,
      tileLoop(values, lanes),
      { kind: "jam", dimensions: [{ values, size: lanes }], lanes },
    ]),
  ];
}

/** With this many steps of the inner loop at a time, a column walk becomes as many row streams. */
const shortSum = 8;

function aroundKernel(subject: Subject, kernel: Kernel): ScheduleTree[] {
  const { search, statement, rest } = subject;
  const { tile, loops, innerRow } = kernel;
  const [outer] = outerOrders(subject, [
    ...tile.dimensions.map(({ values }) => values),
    ...(innerRow ? [innerRow] : []),
  ]);
  if (outer === undefined) return [];
  const tiles = tile.dimensions.map(({ values, size }) => tileLoop(values, size));
  const trees = [around(statement, [...outer, ...tiles, tile, ...loops])];
  if (search.options.tiling === false || rest.length > 0) return trees;
  if (tiles.length === 1 && tile.lanes > 1 && (loops[0].holdsWrite || isTiled(subject.scope)))
    trees.push(around(statement, [...outer, tileLoop(loops[0].values, shortSum), ...tiles, tile, ...loops]));
  const packed = loops[0].holdsWrite && packedBlocks(subject, outer, kernel, around(statement, loops));
  return packed ? [...trees, packed] : trees;
}
