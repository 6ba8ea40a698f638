import { type Affine, equal, greaterThan, IntegerSet, lessThan, Polyhedron } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  countersOf,
  depthOf,
  isCounter,
  type Placement,
  placementOf,
  type Statement,
  sharedDepth,
} from "@hedron/scop";
import { accessesOf } from "../../analysis/accesses.ts";
import { type Dependence, primed } from "../../analysis/dependences/dependences.ts";
import { slopesOf } from "../../analysis/rows.ts";
import type { Problem } from "../workload/problem.ts";
import { deriveShape, hardlyAny } from "../workload/sizes.ts";

// Index-set splitting. In A[i][j] -= A[i][k]·A[k][j], step k reads row and column k, so only the instances with
// i or j in the same block as k feed others of that block. Cut off from them, the rest is free of those dependences.

const parents = new WeakMap<Statement, Statement>();

/** The row for exactly these statements; a piece has the value of the statement that it was cut from. */
export function inherited(row: Placement, statements: readonly Statement[]): Placement {
  if (row.size === statements.length && statements.every(({ name }) => row.has(name))) return row;
  const valueFor = (statement: Statement): Affine => {
    const parent = parents.get(statement);
    return row.has(statement.name) || parent === undefined ? placementOf(row, statement.name) : valueFor(parent);
  };
  return new Map(statements.map((statement) => [statement.name, valueFor(statement)]));
}

/** The statement of the model that this one was cut from. */
export function originOf(statement: Statement): Statement {
  const parent = parents.get(statement);
  return parent ? originOf(parent) : statement;
}

/** The legality check sees only the pieces, so that they have each instance once is proved here. */
export function assertPartition(originals: readonly Statement[], statements: readonly Statement[]): void {
  for (const original of originals.filter((statement) => !statements.includes(statement))) {
    const domains = statements.filter((piece) => originOf(piece) === original).map(({ domain }) => domain);
    const overlap = domains.some((a, index) => domains.slice(0, index).some((b) => !a.intersect(b).isEmpty()));
    if (overlap || !IntegerSet.of(original.domain).isSubsetOf(IntegerSet.of(...domains)))
      throw new Error(`the pieces of ${original.name} do not have each of its instances once`);
  }
}

export function isPiece(statement: Statement): boolean {
  return parents.has(statement);
}

/**
 * Where the statement reads and writes one array at different subscripts, one of which follows the row:
 * the other subscript, as the value that the row has when it gets there.
 */
export function cutsOf(problem: Problem, statement: Statement, row: Affine, size: number): Affine[] {
  const cuts = new Map<string, Affine>();
  const lastSubscriptOnly = cutsInnermostOnly(problem, size);
  const { array, subscripts } = destinationOf(problem, statement);
  for (const read of accessesOf(statement).filter((access) => access.array === array)) {
    for (let d = lastSubscriptOnly ? subscripts.length - 1 : 0; d >= 0 && d < subscripts.length; d++) {
      for (const [follower, other] of [
        [subscripts[d], read.subscripts[d]],
        [read.subscripts[d], subscripts[d]],
      ]) {
        for (const sign of [1, -1]) {
          const gap = other.minus(follower).times(sign);
          const follows = hasCounters(row) && !hasCounters(follower.times(sign).minus(row));
          if (follows && hasCounters(gap) && hasCounters(other) && !gap.hasFloors) cuts.set(gap.key, row.plus(gap));
        }
      }
    }
  }
  return [...cuts.values()];
}

/** The statement's write; for a sum in a temporary, the cell that is then computed from it, if the sum reads that array. */
function destinationOf(problem: Problem, statement: Statement): Access {
  const { write } = statement;
  const results = (problem.array(write.array).temporaryUses ?? [])
    .filter((use) => accessKey(use.access) === accessKey(write))
    .filter((use) => sharedDepth(use.statement, statement) === depthOf(use.statement))
    .map((use) => use.statement.write);
  const isRead = ({ array }: Access): boolean => accessesOf(statement).some((access) => access.array === array);
  return results.find((result) => result.array !== write.array && isRead(result)) ?? write;
}

