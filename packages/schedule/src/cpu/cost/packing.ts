import { Affine } from "@hedron/polyhedra";
import type { Pack } from "@hedron/scop";
import { slopesOf } from "../../analysis/rows.ts";
import { type Box, executionsOf, type Nest } from "../../planner/workload/boxes.ts";
import { unitDirection } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";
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
