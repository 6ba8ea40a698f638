/** A loop as two: one over blocks, and one over the steps in a block. The order stays. */
import { atLeast, lessThan } from "@hedron/polyhedra";
import {
  type Access,
  countersOf,
  depthOf,
  rewriteAccesses,
  type Scop,
  type Statement,
  substituteStatement,
} from "@hedron/scop";
import { counterValue } from "./rows.ts";
import { usesOf } from "./storage/layout.ts";

/**
 * `loop` is the position of the loop. A temporary with a cell for each step gets two subscripts for it, and can still
 * shrink. Where the steps are meant for lanes, theirs comes last. The search keeps the blocks and the loops around them.
 */
export function stripMined(scop: Scop, loop: readonly number[], size: number, isForLanes = false): Scop {
  const depth = loop.length - 1;
  const [block, step] = [depth, depth + 1].map(counterValue);
  const isInside = (statement: Statement): boolean =>
    depthOf(statement) > depth && loop.every((place, d) => statement.position[d] === place);
  const isPerStep = (array: string): boolean =>
    usesOf(scop.statements, array).every(
      ({ statement, access }) => isInside(statement) && access.subscripts[depth]?.equals(block),
    );
  const widened = scop.arrays.filter(
    ({ name, rank, storage }) => storage.kind === "temporary" && rank > 0 && isPerStep(name),
  );
  const inWidened = (access: Access): Access => {
    if (!widened.some(({ name }) => name === access.array)) return access;
    const subscripts = access.subscripts.with(depth, block);
    return { ...access, subscripts: subscripts.toSpliced(isForLanes ? subscripts.length : depth + 1, 0, step) };
  };
  const mined = (statement: Statement): Statement => {
    const values = countersOf(statement)
      .map((name, d) => [name, d === depth ? block.times(size).plus(step) : counterValue(d + 1)] as const)
      .slice(depth);
    const moved = rewriteAccesses(substituteStatement(statement, new Map(values)), inWidened);
    const domain = moved.domain.and(atLeast(step, 0), lessThan(step, size));
    return { ...moved, domain, keptLoops: depth + 1, position: statement.position.toSpliced(depth + 1, 0, 0) };
  };
  return {
    ...scop,
    arrays: scop.arrays.map((array) => (widened.includes(array) ? { ...array, rank: array.rank + 1 } : array)),
    statements: scop.statements.map((statement) => (isInside(statement) ? mined(statement) : statement)),
  };
}
