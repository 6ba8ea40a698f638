/** What sets of tuples and relations between tuples share: one `IntegerSet` for each combination of shapes. */
import type { Variable } from "../affine.ts";
import { IntegerSet } from "../integer-set.ts";
import { isName } from "../notation/tokens.ts";
import type { Polyhedron } from "../polyhedron.ts";

/** `S[i, j]`. Its shape is its name, which may be empty, and its length. */
export interface Tuple {
  readonly name: string;
  readonly variables: readonly Variable[];
}

/**
 * The elements with given shapes: one tuple in a set, two in a relation. The variables of `set` are slots and
 * parameters; those of the tuples only suggest names for printing.
 */
export interface Entry {
  readonly tuples: readonly Tuple[];
  readonly set: IntegerSet;
}

const SLOT = "▫";

/** The variable for one coordinate of the tuple at `position`. */
export function slot(position: number, coordinate: number): Variable {
  return `${SLOT}${position}.${coordinate}`;
}

export function slots(position: number, tuple: Tuple): Variable[] {
  return tuple.variables.map((_, coordinate) => slot(position, coordinate));
}

/** Moves the tuple at each position p to `positions[p]`. */
export function moved(set: IntegerSet, positions: readonly number[]): IntegerSet {
  return set.rename((name) => (name.startsWith(SLOT) ? SLOT + positions[Number(name[1])] + name.slice(2) : name));
}

export function sameShape(a: Tuple, b: Tuple): boolean {
  return a.name === b.name && a.variables.length === b.variables.length;
}

/** The entry for a set over the variables of the tuples. */
export function entryOf(tuples: readonly Tuple[], set: IntegerSet | Polyhedron): Entry {
  const slotOf = new Map<Variable, Variable>();
  for (const [position, { variables }] of tuples.entries()) {
    for (const [coordinate, name] of variables.entries()) {
      if (slotOf.has(name)) throw new RangeError(`the variable ${name} names two coordinates`);
      slotOf.set(name, slot(position, coordinate));
    }
  }
  return { tuples, set: IntegerSet.from(set).rename((name) => slotOf.get(name) ?? name) };
}

/** The inverse of `entryOf`. A suggested name that is taken gets primes. */
function withNames({ tuples, set }: Entry, reserved: readonly Variable[]): Entry {
  const taken = new Set(reserved);
  const nameOf = new Map<Variable, Variable>();
  const named = tuples.map(({ name, variables }, position) => ({
    name,
    variables: variables.map((suggestion, coordinate) => {
      let variable = isName(suggestion) ? suggestion : `${position === 0 ? "i" : "o"}${coordinate}`;
      while (taken.has(variable)) variable += "'";
      taken.add(variable);
      nameOf.set(slot(position, coordinate), variable);
      return variable;
    }),
  }));
  return { tuples: named, set: set.rename((name) => nameOf.get(name) ?? name) };
}

function shapeKey({ tuples }: Entry): string {
  return JSON.stringify(tuples.map(({ name, variables }) => [name, variables.length]));
}

export class TupleTable {
  private readonly byShape = new Map<string, Entry>();

  /** Entries of the same shapes are united. */
  constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      if (entry.set.pieces.length === 0) continue;
      const key = shapeKey(entry);
      const known = this.byShape.get(key);
      this.byShape.set(key, known === undefined ? entry : { tuples: known.tuples, set: known.set.union(entry.set) });
    }
  }

  get entries(): Entry[] {
    return [...this.byShape.values()];
  }

  /** In alphabetical order. */
  parameters(): Variable[] {
    const names = new Set(this.entries.flatMap(({ set }) => set.variables()));
    return [...names].filter((name) => !name.startsWith(SLOT)).sort();
  }

  /** The entries with their sets over the variables of their tuples. */
  namedEntries(): Entry[] {
    const parameters = this.parameters();
    return this.entries.map((entry) => withNames(entry, parameters));
  }

  /** The elements that have the shapes of an entry. */
  setLike(entry: Entry): IntegerSet {
    return this.byShape.get(shapeKey(entry))?.set ?? IntegerSet.empty;
  }

  mapSets(change: (entry: Entry) => IntegerSet): TupleTable {
    return new TupleTable(this.entries.map((entry) => ({ tuples: entry.tuples, set: change(entry) })));
  }
}