/** Whether each temporary that the statements fill in a loop is such a sum. */
export function keepsOnlySums(problem: Problem, statements: readonly Statement[]): boolean {
  const sums = statements.filter((each) => destinationOf(problem, each) !== each.write).map(({ write }) => write.array);
  const deepest = Math.max(...statements.map(depthOf));
  return statements.every(
    (each) =>
      depthOf(each) < deepest || !problem.array(each.write.array).temporaryUses || sums.includes(each.write.array),
  );
}

function hasCounters(value: Affine): boolean {
  return value.variables().some(isCounter);
}

export interface Split {
  readonly statements: readonly Statement[];
  readonly dependences: readonly Dependence[];
}

/** At a single pivot, vectors need only the innermost loop freed; threads need the outer ones too. */
function cutsInnermostOnly({ hasThreads }: Problem, size: number): boolean {
  return size === 1 && !hasThreads;
}

/** Cuts each statement into its instances before, in and after the row's current block of `size` values. */
export function splitAtBlocks(whole: Split, row: Placement, size: number, problem: Problem): Split {
  const rowOf = ({ name }: Statement): Affine => placementOf(row, name);
  // Around a pivot, the statements of one loop body are cut alike, so that they can stay together.
  const cutsFor = (statement: Statement): Affine[] => {
    const isBeside = (other: Statement): boolean =>
      size === 1 &&
      [statement, other].every((each) => depthOf(each) === sharedDepth(statement, other)) &&
      rowOf(other).equals(rowOf(statement));
    const cuts = whole.statements
      .filter((other) => other === statement || isBeside(other))
      .flatMap((other) => cutsOf(problem, other, rowOf(other), size));
    return [...new Map(cuts.map((cut) => [cut.key, cut])).values()];
  };
  const pieces = new Map(
    whole.statements.map((statement) => [
      statement,
      piecesOf(problem, statement, rowOf(statement), size, cutsFor(statement)),
    ]),
  );
  const dependences = whole.dependences.flatMap((dependence) => {
    const sameBlock = equal(
      placementOf(row, dependence.source.name).floorDiv(size),
      placementOf(row, dependence.target.name).floorDiv(size).rename(primed),
    );
    const inBlock = dependence.pairs.and(sameBlock);
    if (inBlock.isEmpty()) return [];
    return (pieces.get(dependence.source) ?? []).flatMap((source) =>
      (pieces.get(dependence.target) ?? []).flatMap((target) => {
        const pairs = inBlock.intersect(source.domain).intersect(target.domain.rename(primed));
        return pairs.isEmpty() ? [] : [{ ...dependence, source, target, pairs }];
      }),
    );
  });
  return { statements: [...pieces.values()].flat(), dependences };
}

/** The instances of the statement in `cut`. */
export function pieceOf(statement: Statement, name: string, cut: Polyhedron): Statement {
  const piece = { ...statement, name, domain: statement.domain.intersect(cut) };
  parents.set(piece, statement);
  return piece;
}

/** The instances on one side of each of some cuts: before, in or after the current block. */
interface Part {
  readonly cut: Polyhedron;
  readonly sides: readonly { readonly value: Affine; readonly side: "b" | "i" | "a" }[];
}

