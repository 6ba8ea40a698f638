/** An outermost loop as two: one over blocks, and one over the steps in a block. The order stays. */
import { atLeast, lessThan } from "@hedron/polyhedra";
import { countersOf, depthOf, rewriteAccesses, type Scop, type Statement, substituteStatement } from "@hedron/scop";
import { counterValue } from "./rows.ts";
import { usesOf } from "./storage/layout.ts";

/** `place` is the loop's position. A temporary with a cell for each step gets two subscripts for it, and can still shrink. */
export function stripMined(scop: Scop, place: number, size: number): Scop {
  const [block, step] = [0, 1].map(counterValue);
  const isInside = (statement: Statement): boolean => statement.position[0] === place && depthOf(statement) > 0;
  const isPerStep = (array: string): boolean =>
    usesOf(scop.statements, array).every(
      ({ statement, access }) => isInside(statement) && access.subscripts[0]?.equals(block),
    );
  const widened = scop.arrays.filter(
    ({ name, rank, storage }) => storage.kind === "temporary" && rank > 0 && isPerStep(name),
  );
  const mined = (statement: Statement): Statement => {
    const values = countersOf(statement).map(
      (name, depth) => [name, depth === 0 ? block.times(size).plus(step) : counterValue(depth + 1)] as const,
    );
    const moved = rewriteAccesses(substituteStatement(statement, new Map(values)), (access) =>
      widened.some(({ name }) => name === access.array)
        ? { ...access, subscripts: [block, step, ...access.subscripts.slice(1)] }
        : access,
    );
    const domain = moved.domain.and(atLeast(step, 0), lessThan(step, size));
    return { ...moved, domain, isInBlocks: true, position: statement.position.toSpliced(1, 0, 0) };
  };
  return {
    ...scop,
    arrays: scop.arrays.map((array) => (widened.includes(array) ? { ...array, rank: array.rank + 1 } : array)),
    statements: scop.statements.map((statement) => (isInside(statement) ? mined(statement) : statement)),
  };
}
