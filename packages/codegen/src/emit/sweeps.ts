/**
 * An innermost loop over full register tiles. Two things make it faster than its iterations one by one.
 *
 * - Where the lanes of an access lie in different rows and the loop walks along those rows, several iterations run
 *   as one block: the rows are loaded and stored as vectors and transposed, instead of cell by cell.
 * - What one block has in a register and the next one reads stays there: the previous value of a recurrence, and the
 *   trailing columns of a stencil.
 *
 * Only accesses that every iteration makes are considered, so nothing is loaded that the loop would not load.
 */
import { sameType, type Type, type Value, vectorType } from "@hedron/ir";
import { Affine, type Variable } from "@hedron/polyhedra";
import { type Access, accessKey } from "@hedron/scop";
import { occursInFloor } from "../ast/bounds.ts";
import { type AffineMap, mapAccess } from "../ast/coordinates.ts";
import type { AstNode, Loop, Run } from "../ast/nodes.ts";
import { eagerNodes } from "../evaluation.ts";
import { Cells } from "./cells.ts";
import { accessInLane, upTo, variesByLane, vectorsOf } from "./lanes.ts";
import { everyLane } from "./masks.ts";
import type { Memory } from "./memory.ts";
import { pairedStepsOf } from "./paired-steps.ts";
import { type Accumulators, emitRun } from "./statements.ts";
import { columnsOf, rowsOf } from "./transposition.ts";
import { type Cell, int64, yes } from "./writer.ts";

/** How the loop around a body is emitted. */
export interface Iteration {
  /** Runs `action` with the loop's variable bound to `value`, knowing nothing of memory before or after. */
  at(value: Value, action: () => void): void;
  loop(first: Value, last: Value, step: bigint, body: () => void): void;
}

/** One vector of cells that each iteration reads or writes. */
interface Touch {
  readonly access: Access;
  readonly type: Type;
  readonly lanes: number;
  readonly writes: boolean;
  /** The lanes are not neighbours in memory. */
  readonly isScattered: boolean;
  /** If they are scattered, and each moves to its neighbour in memory from one iteration to the next: which way. */
  readonly direction: 1 | -1 | undefined;
}

/** The limit on the code of a block, in nodes of expressions, over all vectors and iterations. */
const largestBlock = 1500;

export interface SweptLoop {
  readonly variable: Variable;
  readonly runs: readonly Run[];
  /** The buffers that each iteration has for itself. */
  readonly locals: ReadonlySet<string>;
  readonly held?: Accumulators;
}

export function isSweep({ step }: Loop, body: readonly AstNode[]): body is Run[] {
  return (
    step === 1n && body.every((node) => node.kind === "run" && node.tile.dimensions.length > 0 && !node.mask.length)
  );
}

export function emitSweep(
  memory: Memory,
  loop: SweptLoop,
  [first, last]: readonly Value[],
  iteration: Iteration,
): void {
  const { writer } = memory.frame;
  const sweep = new Sweep(memory, loop);
  const { variable, runs, held } = loop;
  const pair = held && runs.length === 1 ? pairedStepsOf(memory, variable, runs[0], held) : undefined;
  const depth = pair ? 2 : sweep.blockDepth();
  let rest = first;
  if (depth > 1) {
    const count = writer.intrinsic("llvm.smax", [
      writer.binary("sub", writer.binary("add", last, int64(1)), first),
      int64(0),
    ]);
    rest = writer.binary("add", first, writer.binary("and", count, int64(-depth)));
    const lastBlock = writer.binary("sub", rest, int64(depth));
    if (pair) iteration.loop(first, lastBlock, 2n, pair);
    else sweep.emit(first, lastBlock, depth, iteration);
  }
  sweep.emit(rest, last, 1, iteration);
}

class Sweep {
  private readonly touches: readonly Touch[];

