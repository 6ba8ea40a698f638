/**
 * In `for x: for k: out[x + k] += w[k] * in[x]`, neighbouring iterations of the long loop update the same cells. A cell
 * gets its terms by rising x, that is by falling k. So `for k, downwards: for x` gives each cell the same order, and its
 * long loop is independent.
 */
import {
  accessKey,
  counter,
  countersOf,
  type Scop,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { accessesOf } from "./accesses.ts";
import { counterValue } from "./rows.ts";

/** Returns the same model if it scatters no window. */
export function withTapsOutside(scop: Scop): Scop {
  const statements = scop.statements.map((statement) =>
    statement.write.subscripts.reduce((current, _, d) => turned(scop, statement, current, d), statement),
  );
  return statements.every((each, at) => each === scop.statements[at]) ? scop : { ...scop, statements };
}

function turned({ statements }: Scop, original: Statement, statement: Statement, dimension: number): Statement {
  const { write } = statement;
  const subscript = write.subscripts[dimension];
  const depths = countersOf(statement).flatMap((name, depth) => (subscript.mentions(name) ? [depth] : []));
  const [position, tap] = depths;
  const isOwnTerm = (depth: number): boolean =>
    subscript.coefficient(counter(depth)) === 1n &&
    write.subscripts.filter((value) => value.mentions(counter(depth))).length === 1;
  const isWindow = depths.length === 2 && !subscript.hasFloors && depths.every(isOwnTerm);
  const touchesOneCell = accessesOf(statement).every(
    (access) => access.array !== write.array || accessKey(access) === accessKey(write),
  );
  const isAlone = statements.every((other) => other === original || sharedDepth(other, original) <= position);
  if (!isWindow || !touchesOneCell || !isAlone || statement.ordered) return statement;
  return substituteStatement(
    statement,
    new Map([
      [counter(position), counterValue(tap)],
      [counter(tap), counterValue(position).negated()],
    ]),
  );
}
