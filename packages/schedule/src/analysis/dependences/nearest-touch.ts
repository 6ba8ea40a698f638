/**
 * The nearest access to the same cell, before or after each instance of a statement, after Feautrier, "Dataflow
 * analysis of array and scalar references" (1991). The original order is a tree, so the search widens step by step:
 * the same iteration of the innermost loop, its other iterations, the same iteration of the next loop, and so on.
 * Instances that have found their neighbour drop out, and most do so in the first steps.
 */
import {
  Affine,
  type Constraint,
  equal,
  greaterThan,
  type Polyhedron,
  parametricMaximum,
  spend,
  type Variable,
} from "@hedron/polyhedra";
import { type Access, counter } from "@hedron/scop";
import { atInstance, lexicographicallyPositive, split } from "../case-splits.ts";

/** The instances in `domain`, of a statement at `position`, access a cell. */
export interface Touch {
  readonly position: readonly number[];
  readonly domain: Polyhedron;
  readonly access: Access;
}

export interface Neighbour {
  readonly where: Polyhedron;
  /** The index of a touch, and its counters as functions of the origin's. Absent if nothing touches the cell. */
  readonly found?: Found;
}

interface Found {
  readonly index: number;
  readonly instance: readonly Affine[];
  /** Of that instance, in the original order. */
  readonly time: readonly Affine[];
}

export type Direction = "before" | "after";

/** The result's sets partition the origin's domain. Of touches at the same time, the first in the list counts. */
export function nearestTouch(origin: Touch, touches: readonly Touch[], direction: Direction): Neighbour[] {
  const sign = direction === "before" ? 1 : -1;
  const settled: Neighbour[] = [];
  let open = origin.domain.isEmpty() ? [] : [origin.domain];
  for (const step of searchSteps(origin, touches, sign)) {
    if (open.length === 0) break;
    open = open.flatMap((region) => {
      let best: Neighbour[] = [{ where: region }];
      for (const index of step.indices) {
        for (const { where, instance } of candidates(region, origin, touches[index], step, sign)) {
          const rival = { index, instance, time: timeOf(touches[index].position, instance) };
          best = best.flatMap((piece) => keepNearer(piece, where, rival, sign));
        }
      }
      settled.push(...best.filter(({ found }) => found));
      return best.filter(({ found }) => !found).map(({ where }) => where);
    });
  }
  return [...settled, ...open.map((where) => ({ where }))];
}

/** The touches whose first `tied` counters equal the origin's; if `carried`, the next one is strictly beyond. */
interface Step {
  readonly indices: readonly number[];
  readonly tied: number;
  readonly carried: boolean;
}

/** Nearest first. Here and below, `sign` is 1 if a later time is nearer, and -1 if an earlier one is. */
function searchSteps({ position, access }: Touch, touches: readonly Touch[], sign: number): Step[] {
  spend(position.length * (2 + touches.length));
  const possible = [...touches.keys()].filter((index) => !arePlainlyApart(access, touches[index].access));
  const steps: Step[] = [];
  for (let depth = position.length - 1; depth >= 0; depth--) {
    const place = (index: number): number => sign * touches[index].position[depth];
    const enclosed = possible
      .filter((index) => position.every((entry, d) => d >= depth || touches[index].position[d] === entry))
      .sort((a, b) => place(b) - place(a));
    for (const here of new Set(enclosed.map(place))) {
      if (here >= sign * position[depth]) continue;
      steps.push({ indices: enclosed.filter((index) => place(index) === here), tied: depth, carried: false });
    }
    if (depth > 0 && enclosed.length > 0) steps.push({ indices: enclosed, tied: depth - 1, carried: true });
  }
  return steps;
}

/** As `u[i][0]` and `u[j][1]` are. */
export function arePlainlyApart(a: Access, b: Access): boolean {
  return a.subscripts.some(
    (value, d) => value.isConstant && b.subscripts[d].isConstant && value.constant !== b.subscripts[d].constant,
  );
}

interface Candidate {
  readonly where: Polyhedron;
  readonly instance: readonly Affine[];
}

