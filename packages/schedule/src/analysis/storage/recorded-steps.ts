/**
 * A coordinate that advances by `x += h` has the source's bits only if it is computed that way, one step after the other.
 * But once each step is recorded, as `xs[i] = x`, the statements that use it can run in lanes.
 */
import {
  accessKey,
  countersOf,
  depthOf,
  readsOf,
  rewriteAccesses,
  type Scop,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { bodyOf, isSlowOperation, statementNamed } from "../accesses.ts";
import { beside, isTemporary, nameSupply, renumbered } from "../normalize/edits.ts";
import { isFixedFrom, readOf } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";

/** Returns the same model if no loop with slow operations has such a coordinate. */
export function withRecordedSteps(scop: Scop): Scop {
  const steps = scop.statements.filter((each) => isStep(scop, each));
  return steps.reduce((model, { name }) => record(model, statementNamed(model, name)), scop);
}

/** An update of a temporary real, in each iteration of a loop, from nothing else that changes there. */
function isStep(scop: Scop, step: Statement): boolean {
  const { write, value, predicate } = step;
  const reads = readsOf(step);
  return (
    value.type.kind === "float" &&
    predicate === undefined &&
    depthOf(step) > 0 &&
    isTemporary(scop, write.array) &&
    isFixedFrom(depthOf(step) - 1, step) &&
    reads.length > 0 &&
    reads.every(({ access }) => accessKey(access) === accessKey(write)) &&
    neighboursOf(scop, step).some((other) => bodyOf(other).some(isSlowOperation))
  );
}

function neighboursOf({ statements }: Scop, step: Statement): Statement[] {
  const depth = depthOf(step);
  return statements.filter(
    (each) => each.name !== step.name && depthOf(each) === depth && sharedDepth(each, step) === depth,
  );
}

function record(scop: Scop, step: Statement): Scop {
  const [arrayName, statementName] = [nameSupply(scop.arrays), nameSupply(scop.statements)];
  const isCoordinate = (access: Statement["write"]): boolean => accessKey(access) === accessKey(step.write);
  const users = neighboursOf(scop, step).filter(
    (each) => !isCoordinate(each.write) && readsOf(each).some(({ access }) => isCoordinate(access)),
  );
  if (users.length === 0) return scop;
  const subscripts = countersOf(step).map((_, depth) => counterValue(depth));
  const copies = users.map(
    (user): Statement => ({
      name: statementName(step.name),
      position: beside(user, -0.75),
      domain: user.domain,
      write: { array: arrayName(step.write.array), subscripts },
      value: readOf(step.write, step.value),
      origin: step.origin,
    }),
  );
  const coordinate = scop.arrays.filter(({ name }) => name === step.write.array);
  const withCopy = (user: Statement, copy: Statement | undefined): Statement[] =>
    copy ? [copy, rewriteAccesses(user, (access) => (isCoordinate(access) ? copy.write : access))] : [user];
  return {
    ...scop,
    arrays: [
      ...scop.arrays,
      ...copies.flatMap(({ write }) =>
        coordinate.map((array) => ({ ...array, name: write.array, rank: subscripts.length })),
      ),
    ],
    statements: renumbered(scop.statements.flatMap((each) => withCopy(each, copies[users.indexOf(each)]))),
  };
}
