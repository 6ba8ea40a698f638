import { Affine, lessThan, type Polyhedron } from "@hedron/polyhedra";
import {
  type Access,
  affineFormula,
  type BandMember,
  type BufferDimension,
  childrenOf,
  constantOf,
  type Formula,
  gridOf,
  isCounter,
  knownBehindGuard,
  type Launch,
  type Local,
  type Placement,
  type ScheduleTree,
  type Scop,
  type ScopArray,
  type Statement,
  statementsOf,
  subscript,
  treeNodes,
} from "@hedron/scop";
import { accessesOf } from "../accesses.ts";
import { rangeOver } from "../bounds.ts";

export interface Use {
  readonly statement: Statement;
  readonly access: Access;
}

export function usesOf(statements: readonly Statement[], array: string): Use[] {
  return statements.flatMap((statement) =>
    accessesOf(statement)
      .filter((access) => access.array === array)
      .map((access) => ({ statement, access })),
  );
}

/**
 * The row as a function of the cell, if it is the same one for all uses. Then each cell is used in only
 * one iteration of a loop over the row, or over its tiles, and the next iteration can reuse the storage.
 */
export function rowOfCell(row: Placement, uses: readonly Use[]): Affine | undefined {
  const [first, ...others] = uses.map(({ statement, access }) => {
    const counters = new Map<string, Affine>();
    for (const [d, { terms, constant }] of access.subscripts.entries()) {
      if (terms.length !== 1 || terms[0].coefficient !== 1n || !isCounter(terms[0].atom.key)) continue;
      counters.set(terms[0].atom.key, Affine.variable(subscript(d)).minus(constant));
    }
    return row.get(statement.name)?.substitute(counters);
  });
  return first && !first.variables().some(isCounter) && others.every((other) => other?.equals(first))
    ? first
    : undefined;
}

/** Gives each expanded temporary the least storage that the order allows: one cell, a tile, or all of it. */
export function withStorage(scop: Scop, tree: ScheduleTree): ScheduleTree {
  return scop.arrays
    .filter(({ storage }) => storage.kind === "temporary")
    .reduce((root, array) => {
      const uses = usesOf(scop.statements, array.name);
      return uses.length === 0 || array.rank === 0
        ? root
        : place({ array, uses, context: knownBehindGuard(scop) }, root, []);
    }, tree);
}

/** Whether the temporary, which need not be in the model yet, would lose a dimension or keep only a part of one. */
export function shrinksIn(scop: Scop, array: ScopArray, tree: ScheduleTree): boolean {
  const shrinks = (node: ScheduleTree): boolean =>
    node.kind === "local" && node.array === array.name
      ? node.layout.filter(({ index }) => !index.hasFloors).length < array.rank
      : childrenOf(node).some(shrinks);
  try {
    return shrinks(
      place({ array, uses: usesOf(scop.statements, array.name), context: knownBehindGuard(scop) }, tree, []),
    );
  } catch (error) {
    if (error instanceof UnboundedTemporary) return false;
    throw error;
  }
}

interface Temporary {
  readonly array: ScopArray;
  readonly uses: readonly Use[];
  readonly context: Polyhedron;
}

/** A function of the cell that takes at most `size` consecutive values among the cells that are live at once. */
interface Window {
  readonly value: Affine;
  readonly size: number;
  /** They are the points of a register tile, which should be neighbours in the buffer. */
  readonly isLanes: boolean;
}

function place(temporary: Temporary, tree: ScheduleTree, windows: readonly Window[], inJam = false): ScheduleTree {
  const local = (child: ScheduleTree, known: readonly Window[]): Local => ({
    kind: "local",
    array: temporary.array.name,
    layout: layoutOf(temporary, known),
    child,
  });
  if (tree.kind === "leaf") return local(tree, windows);
  if (tree.kind === "launch") {
    const inner = { ...tree, child: place(temporary, tree.child, windows) };
    return fitsThread(temporary.array.name, inner, tree) ? inner : local(tree, windows);
  }
  if (tree.kind !== "band" && tree.kind !== "sequence")
    return { ...tree, child: place(temporary, tree.child, windows, inJam || tree.kind === "jam") };
  if (tree.kind === "sequence") {
    const home = tree.children.find((child) => {
      const below = statementsOf(child);
      return temporary.uses.every(({ statement }) => below.includes(statement.name));
    });
    const children = tree.children.map((child) => (child === home ? place(temporary, child, windows, inJam) : child));
    return home ? { ...tree, children } : local(tree, windows);
  }

  const known = [...windows];
  for (const [index, member] of tree.members.entries()) {
    const isOwnIteration = !member.holdsWrite && rowOfCell(member.values, temporary.uses) !== undefined;
    const value = isOwnIteration ? rowOfCell(member.tile?.values ?? member.values, temporary.uses) : undefined;
    if (value === undefined) {
      const sliding = inJam ? [] : slidingWindow(temporary, member);
      const inner = local({ ...tree, members: tree.members.slice(index) }, [...known, ...sliding]);
      return index === 0 ? inner : { ...tree, members: tree.members.slice(0, index), child: inner };
    }
    known.push({ value, size: member.tile?.size ?? 1, isLanes: isAboveJam(tree.child) });
  }
  return { ...tree, child: place(temporary, tree.child, known, inJam) };
}

