/** How the threads of a block fill a buffer in shared memory. */
import { Affine, type IntegerSet } from "@hedron/polyhedra";
import { constantOf, countersOf, type Statement } from "@hedron/scop";
import { Decline } from "../decline.ts";
import { changeCoordinates, mapAssignment } from "./coordinates.ts";
import type { Tile } from "./nodes.ts";
import { type CopySetting, contiguousDimension } from "./packing.ts";
import { type Placed, placed } from "./placed.ts";

/**
 * Statements whose tile is the whole buffer, dealt to the threads of `block`. The index that moves along the source's
 * rows goes to x, so that a warp's loads are coalesced whichever way the buffer is laid out.
 */
export function sharedCopiesOf(copy: Statement, instances: IntegerSet, setting: CopySetting, block: Tile): Placed[] {
  const { outer, names, buffer, read, source } = setting;
  const spreads = block.dimensions.flatMap(({ spread }) => spread ?? []).sort((a, b) => a.axis - b.axis);
  const indices = copy.write.subscripts.map((value, dimension) => ({ variable: names.point(dimension), value }));
  const write = { ...copy.write, subscripts: indices.map(({ variable }) => Affine.variable(variable)) };
  const loops = outer.map(({ variable }) => variable);
  return instances.pieces.flatMap((piece) => {
    const { domain, map, undetermined } = changeCoordinates(piece, countersOf(copy), [...outer, ...indices]);
    const subscripts = read.subscripts.map(map);
    if (
      indices.length !== spreads.length ||
      undetermined.some((name) => subscripts.some((each) => each.mentions(name)))
    )
      throw new Decline(`the copy of ${read.array} to shared memory does not match its block`);
    const alongRow = subscripts[contiguousDimension(source, subscripts.length)];
    const byAxis = indices.toSorted(
      (a, b) => Number(alongRow.mentions(b.variable)) - Number(alongRow.mentions(a.variable)),
    );
    const dimensions = indices.map((index, d) => {
      const spread = spreads[byAxis.indexOf(index)];
      const greatest = domain.maximum(Affine.variable(index.variable));
      const size = greatest.kind === "bounded" ? greatest.value + 1n : constantOf(buffer.extents[d]);
      return { variable: index.variable, size: Number(size), spread };
    });
    const assignment = { ...mapAssignment(copy, map), write };
    return domain
      .project(undetermined)
      .coalesce()
      .pieces.map((cells) => ({ ...placed(assignment, cells, loops, { dimensions, lanes: 1 }), isSharedCopy: true }));
  });
}
