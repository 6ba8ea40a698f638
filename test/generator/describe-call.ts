/** Writes the memory and the arguments of calls in the words that `run_calls` in the runtime's header reads. */
import type { Data } from "./calls.ts";
import { castOf } from "./cast.ts";
import { bytesOf, type Element, holdsIntegers, isComplex, isInteger, type Nest } from "./nest.ts";
import { Random } from "./random.ts";
import { ownsCells, sharingsOf } from "./sharing.ts";
import { type ArrayStorage, elementCount, hasRows, lengthArguments, type Storage } from "./storage.ts";
import { roles, scalarsOf, sizeNames } from "./syntax.ts";

/** The scalars that the nest stores, in this order, through its argument `results`. */
export function liveOutsOf({ body, liveOuts, relay }: Nest): string[] {
  return relay ? [] : scalarsOf(body).filter((scalar) => liveOuts.includes(scalar));
}

export function hasSizesInMemory({ habits, language }: Nest): boolean {
  return habits.includes("sizes-in-memory") && language !== "fortran";
}

/** The integers that the nest itself takes. */
export function integerParameters({ relay }: Nest, storage: Storage): string[] {
  return [...sizeNames, ...(relay?.steps ? ["steps"] : []), ...lengthArguments(storage).map(({ text }) => text)];
}

/**
 * Where a call's `values` have the number of an array's cells. Its lengths follow, the outermost first.
 * The values start with the integer parameters. The `pointers` are the allocated arrays, the results and the sizes.
 */
export function shapePosition(nest: Nest, storage: Storage, array: string): number {
  const { allocated } = castOf(storage.arrays, nest.relay);
  const before = allocated.slice(0, allocated.map(({ name }) => name).indexOf(array));
  return before.reduce(
    (position, { extents }) => position + 2 + extents.length,
    integerParameters(nest, storage).length,
  );
}

/** A label and some steps for each call. Together they are one string, since flang is slow to compile many calls. */
export function describeCalls(nest: Nest, storage: Storage): string[] {
  return nest.calls.map(
    (_, at) => `${describeCall(nest, storage, at).join("; ")}${at + 1 < nest.calls.length ? "|" : "."}`,
  );
}

function describeCall(nest: Nest, storage: Storage, at: number): string[] {
  const { sizes, placement, data } = nest.calls[at];
  const { allocated } = castOf(storage.arrays, nest.relay);
  const values = [
    ...sizeNames.map((size) => sizes[size]),
    ...(nest.relay?.steps ? [nest.relay.steps] : []),
    ...lengthArguments(storage).map(({ valueInCall }) => valueInCall[at]),
    ...allocated.flatMap(({ cellsInCall, rowsInCall, extents }) => [
      cellsInCall[at],
      rowsInCall[at],
      ...extents.map(({ valueInCall }) => valueInCall[at]),
    ]),
  ];
  const memory = new MemoryPlan(nest, at);
  memory.addArrays(allocated);
  memory.addResults();
  if (hasSizesInMemory(nest)) memory.addSizes(storage);
  const label = `${nest.name} ${sizeNames.map((size) => `${size}=${sizes[size]}`).join(" ")} ${placement} ${data}`;
  return [label, `values ${values.join(" ")}`, ...memory.steps];
}

/** A buffer's number, and an offset in bytes. */
type Place = readonly [buffer: number, offset: number];

const pointerBytes = 8;

class MemoryPlan {
  readonly steps: string[] = [];
  private readonly random: Random;
  private buffers = 0;

  constructor(
    private readonly nest: Nest,
    private readonly call: number,
  ) {
    this.random = new Random(nest.calls[call].seed, 0);
  }

  addArrays(arrays: readonly ArrayStorage[]): void {
    const [cells, tables] = [new Map<ArrayStorage, Place>(), new Map<ArrayStorage, Place>()];
    for (const { arrays: group, isInTable } of sharingsOf(this.nest, arrays, this.nest.calls[this.call], this.random)) {
      const [first, last] = [group[0], group[group.length - 1]];
      const offsets = this.offsets(group);
      const ends = group.map(
        (array, at) => offsets[at] + (isInTable && at === 0 ? this.tableBytes(array) : this.bytes(array)),
      );
      const buffer = this.addBuffer(
        first.element,
        last.element,
        Math.ceil(Math.max(...ends) / 16) * 16,
        this.dataOf(first),
      );
      for (const [at, array] of group.entries())
        (isInTable && at === 0 ? tables : cells).set(array, [buffer, offsets[at]]);
    }
    for (const array of arrays) {
      const place = cells.get(array) ?? this.addOwnBuffer(array);
      if (hasRows(array.layout)) this.addRows(array, place, tables.get(array));
      else this.steps.push(`pointer ${place.join(" ")}`);
    }
  }

