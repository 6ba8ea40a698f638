/** One statement for the points of a tile, and the registers that hold its cells. */
import { integerType, sameType, type Type, type Value, vectorType, withShapeOf, zeroOf } from "@hedron/ir";
import { type Access, accessKey, nodesOf, type Read } from "@hedron/scop";
import { type AffineMap, mapAccess } from "../ast/coordinates.ts";
import { type Assignment, type Hold, type Run, readsIn } from "../ast/nodes.ts";
import { Decline } from "../decline.ts";
import { eagerNodes } from "../evaluation.ts";
import { Cells } from "./cells.ts";
import { Evaluator } from "./expressions.ts";
import { IdleLanes } from "./idle-lanes.ts";
import { accessInLane, lane, variesByLane, vectorsOf } from "./lanes.ts";
import {
  ensures,
  everyLane,
  isFull,
  type Mask,
  type MaskUnion,
  maskAt,
  maskValue,
  restricted,
  uniformPart,
  united,
} from "./masks.ts";
import type { Memory } from "./memory.ts";
import { prefetch, prefetchNextTile } from "./prefetches.ts";
import { type Cell, yes } from "./writer.ts";
import { silencedSum } from "./x86.ts";

interface Accumulator {
  readonly register: Cell;
  /** The lanes that go back to memory. What the others hold does not matter. */
  readonly written: MaskUnion;
}

/** By the key of the access. */
export type Accumulators = ReadonlyMap<string, Accumulator>;

interface Vector {
  readonly at: AffineMap;
  readonly mask: Mask;
}

function activeVectors({ tile, mask: conditions }: Run | Hold, shift?: AffineMap): Vector[] {
  return vectorsOf(tile).flatMap((points) => {
    const at: AffineMap = shift ? (value) => points(shift(value)) : points;
    const mask = maskAt(conditions, at, tile.lanes);
    return mask ? [{ at, mask }] : [];
  });
}

/** For each distinct vector of cells that the accesses name, the lanes in which some point uses it. */
function usesOf(
  accesses: readonly Access[],
  vectors: readonly Vector[],
): Map<string, { access: Access; lanes: MaskUnion }> {
  const uses = new Map<string, { access: Access; lanes: MaskUnion }>();
  for (const { at, mask } of vectors) {
    for (const access of accesses.map((general) => mapAccess(general, at))) {
      uses.set(accessKey(access), { access, lanes: united(uses.get(accessKey(access))?.lanes ?? [], mask) });
    }
  }
  return uses;
}

function isOwnCell({ access }: Read, { write }: Assignment): boolean {
  return accessKey(access) === accessKey(write);
}

/** False if two vectors might share a cell. The body must then work on memory. */
export function fitsAccumulators(hold: Hold): boolean {
  const { assignment, tile } = hold;
  const accesses = [...usesOf([assignment.write], activeVectors(hold)).values()].map(({ access }) => access);
  const vectors = accesses.map((access) => new Cells(access, tile.lanes));
  const collide = vectors.some((a, index) => vectors.slice(0, index).some((b) => a.mayMeet(b)));
  const punned = readsIn(assignment).some(
    (read) => isOwnCell(read, assignment) && !sameType(read.type, assignment.value.type),
  );
  const lanesShare = tile.lanes > 1 && !accesses.every(variesByLane);
  return !(collide || punned || lanesShare);
}

/**
 * Loads the cells, emits the body, and stores them. Under a predicate only the lanes whose bits changed are
 * stored, so that no store is invented.
 */