  constructor(
    private readonly memory: Memory,
    private readonly loop: SweptLoop,
  ) {
    const all = loop.runs.flatMap((run) => this.touchesOf(run)).filter(({ access }) => !loop.locals.has(access.array));
    this.touches = [
      ...new Map(
        all.map((touch) => [`${touch.writes} ${touch.lanes} ${touch.type.text} ${accessKey(touch.access)}`, touch]),
      ).values(),
    ];
  }

  blockDepth(): number {
    const { dataLayout } = this.memory.frame.kernel.module;
    const { steps = 1, bytes = 0 } = this.loop.runs[0]?.tile.lowering?.transposes ?? {};
    const depths = this.touches.flatMap(({ direction, lanes, type }) =>
      direction ? [Math.min(lanes, bytes / dataLayout.sizeOf(type))] : [],
    );
    const size = this.loop.runs.reduce(
      (total, { tile, assignment }) => total + vectorsOf(tile).length * eagerNodes(assignment.value).size,
      0,
    );
    let depth = depths.length === 0 ? 1 : 2 ** Math.floor(Math.log2(Math.max(1, Math.min(steps, ...depths))));
    while (depth > 1 && depth * size > largestBlock) depth /= 2;
    return depth;
  }

  /** Blocks of `depth` iterations, which start at `first`, first + depth, … up to `last`. */
  emit(first: Value, last: Value, depth: number, iteration: Iteration): void {
    const { memory } = this;
    const { writer } = memory.frame;
    const carried = this.carried(depth);
    const read = ({ access, type, lanes }: Touch): Value =>
      writer.splat(memory.read(access, type, lanes, everyLane), new Cells(access, lanes).count);
    writer.when(carried.length > 0 ? writer.compare("sle", first, last) : yes, () => {
      let registers: Cell[] = [];
      iteration.at(first, () => {
        registers = carried.map((touch) => writer.cell(read(touch), "carried"));
      });
      iteration.loop(first, last, BigInt(depth), () => {
        for (const [index, { access, lanes }] of carried.entries())
          memory.assume(access, lanes, registers[index].get());
        if (depth > 1) this.loadBlocks(depth, carried);
        for (const ahead of upTo(depth))
          for (const run of this.loop.runs) emitRun(memory, run, this.loop.held, this.shift(ahead));
        const next = carried.map((touch) => read(this.shifted(touch, depth)));
        for (const [index, value] of next.entries()) registers[index].set(value);
        if (depth > 1) this.storeBlocks(depth);
      });
    });
  }

  private touchesOf({ assignment: { predicate, value, write }, tile }: Run): Touch[] {
    const reads = [...eagerNodes(predicate ?? value)].flatMap((node) =>
      node.kind === "read" ? [{ ...node, writes: false }] : [],
    );
    const general = predicate ? reads : [...reads, { access: write, type: value.type, writes: true }];
    return vectorsOf(tile).flatMap((at) =>
      general
        .map(({ access, type, writes }) => this.touch(mapAccess(access, at), type, tile.lanes, writes))
        .filter(({ access }) => !this.loop.held?.has(accessKey(access))),
    );
  }

  private touch(access: Access, type: Type, lanes: number, writes: boolean): Touch {
    const { transfers } = this.memory;
    const isScattered = variesByLane(access) && transfers.isScattered(access, type);
    const isLinear = !access.subscripts.some((subscript) => occursInFloor(subscript, this.loop.variable));
    const steps = access.subscripts.map((subscript) => subscript.coefficient(this.loop.variable));
    const step = isLinear ? transfers.elementsBetween(access.array, steps, type) : undefined;
    const walks = isScattered && (lanes & (lanes - 1)) === 0 && (step === 1n || step === -1n);
    return { access, type, lanes, writes, isScattered, direction: walks ? (step > 0n ? 1 : -1) : undefined };
  }

  private shift(ahead: number): AffineMap {
    const replacement = new Map([[this.loop.variable, Affine.variable(this.loop.variable).plus(ahead)]]);
    return (value) => (ahead === 0 ? value : value.substitute(replacement));
  }

  private shifted(touch: Touch, ahead: number): Touch {
    return { ...touch, access: mapAccess(touch.access, this.shift(ahead)) };
  }

