import { hasPack, type Placement, placementOf, type ScheduleTree, type Statement } from "@hedron/scop";

import { moves } from "../cost/model.ts";
import { hasOwnTileSizes } from "../options.ts";
import { followsSkews, freeDirections, tileLoop } from "../rows.ts";
import { cacheTilings, counterAlong } from "./cache-tiles.ts";
import { componentsOf } from "./components.ts";
import { planStatements } from "./plan.ts";
import { chainCounts, lanesFor, loopInTile, readsElsewhere, scaledTile } from "./register-tiles.ts";
import { isNegligible } from "./relevance.ts";
import {
  best,
  enter,
  fixedRows,
  isJam,
  isJammed,
  isTiled,
  loopIn,
  marked,
  type Node,
  type Plan,
  type Scope,
  type Search,
  type Sizing,
  sizedAround,
  sizing,
  usesTemporaries,
} from "./scope.ts";
import { cutsInnermostOnly, cutsOf, inherited, splitAtBlocks } from "./splitting.ts";
import { statementCandidates } from "./statement-candidates.ts";
import { wholeBodyOrders } from "./whole-body.ts";

interface Group {
  readonly search: Search;
  readonly scope: Scope;
  readonly statements: readonly Statement[];
}

/** The ways to use a permutable band, the plainest first. */
export function groupCandidates(
  search: Search,
  scope: Scope,
  statements: readonly Statement[],
  band: readonly Placement[],
): (Plan | undefined)[] {
  const group = { search, scope, statements };
  const settled = { ...group, scope: { ...scope, isSettled: true } };
  const rows = fixedRows(scope);
  const isAlone = statements.length === 1;
  const isFinal = isAlone && freeDirections(statements[0], [...rows, ...band]).length === 0;
  const firstLoop = (): Plan | undefined => around(band.length > 1 ? settled : group, [loopIn(scope, band[0])]);
  if (isJammed(scope) && isFinal && band.length === 1)
    return [around(group, [loopInTile(search, scope, statements[0], band[0])])];
  if (isJammed(scope) || (!isFinal && isNegligible(search, statements))) return [firstLoop()];
  if (!isFinal && search.effort <= 0) return [firstLoop(), ...wholeBodyOrders(search, scope, statements)];

  if (band.length > 1 && !isTiled(scope) && hasOwnTileSizes(search.options))
    return [resized(settled, cacheTilings(search, scope, statements, band))];
  const leading = band.filter(
    (row, d) => d === 0 || statements.every((statement) => followsSkews(statement, rows, [row])),
  );
  const blocked = scope.isSettled
    ? undefined
    : best(blockedRows(group, leading).map((row) => split(settled, row, blockSize)));
  // Blocks that leave most of the work to a packed product beat every order of the whole loops.
  if (blocked && hasPack(blocked.tree)) return [blocked];

  const plans = isFinal ? [] : [firstLoop()];
  if (isAlone) {
    plans.push(...statementCandidates(search, scope, statements[0], band));
    if (!isFinal && !scope.isSettled) plans.push(split(settled, band[0], 1));
    return [...plans, blocked];
  }
  plans.push(...leading.slice(1).map((row) => around(settled, [loopIn(scope, row)])));
  const main = search.model.sizes.heaviest(statements);
  const standsAlone = componentsOf(statements, scope.dependences).some(
    (component) => component.length === 1 && component[0] === main,
  );
  const alone = standsAlone ? planStatements(search, scope, [main]) : undefined;
  // Then the others only feed or drain a packed product, and all that fusion can do is to bound their storage.
  const isProduct = alone !== undefined && hasPack(alone.tree);
  if (search.options.registerTiling !== false && !isProduct) plans.push(...leading.map((row) => jammed(settled, row)));
  const { memory = 0, cycles = 0 } = best(plans) ?? {};
  const strip = (size: number, row = band[0]): Node => marked(tileLoop(row, size), scope.dependences);
  const mayTile = search.options.tiling !== false && !scope.isSettled && !isTiled(scope);
  if (mayTile && usesTemporaries(search, statements)) {
    const columns = isProduct ? leading.slice(1).find((row) => isInLanes(alone.tree, main, row)) : undefined;
    const strips = columns ? [strip(rowsOfPanel), strip(rowsOfTemporaries, columns)] : [strip(rowsOfTemporaries)];
    plans.push(around(settled, strips));
  }
  if (mayTile && !isProduct && (memory > cycles / 4 || search.model.hasThreads)) {
    plans.push(around(settled, [strip(rowsAtOnce)]));
    if (search.model.hasThreads && !loopIn(scope, band[0]).independent)
      plans.push(around(settled, [strip(rowsForTeam)]));
    if (band.length > 1) plans.push(resized(settled, cacheTilings(search, scope, statements, band)));
  }
  return [...plans, blocked];
}