export function emitHold(memory: Memory, hold: Hold, body: (held: Accumulators) => void): void {
  const { assignment, tile, inBounds } = hold;
  const { writer } = memory.frame;
  const { type } = assignment.value;
  const cells = [...usesOf([assignment.write], activeVectors(hold))];
  const accesses = cells.map(([, { access }]) => access);
  requireScalars(hold);
  const safe = inBounds.has(accessKey(assignment.write));
  // A masked access to an unmapped page takes hundreds of cycles, even with no lane active: idle rows are skipped.
  const isInUse = (lanes: MaskUnion): Value =>
    safe || tile.lanes === 1 ? yes : maskValue(memory.frame, lanes.map(uniformPart), tile.lanes);
  const rows = new Map<Value, number[]>();
  for (const [index, [, { lanes }]] of cells.entries()) {
    const inUse = isInUse(lanes);
    rows.set(inUse, [...(rows.get(inUse) ?? []), index]);
  }
  const forEachInUse = (action: (index: number, access: Access, lanes: MaskUnion) => void): void => {
    for (const [inUse, row] of rows) {
      writer.when(inUse, () => {
        for (const index of row) action(index, accesses[index], cells[index][1].lanes);
      });
    }
  };
  const idle = new IdleLanes(memory.frame, tile.lanes);
  const registers = cells.map(() => writer.cell(zeroOf(tile.lanes > 1 ? vectorType(type, tile.lanes) : type), "held"));
  forEachInUse((index, access, lanes) => {
    const needed = lanes.length === 1 ? lanes[0] : everyLane;
    const loaded = memory.read(access, type, tile.lanes, needed, safe ? [everyLane] : lanes);
    const vector = writer.splat(loaded, tile.lanes);
    registers[index].set(type.kind === "float" ? idle.withNaNs(vector, lanes) : vector);
  });
  const initial = assignment.predicate && registers.map((register) => register.get());
  const isWhole = hold.mask.length === 0 && !tile.dimensions[0]?.repeats;
  if (isWhole && tile.lowering?.prefetchesSums) prefetchNextTile(memory, accesses, type);
  body(new Map(cells.map(([key, { lanes }], index) => [key, { register: registers[index], written: lanes }])));
  forEachInUse((index, access, lanes) => {
    const value = registers[index].get();
    const changed = initial && writer.compare("ne", bitsOf(memory, value), bitsOf(memory, initial[index]));
    const stored = changed ? lanes.map((mask) => restricted(writer, mask, changed)) : lanes;
    store(memory, access, value, tile.lanes, stored, safe);
  });
}

function bitsOf({ frame }: Memory, value: Value): Value {
  const element: Type = value.type.kind === "vector" ? value.type.element : value.type;
  return element.kind === "float"
    ? frame.writer.cast("bitcast", value, withShapeOf(value.type, integerType(element.bits)))
    : value;
}

/** A masked store would keep a buffer in memory that is otherwise fit for registers, so there the lanes are blended. */
function store(memory: Memory, access: Access, value: Value, lanes: number, union: MaskUnion, inBounds: boolean): void {
  const { frame } = memory;
  const isFixed = inBounds && accessInLane(access, 0).subscripts.every(({ isConstant }) => isConstant);
  if (!isFixed || union.some(isFull) || !variesByLane(access) || !frame.ownsBuffer(access.array)) {
    memory.write(access, value, lanes, union);
    return;
  }
  const fresh = frame.writer.splat(value, lanes);
  const old = memory.read(access, fresh.type.kind === "vector" ? fresh.type.element : fresh.type, lanes, everyLane);
  memory.write(
    access,
    frame.writer.select(maskValue(frame, union, lanes), fresh, frame.writer.splat(old, lanes)),
    lanes,
    [everyLane],
  );
}

function requireScalars({ assignment, tile }: Run | Hold): void {
  const nodes = tile.lanes > 1 ? nodesOf(assignment.predicate, assignment.value) : [];
  const unfit = nodes.find(({ type }) => !["integer", "float", "pointer"].includes(type.kind));
  if (unfit) throw new Decline(`values of type ${unfit.type.text} cannot be the lanes of a vector`);
}

/**
 * The vectors run in lexicographic order, and each operand is loaded at its first use. In a product's tile only
 * one row's broadcast is then live at a time, beside the accumulators and one row of vectors.
 *
 * A vector that is inactive as a whole is skipped by a branch, except where the code should stay one block: around
 * accumulators, and in a copy that fills its padding. There a shared operand is loaded once, for all its users.
 *
 * `shift` moves a statement without a mask to a later iteration of its loop.
 */
