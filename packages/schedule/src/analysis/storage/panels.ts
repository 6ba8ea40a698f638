/**
 * Gram-Schmidt and reflections take a sum down each later column and then update it, once for each pivot. That is no
 * product, so no register tile gets reuse from it. But a column needs nothing from those after it: a panel of columns can
 * take all its pivots at once, in a dense buffer that stays in the cache and has the columns as lanes.
 */
import { type Affine, atLeast, type Constraint, lessThan, Polyhedron } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  arrayNamed,
  counter,
  countersOf,
  depthOf,
  type Expression,
  type Read,
  rewriteAccesses,
  rewriteBody,
  type Scop,
  type ScopArray,
  type Statement,
  sharedDepth,
  substituteStatement,
} from "@hedron/scop";
import { memo } from "../../memo.ts";
import { accessesOf, certainReads, typeAsTemporary } from "../accesses.ts";
import { dependencesOf } from "../dependences/dependences.ts";
import { runsBackward } from "../dependences/distances.ts";
import { isTemporary, nameSupply, renumbered } from "../normalize/edits.ts";
import { readOf } from "../normalize/expressions.ts";
import { counterValue, placement } from "../rows.ts";
import { type Use, usesOf } from "./layout.ts";
import { cellsOf, copying, temporaryLike } from "./working-copies.ts";

const panelBytes = 256;
const keptLoops = 2;
const [pivot, column] = [0, 1].map(counterValue);

/** Returns the same model unless it has such a loop. */
export function withPanelCopies(scop: Scop): Scop {
  const update = scop.statements.find((each) => updatesAfterSum(scop, each));
  if (update === undefined) return scop;
  const copied = withPivotColumns(scop, update);
  const moved = copied.statements.find(({ name }) => name === update.name) ?? update;
  return goesByColumns(copied, moved) ? inPanels(copied, moved) : scop;
}

/** Which of the two subscripts names the column that the statement writes, or -1. */
function acrossIn({ write }: Statement): number {
  return write.subscripts.findIndex((value) => value.minus(column).isConstant);
}

function updatesAfterSum(scop: Scop, update: Statement): boolean {
  const { array, subscripts } = update.write;
  const across = acrossIn(update);
  const isDownColumn = subscripts.length === 2 && across >= 0 && subscripts[1 - across].mentions(counter(2));
  const isSum = (other: Statement): boolean =>
    depthOf(other) === 3 &&
    sharedDepth(other, update) === 2 &&
    !other.write.subscripts.some((value) => value.mentions(counter(2))) &&
    accessesOf(other).some((access) => access.array === array && access.subscripts[across].equals(subscripts[across]));
  return depthOf(update) === 3 && isDownColumn && !isTemporary(scop, array) && scop.statements.some(isSum);
}

function columnOf(update: Statement, statement: Statement): Affine {
  return sharedDepth(statement, update) > 1 ? column : pivot;
}

/** Each panel reads each pivot's column again, so those are kept as dense rows, copied ahead of the loop over columns. */
function withPivotColumns(scop: Scop, update: Statement): Scop {
  const loop = scop.statements.filter((each) => sharedDepth(each, update) > 1);
  const [arrayName, statementName] = [nameSupply(scop.arrays), nameSupply(scop.statements)];
  const isLeftAlone = (read: Access): boolean =>
    loop.every((writer) => {
      const across = acrossIn(writer);
      if (writer.write.array !== read.array) return true;
      const gap = across < 0 ? undefined : writer.write.subscripts[across].minus(read.subscripts[across]);
      return gap?.mentions(counter(2)) === false && writer.domain.implies(atLeast(gap, 1));
    });
  const follows = ({ subscripts }: Access, depth: number): boolean =>
    subscripts.some((value) => value.mentions(counter(depth)));
  const isOfPivot = (reader: Statement, { access }: Read): boolean =>
    !follows(access, 1) &&
    (access.array === update.write.array || (follows(access, 0) && follows(access, 2))) &&
    certainReads(reader).has(accessKey(access)) &&
    isLeftAlone(access);
  const copies = new Map<string, { statement: Statement; array: ScopArray }>();
  const closedUp = (name: string): string => (name === counter(2) ? counter(1) : name);
  const fromCopy = (reader: Statement, read: Read): Expression => {
    const loops = follows(read.access, 2) ? [0, 2] : [0];
    const [rows, ...others] = reader.domain.project(countersOf(reader).filter((_, d) => !loops.includes(d))).pieces;
    if (rows === undefined || others.length > 0) return read;
    const key = `${accessKey(read.access)} ${read.type.text} ${rows.key}`;
    const { array } = memo(copies, key, () => {
      const array = temporaryLike(
        arrayNamed(scop, read.access.array),
        arrayName(read.access.array),
        loops.length,
        read.type,
      );
      const access = { ...read.access, subscripts: read.access.subscripts.map((value) => value.rename(closedUp)) };
      const position = [update.position[0], update.position[1] - 0.5 / (copies.size + 1), ...loops.slice(1).fill(0)];
      const write = { array: array.name, subscripts: loops.map((_, depth) => counterValue(depth)) };
      const value = { ...read, access };
      return { array, statement: { name: statementName("S"), position, domain: rows.rename(closedUp), write, value } };
    });
    return readOf({ array: array.name, subscripts: loops.map(counterValue) }, read);
  };
  const statements = scop.statements.map((reader) =>
    loop.includes(reader) && depthOf(reader) <= 3
      ? rewriteBody(reader, (node) => (node.kind === "read" && isOfPivot(reader, node) ? fromCopy(reader, node) : node))
      : reader,
  );
  return {
    ...scop,
    arrays: [...scop.arrays, ...[...copies.values()].map(({ array }) => array)],
    statements: renumbered([...statements, ...[...copies.values()].map(({ statement }) => statement)]),
  };
}

