/** The innermost loops that run as aligned vectors of our own. That pays where a vector is as wide as a cache line. */
import type { Access, BandMember } from "@hedron/scop";
import { accessesOf, bodyOf, choosesAddress } from "../analysis/accesses.ts";
import { hasHolesAlong } from "../analysis/bounds.ts";
import { slopesOf } from "../analysis/rows.ts";
import { type Box, directionOf } from "../planner/workload/boxes.ts";
import { dot, moves } from "../planner/workload/directions.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { hasVectorTypes, operationCost, widestBits } from "./cost/operations.ts";
import { lineBytes, machineOf } from "./machine.ts";

/** Up to three vectors at the ends of the loop are masked. */
const fewestVectors = 6;

/** The lanes of the loop around just these statements, or nothing if it is left to LLVM. */
export function streamLanesOf(problem: Problem, boxes: readonly Box[], loop: BandMember): number | undefined {
  const { tileBits } = machineOf(problem);
  if (tileBits < 8 * lineBytes || problem.isOriginal || !loop.independent || loop.threads || loop.tile)
    return undefined;
  const bits = Math.max(...boxes.map(({ statement }) => widestBits(statement)));
  const lanes = tileBits / bits;
  return lanes > 1 && boxes.every((box) => isPlainWalk(problem, box, loop, bits / 8, lanes)) ? lanes : undefined;
}

function isPlainWalk(problem: Problem, box: Box, loop: BandMember, cellBytes: number, lanes: number): boolean {
  const { statement, steps, jam } = box;
  const step = steps.at(-1);
  if (jam || step?.member !== loop || step.trips < fewestVectors * lanes) return false;
  const direction = directionOf(box, step);
  const isAdjacent = (access: Access): boolean => {
    const changes = access.subscripts.map((value) => dot(slopesOf(value), direction));
    const facts = problem.array(access.array);
    return (
      facts.temporaryUses === undefined &&
      !access.subscripts.at(-1)?.hasFloors &&
      changes.at(-1) === 1 &&
      facts.cellBytes === cellBytes &&
      problem.stepBytes(access, direction) === cellBytes
    );
  };
  const { rates } = machineOf(problem);
  const isLaneWise = bodyOf(statement).every((node) =>
    node.kind === "operation" || node.kind === "call"
      ? !operationCost(rates, node).scalarOnly
      : node.kind !== "indirectRead",
  );
  const moving = accessesOf(statement).filter((access) => moves(access, direction));
  return (
    hasVectorTypes(statement) &&
    isLaneWise &&
    // Under fast-math flags, the ends could round otherwise than the middle, and their places depend on addresses.
    !bodyOf(statement).some(
      (node) => "flags" in node && node.flags.some((flag) => /^(fast|reassoc|arcp|afn)$/.test(flag)),
    ) &&
    !choosesAddress(statement) &&
    !hasHolesAlong(statement, direction) &&
    // LLVM does as well on a loop that only fills or scales.
    moving.length > 1 &&
    moving.includes(statement.write) &&
    moving.every(isAdjacent)
  );
}

/** Whether the statement reads neighbours along its rows, which a stream takes from registers. */
export function readsNeighbours({ statement }: Box): boolean {
  const reads = accessesOf(statement).filter(
    ({ array, subscripts }) => array !== statement.write.array && subscripts.length > 0,
  );
  const rowOf = ({ array, subscripts }: Access): string =>
    `${array} ${subscripts.map((value, d) => (d < subscripts.length - 1 ? value : value.minus(value.constant)).key)}`;
  return new Set(reads.map(rowOf)).size < reads.length;
}
