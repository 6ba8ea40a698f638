/**
 * An independent innermost loop as vectors that start where its first store is aligned. A vector as wide as a cache line
 * otherwise straddles two at every access. The neighbours along a row, as a stencil reads them, are not loaded either:
 * each vector of the row is loaded once, stays in a register for three rounds, and is shifted against the next.
 */
import { i64, type Type, type Value } from "@hedron/ir";
import { Affine } from "@hedron/polyhedra";
import { type Access, accessKey } from "@hedron/scop";
import { type AffineMap, mapAccess } from "../ast/coordinates.ts";
import { type Loop, type PointCondition, type Run, readsIn, type Tile } from "../ast/nodes.ts";
import { eagerNodes } from "../evaluation.ts";
import { addressOf, plainRowLoader } from "./addresses.ts";
import type { Integer } from "./integers.ts";
import { accessInLane, laneSteps, upTo, vectorsOf } from "./lanes.ts";
import type { Memory } from "./memory.ts";
import { emitRun } from "./statements.ts";
import { type Cell, int64, yes } from "./writer.ts";

const [point, firstName, lastName] = ["#point", "#first", "#last"];

/** The reads of one row. Offsets are in cells from `centre`, which is aligned if the row lies like the written one. */
interface Row {
  readonly centre: Access;
  readonly type: Type;
  readonly offsets: readonly number[];
}

/** Runs `action` with the first lane at that iteration, knowing nothing of memory before or after. */
type At = (value: Value, action: () => void) => void;

export class Stream {
  private readonly tile: Tile;
  private readonly shift: AffineMap;

  /** Nothing unless the loop is marked as one, and its body is statements that write adjacent cells, in all rows of any tile. */
  static of(memory: Memory, loop: Loop): Stream | undefined {
    const runs = loop.body
      .filter((node) => node.kind === "run")
      .filter(({ tile, mask }) => tile.lanes === 1 && mask.length === 0);
    if (!loop.streamLanes || !loop.independent || loop.step !== 1n || runs.length < loop.body.length) return undefined;
    const stream = new Stream(memory, loop.variable, runs, loop.streamLanes);
    return runs.every(({ assignment }) => stream.isAdjacent(assignment.write, assignment.value.type))
      ? stream
      : undefined;
  }

  private constructor(
    private readonly memory: Memory,
    private readonly variable: string,
    private readonly runs: readonly Run[],
    private readonly lanes: number,
  ) {
    this.tile = { dimensions: [...runs[0].tile.dimensions, { variable: point, size: lanes }], lanes };
    const replacement = new Map([[variable, Affine.variable(variable).plus(Affine.variable(point))]]);
    this.shift = (value) => value.substitute(replacement);
  }

  /** `byPoint` emits the plain loop, for a range that is shorter than a vector. */
  emit(first: Integer, last: Integer, byPoint: () => void): void {
    const { writer, integers } = this.memory.frame;
    const lanes = BigInt(this.lanes);
    const range = { low: first.low - lanes, high: last.high + 2n * lanes };
    const at: At = (value, action) => {
      integers.variables.set(this.variable, { value, ...range });
      this.memory.forget();
      action();
      this.memory.forget();
      integers.variables.delete(this.variable);
    };
    if (this.mayRepeat()) {
      const lastStart = writer.binary("sub", last.value, int64(lanes - 1n));
      const inside = (edge: Value): Value =>
        writer.intrinsic("llvm.smin", [writer.intrinsic("llvm.smax", [edge, first.value]), lastStart]);
      const atEdge = (edge: Value): void => at(inside(edge), () => this.emitBody([]));
      const inVectors = (): void => this.emitVectors(first.value, last.value, at, atEdge);
      writer.when(writer.compare("sle", first.value, lastStart), inVectors, byPoint);
      return;
    }
    integers.variables.set(firstName, first).set(lastName, last);
    const atEdge = (edge: Value): void => at(edge, () => this.emitBody(this.withinLoop()));
    writer.when(writer.compare("sle", first.value, last.value), () =>
      this.emitVectors(first.value, last.value, at, atEdge),
    );
    for (const name of [firstName, lastName]) integers.variables.delete(name);
  }

  /** If no statement reads what the loop writes, a vector at its end may overlap the next, and needs no mask. */
  private mayRepeat(): boolean {
    const written = this.runs.map(({ assignment }) => assignment.write.array);
    return this.runs.every(({ assignment }) =>
      readsIn(assignment).every(({ access }) => !written.includes(access.array)),
    );
  }

  /** Aligned vectors run in a loop of their own. One more copy of the body serves both ends. */
  private emitVectors(first: Value, last: Value, at: At, atEdge: (start: Value) => void): void {
    const { writer } = this.memory.frame;
    const lanes = int64(this.lanes);
    const rows = this.rows();
    // The vector after the current one must lie among the cells that the loop reads.
    const leads = rows.map(({ offsets }) => Math.max(...offsets)).filter((lead) => lead > 0);
    const lastWhole = writer.binary("sub", last, int64(2 * this.lanes - 1 - Math.min(this.lanes, ...leads)));
    const place = writer.cell(first, "place");
    at(first, () => place.set(writer.binary("sub", first, this.misalignment())));
    writer.repeat(() => {
      const start = place.get();
      writer.when(writer.all([writer.compare("sge", start, first), writer.compare("sle", start, lastWhole)]), () => {
        this.emitWholeVectors(rows, start, lastWhole, at);
        const covered = writer.binary("and", writer.binary("sub", lastWhole, start), int64(-this.lanes));
        place.set(writer.binary("add", start, writer.binary("add", covered, lanes)));
      });
      const edge = place.get();
      writer.when(writer.compare("sle", edge, last), () => atEdge(edge));
      const next = writer.binary("add", edge, lanes);
      place.set(next);
      return writer.compare("sle", next, last);
    });
  }

