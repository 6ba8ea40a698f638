import { type Affine, equal, lessThan, type Polyhedron, spend, type Variable } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  isCounter,
  type Placement,
  placementOf,
  readsOf,
  type Scop,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { counterValue } from "../rows.ts";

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

const primedValues = new WeakMap<Affine, Affine>();

function primedValue(value: Affine): Affine {
  let renamed = primedValues.get(value);
  if (renamed === undefined) {
    renamed = value.rename(primed);
    primedValues.set(value, renamed);
  }
  return renamed;
}

/** How far the target lies after the source along a schedule dimension. */
export function distance({ source, target }: Dependence, values: Placement): Affine {
  return primedValue(placementOf(values, target.name)).minus(placementOf(values, source.name));
}

/**
 * The sets of pairs that are known for a model, by all that they depend on. In `C[i] += x` the flow, anti and output
 * dependences have the same pairs, and as one object they share whatever is found out about it.
 */
type KnownPairs = Map<string, readonly Polyhedron[]>;

const knownPairs = new WeakMap<Scop["arrays"], KnownPairs>();

export function dependencesOf(scop: Scop): Dependence[] {
  const known: KnownPairs = knownPairs.get(scop.arrays) ?? new Map();
  knownPairs.set(scop.arrays, known);
  const touches = new Map<string, Touch[]>();
  for (const touch of scop.statements.flatMap(touchesOf)) {
    const group = touches.get(touch.access.array) ?? [];
    touches.set(touch.access.array, group);
    group.push(touch);
  }
  return [...touches.values()].flatMap((group) => {
    const writes = group.filter((touch) => touch.writes);
    return group.flatMap((first) =>
      (first.writes ? group : writes).flatMap((second) => dependencesBetween(first, second, scop.context, known)),
    );
  });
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

/** One of the two writes. */
function kindOf(first: Touch, second: Touch): Dependence["kind"] | undefined {
  const { reduction } = first.statement;
  const commute = reduction !== undefined && reduction === second.statement.reduction;
  if (commute && updatesOwnCell(first) && updatesOwnCell(second)) {
    return first.writes && second.writes ? "reduction" : undefined;
  }
  if (!first.writes) return "anti";
  return second.writes ? "output" : "flow";
}

function dependencesBetween(first: Touch, second: Touch, context: Polyhedron, known: KnownPairs): Dependence[] {
  spend(2);
  const kind = kindOf(first, second);
  if (kind === undefined) return [];
  const [source, target] = [first.statement, second.statement];
  const shared = sharedDepth(source, target);
  const sourceIsFirst = source.position[shared] < target.position[shared];
  if (shared === 0 && !sourceIsFirst) return [];
  const meeting = first.access.subscripts.map((value, d) => equal(value, primedValue(second.access.subscripts[d])));
  if (meeting.some(({ expression }) => expression.isConstant && expression.constant !== 0n)) return [];

  const cells = meeting.map(({ expression }) => expression.key);
  const key = `${shared};${sourceIsFirst};${cells};${source.domain.key};${target.domain.key};${context.key}`;
  let levels = known.get(key);
  if (levels === undefined) {
    const all = context.intersect(source.domain).intersect(target.domain.rename(primed));
    levels = byCarryingLoop(all.and(...meeting), shared, sourceIsFirst);
    known.set(key, levels);
  }
  const [sourceAccess, targetAccess] = [first.access, second.access];
  return levels.map((pairs) => ({ kind, source, target, sourceAccess, targetAccess, pairs }));
}

/** The pairs that each of the shared loops carries, and those whose shared counters are all equal. None is empty. */
function byCarryingLoop(pairs: Polyhedron, shared: number, sourceIsFirst: boolean): Polyhedron[] {
  let tied = pairs;
  const levels: Polyhedron[] = [];
  for (let depth = 0; depth < shared; depth++) {
    const [earlier, later] = [counterValue(depth), primedValue(counterValue(depth))];
    levels.push(tied.and(lessThan(earlier, later)));
    tied = tied.and(equal(earlier, later));
  }
  if (sourceIsFirst) levels.push(tied);
  return levels.filter((level) => !level.isEmpty());
}
