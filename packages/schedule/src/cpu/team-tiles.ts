/**
 * Cuts an order for one thread into pieces that threads can run side by side. Inside a piece the order stays, so it
 * is enough that no dependence leads to an earlier piece, or to one that runs at the same time.
 */
import { type Band, type BandMember, depthOf, type ScheduleTree, type Statement, statementsOf } from "@hedron/scop";
import type { Dependence } from "../analysis/dependences/dependences.ts";
import { among, insideOf, isCarriedBy } from "../analysis/dependences/distances.ts";
import { sourceLoop, tileLoop } from "../analysis/rows.ts";
import { under } from "../planner/search/candidate.ts";
import { unitDirection } from "../planner/workload/directions.ts";
import type { Problem } from "../planner/workload/problem.ts";
import { estimate } from "./cost/estimate.ts";
import { carriesForward, inDeepWavefronts, inWavefronts } from "./tiles/wavefronts.ts";

/** Prefetchers start anew with each piece of a row, so a strip is a page wide. */
const stripBytes = 4096;
/** Loops that mostly wait for memory lose more even by that, and a second core hardly makes up for it. */
const mostLossOfStrips = 1.1;
/** Some ten microseconds of work, against one for each wavefront's team. */
const sweepTile = { rows: 128, diagonals: 512 };

/** A serial loop with all that it holds. */
interface Nest {
  readonly problem: Problem;
  readonly statements: readonly Statement[];
  readonly dependences: readonly Dependence[];
  readonly tree: Band;
}

/** The tree itself if it has nothing to cut. Each band has one loop. */
export function withTeamTiles(
  problem: Problem,
  statements: readonly Statement[],
  tree: ScheduleTree,
  dependences: readonly Dependence[],
): ScheduleTree {
  if (tree.kind === "sequence") {
    const children = tree.children.map((child) => {
      const names = statementsOf(child);
      const own = statements.filter(({ name }) => names.includes(name));
      return withTeamTiles(problem, own, child, among(dependences, names));
    });
    return children.every((child, at) => child === tree.children[at]) ? tree : { ...tree, children };
  }
  if (tree.kind !== "band") return tree;
  const [loop] = tree.members;
  if (!dependences.some((each) => isCarriedBy(each, loop.tile?.values ?? loop.values))) return tree;
  const nest = { problem, statements, dependences, tree };
  const cut = tilesInWavefronts(nest) ?? sweepInWavefronts(nest) ?? inStrips(nest);
  if (cut || loop.tile) return cut ?? tree;
  const child = withTeamTiles(problem, statements, tree.child, insideOf(dependences, [loop.values]));
  return child === tree.child ? tree : { ...tree, child };
}

/** Tiles in time, and the blocks of a table. They keep the sizes that suit the caches. */
function tilesInWavefronts({ statements, dependences, tree }: Nest): ScheduleTree | undefined {
  const tiles: BandMember[] = [];
  let inside: ScheduleTree = tree;
  for (; inside.kind === "band" && tiles.length < 3; inside = inside.child) {
    const [loop] = inside.members;
    const isOfRegisters = inside.child.kind === "jam";
    if (!loop.tile || isOfRegisters || !carriesForward(dependences, loop.tile.values)) break;
    tiles.push(loop);
  }
  if (tiles.length < 2) return undefined;
  return under(tiles.length > 2 ? inDeepWavefronts(tiles) : inWavefronts(tiles), inside, statements);
}

/** A table that a register tile fills along diagonals. It is cut along them too, so that no lane idles at a cut. */
function sweepInWavefronts({ statements, dependences, tree }: Nest): ScheduleTree | undefined {
  const { child: jam } = tree;
  if (jam.kind !== "jam" || jam.dimensions.length > 1 || jam.child.kind !== "band") return undefined;
  const [[{ values: rows, size }], [{ values: diagonals }]] = [jam.dimensions, jam.child.members];
  if (!carriesForward(dependences, rows) || !carriesForward(dependences, diagonals)) return undefined;
  const height = size * Math.ceil(sweepTile.rows / size);
  return under(inWavefronts([tileLoop(rows, height), tileLoop(diagonals, sweepTile.diagonals)]), tree, statements);
}

/** Recurrences and fused stages that run down the rows, but not along them. Each strip of columns gets its own buffers. */
function inStrips({ problem, statements, dependences, tree }: Nest): ScheduleTree | undefined {
  if (tree.members[0].tile || statements.some((each) => depthOf(each) !== 2)) return undefined;
  const bytesOf = ({ write }: Statement): number => problem.array(write.array).cellBytes;
  const column = [1, 0].find((depth) =>
    statements.every((each) => problem.stepBytes(each.write, unitDirection(2, depth)) === bytesOf(each)),
  );
  const columns = column === undefined ? undefined : sourceLoop(statements, column);
  if (columns === undefined || dependences.some((each) => isCarriedBy(each, columns))) return undefined;
  const width = Math.ceil(stripBytes / bytesOf(problem.sizes.heaviest(statements)));
  const strips = under([{ ...tileLoop(columns, width), independent: true }], tree, statements);
  const cyclesAlone = (order: ScheduleTree): number => estimate(problem.withThreads(false), statements, order).cycles;
  return cyclesAlone(strips) <= mostLossOfStrips * cyclesAlone(tree) ? strips : undefined;
}
