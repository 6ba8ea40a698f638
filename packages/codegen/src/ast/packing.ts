/** What a pack stores, and the statements that fill its buffer. */
import { sameType } from "@hedron/ir";
import { Affine, abs, atLeast, IntegerSet, lessThan, type Polyhedron } from "@hedron/polyhedra";
import {
  type Access,
  accessKey,
  attends,
  constantOf,
  countersOf,
  type Expression,
  isFusedTerm,
  nodesOf,
  operandsOf,
  readsOf,
  rewriteBody,
  type Scop,
  type ScopArray,
  type Statement,
  type TileLowering,
} from "@hedron/scop";
import { evaluationSets, mayTrap } from "../evaluation.ts";
import { type Coordinate, changeCoordinates, mapAssignment } from "./coordinates.ts";
import type { Buffer, Tile } from "./nodes.ts";
import { type Names, type Placed, placed, singlePoint } from "./placed.ts";

export interface PackedValue {
  /** The read, or a function of its cell such as `alpha * A[i][k]`, which is then computed once for each cell. */
  readonly value: Expression;
  /** Those of the statement's instances that read the cell. */
  readonly instances: IntegerSet;
  readingFrom(buffer: Access): Statement;
}

/** Nothing if the statement has no such read, or if data decide whether it happens. */
export function packedValue(scop: Scop, statement: Statement, access: Access): PackedValue | undefined {
  const matching = readsOf(statement).filter((read) => accessKey(read.access) === accessKey(access));
  const reads = matching.filter(({ type }) => sameType(type, matching[0].type));
  if (reads.length === 0) return undefined;
  const [possibly, surely] = (["possibly", "surely"] as const).map((mode) => {
    const sets = evaluationSets(statement, mode);
    const where = reads.reduce((all, read) => all.union(sets.get(read) ?? IntegerSet.empty), IntegerSet.empty);
    return where.intersect(statement.domain);
  });
  if (!possibly.isSubsetOf(surely)) return undefined;
  const functions = outermostFunctionsOf(reads, statement, (other) => attends(scop, access, other));
  const replaced = new Set(functions.length === 1 && sameType(functions[0].type, reads[0].type) ? functions : reads);
  const [value] = replaced;
  return {
    value,
    instances: surely.coalesce(),
    readingFrom: (buffer) =>
      rewriteBody(statement, (node, original) =>
        replaced.has(original) ? { kind: "read", type: node.type, access: buffer, origin: reads[0].origin } : node,
      ),
  };
}

/** The largest subexpressions that use the reads and otherwise only what is fixed for their cell, and that cannot fault. */
function outermostFunctionsOf(
  reads: readonly Expression[],
  { predicate, value }: Statement,
  isFixed: (access: Access) => boolean,
): Expression[] {
  const invariant = new Set<Expression>();
  const functions = new Set<Expression>(reads);
  const used = new Set(predicate ? [predicate, value] : [value]);
  for (const node of nodesOf(predicate, value)) {
    const operands = operandsOf(node);
    const pure =
      ["constant", "input"].includes(node.kind) ||
      (node.kind === "read" && isFixed(node.access)) ||
      (node.kind === "operation" && !mayTrap(node)) ||
      (node.kind === "call" && node.effect === "none");
    if (pure && operands.every((operand) => invariant.has(operand))) invariant.add(node);
    else if (pure && operands.every((operand) => invariant.has(operand) || functions.has(operand))) functions.add(node);
    else for (const operand of operands) used.add(operand);
  }
  // A buffer would round a fused product.
  for (const node of used) if (isFusedTerm(node)) for (const operand of operandsOf(node)) used.add(operand);
  return [...functions].filter((node) => used.has(node) && !isFusedTerm(node));
}

export interface CopySetting {
  readonly read: Access;
  readonly source: ScopArray;
  readonly buffer: Buffer;
  /** The loops around the pack. */
  readonly outer: readonly Coordinate[];
  readonly names: Names;
  readonly lowering?: TileLowering;
}

const longestUnrolledRow = 128n;
const widestCopyBytes = 64;
const mostRowsAtOnce = 16;

/**
 * Statements that together run `copy` once for each cell of the buffer that one of `instances` uses.
 *
 * Their loops are the buffer's indices, so they hold no division. The counters that neither the indices nor the
 * read depend on are projected out exactly, so that no other cell is read.
 */
