/** What LLVM's loop vectorizer will make of an innermost loop that has no register tile. */

import { type Access, accessKey, arrayNamed, type BandMember } from "@hedron/scop";
import { accessesOf, bodyOf, choosesAddress } from "../../analysis/accesses.ts";
import { hasHolesAlong } from "../../analysis/bounds.ts";
import { type Direction, moves } from "../../planner/workload/directions.ts";
import type { Problem } from "../../planner/workload/problem.ts";
import { machineOf } from "../machine.ts";
import { bodyCost } from "./body.ts";
import { readsOnlyAhead } from "./latency.ts";
import { widestBits } from "./operations.ts";
import { isOrderFree, type Run } from "./run.ts";
import { shareAfterWidening } from "./widening-sums.ts";

/** LLVM takes an innermost loop whose only dependences are reads ahead or sums that it may reorder, and whose lanes are adjacent. */
export function cyclesIfLlvmVectorizes(
  problem: Problem,
  runs: readonly Run[],
  loop: BandMember,
  scalar: number,
): number {
  const setsErrno = ({ statement }: Run): boolean =>
    bodyOf(statement).some((node) => node.kind === "call" && node.effect === "errno");
  if (
    runs[0].motion.points.length > 0 ||
    runs.some(
      (run) => setsErrno(run) || choosesAddress(run.statement) || hasHolesAlong(run.statement, run.motion.inner ?? []),
    ) ||
    (problem.isOriginal && (needsTooManyTests(problem, runs) || walksObscurely(problem, runs))) ||
    !(loop.independent || runs.every(isOrderFree) || readsOnlyAhead(runs))
  )
    return scalar;

  const { tileBits: registerBits, rates } = machineOf(problem);
  const lanes = Math.floor(registerBits / Math.max(...runs.map(({ statement }) => widestBits(statement))));
  const { iterations, trips } = runs.reduce((a, b) => (b.iterations > a.iterations ? b : a));
  if (lanes < 2 || trips < lanes) return scalar;
  const writesPairs = areWrittenInPairs(problem, runs);
  let vector = (iterations / trips) * rates.llvmLoopEntry;
  for (const { statement, motion, iterations: count } of runs) {
    const inner = motion.inner ?? [];
    const points = [{ direction: inner, size: lanes }];
    const paired = writesPairs ? accessesOf(statement).filter((access) => stepsByTwo(problem, access, inner)) : [];
    const adjacent = problem.isOriginal ? accessesOf(statement).filter((each) => stepsByOne(problem, each, inner)) : [];
    const packed = new Set([...motion.packed, ...[...paired, ...adjacent].map(accessKey)]);
    const cost = bodyCost(problem, statement, {
      ...motion,
      inner,
      points,
      lanes,
      registerBits,
      packed,
      holdsWrite: true,
    });
    if (cost.hasScalarLanes) return scalar;
    // These instructions gain by the width of the vectors that LLVM really uses.
    const widening = Math.min(1, (shareAfterWidening(rates, statement) * registerBits) / problem.target.vectorBits);
    vector += (count / lanes) * (cost.cycles * widening + paired.length * rates.pairShuffle);
  }
  const leftOver = lanes / 2 / trips;
  return vector + leftOver * scalar;
}

const mostTestedAccesses = 16;

/** In the original loops LLVM must itself test that accesses stay apart and do not wrap, and soon gives that up. */
function needsTooManyTests({ scop }: Problem, runs: readonly Run[]): boolean {
  const tested = new Set(scop.assumptions.flatMap((each) => (each.kind === "disjoint" ? each.arrays : [])));
  const moving = runs.flatMap(({ statement, motion }) =>
    accessesOf(statement).filter((access) => tested.has(access.array) && moves(access, motion.inner ?? [])),
  );
  return new Set(moving.map(accessKey)).size > mostTestedAccesses;
}

function walksObscurely({ scop }: Problem, runs: readonly Run[]): boolean {
  return runs.some(({ statement, motion }) =>
    accessesOf(statement).some(
      (access) => arrayNamed(scop, access.array).isObscure && moves(access, motion.inner ?? []),
    ),
  );
}

/** LLVM makes a version of the loop for calls in which a stride is 1. */
function stepsByOne(problem: Problem, access: Access, inner: Direction): boolean {
  const { cellBytes } = problem.array(access.array);
  return problem.stepBytes(access, inner) !== cellBytes && problem.data.stepBytes(access, inner) === cellBytes;
}

function stepsByTwo(problem: Problem, access: Access, inner: Direction): boolean {
  return problem.stepBytes(access, inner) === 2 * problem.array(access.array).cellBytes;
}

/** LLVM moves both parts of complex numbers in whole vectors and shuffles them apart, if the stores leave no gaps. */
function areWrittenInPairs(problem: Problem, runs: readonly Run[]): boolean {
  const cells = runs.flatMap(({ statement: { write }, motion }) =>
    stepsByTwo(problem, write, motion.inner ?? []) ? write : [],
  );
  const follows = (a: Access, b: Access): boolean =>
    a.array === b.array &&
    a.subscripts.every((value, d) => value.equals(b.subscripts[d].plus(d === a.subscripts.length - 1 ? 1 : 0)));
  return cells.length > 0 && cells.every((a) => cells.some((b) => follows(a, b) || follows(b, a)));
}
