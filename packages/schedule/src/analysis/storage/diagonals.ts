/**
 * A sweep in place, as in Gauss-Seidel, has its independent points on diagonals, where no vector can be loaded. For a
 * block of steps, a tile of a strip of rows is therefore copied to a buffer whose rows are those diagonals: cell (x, y) goes to
 * (slope·x + y, x). The sweep is then a plain stencil along each row of the buffer, and the steps pay for the copies.
 *
 * A tile moves up and left with each step, so that it needs nothing from those after it. The next block of steps
 * follows two strips behind, and the strips of such a wave can go to threads.
 */
import { type Affine, atLeast, type Constraint, lessThan } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  arrayNamed,
  counter,
  depthOf,
  isCounter,
  readsOf,
  rewriteAccesses,
  type Scop,
  type Statement,
  substituteStatement,
} from "@hedron/scop";
import { accessesOf, certainReads } from "../accesses.ts";
import { nameSupply, renumbered } from "../normalize/edits.ts";
import { hasEffects } from "../normalize/expressions.ts";
import { counterValue } from "../rows.ts";
import { usesOf } from "./layout.ts";
import { cellsOf, copying, temporaryLike } from "./working-copies.ts";

const stepsInBlock = 32;
/** A diagonal this long hides the wait for the one before. */
const rowsInStrip = 256;
/** With this many, the runtime keeps the buffer from one call to the next. */
const diagonalsInTile = 1024;
const keptLoops = 3;

/** Returns the same model unless it has such a sweep. */
export function withDiagonalCopies(scop: Scop): Scop {
  const sweep = scop.statements.find((each) => isAloneInNest(scop, each) && slopeOf(scop, each) !== undefined);
  const slope = sweep && slopeOf(scop, sweep);
  return sweep && slope ? inTiles(scop, sweep, slope) : scop;
}

function isAloneInNest({ statements }: Scop, statement: Statement): boolean {
  return statements.every((other) => other === statement || other.position[0] !== statement.position[0]);
}

/** How far the access is from the cell (i, j), if that is a constant. */
function offsetsOf({ subscripts }: Access): number[] | undefined {
  const offsets = subscripts.map((value, d) => value.minus(counterValue(d + 1)));
  return offsets.length === 2 && offsets.every(({ isConstant }) => isConstant)
    ? offsets.map(({ constant }) => Number(constant))
    : undefined;
}

/** The least slope that puts each neighbour above on an earlier diagonal, and each one below on a later. */
function slopeOf(scop: Scop, sweep: Statement): number | undefined {
  const { write, domain, predicate, value } = sweep;
  const own = depthOf(sweep) === 3 ? offsetsOf(write) : undefined;
  if (!own || predicate || hasEffects(sweep) || arrayNamed(scop, write.array).storage.kind !== "memory")
    return undefined;
  const isBox = domain.constraints.every(
    ({ expression }) => !expression.hasFloors && expression.variables().filter(isCounter).length <= 1,
  );
  const reads = readsOf(sweep).filter(({ access }) => access.array === write.array);
  const isPlain = reads.every(
    ({ access, type }) =>
      offsetsOf(access) && type.text === value.type.text && certainReads(sweep).has(accessKey(access)),
  );
  const neighbours = reads.map(({ access }) => (offsetsOf(access) ?? own).map((offset, d) => offset - own[d]));
  const waits = neighbours.some(([down]) => down < 0) && neighbours.some(([down, right]) => down === 0 && right < 0);
  if (!isBox || !isPlain || !waits || neighbours.some(([down]) => Math.abs(down) > 1)) return undefined;
  return Math.max(1, ...neighbours.map(([down, right]) => 1 - down * right));
}

/** The sweep's own array, and those that it reads at the same places whatever the data. */
function copiedArrays(scop: Scop, sweep: Statement): string[] {
  const isCopied = (array: string): boolean =>
    arrayNamed(scop, array).storage.kind === "memory" &&
    readsOf(sweep)
      .filter(({ access }) => access.array === array)
      .every(
        ({ access, type }, _, [first]) =>
          offsetsOf(access) && certainReads(sweep).has(accessKey(access)) && type.text === first.type.text,
      );
  return [...new Set(accessesOf(sweep).map(({ array }) => array))].filter(isCopied);
}

