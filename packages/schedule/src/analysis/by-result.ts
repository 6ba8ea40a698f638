/**
 * A table that is filled by diagonals, as in `for length: for i: best[i][i + length] = …`, with loops over its own
 * subscripts instead. Each runs in a direction that no dependence opposes, so the results stay the same.
 */
import type { Affine } from "@hedron/polyhedra";
import {
  counter,
  countersOf,
  rewriteAccesses,
  type Scop,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { dependencesOf } from "./dependences/dependences.ts";
import { runsBackward } from "./dependences/distances.ts";
import { isTemporary } from "./normalize/edits.ts";
import { counterValue, placement } from "./rows.ts";
import { usesOf } from "./storage/layout.ts";

/** Returns the same model if it fills no table by diagonals. */
export function withLoopsOverResults(scop: Scop): Scop {
  const places = new Set(scop.statements.map(({ position }) => position[0]));
  return [...places].reduce(straightened, scop);
}

const outer = [counter(0), counter(1)];

function straightened(scop: Scop, place: number): Scop {
  const nest = scop.statements.filter(({ position }) => position[0] === place);
  const main = nest.find((each) => !isTemporary(scop, each.write.array) && fillsDiagonals(each));
  if (main === undefined || nest.some((each) => sharedDepth(each, main) < 2)) return scop;
  const dependences = dependencesOf({ ...scop, statements: nest });
  const isForward = (value: Affine): boolean =>
    !dependences.some((dependence) =>
      runsBackward(
        dependence,
        placement(nest, () => value),
      ),
    );
  const [row, column] = main.write.subscripts.map((value) => [value, value.negated()].find(isForward));
  const counters = row && column && solved(row, column);
  if (!counters) return scop;
  const turned = nest.map((statement) => withOwnCells(scop, nest, statement, counters));
  return { ...scop, statements: scop.statements.map((statement) => turned[nest.indexOf(statement)] ?? statement) };
}

function fillsDiagonals(statement: Statement): boolean {
  const { subscripts } = statement.write;
  const isOfOuter = (value: Affine): boolean =>
    !value.hasFloors && !countersOf(statement).some((name, depth) => depth > 1 && value.mentions(name));
  const isDiagonal = (value: Affine): boolean => outer.every((name) => value.mentions(name));
  return subscripts.length === 2 && subscripts.every(isOfOuter) && subscripts.some(isDiagonal);
}

/** The old counters in terms of new ones that equal `row` and `column`, if every pair of integers has them. */
function solved(row: Affine, column: Affine): Map<string, Affine> | undefined {
  const [[a, b], [c, d]] = [row, column].map((value) => outer.map((name) => value.coefficient(name)));
  const determinant = a * d - b * c;
  if (determinant ** 2n !== 1n) return undefined;
  const [x, y] = [row, column].map((value, depth) =>
    counterValue(depth).minus(value.without(outer[0]).without(outer[1])),
  );
  return new Map([
    [outer[0], x.times(d).minus(y.times(b)).times(determinant)],
    [outer[1], y.times(a).minus(x.times(c)).times(determinant)],
  ]);
}

/** A temporary with a cell for each iteration keeps the counters as its subscripts, so that it can still shrink. */
function withOwnCells(
  scop: Scop,
  nest: readonly Statement[],
  statement: Statement,
  counters: ReadonlyMap<string, Affine>,
): Statement {
  const isPerIteration = (array: string): boolean =>
    isTemporary(scop, array) &&
    usesOf(scop.statements, array).every(
      ({ statement: user, access }) =>
        nest.includes(user) && outer.every((_, depth) => access.subscripts[depth]?.equals(counterValue(depth))),
    );
  return rewriteAccesses(substituteStatement(statement, counters), ({ array, subscripts }) => ({
    array,
    subscripts: subscripts.map((value, d) => (d < outer.length && isPerIteration(array) ? counterValue(d) : value)),
  }));
}
