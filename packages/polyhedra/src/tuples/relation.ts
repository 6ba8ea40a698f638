import { Affine } from "../affine.ts";
import { equal } from "../constraint.ts";
import type { IntegerSet } from "../integer-set.ts";
import { parseTuples } from "../notation/tuple-parser.ts";
import { Polyhedron } from "../polyhedron.ts";
import { TupleCollection } from "./tuple-collection.ts";
import { entryOf, moved, sameShape, slot, slots, type Tuple, TupleTable } from "./tuple-table.ts";
import { UnionSet } from "./union-set.ts";

const SOURCE = 0;
const TARGET = 1;
const MIDDLE = 2;

/** A set of pairs of named integer tuples, such as `[n] -> { S[i] -> A[i + 1] : 0 <= i < n }`. Immutable. */
export class Relation extends TupleCollection<Relation> {
  static readonly empty: Relation = new Relation(new TupleTable([]));

  /** `{ source -> target : set }`. The tuples share no variable, and the other variables of `set` are parameters. */
  static of(source: Tuple, target: Tuple, set: IntegerSet | Polyhedron): Relation {
    return new Relation(new TupleTable([entryOf([source, target], set)]));
  }

  /** `{ source -> targetName[image] : domain }`. */
  static ofFunction(
    source: Tuple,
    domain: IntegerSet | Polyhedron,
    image: readonly Affine[],
    targetName = "",
  ): Relation {
    const variables = image.map((_, coordinate) => slot(TARGET, coordinate));
    const graph = Polyhedron.of(image.map((value, coordinate) => equal(Affine.variable(variables[coordinate]), value)));
    return Relation.of(source, { name: targetName, variables }, domain.intersect(graph));
  }

  /** Reads isl's notation, or throws `NotationError`. */
  static parse(text: string): Relation {
    return new Relation(new TupleTable(parseTuples(text, 2)));
  }

  protected withTable(table: TupleTable): Relation {
    return new Relation(table);
  }

  /** One part for each pair of shapes, with its set over the variables of its tuples and the parameters. */
  parts(): { readonly source: Tuple; readonly target: Tuple; readonly set: IntegerSet }[] {
    return this.table.namedEntries().map(({ tuples: [source, target], set }) => ({ source, target, set }));
  }

  inverse(): Relation {
    const entries = this.table.entries.map(({ tuples, set }) => ({
      tuples: tuples.toReversed(),
      set: moved(set, [TARGET, SOURCE]),
    }));
    return new Relation(new TupleTable(entries));
  }

  domain(): UnionSet {
    const entries = this.table.entries.map(({ tuples: [source, target], set }) => ({
      tuples: [source],
      set: set.project(slots(TARGET, target)),
    }));
    return new UnionSet(new TupleTable(entries));
  }

  range(): UnionSet {
    return this.inverse().domain();
  }

  /** The pairs whose source is in `sources`. */
  intersectDomain(sources: UnionSet): Relation {
    return new Relation(
      this.table.mapSets(({ tuples: [source], set }) =>
        set.intersect(sources.table.setLike({ tuples: [source], set })),
      ),
    );
  }

  /** The pairs whose target is in `targets`. */
  intersectRange(targets: UnionSet): Relation {
    return this.inverse().intersectDomain(targets).inverse();
  }

  /** The image of a set. */
  apply(sources: UnionSet): UnionSet {
    return this.intersectDomain(sources).range();
  }

  /** The composition: `{ A -> B }` and then `{ B -> C }` is `{ A -> C }`. */
  andThen(next: Relation): Relation {
    const entries = this.table.entries.flatMap(({ tuples: [source, middle], set }) =>
      next.table.entries
        .filter(({ tuples }) => sameShape(middle, tuples[SOURCE]))
        .map((second) => ({
          tuples: [source, second.tuples[TARGET]],
          set: moved(set, [SOURCE, MIDDLE])
            .intersect(moved(second.set, [MIDDLE, TARGET]))
            .project(slots(MIDDLE, middle)),
        })),
    );
    return new Relation(new TupleTable(entries));
  }
}
