/**
 * A partial tile whose lanes lie far apart would need gathers and scatters, which cost as much for one active lane as
 * for all, and several times what scalar code does. Its points run in a plain loop instead.
 */
import { Affine, atLeast } from "@hedron/polyhedra";
import { affineFormula, type Formula } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { accessesOf, branch, type Loop, type Run, readsIn } from "../ast/nodes.ts";
import { singlePoint } from "../ast/placed.ts";
import { constantFormula, extremum } from "../formulas.ts";
import { mapAccess, variesByLane, vectorsOf } from "./lanes.ts";
import type { Memory } from "./memory.ts";

/** Nothing if the run is better as vectors, or uses a buffer on the stack, which a varying index would keep in memory. */
export function asLoopOverPoints({ frame, transfers }: Memory, run: Run): Loop | undefined {
  const { assignment, tile, mask } = run;
  if (mask.length === 0 || tile.lanes === 1 || tile.dimensions.length > 1 || run.pads) return undefined;
  const [firstVector] = vectorsOf(tile);
  const touches = [{ access: assignment.write, type: assignment.value.type }, ...readsIn(assignment)];
  const isScattered = touches.some(({ access, type }) => {
    const lanes = mapAccess(access, firstVector);
    return variesByLane(lanes) && transfers.isScattered(lanes, type);
  });
  if (!isScattered || accessesOf(assignment).some(({ array }) => frame.kernel.onStack.has(array))) return undefined;

  const [{ variable, size }] = tile.dimensions;
  const [lower, upper]: Formula[][] = [[constantFormula(0)], [constantFormula(size - 1)]];
  const others: Affine[] = [];
  for (const { expression } of mask) {
    const slope = occursInFloor(expression, variable) ? 0n : expression.coefficient(variable);
    const rest = expression.minus(Affine.variable(variable).times(slope));
    if (slope > 0n) lower.push(affineFormula(rest.negated().ceilDiv(slope)));
    else if (slope < 0n) upper.push(affineFormula(rest.floorDiv(-slope)));
    else others.push(expression);
  }
  const point: Run = { ...run, tile: singlePoint, mask: [], inBounds: new Set() };
  const body = branch(
    others.map((expression) => atLeast(expression, 0)),
    [point],
  );
  const range = { lower: extremum("max", lower), upper: extremum("min", upper), step: 1n };
  return { kind: "loop", variable, ...range, independent: false, isShort: true, body };
}
