/**
 * A window that is scattered, `out[x + k] += w[k] * in[x]`, is a filter that gathers: `out[X] += w[-K] * in[X + K]`
 * for X = x + k and K = -k. K takes the place of x, and among the updates of one cell it grows as x does, so they keep
 * their order. In this spelling each cell has a loop of its own, and can wait in a register for its terms.
 */
import type { Affine } from "@hedron/polyhedra";
import {
  accessKey,
  counter,
  countersOf,
  type Scop,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { counterValue } from "../rows.ts";

/** Returns the same model if it scatters no window. */
export function withGatheredWindows(scop: Scop): Scop {
  const statements = scop.statements.map((statement) =>
    statement.write.subscripts.reduce((current, _, d) => gathered(scop, statement, current, d), statement),
  );
  return statements.every((each, at) => each === scop.statements[at]) ? scop : { ...scop, statements };
}

function gathered({ statements }: Scop, original: Statement, statement: Statement, dimension: number): Statement {
  const { write } = statement;
  const subscript = write.subscripts[dimension];
  const depths = countersOf(statement).flatMap((name, depth) => (subscript.mentions(name) ? [depth] : []));
  const [position, tap] = depths;
  const isOwnTerm = (depth: number): boolean =>
    subscript.coefficient(counter(depth)) === 1n &&
    write.subscripts.filter((value: Affine) => value.mentions(counter(depth))).length === 1;
  const isWindow = depths.length === 2 && !subscript.hasFloors && depths.every(isOwnTerm);
  const touchesOneCell = accessesOf(statement).every(
    (access) => access.array !== write.array || accessKey(access) === accessKey(write),
  );
  const isAlone = statements.every((other) => other === original || sharedDepth(other, original) <= position);
  if (!isWindow || !touchesOneCell || !isAlone || statement.ordered) return statement;
  return substituteStatement(
    statement,
    new Map([
      [counter(position), counterValue(tap).plus(counterValue(position))],
      [counter(tap), counterValue(position).negated()],
    ]),
  );
}
