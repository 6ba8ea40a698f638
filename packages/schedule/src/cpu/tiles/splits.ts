/** A loop over pivots or blocks, with the statements cut at the current one. */
import { type Placement, placementOf, type Statement } from "@hedron/scop";
import { tileLoop } from "../../analysis/rows.ts";
import { type Candidate, type Group, isJam, loopIn, usesTemporaries } from "../../planner/search/candidate.ts";
import { planStatements } from "../../planner/search/grouping.ts";
import { cutsOf, inherited, keepsOnlySums, splitAtBlocks } from "../../planner/search/splitting.ts";
import { readsElsewhere } from "./register-tiles.ts";

/** The row as the outermost loop, over single pivots or over blocks, with the statements cut at the current one. */
export function split({ search, place, statements }: Group, row: Placement, size: number): Candidate | undefined {
  const hasCuts = (statement: Statement): boolean =>
    cutsOf(search.problem, statement, placementOf(row, statement.name), size).length > 0;
  const main = search.problem.sizes.heaviest(statements);
  const feedsItself = place.dependences.some((dependence) => dependence.target === main && readsElsewhere(dependence));
  if (!feedsItself || !hasCuts(main)) return undefined;
  if (usesTemporaries(search, statements) && !keepsOnlySums(search.problem, statements)) return undefined;
  const pieces = splitAtBlocks({ statements, dependences: place.dependences }, row, size, search.problem);
  if (pieces.statements.length === statements.length) return undefined;
  const loop = size === 1 ? loopIn(place, row) : tileLoop(row, size);
  const above = [...place.above, loop].map((node) =>
    isJam(node) ? node : { ...node, values: inherited(node.values, pieces.statements) },
  );
  const inner = planStatements(search, { ...place, above, dependences: pieces.dependences }, pieces.statements);
  return inner?.inside([loop]);
}
