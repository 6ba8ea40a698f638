import { Affine, type Variable } from "@hedron/polyhedra";
import type { Access } from "./expression.ts";
import type { Formula, Test } from "./formula.ts";
import type { Scop, Statement } from "./model.ts";
import { counter, depthOf } from "./statement.ts";

/**
 * An order of execution, and the storage that goes with it. Each statement is in exactly one leaf,
 * and the bands and the jam above that leaf together tell all its instances apart.
 */
export type ScheduleTree =
  | Leaf
  | { readonly kind: "sequence"; readonly children: readonly ScheduleTree[] }
  | Band
  | Jam
  | Pack
  | Local
  | Launch
  | Barrier;

export interface Leaf {
  readonly kind: "leaf";
  readonly statement: string;
  /** Cells, which need not exist, whose lines each instance asks to be brought near. */
  readonly prefetches?: readonly Access[];
}

/** For each statement below a node, by name: a function of its counters and the parameters. */
export type Placement = ReadonlyMap<string, Affine>;

/** Nested loops, outermost first, each over the increasing values of its member. */
export interface Band {
  readonly kind: "band";
  readonly members: readonly BandMember[];
  /** The members may be reordered and tiled. */
  readonly permutable: boolean;
  readonly child: ScheduleTree;
}

/** Equal parts; chunks on demand; or equal parts, of which a member that is done takes what the others have left. */
export const balances = ["static", "dynamic", "stealing"] as const;

export interface BandMember {
  readonly values: Placement;
  /** Set on a loop over tiles, whose `values` are ⌊tile.values/tile.size⌋, plus the values of an inner loop in a wavefront. */
  readonly tile?: JamDimension;
  /** No dependence joins two iterations of one execution of the loop. */
  readonly independent?: boolean;
  /** Share the iterations, which are independent, among threads `when` that is worth it. */
  readonly threads?: { readonly when: Test; readonly balance: (typeof balances)[number] };
  /**
   * Of a loop around one statement: the cell that it writes does not vary within the loop, and no other
   * access in the loop reads that cell once it is written. It stays in a register, one for each point of a jam above.
   */
  readonly holdsWrite?: boolean;
  /** LLVM is told not to vectorize the loop. */
  readonly staysScalar?: boolean;
  /** LLVM is told to take one vector at a time, which leaves fewer iterations to its scalar rest. */
  readonly singleVectors?: boolean;
  /** Of an independent innermost loop: it runs as vectors of this many lanes, aligned with its first store. */
  readonly streamLanes?: number;
  /** Of an independent loop in the band right below a launch: its iterations go to the grid, one to each thread of a block. */
  readonly grid?: Spread;
}

/** Over this many threads of a block, along x, y or z. */
export interface Spread {
  readonly axis: number;
  readonly threads: number;
}

export const axisNames = ["x", "y", "z"] as const;

/**
 * One kernel on a device, which ends before the next begins. Without a grid, one thread runs it. In a tree with
 * launches each leaf is below one, and the loops above run on the host.
 */
export interface Launch {
  readonly kind: "launch";
  readonly child: ScheduleTree;
}

/** The threads of a block wait for each other before the child, and again after it. */
export interface Barrier {
  readonly kind: "barrier";
  readonly child: ScheduleTree;
}

/**
 * A register tile: unroll-and-jam, in vector lanes if asked. For each dimension an enclosing band has the member
 * ⌊values/size⌋. The child runs once for the whole tile, and each of its leaves runs the tile's points that lie
 * in its domain, in lexicographic order of `values mod size`. There is at most one jam above a leaf.
 */
export interface Jam {
  readonly kind: "jam";
  readonly dimensions: readonly JamDimension[];
  /**
   * Divides the size of the last dimension; 1 gives scalar code. That many consecutive points run as
   * one vector operation, all reads before all writes: no dependence joins them.
   */
  readonly lanes: number;
  readonly lowering?: TileLowering;
  readonly child: ScheduleTree;
}

/** How the vectors of a tile become instructions. Without these, each is loaded and stored as it is, under masks. */
export interface TileLowering {
  /**
   * Where lanes lie in different rows and the loop walks along them, up to this many of its steps, and bytes of each
   * row, run as one block that is transposed in registers.
   */
  readonly transposes?: { readonly steps: number; readonly bytes: number };
  /** A partial tile whose lanes lie apart runs point by point. */
  readonly edgesByPoint?: boolean;
  /** Around held sums, a partial tile that is no wider than one of these, in rising order, has only that many points. */
  readonly narrowWidths?: readonly number[];
  /** A full tile asks for the lines of the next one's sums. */
  readonly prefetchesSums?: boolean;
  /** Where a table gives each lane's subscript, a test finds the vectors whose cells are adjacent all the same. */
  readonly testsForRuns?: boolean;
  /** Around held sums of narrow products, a full tile takes two steps of its loop in one instruction. */
  readonly pairsSteps?: boolean;
}

export interface JamDimension {
  readonly values: Placement;
  readonly size: number;
  /** In a launch: the points are dealt in turn to the threads of a block. No dependence joins two of them. */
  readonly spread?: Spread;
}

