/**
 * The innermost loops that run as aligned vectors of our own. That pays where a vector is as wide as a cache line, and at
 * half that width for stencils whose time goes to loading their neighbours.
 */
import { type Access, type BandMember, mapTree, placementOf, readsOf, type ScheduleTree } from "@hedron/scop";
import { accessesOf, bodyOf, choosesAddress } from "../analysis/accesses.ts";
import { hasHolesAlong } from "../analysis/bounds.ts";
import { slopesOf, tileLoop } from "../analysis/rows.ts";
import { type Box, directionOf, isSlanted } from "../planner/workload/boxes.ts";
import { dot, moves } from "../planner/workload/directions.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { hasVectorTypes, operationCost, widestBits } from "./cost/operations.ts";
import { lineBytes, machineOf } from "./machine.ts";

/** Up to three vectors at the ends of the loop are masked. */
const fewestVectors = 6;
/** Of a stencil that is streamed at half a line, and of one whose rows then go in pairs. */
const [mostRows, mostPairedRows] = [5, 3];

export function hasLineWideVectors(problem: Problem): boolean {
  return machineOf(problem).tileBits >= 8 * lineBytes;
}

/** The lanes of the loop around just these statements, or nothing if it is left to LLVM. */
export function streamLanesOf(problem: Problem, boxes: readonly Box[], loop: BandMember): number | undefined {
  const { tileBits } = machineOf(problem);
  if (problem.isOriginal || !loop.independent || loop.threads || loop.tile) return undefined;
  if (!hasLineWideVectors(problem) && !(tileBits === 4 * lineBytes && boxes.length === 1 && isLightStencil(boxes[0])))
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
  return new Set(reads.map(rowOf)).size < reads.length;
}

/** It reads its neighbours on both sides, in a few rows of other arrays, so the ends of a row need no masks. */
function isLightStencil({ statement }: Box): boolean {
  const reads = readsOf(statement)
    .filter(({ access }) => access.subscripts.length > 0)
    .map(({ access }) => access);
  const rows = new Set(reads.map(rowOf)).size;
  return (
    rows > 1 &&
    rows <= mostRows &&
    reads.length >= rows + 2 &&
    reads.every(({ array }) => array !== statement.write.array)
  );
}

/** Two rows at once share the loads of the rows between them. Wider vectors leave the loads idle anyway. */
export function withPairedRows(problem: Problem, boxes: readonly Box[], tree: ScheduleTree): ScheduleTree {
  if (hasLineWideVectors(problem)) return tree;
  return mapTree(tree, (node) => {
    if (node.kind !== "band" || node.child.kind !== "band" || node.child.child.kind !== "leaf") return node;
    const [rows, { members }, { statement: name }] = [
      node.members[node.members.length - 1],
      node.child,
      node.child.child,
    ];
    const box = boxes.find(({ statement }) => statement.name === name);
    const step = box?.steps.at(-2);
    if (!box || !step || members.length > 1 || !members[0].streamLanes || rows.tile || rows.threads) return node;
    const direction = directionOf(box, step);
    const reads = readsOf(box.statement).map(({ access }) => access);
    const below = ({ array, subscripts }: Access): Access => ({
      array,
      subscripts: subscripts.map((value) => value.plus(Math.round(dot(slopesOf(value), direction)))),
    });
    const sharesRows = reads.some(
      (read) => moves(read, direction) && reads.some((other) => rowOf(other) === rowOf(below(read))),
    );
    if (new Set(reads.filter(({ subscripts }) => subscripts.length > 0).map(rowOf)).size > mostPairedRows) return node;
    const isOwnRow = rowOf(below(box.statement.write)) !== rowOf(box.statement.write);
    if (
      !sharesRows ||
      !isOwnRow ||
      step.trips < 4 ||
      isSlanted(problem, box) ||
      !problem.array(box.statement.write.array).isFlat
    )
      return node;
    // Counted as the tiles around them count, the pairs end where those do.
    const tiles = box.steps.findLast(({ counter, member }) => counter === step.counter && member?.tile)?.member?.tile;
    const values = tiles ? new Map([[name, placementOf(tiles.values, name)]]) : rows.values;
    const child: ScheduleTree = { kind: "jam", dimensions: [{ values, size: 2 }], lanes: 1, child: node.child };
    return {
      ...node,
      members: node.members.with(-1, { ...tileLoop(values, 2), independent: rows.independent }),
      child,
    };
  });
}

function rowOf({ array, subscripts }: Access): string {
  return `${array} ${subscripts.map((value, d) => (d < subscripts.length - 1 ? value : value.minus(value.constant)).key)}`;
}
