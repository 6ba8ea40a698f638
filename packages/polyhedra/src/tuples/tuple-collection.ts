import { Affine, type Variable } from "../affine.ts";
import { equal } from "../constraint.ts";
import { IntegerSet } from "../integer-set.ts";
import { tuplesText } from "../notation/tuple-printer.ts";
import { parametricMaximum, parametricMinimum } from "../parametric.ts";
import { slots, TupleTable } from "./tuple-table.ts";

/** The operations that are the same for a set of tuples and for a relation, which is a set of pairs of tuples. */
export abstract class TupleCollection<Self extends TupleCollection<Self>> {
  /** The table is shared within this package, and is no part of its interface. */
  constructor(readonly table: TupleTable) {}

  protected abstract withTable(table: TupleTable): Self;

  /** The variables that belong to no tuple, in alphabetical order. */
  parameters(): Variable[] {
    return this.table.parameters();
  }

  union(other: Self): Self {
    return this.withTable(new TupleTable([...this.table.entries, ...other.table.entries]));
  }

  intersect(other: Self): Self {
    return this.withTable(this.table.mapSets((entry) => entry.set.intersect(other.table.setLike(entry))));
  }

  subtract(other: Self): Self {
    return this.withTable(this.table.mapSets((entry) => entry.set.subtract(other.table.setLike(entry))));
  }

  /** A simpler collection that agrees with this one inside `context`. */
  gist(context: Self): Self {
    return this.withTable(this.table.mapSets((entry) => entry.set.gist(context.table.setLike(entry))));
  }

  coalesce(): Self {
    return this.withTable(this.table.mapSets(({ set }) => set.coalesce()));
  }

  isEmpty(): boolean {
    return this.table.entries.every(({ set }) => set.isEmpty());
  }

  isSubsetOf(other: Self): boolean {
    return this.table.entries.every((entry) => entry.set.isSubsetOf(other.table.setLike(entry)));
  }

  /** Whether both have the same elements for all values of the parameters. */
  equals(other: Self): boolean {
    return this.isSubsetOf(other) && other.isSubsetOf(this.withTable(this.table));
  }

  /** For each shape, the least element of a set or the least image of each source; `undefined` if one is unbounded. */
  lexmin(): Self | undefined {
    return this.optimum(parametricMinimum);
  }

  /** For each shape, the greatest element of a set or the greatest image of each source; `undefined` if one is unbounded. */
  lexmax(): Self | undefined {
    return this.optimum(parametricMaximum);
  }

  private optimum(optimize: typeof parametricMinimum): Self | undefined {
    const entries = [];
    for (const { tuples, set } of this.table.entries) {
      const variables = slots(tuples.length - 1, tuples[tuples.length - 1]);
      const optimum = optimize(set, variables);
      if (optimum.kind === "unbounded") return undefined;
      const graphs = optimum.pieces.map(({ where, values }) =>
        where.and(...values.map((value, index) => equal(Affine.variable(variables[index]), value))),
      );
      entries.push({ tuples, set: IntegerSet.of(...graphs) });
    }
    return this.withTable(new TupleTable(entries));
  }

  /** In isl's notation. */
  toString(): string {
    return tuplesText(this.parameters(), this.table.namedEntries());
  }
}