/** Whether each statement touches only its own column of the matrix, whatever the data, and none needs a later one. */
function goesByColumns(scop: Scop, update: Statement): boolean {
  const { array, subscripts } = update.write;
  const nest = scop.statements.filter((each) => sharedDepth(each, update) > 0);
  const across = acrossIn(update);
  const isOwn = ({ statement, access }: Use): boolean =>
    access.subscripts[across].minus(subscripts[across].minus(column)).equals(columnOf(update, statement)) &&
    (accessKey(access) === accessKey(statement.write) || certainReads(statement).has(accessKey(access)));
  const columns = placement(nest, (statement) => columnOf(update, statement));
  return (
    usesOf(nest, array).every(isOwn) &&
    typeAsTemporary({ ...scop, statements: nest }, array) !== undefined &&
    !dependencesOf({ ...scop, statements: nest }).some((each) => runsBackward(each, columns))
  );
}

function inPanels(scop: Scop, update: Statement): Scop {
  const nest = scop.statements.filter((each) => sharedDepth(each, update) > 0);
  const across = acrossIn(update);
  const shift = update.write.subscripts[across].minus(column);
  const matrix = arrayNamed(scop, update.write.array);
  const { type } = update.value;
  const width = Math.max(1, Math.floor(panelBytes / matrix.cellBytes));
  const [buffer, statementName] = [nameSupply(scop.arrays)(matrix.name), nameSupply(scop.statements)];
  const [panel, step, lane] = [0, 1, 2].map(counterValue);
  const left = panel.times(width);
  const inPanel = (place: Affine): Constraint[] => [atLeast(place, 0), lessThan(place, width)];
  const inBuffer = ({ subscripts }: Access): Access => ({
    array: buffer,
    subscripts: [panel, subscripts[1 - across], subscripts[across].minus(shift).minus(left)],
  });
  // A temporary with a cell for each pivot and column is indexed by the new counters, so that it can still shrink.
  const byColumn = scop.arrays.filter(
    ({ name, storage, rank }) =>
      storage.kind === "temporary" &&
      rank > 1 &&
      usesOf(scop.statements, name).every(
        ({ statement, access: { subscripts } }) =>
          sharedDepth(statement, update) > 1 && subscripts[0]?.equals(pivot) && subscripts[1]?.equals(column),
      ),
  );
  const [place] = update.position;
  // The pivots of earlier panels have a loop of their own, in which every lane is at work.
  const moved = nest.flatMap((statement): Statement[] => {
    const isPivots = columnOf(update, statement) === pivot;
    const values = countersOf(statement).map(
      (name, depth) => [name, depth === 1 && !isPivots ? left.plus(lane) : counterValue(depth + 1)] as const,
    );
    const shifted = rewriteAccesses(substituteStatement(statement, new Map(values)), (access) => {
      if (access.array === matrix.name) return inBuffer(access);
      const isWidened = byColumn.some((each) => each.name === access.array);
      return isWidened ? { ...access, subscripts: [panel, step, lane, ...access.subscripts.slice(2)] } : access;
    });
    const domain = shifted.domain.and(...inPanel(isPivots ? step.minus(left) : lane));
    const parts = [lessThan(step, left), atLeast(step, left)].map((cut, at) => ({
      ...shifted,
      name: at === 0 ? statementName(statement.name) : statement.name,
      domain: domain.and(cut).withoutRedundancy(),
      position: statement.position.toSpliced(1, 0, at),
      keptLoops,
    }));
    return parts.filter((part) => !part.domain.intersect(scop.context).isEmpty());
  });

  const [row, offset] = [1, 2].map(counterValue);
  const cell = { array: matrix.name, subscripts: [row].toSpliced(across, 0, left.plus(offset).plus(shift)) };
  const uses = usesOf(nest, matrix.name);
  const copy = (those: typeof uses, from: Access, to: Access, order: number): Statement[] => {
    const cells = cellsOf(those, cell.subscripts, scop.context).intersect(Polyhedron.of(inPanel(offset)));
    return copying({ from, to, type, cells, position: (at) => [place, order + at, 0, 0], keptLoops: 1 }, statementName);
  };
  const writes = uses.filter(({ statement, access }) => accessKey(access) === accessKey(statement.write));
  return {
    ...scop,
    arrays: [
      ...scop.arrays.map((array) => (byColumn.includes(array) ? { ...array, rank: array.rank + 1 } : array)),
      temporaryLike(matrix, buffer, 3, type),
    ],
    statements: renumbered([
      ...scop.statements.filter((each) => !nest.includes(each)),
      ...moved,
      ...copy(uses, cell, inBuffer(cell), -1),
      ...copy(writes, inBuffer(cell), cell, 2),
    ]),
  };
}