/** One dimension of a dense, row-major buffer: 0 ≤ index < extent. The extent depends only on parameters. */
export interface BufferDimension {
  readonly index: Affine;
  readonly extent: Formula;
}

/**
 * Before each execution of the child, copy the cells that `statement` reads there through `read` to a buffer,
 * and read them from it. The child writes none of those cells before it reads them, and within one of its
 * executions instances with the same buffer indices read the same cell. A pack is below a jam only if that is
 * spread over a block. Its threads then fill one buffer in shared memory, and a barrier must follow.
 */
export interface Pack {
  readonly kind: "pack";
  readonly statement: string;
  readonly read: Access;
  /** Over the statement's counters, as in ⌊j/8⌋ mod 32, k mod 256, j mod 8. */
  readonly layout: readonly BufferDimension[];
  /** Of the copy, whose lanes run along the last dimension of the layout. */
  readonly lowering?: TileLowering;
  readonly child: ScheduleTree;
}

/**
 * The storage of a temporary. All its accesses are below, no value in it outlives one execution of the child,
 * and the layout tells apart the cells that are live at once. Below a threaded loop or a launch, each thread has
 * its own. Below a jam, the layout also tells apart the points of the tile.
 */
export interface Local {
  readonly kind: "local";
  readonly array: string;
  /** Over `subscript(0)`, `subscript(1)`, …; with no dimensions, the buffer is one cell. */
  readonly layout: readonly BufferDimension[];
  readonly child: ScheduleTree;
}

export function subscript(dimension: number): Variable {
  return `a${dimension}`;
}

/** A model and the order to run it in. */
export interface ScheduledScop {
  readonly scop: Scop;
  readonly tree: ScheduleTree;
}

export function childrenOf(tree: ScheduleTree): readonly ScheduleTree[] {
  if (tree.kind === "leaf") return [];
  return tree.kind === "sequence" ? tree.children : [tree.child];
}

/** The tree with `change` applied to each node, from the leaves upward. */
export function mapTree(tree: ScheduleTree, change: (node: ScheduleTree) => ScheduleTree): ScheduleTree {
  if (tree.kind === "leaf") return change(tree);
  if (tree.kind !== "sequence") return change({ ...tree, child: mapTree(tree.child, change) });
  return change({ ...tree, children: tree.children.map((child) => mapTree(child, change)) });
}

/** The tree's nodes, each before its children. */
export function treeNodes(tree: ScheduleTree): ScheduleTree[] {
  return [tree, ...childrenOf(tree).flatMap(treeNodes)];
}

/** The names of the statements below, in the tree's order. */
export function statementsOf(tree: ScheduleTree): string[] {
  return tree.kind === "leaf" ? [tree.statement] : childrenOf(tree).flatMap(statementsOf);
}

/** The loops that make the launch's grid. */
export function gridOf({ child }: Launch): BandMember[] {
  return child.kind === "band" ? child.members.filter(({ grid }) => grid) : [];
}

export function isSpread(tree: ScheduleTree): boolean {
  return tree.kind === "jam" && tree.dimensions.some(({ spread }) => spread);
}

/** The threads of one block, along each axis. */
export function blockOf(launch: Launch): number[] {
  const tiles = treeNodes(launch).flatMap((node) => (node.kind === "jam" ? node.dimensions : []));
  const spreads = [...gridOf(launch).map(({ grid }) => grid), ...tiles.map(({ spread }) => spread)];
  return axisNames.map((_, axis) => Math.max(1, ...spreads.map((each) => (each?.axis === axis ? each.threads : 1))));
}

/** Whether the tree packs the array, or any if none is named. */
export function hasPack(tree: ScheduleTree, array?: string): boolean {
  if (tree.kind === "pack" && (array === undefined || tree.read.array === array)) return true;
  return childrenOf(tree).some((child) => hasPack(child, array));
}

export function placementOf(values: Placement, statement: string): Affine {
  const value = values.get(statement);
  if (value === undefined) throw new Error(`a schedule dimension omits statement ${statement}`);
  return value;
}

export function sequenceOf(children: readonly ScheduleTree[]): ScheduleTree {
  const flat = children.flatMap((child) => (child.kind === "sequence" ? child.children : [child]));
  return flat.length === 1 ? flat[0] : { kind: "sequence", children: flat };
}

/** The order that the statements' positions give, from the loops at `depth` inward. */
export function originalOrder(statements: readonly Statement[], depth = 0): ScheduleTree {
  const places = [...new Set(statements.map(({ position }) => position[depth]))].sort((a, b) => a - b);
  return sequenceOf(
    places.flatMap((place): ScheduleTree[] => {
      const here = statements.filter(({ position }) => position[depth] === place);
      const looped = here.filter((statement) => depthOf(statement) > depth);
      if (looped.length === 0) return here.map(({ name }) => ({ kind: "leaf", statement: name }));
      const values = new Map(looped.map(({ name }) => [name, Affine.variable(counter(depth))]));
      return [{ kind: "band", members: [{ values }], permutable: false, child: originalOrder(looped, depth + 1) }];
    }),
  );
}

export function threadedLoopsOf(tree: ScheduleTree): BandMember[] {
  return treeNodes(tree).flatMap((node) => (node.kind === "band" ? node.members.filter(({ threads }) => threads) : []));
}