  /** The touch in each iteration of a block. */
  private columns(touch: Touch, depth: number): Touch[] {
    return upTo(depth).map((ahead) => this.shifted(touch, ahead));
  }

  /** The reads of a block whose cells the block before has just written or, if they are scattered, touched at all. */
  private carried(depth: number): Touch[] {
    const written = this.touches.filter(({ writes }) => writes);
    const scattered = this.touches.filter(({ isScattered }) => isScattered);
    if (written.length + scattered.length === 0) return [];
    const stored = new Map(
      written.flatMap((touch) => this.columns(touch, depth)).map((touch) => [accessKey(touch.access), touch]),
    );
    const touched = new Set(scattered.flatMap((touch) => this.columns(touch, depth)).flatMap(cellsOf));
    const recurs = (read: Touch): boolean => {
      const source = stored.get(accessKey(this.shifted(read, depth).access));
      return source !== undefined && source.lanes === read.lanes && sameType(source.type, read.type);
    };
    const trails = (read: Touch): boolean => {
      const cells = read.isScattered ? cellsOf(this.shifted(read, depth)) : [];
      return cells.length > 0 && cells.every((cell) => touched.has(cell));
    };
    const reads = this.touches.filter(({ writes }) => !writes).flatMap((touch) => this.columns(touch, depth));
    const chosen = new Map(
      [...reads.filter(recurs), ...reads.filter(trails)].map((read) => [accessKey(read.access), read]),
    );
    return [...chosen.values()].slice(0, this.memory.frame.kernel.target.vectorRegisters / 2);
  }

  /** Loads the blocks of the reads, the foremost first, unless most of their cells will be in registers anyway. */
  private loadBlocks(depth: number, carried: readonly Touch[]): void {
    const { memory } = this;
    const known = new Set(carried.flatMap(cellsOf));
    const firstWrite = new Map<string, number>();
    for (const ahead of upTo(depth).reverse()) {
      for (const touch of this.touches)
        if (touch.writes) for (const cell of cellsOf(this.shifted(touch, ahead))) firstWrite.set(cell, ahead);
    }
    const lead = ({ access }: Touch): number =>
      access.subscripts.reduce(
        (total, subscript) => total + Number(subscript.constant * subscript.coefficient(this.loop.variable)),
        0,
      );
    for (const read of this.touches
      .filter(({ writes, direction }) => !writes && direction)
      .sort((a, b) => lead(b) - lead(a))) {
      const columns = this.columns(read, depth);
      const missing = columns.flatMap((column, ahead) =>
        cellsOf(column).filter((cell) => !known.has(cell) && (firstWrite.get(cell) ?? depth) >= ahead),
      );
      if (2 * missing.length <= depth * read.lanes) continue;
      const ordered = read.direction === 1 ? columns : columns.toReversed();
      const rows = upTo(read.lanes).map((index) =>
        memory.transfers.loadRow(accessInLane(ordered[0].access, index), vectorType(read.type, depth)),
      );
      for (const [index, value] of columnsOf(memory.frame.writer, rows, depth).entries())
        memory.assume(ordered[index].access, read.lanes, value);
      for (const cell of columns.flatMap(cellsOf)) known.add(cell);
    }
  }

  private storeBlocks(depth: number): void {
    const { memory } = this;
    const { writer } = memory.frame;
    for (const write of this.touches.filter(({ writes, direction }) => writes && direction)) {
      const columns = this.columns(write, depth).map(({ access }) => access);
      if (write.direction === -1) columns.reverse();
      const values = memory.withdrawStores(columns, write.lanes)?.map((value) => writer.splat(value, write.lanes));
      for (const [index, row] of values ? rowsOf(writer, values, write.lanes).entries() : []) {
        memory.transfers.storeRow(accessInLane(columns[0], index), row);
      }
    }
  }
}

function cellsOf({ access, lanes }: Touch): string[] {
  return new Cells(access, lanes).keys();
}
