/** The body of a kernel, as one thread runs it. */
import { i1, i8, loopProperty, type Type, type Value, zeroOf } from "@hedron/ir";
import { atLeast } from "@hedron/polyhedra";
import { type Access, accessKey, type IndirectRead } from "@hedron/scop";
import { type AstNode, type Branch, descendants, type Hold, type Loop, type Run } from "../ast/nodes.ts";
import type { Frame } from "../emit/frame.ts";
import { constant } from "../emit/integers.ts";
import { upTo } from "../emit/lanes.ts";
import { type Cell, int64, yes } from "../emit/writer.ts";
import type { BackEnd, Coordinate } from "./back-ends.ts";
import { rangeOf, type Walker, walk } from "./control.ts";
import { ThreadValues } from "./values.ts";

export interface Addresses {
  ofCell(access: Access, type: Type): Value;
  inTable(read: IndirectRead, bytes: Value): Value;
  giveUp(): void;
}

/** The registers of the statement whose cells a loop holds, one for each of the thread's points. */
interface Held {
  readonly statement: string;
  readonly registers: readonly Cell[];
}

/** Up to this many steps may all be unrolled. */
const shortLoop = 16n;

export class Thread implements Walker {
  private held: Held | undefined;

  constructor(
    private readonly frame: Frame,
    private readonly backEnd: BackEnd,
    private readonly addresses: Addresses,
  ) {}

  /**
   * The nodes, for where `isOn` holds. No barrier comes under a condition, even one that all threads agree on, since
   * some OpenCL compilers get those wrong: its branches and loops are always entered, and switch their statements off.
   */
  emit(nodes: readonly AstNode[], isOn: Value = yes): void {
    const { frame, backEnd } = this;
    const { writer, integers } = frame;
    for (const node of nodes) {
      if (node.kind === "run" || !descendants([node]).some(({ kind }) => kind === "barrier"))
        writer.when(isOn, () => walk(frame, [node], this));
      else if (node.kind === "branch") {
        const holds = integers.allHold(node.conditions);
        this.emit(node.body, writer.all([isOn, holds]));
        this.emit(node.otherwise, writer.all([isOn, writer.not(holds)]));
      } else if (node.kind === "loop") {
        const { first, last, withValue } = rangeOf(frame, node);
        const { start, stride } = this.shareOf(node, first);
        const runs = (value: Value): Value => writer.all([isOn, writer.compare("sle", value, last)]);
        this.repeat(start, stride, runs, (value) => withValue(value, () => this.emit(node.body, runs(value))));
      } else if (node.kind === "hold") this.hold(node, isOn);
      else if (node.kind === "barrier") {
        backEnd.barrier(writer.ir);
        this.emit(node.body, isOn);
        backEnd.barrier(writer.ir);
      } else this.emit(node.body, isOn);
    }
  }

  iterate(loop: Loop, first: Value, last: Value, body: (value: Value) => void): void {
    const { writer } = this.frame;
    if (loop.grid === undefined) {
      const { unrolling } = this.backEnd;
      const isShort = first.kind === "integer" && last.kind === "integer" && last.value - first.value < shortLoop;
      const isUnrolled = unrolling && !isShort && !descendants(loop.body).some(({ kind }) => kind === "loop");
      const properties = isUnrolled ? [loopProperty("llvm.loop.unroll.count", unrolling)] : [];
      writer.loop(first, last, body, { name: loop.variable, step: loop.step, properties });
      return;
    }
    const { start, stride } = this.shareOf(loop, first);
    const runs = (value: Value): Value => writer.compare("sle", value, last);
    writer.when(runs(start), () => this.repeat(start, stride, runs, body));
  }

  emitOther(node: Exclude<AstNode, Loop | Branch>): void {
    if (node.kind === "run") this.forEachPoint(node, (point) => this.run(node, point));
    else if (node.kind === "hold") this.hold(node, yes);
    else this.emit(node.body);
  }

  /** A thread of a grid takes every nth iteration, so any size of grid is right. */
  private shareOf({ grid, step }: Loop, first: Value): { start: Value; stride: Value } {
    if (grid === undefined) return { start: first, stride: int64(step) };
    const { writer } = this.frame;
    const times = (value: Value, factor: bigint): Value => writer.binary("mul", value, int64(factor));
    const ofBlock = times(this.coordinate("block", grid.axis), BigInt(grid.threads));
    const place = grid.threads > 1 ? writer.binary("add", ofBlock, this.coordinate("thread", grid.axis)) : ofBlock;
    return {
      start: writer.binary("add", first, times(place, step)),
      stride: times(this.coordinate("blocks", grid.axis), BigInt(grid.threads) * step),
    };
  }