const mostCellsOfThread = 64n;

/** Whether the temporary has come to lie inside the whole grid, and is small enough for a thread's registers. */
function fitsThread(array: string, withLocal: Launch, without: Launch): boolean {
  const nodes = treeNodes(withLocal);
  const layout = nodes.flatMap((node) => (node.kind === "local" && node.array === array ? node.layout : []));
  const cells = constantOf({ kind: "product", operands: layout.map(({ extent }) => extent) });
  const isInside = gridOf(withLocal).length === gridOf(without).length && !nodes.some(({ kind }) => kind === "jam");
  return isInside && cells !== undefined && cells <= mostCellsOfThread;
}

const widestWindow = 64;

/**
 * Iteration r of a serial loop may use only the rows r - 1, r and r + 1. Three rows then serve in rotation.
 * The last subscript is left whole, since a remainder there would keep the inner loop from being vectorized.
 */
function slidingWindow({ array, uses }: Temporary, member: BandMember): Window[] {
  if (member.tile || member.independent || member.threads || member.holdsWrite) return [];
  const rows = uses.map((use) => rowOfCell(member.values, [use]));
  return Array.from({ length: array.rank - 1 }, (_, d) => Affine.variable(subscript(d))).flatMap((value) => {
    const lags = rows
      .map((row) => row?.minus(value))
      .map((lag) => (lag?.isConstant ? Number(lag.constant) : Number.NaN));
    const size = Math.max(...lags) - Math.min(...lags) + 1;
    return size <= widestWindow ? [{ value, size, isLanes: false }] : [];
  });
}

function isAboveJam(tree: ScheduleTree): boolean {
  return tree.kind === "jam" || (tree.kind === "local" && isAboveJam(tree.child));
}

function layoutOf(temporary: Temporary, windows: readonly Window[]): BufferDimension[] {
  const dimensions = Array.from({ length: temporary.array.rank }, (_, d): BufferDimension | undefined => {
    // The earlier subscripts are known from their own dimensions, so a window whose last subscript is d gives d.
    const later = Array.from({ length: temporary.array.rank - d - 1 }, (_, k) => subscript(d + 1 + k));
    const [window] = windows
      .filter(({ value }) => value.coefficient(subscript(d)) !== 0n && !later.some((name) => value.mentions(name)))
      .sort((a, b) => a.size - b.size);
    if (window === undefined) return wholeDimension(temporary, d);
    if (window.size === 1) return undefined;
    return { index: window.value.mod(window.size), extent: affineFormula(Affine.constant(window.size)) };
  });
  const inLanes = (_: unknown, d: number): boolean =>
    windows.some(({ value, isLanes }) => isLanes && value.mentions(subscript(d)));
  const ordered = [...dimensions.filter((dimension, d) => !inLanes(dimension, d)), ...dimensions.filter(inLanes)];
  return ordered.filter((dimension) => dimension !== undefined);
}

/** Thrown where no affine bound holds for all uses of a temporary. */
export class UnboundedTemporary extends Error {}

function wholeDimension({ array, uses, context }: Temporary, d: number): BufferDimension {
  const ranges = uses.map(({ statement, access }) => rangeOver(statement, access.subscripts[d]));
  const isLeast = (bound: Affine): boolean =>
    uses.every(({ statement, access }) =>
      context.intersect(statement.domain).implies(lessThan(bound.minus(1), access.subscripts[d])),
    );
  const least = [...ranges.flatMap(({ lower }) => lower), Affine.zero].find(isLeast);
  if (least === undefined || ranges.some(({ upper }) => upper.length === 0)) throw new UnboundedTemporary(array.name);
  const extents = new Map(ranges.map(({ upper }) => upper[0].minus(least).plus(1)).map((span) => [span.key, span]));
  const operands: Formula[] = [...extents.values()].map(affineFormula);
  return {
    index: Affine.variable(subscript(d)).minus(least),
    extent: operands.length > 1 ? { kind: "max", operands } : operands[0],
  };
}
