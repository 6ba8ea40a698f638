import { readsOf, type Statement } from "@hedron/scop";
import { isOverSums } from "../../analysis/rows.ts";
import { type Box, executionsOf, type Nest } from "../../planner/workload/boxes.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { lineBytes, machineOf } from "../machine.ts";
import { computeCycles } from "./compute.ts";

/** The number of threads is not known until run time. This many favours loops that would also feed more. */
const assumedThreads = 4;
/** Against loops further in. A team inside a tile would pass the tile's data from core to core at every step. */
const [forOuterLoops, forWavefronts] = [1.05, 2];

export interface Sharing {
  readonly cycles: number;
  /** The loops that get threads, with the cycles of one execution on one thread. */
  readonly loops: readonly { readonly nest: Nest; readonly cycles: number }[];
}

export function heaviestBox({ sizes }: Problem, { boxes }: Nest): Box {
  return boxes.reduce((a, b) => (sizes.shapeOf(b.statement).instances > sizes.shapeOf(a.statement).instances ? b : a));
}

/** How much longer than its computing the nest takes. Capped, as small statements must not inherit a large one's wait. */
export function slowdownBy(memory: number, compute: number): number {
  return Math.min(4, 1 + memory / compute);
}

/**
 * The best places for threads, and the time that results. `slowdown` spreads the wait for memory evenly over the
 * computing.
 */
export function shareOut(problem: Problem, nest: Nest, slowdown: number): Sharing {
  const serial = computeCycles(problem, nest) * slowdown;
  const main = heaviestBox(problem, nest);
  if (main.jam || nest.children.length === 0) return { cycles: serial, loops: [] };
  const inner = nest.children.map((child) => shareOut(problem, child, slowdown));
  const loops = inner.flatMap((sharing) => sharing.loops);
  const below = { cycles: loops.length > 0 ? inner.reduce((sum, { cycles }) => sum + cycles, 0) : serial, loops };
  if (!nest.loop?.independent) return below;

  const { teamStart, teamWake } = machineOf(problem).rates;
  const length = lengthOf(nest, main.statement);
  const narrowing = wavefrontNarrowing(main, length);
  const trips = Math.max(1, length / narrowing);
  const executions = Math.max(1, executionsOf(problem, main)) * narrowing;
  const overhead = executions * teamStart + handOverCycles(problem, nest);
  const cycles = serial * Math.max(1 / trips, 1 / assumedThreads + 0.5 / trips) + overhead;
  // With only two threads, half of the work must already pay for the team.
  const preference = isOverSums(main.steps.at(-1)?.member, main.statement.name) ? forWavefronts : forOuterLoops;
  const pays = serial / 2 > teamWake + overhead && cycles < Math.min(serial, below.cycles * preference);
  return pays ? { cycles, loops: [{ nest, cycles: serial / executions }] } : below;
}

/** Terms that a team leaves in a buffer, for a scatter or an ordered sum, would otherwise stay in the caller's caches. */
function handOverCycles(problem: Problem, nest: Nest): number {
  const inside = new Set(nest.boxes.map(({ statement }) => statement.name));
  const isCallers = ({ name, value, write }: Statement): boolean =>
    !inside.has(name) && (value.kind === "indirectWrite" || write.subscripts.length === 0);
  return nest.boxes.reduce((sum, { statement }) => {
    const { temporaryUses = [], cellBytes } = problem.array(statement.write.array);
    const accumulates = readsOf(statement).some(({ access }) => access.array === statement.write.array);
    if (accumulates || !temporaryUses.some((use) => use.access.subscripts.length > 0 && isCallers(use.statement)))
      return sum;
    const lines = (problem.sizes.shapeOf(statement).instances * cellBytes) / lineBytes;
    return sum + lines * machineOf(problem).rates.lineFromCore;
  }, 0);
}

/** A loop over the sums of two rows of tiles has the trips of both, less one. */
function lengthOf({ loop, children: [inner] }: Nest, statement: Statement): number {
  const trips =
    inner.boxes.find((box) => box.statement === statement)?.steps.find(({ member }) => member === loop)?.trips ?? 1;
  return isOverSums(loop, statement.name) && inner.loop ? trips + lengthOf(inner, statement) - 1 : trips;
}

/** A grid of a × b tiles has a + b - 1 wavefronts, where the box counts b executions of a loop of a trips. */
function wavefrontNarrowing({ statement, steps }: Box, length: number): number {
  const { member, trips = 1 } = steps.at(-1) ?? {};
  return isOverSums(member, statement.name) ? (length + trips - 1) / trips : 1;
}
