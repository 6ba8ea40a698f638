import { type Affine, equal, lessThan, type Polyhedron, type Variable } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  counter,
  type Placement,
  placementOf,
  readsOf,
  type Scop,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { counterValue, isCounter } from "./rows.ts";

/**
 * Instances of `source` that run before instances of `target` and touch the same cell, one of them to write it.
 * These are memory-based: a write in between does not end a dependence.
 */
export interface Dependence {
  /** The two ends of a `reduction` update one cell by one operator: they may swap, but not run at the same time. */
  readonly kind: "flow" | "anti" | "output" | "reduction";
  readonly source: Statement;
  readonly target: Statement;
  readonly sourceAccess: Access;
  readonly targetAccess: Access;
  /** Over the source's counters, the target's counters primed, and the parameters. Never empty. */
  readonly pairs: Polyhedron;
}

export function primed(name: Variable): Variable {
  return isCounter(name) ? `${name}'` : name;
}

/** How far the target lies after the source along a schedule dimension. */
export function distance({ source, target }: Dependence, values: Placement): Affine {
  return placementOf(values, target.name).rename(primed).minus(placementOf(values, source.name));
}

export function dependencesOf(scop: Scop): Dependence[] {
  const touches = new Map<string, Touch[]>();
  for (const touch of scop.statements.flatMap(touchesOf)) {
    touches.set(touch.access.array, [...(touches.get(touch.access.array) ?? []), touch]);
  }
  return [...touches.values()].flatMap((group) =>
    group.flatMap((first) => group.flatMap((second) => dependencesBetween(first, second, scop.context))),
  );
}

interface Touch {
  readonly statement: Statement;
  readonly access: Access;
  readonly writes: boolean;
}

/** Statements that must keep their order all write this one cell. */
const orderedEffects: Access = { array: "(errno)", subscripts: [] };

function touchesOf(statement: Statement): Touch[] {
  const reads = new Map(readsOf(statement).map(({ access }) => [accessKey(access), access]));
  const writes = statement.ordered ? [statement.write, orderedEffects] : [statement.write];
  return [
    ...writes.map((access) => ({ statement, access, writes: true })),
    ...[...reads.values()].map((access) => ({ statement, access, writes: false })),
  ];
}

function updatesOwnCell({ statement, access }: Touch): boolean {
  return accessKey(access) === accessKey(statement.write);
}

function kindOf(first: Touch, second: Touch): Dependence["kind"] | undefined {
  if (!first.writes && !second.writes) return undefined;
  const { reduction } = first.statement;
  const commute = reduction !== undefined && reduction === second.statement.reduction;
  if (commute && updatesOwnCell(first) && updatesOwnCell(second)) {
    return first.writes && second.writes ? "reduction" : undefined;
  }
  if (!first.writes) return "anti";
  return second.writes ? "output" : "flow";
}

/** One dependence for each loop that can carry it, and one for the case that all shared counters are equal. */
function dependencesBetween(first: Touch, second: Touch, context: Polyhedron): Dependence[] {
  const kind = kindOf(first, second);
  if (kind === undefined) return [];
  const [source, target] = [first.statement, second.statement];
  const shared = sharedDepth(source, target);
  const sourceIsFirst = source.position[shared] < target.position[shared];
  if (shared === 0 && !sourceIsFirst) return [];

  let tied = context
    .intersect(source.domain)
    .intersect(target.domain.rename(primed))
    .and(...first.access.subscripts.map((value, d) => equal(value, second.access.subscripts[d].rename(primed))));
  const levels: Polyhedron[] = [];
  for (let depth = 0; depth < shared; depth++) {
    const [earlier, later] = [counterValue(depth), counterValue(depth).rename(() => primed(counter(depth)))];
    levels.push(tied.and(lessThan(earlier, later)));
    tied = tied.and(equal(earlier, later));
  }
  if (sourceIsFirst) levels.push(tied);
  return levels
    .filter((pairs) => !pairs.isEmpty())
    .map((pairs) => ({ kind, source, target, sourceAccess: first.access, targetAccess: second.access, pairs }));
}
