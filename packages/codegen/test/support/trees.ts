/** Schedule trees in few words. An affine text serves all statements; an object gives one for each. */
import { parseAffine } from "@hedron/polyhedra";
import { affineFormula, type BandMember, type ScheduleTree, statementsOf } from "@hedron/scop";

export type Values = string | Record<string, string>;
export type Member = Values | [Values, Omit<BandMember, "values">];
type Child = ScheduleTree | string;

function treeOf(child: Child): ScheduleTree {
  return typeof child === "string" ? { kind: "leaf", statement: child } : child;
}

function placement(values: Values, child: Child) {
  const textFor = (name: string) => (typeof values === "string" ? values : values[name]);
  return new Map(statementsOf(treeOf(child)).map((name) => [name, parseAffine(textFor(name))]));
}

function layoutOf(dimensions: [index: string, extent: string | number][]) {
  return dimensions.map(([index, extent]) => ({
    index: parseAffine(index),
    extent: affineFormula(parseAffine(`${extent}`)),
  }));
}

export function sequence(...children: Child[]): ScheduleTree {
  return { kind: "sequence", children: children.map(treeOf) };
}

export function band(members: Member[], child: Child): ScheduleTree {
  const built = members.map((member) => {
    const [values, marks] = Array.isArray(member) ? member : [member, {}];
    return { values: placement(values, child), ...marks };
  });
  return { kind: "band", members: built, permutable: false, child: treeOf(child) };
}

const forLanesApart = { transposes: { steps: 8, bytes: 32 }, edgesByPoint: true };

/** With every way of lowering turned on. */
export function jam(dimensions: [Values, number][], lanes: number, child: Child): ScheduleTree {
  const built = dimensions.map(([values, size]) => ({ values: placement(values, child), size }));
  const vectors = (built.at(-1)?.size ?? 1) / lanes;
  const narrowWidths = [...new Set([3, 2].map((part) => Math.ceil(vectors / part)))].filter((count) => count < vectors);
  const lowering = {
    ...forLanesApart,
    narrowWidths: narrowWidths.map((count) => count * lanes),
    prefetchesSums: built.length > 1,
  };
  return { kind: "jam", lowering, dimensions: built, lanes, child: treeOf(child) };
}

/** The loops over the tiles, and the jam. */
export function tiled(dimensions: [string, number][], lanes: number, child: Child): ScheduleTree {
  const tiles = dimensions.map(([value, size]) => `floor((${value})/${size})`);
  return band(tiles, jam(dimensions, lanes, child));
}

export function held(values: Values): Member {
  return [values, { holdsWrite: true }];
}

export function threaded(values: Values, balance: "static" | "dynamic" | "stealing" = "static"): Member {
  return [values, { independent: true, threads: { when: { kind: "all", operands: [] }, balance } }];
}

/** From text such as `B[i2][i1]`. */
function accessOf(text: string) {
  const [array, ...subscripts] = text.split(/[[\]]+/).filter(Boolean);
  return { array, subscripts: subscripts.map(parseAffine) };
}

export function prefetching(statement: string, cell: string): ScheduleTree {
  return { kind: "leaf", statement, prefetches: [accessOf(cell)] };
}

export function pack(statement: string, read: string, layout: [string, string | number][], child: Child): ScheduleTree {
  return {
    kind: "pack",
    lowering: forLanesApart,
    statement,
    read: accessOf(read),
    layout: layoutOf(layout),
    child: treeOf(child),
  };
}

export function local(array: string, layout: [string, string | number][], child: Child): ScheduleTree {
  return { kind: "local", array, layout: layoutOf(layout), child: treeOf(child) };
}

export interface ProductShape {
  rows: number;
  columns: number;
  lanes: number;
  /** Register tiles in a cache tile, and the cache tile's depth. */
  rowTiles: number;
  columnTiles: number;
  depth: number;
  threads?: "static" | "dynamic";
}

/** The blocked product of statement S, whose counters are row, column and depth, with both operands packed. */
export function packedProduct(shape: ProductShape, left = "A[i0][i2]", right = "B[i2][i1]"): ScheduleTree {
  const { rows, columns, lanes, rowTiles, columnTiles, depth, threads } = shape;
  const panels = (counter: string, size: number, count: number): [string, number][] => [
    [`floor(${counter}/${size}) mod ${count}`, count],
    [`i2 mod ${depth}`, depth],
    [`${counter} mod ${size}`, size],
  ];
  const tile = jam(
    [
      ["i0", rows],
      ["i1", columns],
    ],
    lanes,
    band([held("i2")], "S"),
  );
  const block = pack(
    "S",
    left,
    panels("i0", rows, rowTiles),
    band([`floor(i1/${columns})`, `floor(i0/${rows})`], tile),
  );
  const rowBlocks = `floor(i0/${rows * rowTiles})`;
  return band(
    [`floor(i1/${columns * columnTiles})`, `floor(i2/${depth})`],
    pack(
      "S",
      right,
      panels("i1", columns, columnTiles),
      band([threads ? threaded(rowBlocks, threads) : rowBlocks], block),
    ),
  );
}