function inTiles(scop: Scop, sweep: Statement, slope: number): Scop {
  const [wave, block, tile, step, diagonal, row] = [0, 1, 2, 3, 4, 5].map(counterValue);
  const top = wave.minus(block.times(2)).times(rowsInStrip);
  const left = tile.times(diagonalsInTile);
  const [arrayName, statementName] = [nameSupply(scop.arrays), nameSupply(scop.statements)];
  const buffers = new Map(copiedArrays(scop, sweep).map((array) => [array, arrayName(array)]));
  const inBuffer = (access: Access): Access => {
    const array = buffers.get(access.array);
    if (array === undefined) return access;
    const [x, y] = [access.subscripts[0].minus(top), access.subscripts[1].minus(left)];
    return { array, subscripts: [wave, block, tile, x.times(slope).plus(y), x] };
  };
  /** How many diagonals and rows the access is ahead of the cell (i, j). */
  const leadsOf = (access: Access): number[] => {
    const [down, right] = offsetsOf(access) ?? [0, 0];
    return [slope * down + right, down];
  };
  const own = usesOf([sweep], sweep.write.array).map(({ access }) => leadsOf(access)[0] - leadsOf(sweep.write)[0]);
  const shifts = [Math.max(...own.map(Math.abs)), 1];
  const sides = [diagonalsInTile, rowsInStrip];
  const counters = [block.times(stepsInBlock).plus(step), top.plus(row), left.plus(diagonal).minus(row.times(slope))];
  const moved = substituteStatement(sweep, new Map(counters.map((value, depth) => [counter(depth), value])));
  const domain = moved.domain.and(
    ...within(step, 0, stepsInBlock),
    ...[diagonal, row].flatMap((value, d) => within(value.plus(step.times(shifts[d])), 0, sides[d])),
  );
  const [place] = sweep.position;
  const inside = { ...rewriteAccesses(moved, inBuffer), domain, position: [place, 0, 0, 0, 0, 0, 0], keptLoops };

  // A copy counts from the tile's corner.
  const [x, y] = [3, 4].map(counterValue);
  const tiles = domain.shadow([5, 4, 3].map(counter));
  const copies = [...buffers].flatMap(([array, buffer], at) => {
    const uses = usesOf([sweep], array);
    const [{ type }] = readsOf(sweep).filter(({ access }) => access.array === array);
    const cell = { array, subscripts: [top.plus(x), left.plus(y)] };
    const copy = (those: typeof uses, from: Access, to: Access, order: number): Statement[] => {
      const inTile = [x.times(slope).plus(y), x].flatMap((value, d) => {
        const leads = those.map(({ access }) => leadsOf(access)[d]);
        return within(value, Math.min(...leads) - shifts[d] * (stepsInBlock - 1), Math.max(...leads) + sides[d]);
      });
      const cells = cellsOf(those, cell.subscripts, scop.context).intersect(tiles.and(...inTile));
      const position = (offset: number): number[] => [place, 0, 0, order + offset, 0, 0];
      return copying({ from, to, type, cells, position, keptLoops }, statementName);
    };
    const statements = [
      ...copy(uses, cell, inBuffer(cell), -1 - at),
      ...(array === sweep.write.array ? copy(uses.slice(0, 1), inBuffer(cell), cell, 1) : []),
    ];
    return { statements, buffer: temporaryLike(arrayNamed(scop, array), buffer, 5, type) };
  });
  return {
    ...scop,
    arrays: [...scop.arrays, ...copies.map(({ buffer }) => buffer)],
    statements: renumbered([
      ...scop.statements.map((each) => (each === sweep ? inside : each)),
      ...copies.flatMap(({ statements }) => statements),
    ]),
  };
}

function within(value: Affine, least: number, end: number): Constraint[] {
  return [atLeast(value, least), lessThan(value, end)];
}