function piecesOf(
  problem: Problem,
  statement: Statement,
  row: Affine,
  size: number,
  cuts: readonly Affine[],
): Statement[] {
  const divided = ({ cut, sides }: Part, value: Affine): Part[] => {
    const [block, current] = [value.floorDiv(size), row.floorDiv(size)];
    const halves = [
      ["b", lessThan(block, current)],
      ["i", equal(block, current)],
      ["a", greaterThan(block, current)],
    ] as const;
    return halves
      .map(([side, half]) => ({ cut: cut.and(half), sides: [...sides, { value, side }] }))
      .filter((part) => !statement.domain.intersect(part.cut).isEmpty());
  };
  const dividedByAll = (whole: Part, values: readonly Affine[]): Part[] =>
    values.reduce((parts, value) => parts.flatMap((part) => divided(part, value)), [whole]);
  // A subscript that stays in the block is a pivot too. In A[i][j] -= A[i][k]·A[j][k], j in the block cuts i.
  const isOfSum =
    size > 1 &&
    !statement.write.subscripts.some((value) =>
      row.variables().some((name) => isCounter(name) && value.mentions(name)),
    );
  const furtherCuts = ({ sides }: Part): Affine[] =>
    sides
      .flatMap(({ value, side }) => (side === "i" && isOfSum ? cutsOf(problem, statement, value, size) : []))
      .filter((value) => ![row, ...cuts].some((known) => known.minus(value).isConstant));
  const parts = dividedByAll({ cut: Polyhedron.universe, sides: [] }, cuts).flatMap((part) =>
    dividedByAll(part, furtherCuts(part).slice(0, 1)),
  );
  if (parts.length <= 1) return [statement];
  const pieces = parts.map(({ cut, sides }) => ({
    piece: pieceOf(statement, `${statement.name}_${size}${sides.map(({ side }) => side).join("")}`, cut),
    stretches: sides.map(({ value, side }) => ({
      counter: slopesOf(value).findLastIndex(Boolean),
      size,
      isInBlock: side === "i",
    })),
  }));
  shareInstances(statement, pieces);
  return pieces.map(({ piece }) => piece);
}

/** Where a piece lies along one counter: in the current block of that size, or to one side of it. */
interface Stretch {
  readonly counter: number;
  readonly size: number;
  readonly isInBlock: boolean;
}

function shareInstances(
  whole: Statement,
  pieces: readonly { piece: Statement; stretches: readonly Stretch[] }[],
): void {
  for (const { piece, stretches } of pieces) {
    deriveShape(piece, (sizes) => {
      const { instances, spans } = sizes.shapeOf(whole);
      const weightOf = (of: readonly Stretch[]): number =>
        of.reduce((weight, stretch) => weight * shareOfSide(stretch, spans[stretch.counter]), 1);
      const total = pieces.reduce((sum, each) => sum + weightOf(each.stretches), 0);
      const limitOf = (depth: number): number =>
        stretches.find(({ counter, isInBlock }) => isInBlock && counter === depth)?.size ?? Infinity;
      return {
        instances: Math.max(hardlyAny, (instances * weightOf(stretches)) / total || 0),
        spans: spans.map((span, depth) => Math.min(span, limitOf(depth))),
      };
    });
  }
}

/** Gives pieces that were read from text their shapes, by cuts such as `floor(j/64) = floor(k/64)`. */
export function shapeByCuts(whole: Statement, pieces: readonly { piece: Statement; cut: Polyhedron }[]): void {
  const stretchesOf = ({ constraints }: Polyhedron): Stretch[] =>
    constraints.flatMap(({ kind, expression }) => {
      const [size] = expression.terms.flatMap(({ atom }) => (atom.kind === "floor" ? Number(atom.denominator) : []));
      const counter = countersOf(whole).findLastIndex((name) => expression.mentions(name));
      return counter < 0 ? [] : { counter, size: size ?? 1, isInBlock: kind === "zero" };
    });
  shareInstances(
    whole,
    pieces.map(({ piece, cut }) => ({ piece, stretches: stretchesOf(cut) })),
  );
}

/** Against the other sides. A loop no longer than one block has nothing before or after it. */
function shareOfSide({ size, isInBlock }: Stretch, span: number): number {
  return Math.min(1, isInBlock ? (1.5 * size) / span : Math.max(0, span / size - 1));
}
