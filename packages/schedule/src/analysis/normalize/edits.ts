/** What the passes share to ask about a model and to change it. */
import { type Polyhedron, spend } from "@hedron/polyhedra";
import { arrayNamed, depthOf, readsOf, type Scop, type Statement, sharedDepth } from "@hedron/scop";
import { bodyOf } from "../accesses.ts";
import { CostlyQuestion, Dataflow } from "../dependences/dataflow.ts";

/** A rewrite of the model that `flow` describes. It returns `flow` itself if it finds nothing to do. */
export type Rewrite = (flow: Dataflow) => Dataflow;

/** Ordinary questions take a few hundred steps. Divisions in subscripts can make one take millions. */
export const stepsPerQuestion = 30_000;

export function applyRewrites(scop: Scop, ...rewrites: readonly Rewrite[]): Scop {
  return inSequence(...rewrites)(Dataflow.of(scop, stepsPerQuestion)).scop;
}

/** The model is right without any of the rewrites, so one that needs a costly answer is left out. */
export function inSequence(...rewrites: readonly Rewrite[]): Rewrite {
  const apply = (flow: Dataflow, rewrite: Rewrite): Dataflow => {
    // Even a rewrite that asks the solver nothing looks at each node of each body.
    spend(flow.scop.statements.reduce((nodes, statement) => nodes + bodyOf(statement).length, 0));
    return unlessCostly(() => rewrite(flow), flow);
  };
  return (start) => rewrites.reduce(apply, start);
}

export function unlessCostly<Result>(action: () => Result, otherwise: Result): Result {
  try {
    return action();
  } catch (error) {
    if (error instanceof CostlyQuestion) return otherwise;
    throw error;
  }
}

/** Chains of phis shorten by a link in each round. Stopping early only leaves temporaries behind. */
const mostRounds = 12;

export function repeatedly(...rewrites: readonly Rewrite[]): Rewrite {
  return (start) => {
    let flow = start;
    for (let round = 0; round < mostRounds; round++) {
      const next = inSequence(...rewrites)(flow);
      if (next === flow) break;
      flow = next;
    }
    return flow;
  };
}

/** Replaces each statement by any number of others. */
export function mapStatements(
  flow: Dataflow,
  rewrite: (statement: Statement) => Statement | readonly Statement[],
): Dataflow {
  const before = flow.scop.statements;
  spend(before.length >> 1);
  const after = before.flatMap(rewrite);
  return after.length === before.length && after.every((statement, index) => statement === before[index])
    ? flow
    : flow.with(after);
}

export function isTemporary(scop: Scop, array: string): boolean {
  return arrayNamed(scop, array).storage.kind === "temporary";
}

export function isLiveOut({ site }: Scop, array: string): boolean {
  return site?.liveOuts.some((liveOut) => liveOut.array === array) ?? false;
}

/** The names of the temporaries of rank 0 that are written. */
export function scalarsOf({ arrays, statements }: Scop): string[] {
  spend((arrays.length + statements.length) >> 2);
  const written = new Set(statements.map(({ write }) => write.array));
  return arrays
    .filter(({ name, rank, storage }) => storage.kind === "temporary" && rank === 0 && written.has(name))
    .map(({ name }) => name);
}

const arraysRead = new WeakMap<Statement, ReadonlySet<string>>();

export function reads(statement: Statement, array: string): boolean {
  let arrays = arraysRead.get(statement);
  if (arrays === undefined) {
    arrays = new Set(readsOf(statement).map(({ access }) => access.array));
    arraysRead.set(statement, arrays);
  }
  return arrays.has(array);
}

export function touches(statement: Statement, array: string): boolean {
  return statement.write.array === array || reads(statement, array);
}

/** A source of names that differ from those in `named`, and from each other: `s` gives `s_1`, `s_2`, …. */
export function nameSupply(named: readonly { readonly name: string }[]): (stem: string) => string {
  const taken = new Set(named.map(({ name }) => name));
  return (stem) => {
    let suffix = 1;
    while (taken.has(`${stem}_${suffix}`)) suffix++;
    taken.add(`${stem}_${suffix}`);
    return `${stem}_${suffix}`;
  };
}

export function byPosition(a: Statement, b: Statement): number {
  for (let depth = 0; depth < a.position.length && depth < b.position.length; depth++) {
    if (a.position[depth] !== b.position[depth]) return a.position[depth] - b.position[depth];
  }
  return 0;
}

/** The statements in their order, with positions, which may have been fractions, counted from 0 in each loop. */
export function renumbered(statements: readonly Statement[]): Statement[] {
  const sorted = statements.toSorted(byPosition);
  const places = new Map<string, number[]>();
  return sorted.map((statement) => {
    const position = statement.position.map((place, depth) => {
      const loop = `${statement.position.slice(0, depth)}`;
      const seen = places.get(loop) ?? [];
      places.set(loop, seen);
      return seen.includes(place) ? seen.indexOf(place) : seen.push(place) - 1;
    });
    return `${position}` === `${statement.position}` ? statement : { ...statement, position };
  });
}

/** Whether the two have the same instances, and in each iteration `second` runs right after `first`. */
export function runsRightAfter(flow: Dataflow, first: Statement, second: Statement): boolean {
  return standsRightAfter(flow, first, second) && haveSameInstances(first, second, flow.known);
}

/** Whether `second` is the next statement in the body of the loop of `first`, whatever their domains. */
export function standsRightAfter({ scop }: Dataflow, first: Statement, second: Statement): boolean {
  const depth = sharedDepth(first, second);
  if (depth !== depthOf(first) || depth !== depthOf(second) || byPosition(first, second) >= 0) return false;
  spend(scop.statements.length >> 2);
  return !scop.statements.some((other) => byPosition(first, other) < 0 && byPosition(other, second) < 0);
}

export function haveSameInstances(a: Statement, b: Statement, known: Polyhedron): boolean {
  return a.domain.intersect(known).isSubsetOf(b.domain) && b.domain.intersect(known).isSubsetOf(a.domain);
}

/** The position that is `offset` places after the statement's. */
export function beside({ position }: Statement, offset: number): number[] {
  return position.with(-1, position[position.length - 1] + offset);
}
