import {
  type Access,
  depthOf,
  mostFields,
  originalOrder,
  type Placement,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { accessesOf, bodyOf, choosesAddress } from "../../analysis/accesses.ts";
import type { Dependence } from "../../analysis/dependences/dependences.ts";
import { among, isCarriedBy } from "../../analysis/dependences/distances.ts";
import { markIndependent } from "../../analysis/dependences/independence.ts";
import { sourceLoop } from "../../analysis/rows.ts";
import type { CostModel } from "../estimate.ts";
import { type Direction, moves, unitDirection } from "../workload/directions.ts";
import type { Problem } from "../workload/problem.ts";
import type { Place, Search } from "./candidate.ts";
import { originOf } from "./splitting.ts";

// Where the search need not look. These tests save compile time, and at worst miss a small gain.

/** The cycles that one instance of each statement takes in the source's order. */
export function sourceRates(
  estimate: CostModel,
  problem: Problem,
  statements: readonly Statement[],
  dependences: readonly Dependence[],
): Map<Statement, number> {
  return new Map(
    statements.map((statement) => {
      const alone = markIndependent(originalOrder([statement]), among(dependences, [statement.name]));
      return [statement, estimate(problem, [statement], alone).cycles / problem.sizes.shapeOf(statement).instances];
    }),
  );
}

/** Even in the source's order, the statements take little of the time that the heaviest one needs at best. */
export function isNegligible({ problem, rates, negligible }: Search, statements: readonly Statement[]): boolean {
  return statements.every(
    (statement) => problem.sizes.shapeOf(statement).instances * (rates.get(originOf(statement)) ?? 1) < negligible,
  );
}

function along(statement: Statement, loop: number): Direction {
  return unitDirection(depthOf(statement), loop);
}

/** One pass over each array, in storage order and with independent iterations, leaves nothing to gain. */
export function isStream({ problem }: Search, { dependences }: Place, statements: readonly Statement[]): boolean {
  const streams = (statement: Statement): boolean => {
    const innermost = along(statement, depthOf(statement) - 1);
    const isAdjacent = (access: Access): boolean =>
      problem.stepBytes(access, innermost) <= mostFields * problem.array(access.array).cellBytes;
    return (
      !choosesAddress(statement) &&
      bodyOf(statement).every(({ kind }) => kind !== "indirectRead") &&
      statement.write.subscripts.length >= depthOf(statement) &&
      accessesOf(statement).every(isAdjacent)
    );
  };
  const staysInIteration = (dependence: Dependence): boolean => {
    const { source, target } = dependence;
    const loops = Array.from({ length: sharedDepth(source, target) }, (_, depth) =>
      sourceLoop([source, target], depth),
    );
    return loops.length === depthOf(source) && !loops.some((row) => isCarriedBy(dependence, row));
  };
  return statements.every(streams) && dependences.every(staysInIteration);
}

/**
 * The source's loop at that depth, if it only repeats a deep nest on other data, as one over the images of a
 * batch does. It stays outermost, whatever its length: nothing inside gains from having it.
 */
export function batchLoop(
  { problem }: Search,
  { dependences }: Place,
  statements: readonly Statement[],
  depth: number,
): Placement | undefined {
  const main = problem.sizes.heaviest(statements);
  const inner = depthOf(main) - depth - 1;
  if (inner < 3 || statements.some((statement) => sharedDepth(statement, main) <= depth)) return undefined;
  const strides = accessesOf(main).map((access) => problem.stepBytes(access, along(main, depth)));
  const isApart = strides.every((bytes) => bytes === 0 || bytes >= 128) && moves(main.write, along(main, depth));
  const row = sourceLoop(statements, depth);
  const hasOwnData = (depth === 0 && inner > 4) || !strides.includes(0);
  return isApart && hasOwnData && !dependences.some((dependence) => isCarriedBy(dependence, row)) ? row : undefined;
}