function isInLanes(tree: ScheduleTree, statement: Statement, row: Placement): boolean {
  if (tree.kind !== "jam") return "child" in tree && isInLanes(tree.child, statement, row);
  const lanes = tree.dimensions[tree.dimensions.length - 1].values.get(statement.name);
  return lanes?.equals(placementOf(row, statement.name)) ?? false;
}

/** A strip of this many rows stays in cache from one statement to the next, and gives each enough chains. */
const rowsAtOnce = 8;
/** A strip in which each statement is worth a team of threads. */
const rowsForTeam = 64;
/** A strip that bounds the temporaries between distributed statements, yet pays for packing their operands. */
const rowsOfTemporaries = 192;
/** A product packs its operand again for each strip of rows. With its columns cut too, the strip can be this tall. */
const rowsOfPanel = 576;

/** The nodes around the best plan for their inside. */
function around({ search, scope, statements }: Group, nodes: readonly Node[]): Plan | undefined {
  return planStatements(search, enter(scope, nodes), statements)?.inside(nodes);
}

/** The best of several choices of nodes that differ only in size: the inside is planned for the first, and kept. */
function resized({ search, scope, statements }: Group, choices: readonly Sizing[]): Plan | undefined {
  const inner = planStatements(search, enter(scope, choices[0].weighed), statements);
  return inner && best(choices.map((choice) => sizedAround(search, scope, choice, inner)));
}

/** Several iterations of the row in lockstep through all the statements: in vector lanes, or as interleaved chains. */
function jammed(group: Group, row: Placement): Plan | undefined {
  const { search, scope, statements } = group;
  const fixed = [...fixedRows(scope), row];
  const isFree = loopIn(scope, row).independent;
  // A statement that the jam leaves without a loop would run for one point at a time, inside the others' loop.
  const looping = statements.filter((statement) => freeDirections(statement, fixed).length > 0);
  if (looping.length < (isFree ? 1 : statements.length)) return undefined;
  const width = lanesFor(search, statements, row);
  const vectorCounts = width > 1 && isFree ? [1, 2, 4, 8] : [];
  const chains = chainCounts(search, statements, row).toReversed();
  const shapes = [...chains.map((count) => [count, 1]), ...vectorCounts.map((vectors) => [vectors * width, width])];
  const sizings = shapes.map(([points, lanes]) =>
    sizing(search.options.registerTileScale, (scale) => {
      const [size] = scaledTile([points], lanes, scale);
      return [tileLoop(row, size), { kind: "jam", dimensions: [{ values: row, size }], lanes }];
    }),
  );
  return resized(group, sizings);
}

/** A block's own instances run slowly, and the others want a long sum: a compromise between the two. */
const blockSize = 64;

/** The rows worth cutting into blocks. With three loops or more, that is the one along which the sums run. */
function blockedRows({ search, scope, statements }: Group, rows: readonly Placement[]): Placement[] {
  if (search.options.tiling === false) return [];
  const main = search.model.sizes.heaviest(statements);
  const loops = freeDirections(main, fixedRows(scope)).length;
  return rows.filter(
    (row) => loops === 2 || (loops > 2 && rows.length > 1 && !moves(main.write, counterAlong(main, row).direction)),
  );
}

/** The row as the outermost loop, over single pivots or over blocks, with the statements cut at the current one. */
function split({ search, scope, statements }: Group, row: Placement, size: number): Plan | undefined {
  const hasCuts = (statement: Statement): boolean =>
    cutsOf(statement, placementOf(row, statement.name), cutsInnermostOnly(search.model, size)).length > 0;
  const main = search.model.sizes.heaviest(statements);
  const feedsItself = scope.dependences.some((dependence) => dependence.target === main && readsElsewhere(dependence));
  if (!feedsItself || !hasCuts(main) || usesTemporaries(search, statements)) return undefined;
  const pieces = splitAtBlocks({ statements, dependences: scope.dependences }, row, size, search.model);
  if (pieces.statements.length === statements.length) return undefined;
  const loop = size === 1 ? loopIn(scope, row) : tileLoop(row, size);
  const above = [...scope.above, loop].map((node) =>
    isJam(node) ? node : { ...node, values: inherited(node.values, pieces.statements) },
  );
  const inner = planStatements(search, { ...scope, above, dependences: pieces.dependences }, pieces.statements);
  return inner?.inside([loop]);
}
