/** The cells of the program's arrays that go to a device, and those that come back. */
import { Affine, equal, IntegerSet, type Polyhedron, withinSteps } from "@hedron/polyhedra";
import {
  counter,
  countersOf,
  isCounter,
  knownBehindGuard,
  type Offload,
  type Scop,
  type ScopArray,
} from "@hedron/scop";
import { Decline } from "../decline.ts";
import { type Use, usesOf } from "../guard/footprint.ts";

export interface Traffic {
  readonly array: ScopArray;
  /** All that the kernels may touch. */
  readonly uses: readonly Use[];
  /** Those that may need the earlier content. */
  readonly inward: readonly Use[];
  readonly outward: readonly Use[];
  /** Data decide which are written, so only those whose bits have changed are stored. */
  readonly storesChanges: boolean;
}

export function trafficOf({ scop, overwritten }: Offload): Traffic[] {
  const onDevice = { ...scop, inputs: [], idleWrites: [] };
  // No array has the empty name.
  const withoutWrites = scop.statements.map((each) => ({ ...each, write: { array: "", subscripts: [] } }));
  const tablesOfRows = scop.arrays.flatMap(({ storage }) =>
    storage.kind === "memory" && storage.base.kind === "rows" ? storage.base.table : [],
  );
  return scop.arrays.flatMap((array) => {
    const { name, storage } = array;
    const uses = storage.kind === "memory" && !tablesOfRows.includes(name) ? usesOf(onDevice, name) : [];
    if (uses.length === 0) return [];
    const writers = scop.statements.filter(({ write }) => write.array === name);
    const storesChanges = writers.some(({ predicate }) => predicate);
    const reads = overwritten.includes(name) ? [] : usesOf({ ...onDevice, statements: withoutWrites }, name);
    const outward = writers.map((each) => ({
      domain: each.domain,
      counters: countersOf(each),
      subscripts: each.write.subscripts,
    }));
    return { array, uses, inward: storesChanges ? uses : reads, outward, storesChanges };
  });
}

/** Strided stencils have unions that take far longer, and would give as many loops. */
const [stepsToTidy, mostPieces] = [40_000, 24];

/**
 * Polyhedra over `counter(0)`, `counter(1)`, … and the parameters, whose union is the cells to gather. Nothing if the
 * original may not touch them all, or if they are too intricate: the box around them is then copied, if it can be read.
 */
export function cellsToGather(scop: Scop, { array, inward }: Traffic): readonly Polyhedron[] | undefined {
  const known = knownBehindGuard(scop);
  const sure = usesOf(scop, array.name, "surely");
  // A short cut: the same access, for the same instances, is a sure one.
  const isListed = (use: Use): boolean =>
    sure.some(({ subscripts, domain }) => subscripts === use.subscripts && domain.key === use.domain.key);
  const doubtful = inward.filter((use) => !isListed(use));
  const isSure = (): boolean => doubtful.length === 0 || imageOf(doubtful, known).isSubsetOf(imageOf(sure, known));
  if (array.storage.kind === "memory" && array.storage.base.kind === "rows") {
    if (!isSure()) throw new Decline("data decide which cells are read behind row pointers");
    return cellsOf(inward, known);
  }
  const pieces = withinSteps(stepsToTidy, () => (isSure() ? tidied(imageOf(inward, known)) : undefined));
  return pieces && pieces.length <= mostPieces ? pieces : undefined;
}

/** Exactly the cells of the uses. Pieces that are left overlapping are only copied twice. */
export function cellsOf(uses: readonly Use[], known: Polyhedron): readonly Polyhedron[] {
  const cells = imageOf(uses, known);
  return withinSteps(stepsToTidy, () => tidied(cells)) ?? cells.pieces;
}

function tidied(cells: IntegerSet): readonly Polyhedron[] {
  return cells.coalesce().disjointPieces();
}

function imageOf(uses: readonly Use[], known: Polyhedron): IntegerSet {
  const aside = (name: string): string => (isCounter(name) ? `#${name}` : name);
  const graphs = new Map(
    uses.map(({ domain, counters, subscripts }) => {
      const atCell = subscripts.map((value, d) => equal(Affine.variable(counter(d)), value.rename(aside)));
      const graph = domain.rename(aside).and(...atCell);
      return [graph.key, { graph, hidden: counters.map(aside) }];
    }),
  );
  return IntegerSet.of(
    ...[...graphs.values()].flatMap(({ graph, hidden }) => graph.intersect(known).project(hidden).pieces),
  );
}
