/** A partial tile whose lanes lie far apart, as a plain loop over its points in place of gathers and scatters. */
import { atLeast, boundsOn, type Constraint } from "@hedron/polyhedra";
import { affineFormula } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { mapAccess } from "../ast/coordinates.ts";
import { accessesOf, branch, type Loop, type Run, readsIn } from "../ast/nodes.ts";
import { singlePoint } from "../ast/placed.ts";
import { constantFormula, extremum } from "../formulas.ts";
import { variesByLane, vectorsOf } from "./lanes.ts";
import type { Memory } from "./memory.ts";

/** Nothing if the run is better as vectors, or uses a buffer on the stack, which a varying index would keep in memory. */
export function asLoopOverPoints({ frame, transfers }: Memory, run: Run): Loop | undefined {
  const { assignment, tile, mask } = run;
  if (!tile.lowering?.edgesByPoint || mask.length === 0 || tile.lanes === 1 || tile.dimensions.length > 1 || run.pads)
    return undefined;
  const [firstVector] = vectorsOf(tile);
  const touches = [{ access: assignment.write, type: assignment.value.type }, ...readsIn(assignment)];
  const isScattered = touches.some(({ access, type }) => {
    const lanes = mapAccess(access, firstVector);
    return variesByLane(lanes) && transfers.isScattered(lanes, type);
  });
  if (!isScattered || accessesOf(assignment).some(({ array }) => frame.kernel.onStack.has(array))) return undefined;

  const [{ variable, size }] = tile.dimensions;
  const constraints = mask.map(({ expression }) => atLeast(expression, 0));
  const isBound = ({ expression }: Constraint): boolean =>
    expression.mentions(variable) && !occursInFloor(expression, variable);
  const { lower, upper } = boundsOn(constraints.filter(isBound), variable);
  const tests = constraints.filter((constraint) => !isBound(constraint));
  return {
    kind: "loop",
    variable,
    lower: extremum("max", [constantFormula(0), ...lower.map(affineFormula)]),
    upper: extremum("min", [constantFormula(size - 1), ...upper.map(affineFormula)]),
    step: 1n,
    independent: false,
    isShort: true,
    body: branch(tests, [{ ...run, tile: singlePoint, mask: [], inBounds: new Set() }]),
  };
}
