import { type BandMember, type Placement, placementOf, type Statement } from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { hasVectorTypes, widestBits } from "../cost/operations.ts";
import { followsSkews, freeDirections, tileLoop } from "../rows.ts";
import { cacheTilings } from "./cache-tiles.ts";
import { isNegligible, planStatements } from "./plan.ts";
import {
  best,
  enter,
  fixedRows,
  isJammed,
  isTiled,
  loopIn,
  type Plan,
  planOf,
  type RegisterTile,
  type Scope,
  type Search,
  under,
} from "./scope.ts";
import { cutsOf, inherited, isPiece, splitAtBlocks } from "./splitting.ts";
import { statementCandidates } from "./statement-candidates.ts";

/** The ways to use a permutable band, the plainest first. */
export function groupCandidates(
  search: Search,
  scope: Scope,
  statements: readonly Statement[],
  band: readonly Placement[],
): (Plan | undefined)[] {
  const group = { search, scope, statements };
  const isBroad = search.effort > 0 && !isNegligible(search, statements);
  const isFinal = statements.length === 1 && freeDirections(statements[0], [...fixedRows(scope), ...band]).length === 0;
  if (!isFinal) search.effort--;

  const leading = band.filter(
    (row, d) => d === 0 || statements.every((statement) => followsSkews(statement, fixedRows(scope), [row])),
  );
  const plans: (Plan | undefined)[] = [];
  if (!isFinal || isJammed(scope)) {
    const outermost = isBroad && statements.length > 1 && !isJammed(scope) ? leading : band.slice(0, 1);
    plans.push(...outermost.map((row) => around(group, [loopIn(scope, row)])));
  }
  if (isJammed(scope)) return plans;
  if (statements.length === 1 && (isFinal || isBroad))
    plans.push(...statementCandidates(search, scope, statements[0], band));
  if (!isBroad) return plans;

  if (statements.length > 1 && search.options.registerTiling !== false)
    plans.push(...leading.map((row) => jammed(group, row)));
  if (!statements.some(isPiece)) plans.push(...leading.flatMap((row) => split(group, row)));
  const { memory = 0, cycles = 0 } = best(plans) ?? {};
  if (statements.length > 1 && search.options.tiling !== false && !isTiled(scope) && memory > cycles / 4) {
    plans.push(around(group, [tileLoop(band[0], rowsAtOnce)]), tiled(group, band));
  }
  return plans;
}

interface Group {
  readonly search: Search;
  readonly scope: Scope;
  readonly statements: readonly Statement[];
}

/** A strip of this many rows stays in cache from one statement to the next, and gives each enough chains. */
const rowsAtOnce = 8;

/** The nodes around the best plan for their inside. */
function around({ search, scope, statements }: Group, nodes: readonly (BandMember | RegisterTile)[]): Plan | undefined {
  const inner = planStatements(search, enter(scope, nodes), statements);
  return inner && { ...inner, tree: under(nodes, inner.tree, inner.statements) };
}

/** The best of several choices of nodes that differ only in size: the inside is planned for the first, and kept. */
function resized(
  group: Group,
  [first, ...others]: readonly (readonly (BandMember | RegisterTile)[])[],
): Plan | undefined {
  const { search, scope, statements } = group;
  const inner = first && planStatements(search, enter(scope, first), statements);
  if (!inner) return undefined;
  return best(
    [first, ...others].map((nodes) =>
      planOf(search, scope, under(nodes, inner.tree, inner.statements), inner.statements),
    ),
  );
}

/** Several iterations of the row in lockstep through all the statements: in vector lanes, or as interleaved chains. */
function jammed(group: Group, row: Placement): Plan | undefined {
  const { search, scope, statements } = group;
  const fixed = [...fixedRows(scope), row];
  if (statements.every((statement) => freeDirections(statement, fixed).length === 0)) return undefined;
  const width = search.model.machine.tileBits / Math.max(...statements.map(widestBits));
  const inLanes = width > 1 && loopIn(scope, row).independent && statements.every(hasVectorTypes);
  const shapes = [
    [rowsAtOnce, 1],
    [rowsAtOnce / 2, 1],
    ...(inLanes ? [1, 2, 4].map((vectors) => [vectors * width, width]) : []),
  ];
  return resized(
    group,
    shapes.map(([size, lanes]) => [tileLoop(row, size), { kind: "jam", dimensions: [{ values: row, size }], lanes }]),
  );
}

function tiled(group: Group, band: readonly Placement[]): Plan | undefined {
  return band.length > 1 ? resized(group, cacheTilings(group.search, group.statements, band)) : undefined;
}

/** A block's own instances run slowly, and the others want a long sum: a compromise between the two. */
const blockSize = 64;

/** The row as the outermost loop, over single pivots or over blocks, with the statements cut at the current one. */
function split({ search, scope, statements }: Group, row: Placement): (Plan | undefined)[] {
  const hasTemporary = (statement: Statement): boolean =>
    accessesOf(statement).some(({ array }) => search.model.array(array).temporaryUses);
  if (statements.some(hasTemporary)) return [];
  const isOnlyRow = statements.length === 1 && freeDirections(statements[0], [...fixedRows(scope), row]).length > 0;
  return [...(isOnlyRow ? [1] : []), ...(search.options.tiling === false ? [] : [blockSize])].map((size) => {
    if (statements.every((statement) => cutsOf(statement, placementOf(row, statement.name), size === 1).length === 0))
      return undefined;
    const pieces = splitAtBlocks({ statements, dependences: scope.dependences }, row, size, search.model.sizes);
    if (pieces.statements.length === statements.length) return undefined;
    const loop = size === 1 ? loopIn(scope, row) : tileLoop(row, size);
    const above = [...scope.above, loop].map((node) =>
      "lanes" in node ? node : { ...node, values: inherited(node.values, pieces.statements) },
    );
    const inner = planStatements(search, { above, dependences: pieces.dependences }, pieces.statements);
    return inner && { ...inner, tree: under([loop], inner.tree, inner.statements) };
  });
}
