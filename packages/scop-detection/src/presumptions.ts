import type { Load, Value } from "@hedron/ir";

/** What one model of a region has shown to be likely. The next one builds on it, and its guard tests it. */
export interface Presumptions {
  /** Strides and steps, with their usual values. */
  readonly values: ReadonlyMap<Value, bigint>;
  /** Pointers from before the region that are rows of a table which the region also reads. */
  readonly rows: ReadonlySet<Load>;
}

export const nothingPresumed: Presumptions = { values: new Map(), rows: new Set() };