export function emitRun(memory: Memory, run: Run, held?: Accumulators, shift?: AffineMap): void {
  requireScalars(run);
  const { frame } = memory;
  const { assignment, inBounds } = run;
  const { lanes } = run.tile;
  const pads = run.pads && inBounds.has(accessKey(assignment.write));
  const isOneBlock = held !== undefined || pads;
  const vectors = activeVectors(run, shift);
  const wanted = frame.branches.length > 0 ? frame.branches : undefined;
  const eager = eagerNodes(assignment.predicate ?? assignment.value);
  const sure = readsIn(assignment)
    .filter((read) => eager.has(read))
    .map(({ access }) => access);
  const uses = isOneBlock && run.mask.length > 0 ? usesOf(sure, vectors) : undefined;
  const fused = silencedSum(frame.kernel.target, assignment);
  frame.writer.ir.origin = assignment.origin;
  if (run.tile.dimensions.length > 0) {
    for (const { access } of usesOf(assignment.prefetches ?? [], vectors).values()) prefetch(frame, access, "read");
  }
  for (const { at, mask: whole } of vectors) {
    const accumulator = held?.get(accessKey(mapAccess(assignment.write, at)));
    // Another read may name the cell of a point that is idle, whose register was never loaded.
    const isHeld = (node: Read): boolean => accumulator !== undefined && isOwnCell(node, assignment);
    const read = (node: Read, mask: Mask): Value => {
      if (accumulator && isHeld(node)) return accumulator.register.get();
      const access = mapAccess(node.access, at);
      if (inBounds.has(accessKey(node.access))) return memory.read(access, node.type, lanes, mask, [everyLane]);
      return memory.read(access, node.type, lanes, mask, united(uses?.get(accessKey(access))?.lanes ?? [], mask));
    };
    const usedIn = (node: Read, mask: Mask): MaskUnion =>
      isHeld(node) ? [everyLane] : united(uses?.get(accessKey(mapAccess(node.access, at)))?.lanes ?? [], mask);
    const write = (result: Value, mask: Mask): void => {
      const value = lanes === 1 && vectors.length > 1 ? keptScalar(memory, result) : result;
      const access = mapAccess(assignment.write, at);
      if (accumulator) accumulate(memory, accumulator, value, lanes, mask);
      else store(memory, access, value, lanes, [pads ? everyLane : mask], inBounds.has(accessKey(assignment.write)));
    };
    const [written, ...more] = accumulator?.written ?? [];
    // An idle row is not loaded, so only the conditions on lanes have made NaNs.
    const sum =
      fused && written && more.length === 0
        ? { ...fused, nanUnless: written.nonNegative.filter((value) => value.mentions(lane)) }
        : undefined;
    const points = { lanes, at, read, sum, usesOf: usedIn, testsForRuns: run.tile.lowering?.testsForRuns };
    const uniform = isOneBlock ? [] : uniformPart(whole).nonNegative;
    const mask = { nonNegative: whole.nonNegative.filter((value) => !uniform.includes(value)), wanted };
    frame.writer.when(maskValue(frame, [{ nonNegative: uniform }], lanes), () =>
      assign(memory, new Evaluator(memory, points), assignment, mask, write),
    );
  }
  frame.writer.ir.origin = undefined;
}

/**
 * Interleaved chains are scalar on purpose. LLVM's SLP vectorizer would bundle them and gather their operands,
 * which lengthens every chain; it stops at a fence, and a fence costs no instruction.
 */
function keptScalar({ frame }: Memory, value: Value): Value {
  const isPlainFloat = value.type.kind === "float" && (value.type.bits === 32 || value.type.bits === 64);
  return isPlainFloat ? frame.writer.ir.intrinsic("llvm.arithmetic.fence", [value]) : value;
}

function assign(
  { frame: { writer } }: Memory,
  evaluator: Evaluator,
  { predicate, value }: Assignment,
  mask: Mask,
  write: (value: Value, mask: Mask) => void,
): void {
  const finish = (lanes: Mask): void => write(evaluator.evaluate(value, lanes), lanes);
  const condition = predicate && evaluator.evaluate(predicate, mask);
  if (condition === undefined) finish(mask);
  else if (condition.type.kind === "vector") finish(restricted(writer, mask, condition));
  else evaluator.when(condition, value, mask, finish);
}

/** Lanes that will not be stored may take any value, so a mask that is the same throughout the loop costs nothing. */
function accumulate(
  { frame }: Memory,
  { register, written }: Accumulator,
  value: Value,
  lanes: number,
  mask: Mask,
): void {
  const nonNegative = mask.nonNegative.filter((condition) => !written.every((stored) => ensures(stored, condition)));
  const fresh = frame.writer.splat(value, lanes);
  const keeps = { ...mask, nonNegative };
  register.set(isFull(keeps) ? fresh : frame.writer.select(maskValue(frame, [keeps], lanes), fresh, register.get()));
}