export function copiesOf(copy: Statement, instances: IntegerSet, setting: CopySetting): Placed[] {
  const { outer, names } = setting;
  const indices = copy.write.subscripts.map((value, dimension) => ({ variable: `#index${dimension}`, value }));
  const write = { ...copy.write, subscripts: indices.map(({ variable }) => Affine.variable(variable)) };
  const copies = instances.pieces.flatMap((piece) => {
    const { domain, map, undetermined } = changeCoordinates(piece, countersOf(copy), [...outer, ...indices]);
    const assignment = { ...mapAssignment(copy, map), write };
    const subscripts = setting.read.subscripts.map(map);
    const needed = undetermined.filter((name) => subscripts.some((subscript) => subscript.mentions(name)));
    const tile = needed.length === 0 ? rowTile(setting) : singlePoint;
    const looped = indices.map(({ variable }) => variable);
    const points = tile === singlePoint ? [] : looped.splice(-1);
    // The loops that move along the source's rows go innermost.
    const alongRow = subscripts[contiguousDimension(setting.source, subscripts.length)] ?? Affine.zero;
    looped.sort((a, b) => Number(alongRow.mentions(a)) - Number(alongRow.mentions(b)));
    const loops = [...looped, ...needed].map((_, index) => names.loop(outer.length + index));
    const targets = [...loops, names.point(0)].map(Affine.variable);
    const renaming = new Map([...looped, ...needed, ...points].map((name, index) => [name, targets[index]]));
    const renamed = mapAssignment(assignment, (value) => value.substitute(renaming));
    const allLoops = [...outer.map(({ variable }) => variable), ...loops];
    const acrossRows =
      looped.some((name) => alongRow.mentions(name)) && !points.some((name) => alongRow.mentions(name));
    return cellsOf(domain, undetermined, needed).map((cells) => {
      const whole = { ...placed(renamed, cells.substitute(renaming), allLoops, tile), pads: needed.length === 0 };
      return acrossRows ? oneVectorAtATime(whole, names) : whole;
    });
  });
  // One piece's padding could be another's cell.
  return copies.length === 1 ? copies : copies.map((piece) => ({ ...piece, pads: false }));
}

/**
 * A copy whose points lie in many rows of the source would walk them all at once, which is too much for the
 * registers and the prefetcher. This gives the tile's vectors a loop of their own, just outside the innermost one.
 * That loop also runs the vectors that are all padding.
 */
function oneVectorAtATime(copy: Placed, names: Names): Placed {
  const { tile, loops, shadows } = copy;
  const [point] = tile.dimensions;
  if (point === undefined || point.size <= mostRowsAtOnce || tile.lanes < 4) return copy;
  const depth = loops.length - 1;
  const [vector, inner] = [depth, depth + 1].map((level) => Affine.variable(names.loop(level)));
  const moved = new Map([
    [loops[depth], inner],
    [point.variable, vector.times(tile.lanes).plus(Affine.variable(point.variable))],
  ]);
  const vectors = [atLeast(vector, 0), lessThan(vector, point.size / tile.lanes)];
  const lane = Affine.variable(point.variable);
  const around = shadows[depth].shadow([loops[depth]]);
  return {
    ...copy,
    assignment: mapAssignment(copy.assignment, (value) => value.substitute(moved)),
    domain: copy.domain.substitute(moved).and(...vectors, atLeast(lane, 0), lessThan(lane, tile.lanes)),
    loops: [...loops, names.loop(depth + 1)],
    shadows: [...shadows.slice(0, depth), around.and(...vectors), shadows[depth].substitute(moved).and(...vectors)],
    innermost: copy.innermost === depth ? depth + 1 : depth,
    tile: { dimensions: [{ variable: point.variable, size: tile.lanes }], lanes: tile.lanes, lowering: tile.lowering },
  };
}

function cellsOf(domain: Polyhedron, undetermined: readonly string[], needed: readonly string[]): Polyhedron[] {
  const cells = domain.project(undetermined.filter((name) => !needed.includes(name)));
  return cells.coalesce().pieces.filter((piece) => !piece.isEmpty());
}

/** A short last dimension is copied as whole vectors. */
function rowTile({ buffer, names, lowering }: CopySetting): Tile {
  const extent = buffer.extents.at(-1);
  const size = extent && constantOf(extent);
  if (size === undefined || size < 2n || size > longestUnrolledRow) return singlePoint;
  let lanes = 1;
  while (Number(size) % (2 * lanes) === 0 && 2 * lanes * buffer.cellBytes <= widestCopyBytes) lanes *= 2;
  return { dimensions: [{ variable: names.point(0), size: Number(size) }], lanes, lowering };
}

export function contiguousDimension({ storage, cellBytes }: ScopArray, rank: number): number {
  const strides = storage.kind === "memory" ? storage.strides : [];
  const found = strides.findIndex((stride) => abs(constantOf(stride) ?? 0n) === BigInt(cellBytes));
  return found < 0 ? rank - 1 : found;
}