  /** At least once. */
  private repeat(start: Value, stride: Value, runs: (value: Value) => Value, body: (value: Value) => void): void {
    const { writer } = this.frame;
    const counter = writer.cell(start);
    writer.repeat(() => {
      const value = counter.get();
      body(value);
      const next = writer.binary("add", value, stride);
      counter.set(next);
      return runs(next);
    });
  }

  private coordinate(which: Coordinate, axis: number): Value {
    const { writer } = this.frame;
    return writer.pure(`${which} ${axis}`, [], () => this.backEnd.coordinate(writer.ir, which, axis));
  }

  /** Along each dimension the thread has the points t, t + threads, t + 2·threads, …, which are unrolled. */
  private forEachPoint({ tile, mask }: Run | Hold, action: (point: number) => void): void {
    const { writer, integers } = this.frame;
    let point = 0;
    const visit = (dimensions: Run["tile"]["dimensions"], inTile: readonly Value[]): void => {
      const [dimension, ...inner] = dimensions;
      if (dimension === undefined) {
        const isActive = writer.all([
          ...inTile,
          integers.allHold(mask.map(({ expression }) => atLeast(expression, 0))),
        ]);
        const own = point++;
        writer.when(isActive, () => action(own));
        return;
      }
      const { variable, size, spread = { axis: 0, threads: 1 } } = dimension;
      const { axis, threads } = spread;
      const first =
        threads > 1 ? { value: this.coordinate("thread", axis), low: 0n, high: BigInt(threads - 1) } : constant(0);
      for (const round of upTo(Math.ceil(size / threads))) {
        const value = integers.add(first, constant(round * threads));
        integers.variables.set(variable, value);
        visit(inner, [...inTile, integers.atMost(value, constant(size - 1))]);
        integers.variables.delete(variable);
      }
    };
    visit(tile.dimensions, []);
  }

  private hold(hold: Hold, isOn: Value): void {
    const { frame } = this;
    const { name, write, value } = hold.assignment;
    const count = hold.tile.dimensions.reduce(
      (all, { size, spread }) => all * Math.ceil(size / (spread?.threads ?? 1)),
      1,
    );
    const registers = upTo(count).map(() => frame.writer.cell(zeroOf(value.type), "held"));
    const forEachHeld = (action: (register: Cell) => void): void =>
      frame.writer.when(isOn, () => this.forEachPoint(hold, (point) => action(registers[point])));
    forEachHeld((register) => register.set(this.load(write, value.type)));
    this.held = { statement: name, registers };
    this.emit(hold.body, isOn);
    this.held = undefined;
    forEachHeld((register) => this.store(write, register.get()));
  }

  private run({ assignment: { name, write, predicate, value } }: Run, point: number): void {
    const { frame, addresses } = this;
    const { writer } = frame;
    const register = this.held?.statement === name ? this.held.registers[point] : undefined;
    const asType = (held: Value, type: Type): Value => (held.type === type ? held : writer.cast("bitcast", held, type));
    const values = new ThreadValues(frame, {
      read: ({ access, type }) =>
        register && accessKey(access) === accessKey(write) ? asType(register.get(), type) : this.load(access, type),
      lookUp: (read, bytes) => this.loadAt(addresses.inTable(read, bytes), read.type),
      giveUp: addresses.giveUp,
    });
    const assign = (): void => {
      const result = values.evaluate(value);
      if (register) register.set(result);
      else this.store(write, result);
    };
    if (predicate) writer.when(values.evaluate(predicate), assign);
    else assign();
  }

  private load(access: Access, type: Type): Value {
    return this.loadAt(this.addresses.ofCell(access, inMemory(type)), type);
  }

  private loadAt(address: Value, type: Type): Value {
    const { ir } = this.frame.writer;
    const loaded = ir.load(inMemory(type), address, { alignment: bytesOf(type) });
    return type === i1 ? ir.cast("trunc", loaded, i1) : loaded;
  }

  private store(access: Access, value: Value): void {
    const { ir } = this.frame.writer;
    const stored = value.type === i1 ? ir.cast("zext", value, i8) : value;
    ir.store(stored, this.addresses.ofCell(access, stored.type), { alignment: bytesOf(value.type) });
  }
}

/** SPIR-V has no truth values in memory. */
export function inMemory(type: Type): Type {
  return type === i1 ? i8 : type;
}

export function bytesOf(type: Type): number {
  return "bits" in type ? Math.ceil(type.bits / 8) : 8;
}
