/** Gives each array of a nest a shape that holds everything its calls touch, and little more. */
import { affine, offset, printAffine } from "./affine.ts";
import type { Call } from "./calls.ts";
import type { ArrayStyle, CounterType, Layout, Nest } from "./nest.ts";
import { type Interval, reachOf } from "./reach.ts";
import { arraysOf, isLocal, peersOf, sizeNames } from "./syntax.ts";

/** The length of a dimension other than the first. */
export interface Extent {
  /** An argument, a number, or a size plus a number. */
  readonly text: string;
  /** Whether `text` names an argument of its own. */
  readonly isArgument: boolean;
  readonly valueInCall: readonly number[];
}

export interface ArrayStorage extends ArrayStyle {
  readonly name: string;
  /** Added to each subscript, so that none is negative. */
  readonly shifts: readonly number[];
  readonly extents: readonly Extent[];
  readonly rowsInCall: readonly number[];
  readonly cellsInCall: readonly number[];
  /** How many cells at the start of each innermost row the call may touch. */
  readonly columnsInCall: readonly number[];
}

export interface Storage {
  readonly counterType: CounterType;
  readonly arrays: readonly ArrayStorage[];
  /** The sizes that no bound reads. */
  readonly idleSizesInCall: readonly (readonly string[])[];
}

export const signedType: Record<CounterType, CounterType> = {
  int: "int",
  long: "long",
  unsigned: "int",
  size_t: "long",
};
const mostSpareCells = 4;
/** A length that is a size, or fixed for all calls, may be far more than a call needs. Past this, each call has its own. */
const mostCells = 2_000_000;

export function storageOf(nest: Nest): Storage {
  const { body, calls, styles, counterType, relay } = nest;
  const reaches = calls.map(({ sizes }) => reachOf(body, sizes));
  const needsSign = reaches.some(({ needsSignedCounters }) => needsSignedCounters);
  return {
    counterType: needsSign ? signedType[counterType] : counterType,
    idleSizesInCall: reaches.map(({ inBounds }) => sizeNames.filter((size) => !inBounds.has(size))),
    arrays: [...arraysOf(body).keys()].map((name) => {
      const group = relay?.groups.find((arrays) => arrays.includes(name));
      const peers = group?.filter((array) => arraysOf(body).has(array)) ?? peersOf(body, name);
      const style = styles[peers[0]];
      const layout = possibleLayout(nest, peers, style.layout);
      const reachInCall = reaches.map(({ subscripts }) => peers.map((peer) => subscripts.get(peer) ?? []).reduce(hull));
      const wanted = arrayStorage(peers[0], { ...style, layout }, calls, reachInCall);
      if (Math.max(...wanted.cellsInCall) <= mostCells) return { ...wanted, name };
      const tight = { ...style, layout: layout === "fixed" ? "flat" : layout, hasLeadingDimensions: true } as const;
      return { ...arrayStorage(peers[0], tight, calls, reachInCall), name };
    }),
  };
}

function possibleLayout({ body, language }: Nest, peers: readonly string[], wanted: Layout): Layout {
  if (isLocal(body, peers[0])) return "flat";
  if (hasRows(wanted) && arraysOf(body).get(peers[0]) !== 2) return wanted === "nested-vectors" ? "vector" : "flat";
  const isRotated = peers.some((peer) => peersOf(body, peer).length > 1);
  return language === "fortran" && isRotated && wanted !== "component" ? "pointer" : wanted;
}

export function hasRows(layout: Layout): boolean {
  return layout === "row-pointers" || layout === "row-structs" || layout === "nested-vectors";
}

/** Whether the array knows its shape, so that all its rows are whole and none runs into the next. */
export function isRectangular(layout: Layout): boolean {
  return ["nested-vectors", "assumed-shape", "strided", "pointer", "component"].includes(layout);
}

/** Arrays that swap places share their lengths. */
export function lengthArguments({ arrays }: Storage): Extent[] {
  const lengths = arrays.flatMap(({ extents }) => extents.filter(({ isArgument }) => isArgument));
  return [...new Map(lengths.map((extent) => [extent.text, extent])).values()];
}

/** The elements to allocate for a call. In an array of structs, each cell has a second field beside it. */
export function elementCount({ layout, cellsInCall }: ArrayStorage, call: number): number {
  return cellsInCall[call] * (layout === "fields" || layout === "strided" ? 2 : 1);
}

function hull(a: readonly Interval[], b: readonly Interval[]): Interval[] {
  return a.map(({ least, greatest }, at) => ({
    least: Math.min(least, b[at].least),
    greatest: Math.max(greatest, b[at].greatest),
  }));
}

function arrayStorage(
  name: string,
  style: ArrayStyle,
  calls: readonly Call[],
  reachInCall: readonly (readonly Interval[])[],
): ArrayStorage {
  const shifts = reachInCall[0].map((_, dimension) =>
    Math.max(0, ...reachInCall.map((reach) => -reach[dimension].least)),
  );
  const neededInCall = reachInCall.map((reach) =>
    reach.map(({ greatest }, dimension) => Math.max(0, greatest + shifts[dimension] + 1)),
  );
  const extents = shifts.slice(1).map((_, at) =>
    extentOf(
      `${name}_length${at + 1}`,
      style,
      calls,
      neededInCall.map((needed) => needed[at + 1]),
    ),
  );
  const rowsInCall = neededInCall.map(([rows]) => rows);
  const cellsInCall = neededInCall.map(([rows, ...inner], call) => {
    if (isRectangular(style.layout)) return extents.reduce((cells, each) => cells * each.valueInCall[call], rows);
    const lastCell = inner.reduce(
      (position, needed, at) => position * extents[at].valueInCall[call] + needed - 1,
      rows - 1,
    );
    return rows === 0 ? 0 : lastCell + 1;
  });
  const columnsInCall = neededInCall.map((needed) => needed[needed.length - 1]);
  return { ...style, name, shifts, extents, rowsInCall, cellsInCall, columnsInCall };
}

function extentOf(
  argument: string,
  style: ArrayStyle,
  calls: readonly Call[],
  neededInCall: readonly number[],
): Extent {
  if (style.layout === "fixed") {
    const length = Math.max(1, ...neededInCall);
    return { text: String(length), isArgument: false, valueInCall: calls.map(() => length) };
  }
  const isFlat = style.layout !== "variable-length" && !isRectangular(style.layout);
  // C wants the length of a variable-length array to be positive, even if nothing is touched.
  const lengths = neededInCall.map((needed) => (isFlat && needed === 0 ? -Infinity : Math.max(needed, 1)));
  const [best] = sizeNames
    .map((size) => ({ size, spare: Math.max(0, ...calls.map(({ sizes }, call) => lengths[call] - sizes[size])) }))
    .sort((a, b) => a.spare - b.spare);
  if (!style.hasLeadingDimensions && best.spare <= mostSpareCells) {
    const valueInCall = calls.map(({ sizes }) => sizes[best.size] + best.spare);
    return { text: printAffine(offset(affine(best.size), best.spare)), isArgument: false, valueInCall };
  }
  const valueInCall = calls.map(({ placement }, call) => {
    const isShort = placement === "short_rows" && isFlat;
    return Math.max(1, neededInCall[call] + (isShort ? -2 : call % 3));
  });
  return { text: argument, isArgument: true, valueInCall };
}