/** Instances of the touch, among which is the nearest one within this step. Their sets may overlap. */
function candidates(
  region: Polyhedron,
  origin: Touch,
  touch: Touch,
  { tied, carried }: Step,
  sign: number,
): Candidate[] {
  spend(4 * touch.position.length);
  const unknowns = touch.position.slice(tied + 1).map((_, index) => `?${index}`);
  const instance = [
    ...touch.position.slice(0, tied).map((_, depth) => Affine.variable(counter(depth))),
    ...unknowns.map((name) => Affine.variable(name).times(sign)),
  ];
  const values = atInstance(instance);
  const system = region.and(
    ...touch.domain.substitute(values).constraints,
    ...touch.access.subscripts.map((value, d) => equal(value.substitute(values), origin.access.subscripts[d])),
    ...(carried ? [greaterThan(Affine.variable(counter(tied)).minus(instance[tied]).times(sign), 0)] : []),
  );
  return maximize({ where: system, instance }, unknowns);
}

/**
 * Eliminates the unknowns, the last first. An equality determines that one; otherwise, at the lexicographic maximum,
 * it meets one of its upper bounds. Only coefficients other than ±1 need parametric integer programming.
 */
function maximize(candidate: Candidate, unknowns: readonly Variable[]): Candidate[] {
  const { where, instance } = candidate;
  if (unknowns.length === 0) return [candidate];
  const last = unknowns[unknowns.length - 1];
  const values = extremeValues(where, last);
  const assigned = (set: Polyhedron, solution: ReadonlyMap<Variable, Affine>): Candidate => ({
    where: set.substitute(solution),
    instance: instance.map((value) => value.substitute(solution)),
  });
  if (values !== undefined) {
    return values.flatMap((value) => maximize(assigned(where, new Map([[last, value]])), unknowns.slice(0, -1)));
  }
  const optimum = parametricMaximum(where, unknowns);
  if (optimum.kind === "unbounded") throw new Error(`a domain is unbounded: ${where}`);
  return optimum.pieces.map((piece) =>
    assigned(piece.where, new Map(unknowns.map((name, d) => [name, piece.values[d]]))),
  );
}

function extremeValues(system: Polyhedron, unknown: Variable): Affine[] | undefined {
  const solve = ({ expression }: Constraint): Affine | undefined => {
    const factor = expression.coefficient(unknown);
    const rest = expression.plusMultiple(Affine.variable(unknown), -factor);
    return factor * factor === 1n && !rest.mentions(unknown) ? rest.times(-factor) : undefined;
  };
  const involved = system.constraints.filter(({ expression }) => expression.mentions(unknown));
  const determined = involved
    .filter(({ kind }) => kind === "zero")
    .map(solve)
    .find(Boolean);
  if (determined !== undefined) return [determined];
  if (!involved.every(solve)) return system.isEmpty() ? [] : undefined;
  let bounds = involved
    .filter(({ expression }) => expression.coefficient(unknown) < 0n)
    .flatMap((bound) => solve(bound) ?? []);
  if (bounds.length !== 1 && system.isEmpty()) return [];
  for (const bound of bounds) {
    const isTighter = (other: Affine): boolean => other !== bound && system.and(greaterThan(other, bound)).isEmpty();
    if (bounds.some(isTighter)) bounds = bounds.filter((other) => other !== bound);
  }
  return bounds.length > 0 ? bounds : undefined;
}

/** The piece, divided so that the rival takes the instances in `valid` to which it is nearer. */
function keepNearer(piece: Neighbour, valid: Polyhedron, rival: Found, sign: number): Neighbour[] {
  const { found } = piece;
  let wins = [valid];
  if (found !== undefined) {
    spend(found.time.length);
    const lead: Affine[] = [];
    for (let d = 0; d < found.time.length && d < rival.time.length; d++) {
      const gap = sign > 0 ? rival.time[d].minus(found.time[d]) : found.time[d].minus(rival.time[d]);
      lead.push(gap);
      if (gap.isConstant && gap.constant !== 0n) break;
    }
    wins = lexicographicallyPositive(valid, [...lead, Affine.constant(found.index - rival.index)]);
  }
  const taken: Neighbour[] = [];
  let kept = [piece.where];
  for (const win of wins) {
    kept = kept.flatMap((region) => {
      const { inside, outside } = split(region, win);
      if (inside !== undefined) taken.push({ where: inside, found: rival });
      return outside;
    });
  }
  return [...taken, ...kept.map((where) => ({ where, found }))];
}

export function timeOf(position: readonly number[], instance: readonly Affine[]): Affine[] {
  const time: Affine[] = [];
  for (let depth = 0; depth < position.length; depth++) {
    time.push(Affine.constant(position[depth]));
    if (depth < instance.length) time.push(instance[depth]);
  }
  return time;
}
