import { type Access, accessKey, type Statement } from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { slopesOf } from "../../analysis/rows.ts";
import { memo } from "../../memo.ts";
import type { Layouts } from "../../planner/workload/layouts.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { lineBytes } from "../machine.ts";

/** Accesses that differ only by constants, as the points of a stencil do. */
export interface AccessGroup {
  /** The first of them, and its key. */
  readonly access: Access;
  readonly key: string;
  /** Shortest stride first. A subscript covers `halo` values, and `slopes[c]` more for each further value of counter c. */
  readonly dimensions: readonly {
    readonly stride: number;
    readonly halo: number;
    readonly slopes: readonly number[];
  }[];
}

export function groupOf(problem: Problem, accesses: readonly Access[]): AccessGroup {
  const [access] = accesses;
  const { strides } = problem.data.array(access.array);
  const dimensions = access.subscripts.map((value, d) => {
    const offsets = accesses.map(({ subscripts }) => Number(subscripts[d].constant));
    // A counter in two subscripts walks a diagonal, and counts once.
    const isNew = (depth: number): boolean =>
      access.subscripts.slice(0, d).every((earlier) => !slopesOf(earlier)[depth]);
    return {
      stride: Math.abs(strides[d]),
      halo: 1 + Math.min(Math.max(...offsets) - Math.min(...offsets), 2 * accesses.length),
      slopes: slopesOf(value).map((slope, depth) => (isNew(depth) ? Math.abs(slope) : 0)),
    };
  });
  return { access, key: accessKey(access), dimensions: dimensions.sort((a, b) => a.stride - b.stride) };
}

type GroupsByArray = ReadonlyMap<string, readonly AccessGroup[]>;

const grouped = new WeakMap<Layouts, Map<Statement, GroupsByArray>>();

export function groupsByArray(problem: Problem, statement: Statement): GroupsByArray {
  const byStatement = memo(grouped, problem.data, () => new Map());
  return memo(byStatement, statement, () => findGroups(problem, statement));
}

function findGroups(problem: Problem, statement: Statement): GroupsByArray {
  const byArray = new Map<string, AccessGroup[]>();
  for (const accesses of memo(alike, statement, () => accessesByShape(statement))) {
    byArray.set(accesses[0].array, [...(byArray.get(accesses[0].array) ?? []), groupOf(problem, accesses)]);
  }
  return byArray;
}

/** Which accesses form a group depends on no size. */
const alike = new WeakMap<Statement, readonly Access[][]>();

function accessesByShape(statement: Statement): Access[][] {
  const byShape = new Map<string, Access[]>();
  for (const access of accessesOf(statement)) {
    const shape = `${access.array}:${access.subscripts.map((value) => slopesOf(value).join()).join(";")}`;
    byShape.set(shape, [...(byShape.get(shape) ?? []), access]);
  }
  return [...byShape.values()];
}

/** The lines that a group touches in a box, and the length of the contiguous runs that they form. */
export function touched(
  problem: Problem,
  group: AccessGroup,
  extents: readonly number[],
  isPacked: boolean,
): { lines: number; runBytes: number } {
  const { cellBytes, temporaryUses } = problem.array(group.access.array);
  const isDense = isPacked || temporaryUses !== undefined;
  let runBytes = cellBytes;
  let runs = 1;
  for (const { stride, halo, slopes } of group.dimensions) {
    let range = halo;
    for (let depth = 0; depth < slopes.length; depth++) range += slopes[depth] * (extents[depth] - 1);
    if (isDense) runBytes *= range;
    else if (runs === 1 && stride <= runBytes + lineBytes) runBytes += stride * (range - 1);
    else runs *= range;
  }
  return { lines: (runs * (runBytes + (isDense ? 0 : lineBytes - cellBytes))) / lineBytes, runBytes };
}
