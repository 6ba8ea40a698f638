/** The cells of the program's arrays that go to a device, and those that come back. */
import { Affine, equal, IntegerSet, type Polyhedron } from "@hedron/polyhedra";
import { counter, countersOf, isCounter, knownBehindGuard, type Offload, type ScopArray } from "@hedron/scop";
import { Decline } from "../decline.ts";
import { type Use, usesOf } from "../guard/footprint.ts";

/** Sets of cells are disjoint polyhedra over `counter(0)`, `counter(1)`, … and the parameters. */
export interface Traffic {
  readonly array: ScopArray;
  /** All that the kernels may touch. */
  readonly uses: readonly Use[];
  /** Those of them that may need the earlier content. */
  readonly inward: readonly Use[];
  /** Their cells. Absent if the original may not touch them all, or they have too many pieces: the box around them is then copied, if it can be read. */
  readonly sent: readonly Polyhedron[] | undefined;
  readonly outward: readonly Use[];
  readonly written: readonly Polyhedron[];
  /** Data decide which are written, so only those whose bits have changed are stored. */
  readonly storesChanges: boolean;
}

const mostPieces = 24;

export function trafficOf({ scop, overwritten }: Offload): Traffic[] {
  const known = knownBehindGuard(scop);
  const onDevice = { ...scop, inputs: [], idleWrites: [] };
  return scop.arrays.flatMap((array) => {
    const { name, storage } = array;
    const isTableOfRows = scop.arrays.some(
      (other) =>
        other.storage.kind === "memory" && other.storage.base.kind === "rows" && other.storage.base.table === name,
    );
    const uses = storage.kind === "memory" && !isTableOfRows ? usesOf(onDevice, name) : [];
    if (storage.kind !== "memory" || uses.length === 0) return [];
    const writers = scop.statements.filter(({ write }) => write.array === name);
    const storesChanges = writers.some(({ predicate }) => predicate);
    const reads = usesOf(
      { ...onDevice, statements: scop.statements.map((each) => ({ ...each, write: nowhere })) },
      name,
    );
    const inward = storesChanges ? uses : overwritten.includes(name) ? [] : reads;
    const outward = writers.map((each) => ({
      domain: each.domain,
      counters: countersOf(each),
      subscripts: each.write.subscripts,
    }));
    const wanted = cellsOf(inward, known);
    const sure = usesOf(scop, name, "surely");
    const isListed = (use: Use): boolean =>
      sure.some(({ subscripts, domain }) => subscripts === use.subscripts && domain.key === use.domain.key);
    const isSure = inward.every(isListed) || wanted.intersect(known).isSubsetOf(cellsOf(sure, known));
    const hasRows = storage.base.kind === "rows";
    if (!isSure && hasRows) throw new Decline(`data decide which cells of ${name} exist, behind row pointers`);
    const sent = isSure && (hasRows || wanted.pieces.length <= mostPieces) ? piecesOf(wanted, known) : undefined;
    return { array, uses, inward, sent, outward, written: piecesOf(cellsOf(outward, known), known), storesChanges };
  });
}

const nowhere = { array: "", subscripts: [] };

function cellsOf(uses: readonly Use[], known: Polyhedron): IntegerSet {
  const aside = (name: string): string => (isCounter(name) ? `#${name}` : name);
  const graphs = new Map(
    uses.map(({ domain, counters, subscripts }) => {
      const atCell = subscripts.map((value, d) => equal(Affine.variable(counter(d)), value.rename(aside)));
      const graph = domain.rename(aside).and(...atCell);
      return [graph.key, { graph, hidden: counters.map(aside) }];
    }),
  );
  const images = [...graphs.values()].flatMap(({ graph, hidden }) => graph.intersect(known).project(hidden).pieces);
  return IntegerSet.of(...images).coalesce();
}

function piecesOf(cells: IntegerSet, known: Polyhedron): Polyhedron[] {
  return cells.disjointPieces().filter((piece) => !piece.intersect(known).isEmpty());
}