  addResults(): void {
    const { arithmetic } = this.nest;
    const bytes = liveOutsOf(this.nest).length * bytesOf[arithmetic];
    if (bytes > 0) this.steps.push(`pointer ${this.addBuffer(arithmetic, arithmetic, bytes, "whole")} 0`);
  }

  addSizes({ counterType, idleSizesInCall }: Storage): void {
    const type = counterType === "int" || counterType === "unsigned" ? "uint32_t" : "uint64_t";
    const bytes = bytesOf[type];
    const buffer = this.addBuffer(type, type, sizeNames.length * bytes, "whole");
    for (const [at, size] of sizeNames.entries()) {
      const isIdle = idleSizesInCall[this.call].includes(size);
      const place = `${buffer} ${at * bytes} ${bytes}`;
      this.steps.push(isIdle ? `unused ${place} 0 1` : `set ${place} ${this.nest.calls[this.call].sizes[size]}`);
    }
    this.steps.push(`pointer ${buffer} 0`);
  }

  private addBuffer(first: Element, last: Element, bytes: number, data: Data): number {
    const guard = this.nest.calls[this.call].placement === "guard_before" ? "before" : "after";
    this.steps.push(`buffer ${partOf(first)} ${partOf(last)} ${bytes} ${data} ${guard} ${this.random.integer(0, 999)}`);
    return this.buffers++;
  }

  private addOwnBuffer(array: ArrayStorage): Place {
    const { element, extents, columnsInCall, cellsInCall } = array;
    const buffer = this.addBuffer(element, element, this.bytes(array), this.dataOf(array));
    const [length, used] = [extents.at(-1)?.valueInCall[this.call] ?? 0, columnsInCall[this.call]];
    const cells = cellsInCall[this.call];
    if (cells > length && length > used && elementCount(array, this.call) === cells) {
      const [start, gap, pitch] = [used, length - used, length].map((count) => count * bytesOf[element]);
      this.steps.push(`unused ${buffer} ${start} ${gap} ${pitch} ${Math.floor(cells / length)}`);
    }
    return [buffer, 0];
  }

  private addRows(array: ArrayStorage, cells: Place, shared: Place | undefined): void {
    const { placement } = this.nest.calls[this.call];
    const table = shared ?? [this.addBuffer("uint64_t", "uint64_t", this.tableBytes(array), "whole"), 0];
    const repeats = placement === "short_rows" && !ownsCells(array) && this.random.chance(0.5);
    const order = repeats ? "repeated" : placement === "guard_before" ? "shuffled" : "ascending";
    const pitch = array.extents[0].valueInCall[this.call] * bytesOf[array.element];
    const shape = [array.rowsInCall[this.call], pitch, entryBytes(array)];
    this.steps.push(`rows ${[...table, ...cells, ...shape, order].join(" ")}`, `pointer ${table.join(" ")}`);
  }

  /** The arrays start together, a few cells apart, or anywhere in each other. */
  private offsets(group: readonly ArrayStorage[]): number[] {
    const isMixed = group.some(({ element }) => element !== group[0].element);
    const unit = isMixed || this.nest.calls[this.call].placement === "reused" ? 16 : bytesOf[group[0].element];
    const longest = Math.max(...group.map((array) => this.bytes(array)));
    const most = this.random.pick([0, 3, 30, Math.floor(longest / unit / 4), Math.floor(longest / unit)]);
    return group.map(() => unit * this.random.integer(0, most));
  }

  private bytes(array: ArrayStorage): number {
    return elementCount(array, this.call) * bytesOf[array.element];
  }

  private tableBytes(array: ArrayStorage): number {
    return array.rowsInCall[this.call] * entryBytes(array);
  }

  /** Conditions and limits mostly let every loop run, since new code may serve only that case. */
  private dataOf({ name, element }: ArrayStorage): Data {
    const { data } = this.nest.calls[this.call];
    if (holdsIntegers(name) || (name === roles.condition && data !== "zeros")) return "positive";
    return isInteger(element) && !isInteger(this.nest.arithmetic) ? "whole" : data;
  }
}

function entryBytes({ layout }: ArrayStorage): number {
  return pointerBytes * (layout === "row-structs" ? 3 : 1);
}

/** `f8` for doubles and pairs of them, `i4` for integers of four bytes. */
function partOf(element: Element): string {
  return `${isInteger(element) ? "i" : "f"}${bytesOf[element] / (isComplex(element) ? 2 : 1)}`;
}
