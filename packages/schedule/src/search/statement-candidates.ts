import type { BandMember, Placement, ScheduleTree, Statement } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { followsSkews, freeDirections, tileLoop } from "../rows.ts";
import { cacheTilings, counterAlong } from "./cache-tiles.ts";
import { packedBlocks } from "./packing.ts";
import { isNegligible, planStatements } from "./plan.ts";
import { carriesInnermost, type Kernel, kernelsAround, type Subject } from "./register-tiles.ts";
import { enter, fixedRows, isTiled, type Plan, planOf, type Scope, type Search, under } from "./scope.ts";

/** Orders, register tiles and cache tiles for one statement in a permutable band, the plainest first. */
export function statementCandidates(
  search: Search,
  scope: Scope,
  statement: Statement,
  band: readonly Placement[],
): Plan[] {
  const subject = { search, scope, statement, band };
  const plan = (tree: ScheduleTree): Plan => planOf(search, scope, tree, [statement]);
  const isComplete = freeDirections(statement, [...fixedRows(scope), ...band]).length === 0;
  const leaf: ScheduleTree = { kind: "leaf", statement: statement.name };
  const rest = isComplete ? leaf : restOf(subject);
  if (rest === undefined) return [];

  const innerRows = isComplete ? band.toReversed() : [undefined];
  const orders = innerRows.flatMap((innerRow) => {
    const inner = innerRow ? [{ values: innerRow, independent: !carriesInnermost(subject, innerRow) }] : [];
    return outerOrders(subject, innerRow ? [innerRow] : []).map((outer) =>
      plan(under([...outer, ...inner], rest, [statement])),
    );
  });
  if (isNegligible(search, [statement])) return orders;

  const kernels =
    search.options.registerTiling === false ? [] : innerRows.flatMap((innerRow) => kernelsAround(subject, innerRow));
  const jammed = kernels.flatMap((kernel) => aroundKernel(subject, kernel, rest).map(plan));
  const mayTile = search.options.tiling !== false && band.length > 1 && !isTiled(scope);
  // Cache tiles change only the wait for memory, so they are tried on the plans that compute fastest.
  const promising = [...orders, ...jammed]
    .filter(({ tree }) => mayTile && !hasPack(tree))
    .sort((a, b) => a.cycles - a.memory - (b.cycles - b.memory))
    .slice(0, 2)
    .filter(({ cycles, memory }) => memory > cycles / 5);
  const tiled = promising.flatMap(({ tree }) =>
    cacheTilings(search, [statement], band).map((tiles) => plan(under(tiles, tree, [statement]))),
  );
  return [...orders, ...tiled, ...jammed];
}

export function hasPack(tree: ScheduleTree): boolean {
  if (tree.kind === "leaf") return false;
  return tree.kind === "pack" || (tree.kind === "sequence" ? tree.children.some(hasPack) : hasPack(tree.child));
}

/** The loops inside a band that does not cover the statement, free of tiles, so that they fit inside a jam. */
function restOf({ search, scope, statement, band }: Subject): ScheduleTree | undefined {
  const inside = enter(scope, [...band.map((values) => ({ values })), { kind: "jam", dimensions: [], lanes: 1 }]);
  return planStatements(search, inside, [statement])?.tree;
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

/** With this many steps of the inner loop at a time, a column walk becomes as many row streams. */
const shortSum = 8;

function aroundKernel(subject: Subject, kernel: Kernel, rest: ScheduleTree): ScheduleTree[] {
  const { search, statement } = subject;
  const { tile, inner, innerRow } = kernel;
  const [outer] = outerOrders(subject, [
    ...tile.dimensions.map(({ values }) => values),
    ...(innerRow ? [innerRow] : []),
  ]);
  if (outer === undefined) return [];
  const body = under(inner ? [inner] : [], rest, [statement]);
  const tiles = tile.dimensions.map(({ values, size }) => tileLoop(values, size));
  const trees = [under([...outer, ...tiles, tile], body, [statement])];
  if (search.options.tiling === false || !inner?.holdsWrite) return trees;
  if (tiles.length === 1 && tile.lanes > 1)
    trees.push(under([...outer, tileLoop(inner.values, shortSum), ...tiles, tile], body, [statement]));
  const packed = packedBlocks(subject, outer, kernel, body);
  return packed ? [...trees, packed] : trees;
}
