import type { Variable } from "../affine.ts";
import type { IntegerSet } from "../integer-set.ts";
import { parseTuples } from "../notation/tuple-parser.ts";
import type { Polyhedron } from "../polyhedron.ts";
import { TupleCollection } from "./tuple-collection.ts";
import { entryOf, type Tuple, TupleTable } from "./tuple-table.ts";

/** A set of named integer tuples, such as `[n] -> { S[i, j] : 0 <= j < i < n; T[i] : 0 <= i < n }`. Immutable. */
export class UnionSet extends TupleCollection<UnionSet> {
  static readonly empty: UnionSet = new UnionSet(new TupleTable([]));

  /** `{ name[variables] : set }`. The other variables of `set` are parameters. */
  static of(name: string, variables: readonly Variable[], set: IntegerSet | Polyhedron): UnionSet {
    return new UnionSet(new TupleTable([entryOf([{ name, variables }], set)]));
  }

  /** Reads isl's notation, or throws `NotationError`. */
  static parse(text: string): UnionSet {
    return new UnionSet(new TupleTable(parseTuples(text, 1)));
  }

  protected withTable(table: TupleTable): UnionSet {
    return new UnionSet(table);
  }

  /** One part for each shape, with its set over the variables of its tuple and the parameters. */
  parts(): { readonly tuple: Tuple; readonly set: IntegerSet }[] {
    return this.table.namedEntries().map(({ tuples: [tuple], set }) => ({ tuple, set }));
  }
}
