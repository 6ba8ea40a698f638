import { Affine } from "@hedron/polyhedra";
import type { Pack } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";
import { type Box, directionOf, executionsOf, leavesOf, type Nest } from "../../planner/workload/boxes.ts";
import { unitDirection } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { lineBytes, machineOf } from "../machine.ts";
import { groupOf, touched } from "./footprint.ts";

/** The cycles of all packed copies in the nest. */
export function packingCycles(problem: Problem, nest: Nest): number {
  const inner = nest.children.reduce((sum, child) => sum + packingCycles(problem, child), 0);
  const { pack } = nest;
  const box = pack && nest.boxes.find(({ statement }) => statement.name === pack.statement);
  return pack && box ? inner + executionsOf(problem, box) * copyCycles(problem, pack, box) : inner;
}

/** A copy fills whole panels. The last one, if it is partial and its cells lie apart, is gathered. */
function copyCycles(problem: Problem, { read, layout }: Pack, { statement, extents }: Box): number {
  const { rates } = machineOf(problem);
  const { cellBytes } = problem.array(read.array);
  const cells = touched(problem, groupOf(problem, [read]), extents, true).runBytes / cellBytes;
  const panel = layout[layout.length - 1];
  const width = problem.sizes.valueOf(panel.extent);
  const across = slopesOf(withoutFloors(panel.index)).findLastIndex(Boolean);
  if (across < 0) return cells * rates.packedCell + rates.packStart;
  const span = problem.sizes.shapeOf(statement).spans[across];
  const padded = (cells * Math.ceil(span / width) * width) / span;
  const isApart = problem.stepBytes(read, unitDirection(extents.length, across)) > cellBytes;
  const gathered = isApart && span % width > 0 ? (cells * width) / span : 0;
  return padded * rates.packedCell + gathered * rates.packedEdgeCell + rates.packStart;
}

/** Of j mod 8, which is j - 8⌊j/8⌋, the j. */
function withoutFloors({ terms }: Affine): Affine {
  return Affine.ofTerms(terms.filter(({ atom }) => atom.kind !== "floor"));
}

/** A copy to or from the buffer of a block touches a new line for each cell, unless its loops follow the rows of both. */
export function relayoutCycles(problem: Problem, root: Nest): number {
  return leavesOf(root).reduce((cycles, { boxes: [box] }) => {
    const { statement, steps, jam } = box;
    const inner = steps.at(-1);
    if (!statement.keptLoops || statement.value.kind !== "read" || inner === undefined) return cycles;
    const direction = directionOf(box, jam && jam.lanes > 1 ? jam.steps[jam.steps.length - 1] : inner);
    const isAcross = accessesOf(statement).some((access) => problem.stepBytes(access, direction) >= lineBytes);
    // The points of a tile share the lines that they fill.
    const perCell = isAcross ? machineOf(problem).rates.acrossBuffer / (jam ? 2 : 1) : 0;
    return cycles + problem.sizes.shapeOf(statement).instances * perCell;
  }, 0);
}
