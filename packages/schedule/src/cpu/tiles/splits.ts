/** Loops over pivots or blocks, with the statements cut at the current one. */
import { type JamDimension, type Placement, placementOf } from "@hedron/scop";
import { tileLoop } from "../../analysis/rows.ts";
import { type Candidate, type Group, isJam, loopIn, usesTemporaries } from "../../planner/search/candidate.ts";
import { planStatements } from "../../planner/search/grouping.ts";
import { cutsOf, inherited, keepsOnlySums, type Split, splitAtBlocks } from "../../planner/search/splitting.ts";
import { readsElsewhere } from "./register-tiles.ts";

/** The row as the outermost loop, over single pivots or over blocks, with the statements cut at the current one. */
export function split(group: Group, values: Placement, size: number): Candidate | undefined {
  return splitInBlocks(group, [{ values, size }]);
}

/** The same for several rows, outermost first. */
export function splitInBlocks(
  { search, place, statements }: Group,
  blocks: readonly JamDimension[],
): Candidate | undefined {
  const { problem } = search;
  const main = problem.sizes.heaviest(statements);
  const peers = statements.filter((each) => `${each.position.slice(0, -1)}` === `${main.position.slice(0, -1)}`);
  const hasCuts = ({ values, size }: JamDimension): boolean =>
    (size === 1 ? peers : [main]).some(
      (each) => cutsOf(problem, each, placementOf(values, each.name), size).length > 0,
    );
  const feedsItself = place.dependences.some((dependence) => dependence.target === main && readsElsewhere(dependence));
  if (!feedsItself || !blocks.every(hasCuts)) return undefined;
  if (usesTemporaries(search, statements) && !keepsOnlySums(problem, statements)) return undefined;
  const pieces = blocks.reduce(
    (whole: Split, { values, size }) => splitAtBlocks(whole, inherited(values, whole.statements), size, problem),
    { statements, dependences: place.dependences },
  );
  if (pieces.statements.length === statements.length) return undefined;
  const loops = blocks.map(({ values, size }) => (size === 1 ? loopIn(place, values) : tileLoop(values, size)));
  const above = [...place.above, ...loops].map((node) =>
    isJam(node) ? node : { ...node, values: inherited(node.values, pieces.statements) },
  );
  const inner = planStatements(search, { ...place, above, dependences: pieces.dependences }, pieces.statements);
  return inner?.inside(loops);
}