  /** The cells by which the current iteration's first store lies behind the start of a vector. */
  private misalignment(): Value {
    const { frame } = this.memory;
    const { writer, kernel } = frame;
    const { write, value } = this.runs[0].assignment;
    const first = accessInLane(this.inLanes(write)[0], 0);
    const address = writer.cast("ptrtoint", addressOf(frame, first, plainRowLoader(frame)), i64);
    const cells = writer.binary("udiv", address, int64(kernel.module.dataLayout.sizeOf(value.type)));
    return writer.binary("and", cells, int64(this.lanes - 1));
  }

  private emitWholeVectors(rows: readonly Row[], first: Value, last: Value, at: At): void {
    const { memory, lanes } = this;
    const { writer } = memory.frame;
    const load = ({ centre, type }: Row, offset: number): Value =>
      memory.transfers.load(moved(centre, offset), type, yes, lanes);
    const from = (a: Value, b: Value, start: number): Value =>
      writer.shuffle(
        a,
        b,
        upTo(lanes).map((lane) => start + lane),
      );
    // AVX2 shifts within the halves of a register, so there the vector that lies half a length back is the one to keep.
    const lagOf = ({ type, offsets }: Row): number =>
      lanes * memory.frame.kernel.module.dataLayout.bitsOf(type) === 256 &&
      Math.max(...offsets) > 0 &&
      offsets.every((each) => Math.abs(each) <= lanes / 2)
        ? lanes / 2
        : lanes;
    let registers: Cell[][] = [];
    at(first, () => {
      registers = rows.map((row) => {
        const least = Math.min(...row.offsets);
        const [leading, centre] = [least, 0].map((offset) => load(row, offset));
        return [from(leading, leading, lanes - lagOf(row) - least), centre].map((value) =>
          writer.cell(value, "carried"),
        );
      });
    });
    const round = (): void => {
      for (const [index, row] of rows.entries()) {
        const [before, centre] = registers[index];
        const [looksAhead, lag] = [Math.max(...row.offsets) > 0, lagOf(row)];
        const [previous, current] = [before.get(), looksAhead ? centre.get() : load(row, 0)];
        const next = looksAhead ? load(row, lanes) : current;
        const behind = (offset: number): Value => {
          const pick = (lane: number): number =>
            lane + offset < 0 || (lag < lanes && lane >= lag && lane + offset < lag)
              ? lane + offset + lag
              : lanes + lane + offset;
          return writer.shuffle(previous, current, upTo(lanes).map(pick));
        };
        for (const offset of row.offsets) {
          const value = offset < 0 ? behind(offset) : offset > 0 ? from(current, next, offset) : current;
          memory.assume(moved(row.centre, offset), lanes, value);
        }
        before.set(lag === lanes ? current : from(current, next, lag));
        centre.set(next);
      }
      this.emitBody([]);
    };
    writer.loop(first, last, (value) => at(value, round), { name: this.variable, step: BigInt(lanes) });
  }

  private emitBody(mask: readonly PointCondition[]): void {
    for (const run of this.runs)
      emitRun(this.memory, { ...run, tile: this.tile, mask, inBounds: new Set() }, undefined, this.shift);
  }

  private withinLoop(): PointCondition[] {
    const [own, first, last] = [this.variable, firstName, lastName].map(Affine.variable);
    return [own.minus(first), last.minus(own)].map((expression) => ({ expression, shared: { terms: expression } }));
  }

  /** For each row of the tile. */
  private inLanes(access: Access): Access[] {
    return vectorsOf(this.tile).map((points) => mapAccess(access, (value) => points(this.shift(value))));
  }

  private isAdjacent(access: Access, type: Type): boolean {
    const steps = laneSteps(this.inLanes(access)[0]);
    return steps !== undefined && this.memory.transfers.elementsBetween(access.array, steps, type) === 1n;
  }

  /** The rows of arrays that the loop leaves alone, and of which each iteration reads several cells close together. */
  private rows(): Row[] {
    const assignments = this.runs.map(({ assignment }) => assignment);
    const reads = assignments.flatMap((assignment) => {
      const eager = eagerNodes(assignment.predicate ?? assignment.value);
      return readsIn(assignment).filter(
        (read) => eager.has(read) && !assignments.some(({ write }) => write.array === read.access.array),
      );
    });
    const byRow = new Map<string, { start: Access; type: Type; places: Set<number> }>();
    for (const { access, type } of reads) {
      const along = access.subscripts.at(-1);
      if (along?.coefficient(this.variable) !== 1n || !this.isAdjacent(access, type)) continue;
      for (const start of this.inLanes(access).map((cells) => moved(cells, -Number(along.constant)))) {
        const key = `${accessKey(start)} ${type.text}`;
        const places = (byRow.get(key)?.places ?? new Set<number>()).add(Number(along.constant));
        byRow.set(key, { start, type, places });
      }
    }
    const written = Number(assignments[0].write.subscripts.at(-1)?.constant ?? 0n);
    const rows = [...byRow.values()].flatMap(({ start, type, places }): Row[] => {
      const centre = Math.max(Math.min(...places), Math.min(written, Math.max(...places)));
      const offsets = [...places].map((place) => place - centre);
      const isClose = offsets.length > 1 && offsets.every((offset) => Math.abs(offset) < this.lanes);
      return isClose ? [{ centre: moved(start, centre), type, offsets }] : [];
    });
    return rows.slice(0, this.memory.frame.kernel.target.vectorRegisters / 3);
  }
}

function moved({ array, subscripts }: Access, cells: number): Access {
  return { array, subscripts: subscripts.map((value, d) => (d === subscripts.length - 1 ? value.plus(cells) : value)) };
}
