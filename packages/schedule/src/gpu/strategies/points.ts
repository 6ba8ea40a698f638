/** One thread for each point of the parallel rows. It runs the other loops in the source's order. */
import {
  accessKey,
  depthOf,
  type Placement,
  readsOf,
  type ScheduleTree,
  type Statement,
  sequenceOf,
} from "@hedron/scop";
import type { Dependence } from "../../analysis/dependences/dependences.ts";
import { among, insideOf, isCarriedBy } from "../../analysis/dependences/distances.ts";
import { freeDirections, slopesOf, sourceLoop } from "../../analysis/rows.ts";
import { tripsOf, warp } from "../cost.ts";
import type { Group, Strategy } from "../strategy.ts";

const [threadsOfLine, threadsOfPlane] = [128, 256];

export const threadForEachPoint: Strategy = (group) => {
  const { statements, outer, parallel, dependences } = group;
  const reuse = new Map<string, number>();
  const onHold = (statement: Statement, row: Placement): void =>
    void reuse.set(accessKey(statement.write), tripsOf(group.problem, [statement], row));
  const child = inSourceOrder(statements, { rows: [...outer, ...parallel], dependences, isHeld: false, onHold }, 0);
  const threads = blockFor(group);
  const members = parallel.map((values, axis) => ({ values, grid: { axis, threads: threads[axis] } })).reverse();
  return { tree: members.length > 0 ? { kind: "band", members, permutable: true, child } : child, reuse };
};

/** A warp lies along x. What a short loop cannot use goes to the next axis. */
function blockFor({ problem, statements, parallel }: Group): number[] {
  let left = parallel.length > 1 ? threadsOfPlane : threadsOfLine;
  return parallel.map((row, axis) => {
    const needed = 2 ** Math.ceil(Math.log2(tripsOf(problem, statements, row)));
    const most = axis === 0 && parallel.length > 1 ? warp : axis === 2 ? Math.min(left, 2 * warp) : left;
    const threads = Math.min(needed, most);
    left /= threads;
    return threads;
  });
}

interface Place {
  readonly rows: readonly Placement[];
  readonly dependences: readonly Dependence[];
  readonly isHeld: boolean;
  onHold(statement: Statement, row: Placement): void;
}

/** Without the loops whose counters the rows have fixed. */
function inSourceOrder(statements: readonly Statement[], place: Place, depth: number): ScheduleTree {
  const positions = [...new Set(statements.map(({ position }) => position[depth]))].sort((a, b) => a - b);
  const treesAt = (position: number): ScheduleTree[] => {
    const here = statements.filter((statement) => statement.position[depth] === position);
    const looped = here.filter((statement) => depthOf(statement) > depth);
    const leaves = here.flatMap((each): ScheduleTree[] =>
      looped.includes(each) ? [] : [{ kind: "leaf", statement: each.name }],
    );
    return looped.length > 0 ? [...leaves, loopAround(looped, place, depth)] : leaves;
  };
  return sequenceOf(positions.flatMap(treesAt));
}

function loopAround(statements: readonly Statement[], place: Place, depth: number): ScheduleTree {
  const values = sourceLoop(statements, depth);
  const dependences = among(place.dependences, values.keys());
  const moves = (statement: Statement): boolean =>
    freeDirections(statement, place.rows).some((direction) => direction[depth] !== 0n);
  if (!statements.some(moves) && !dependences.some((dependence) => isCarriedBy(dependence, values)))
    return inSourceOrder(statements, { ...place, dependences }, depth + 1);
  const holdsWrite = !place.isHeld && statements.length === 1 && canHold(statements[0], place.rows, dependences);
  if (holdsWrite) place.onHold(statements[0], values);
  const inside = {
    ...place,
    rows: [...place.rows, values],
    dependences: insideOf(dependences, [values]),
    isHeld: place.isHeld || holdsWrite,
  };
  const members = [{ values, ...(holdsWrite && { holdsWrite }) }];
  return { kind: "band", members, permutable: false, child: inSourceOrder(statements, inside, depth + 1) };
}

/** Whether all instances inside the rows update one cell, which no other read sees. */
export function canHold(statement: Statement, rows: readonly Placement[], dependences: readonly Dependence[]): boolean {
  const own = accessKey(statement.write);
  const moving = freeDirections(statement, rows).flatMap((direction) =>
    direction.flatMap((change, depth) => (change === 0n ? [] : depth)),
  );
  const isFixed = statement.write.subscripts.every(
    (value) => !value.hasFloors && moving.every((depth) => !slopesOf(value)[depth]),
  );
  return (
    isFixed &&
    readsOf(statement).some(({ access }) => accessKey(access) === own) &&
    !dependences.some(({ kind, targetAccess }) => kind === "flow" && accessKey(targetAccess) !== own)
  );
}
