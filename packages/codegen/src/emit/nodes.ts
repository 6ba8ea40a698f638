/** The AST as IR. */
import {
  arrayType,
  type DataLayout,
  i8,
  integerConstant,
  loopProperty,
  type Metadata,
  metadataTuple,
  stringAttribute,
  type Value,
  voidType,
} from "@hedron/ir";
import {
  type Allocate,
  type AstNode,
  accessesOf,
  type Branch,
  descendants,
  type Hold,
  type Loop,
  readsIn,
} from "../ast/nodes.ts";
import { Decline } from "../decline.ts";
import { mayRaise } from "../exceptions.ts";
import { scalarEvaluator } from "./expressions.ts";
import type { Frame } from "./frame.ts";
import type { Integer } from "./integers.ts";
import { everyLane } from "./masks.ts";
import { Memory } from "./memory.ts";
import { concealed } from "./opaque.ts";
import { withRepeatedRows } from "./repeated-rows.ts";
import { asLoopOverPoints } from "./scattered-edges.ts";
import { type Accumulators, emitHold, emitRun, fitsAccumulators } from "./statements.ts";
import { Stream } from "./streams.ts";
import { emitSweep, type Iteration, isSweep } from "./sweeps.ts";
import { emitThreaded } from "./threads.ts";
import { int64, no, notInterleaved, notUnrolled, notVectorized, truthOf, yes } from "./writer.ts";

/** Loops count in `i64`, and stay far enough from its limits that a step or a difference cannot overflow. */
const counterLimit = 1n << 62n;

export function emitNodes(frame: Frame, nodes: readonly AstNode[]): void {
  beginBody(frame, nodes).emit(nodes);
}

function beginBody(frame: Frame, nodes: readonly AstNode[]): NodeEmitter {
  const { scopes, module } = frame.kernel;
  const { ir } = frame.writer;
  scopes.declare(ir);
  // Without this, x86 splits vectors that are wider than those that the processor prefers.
  const width = widestVector(nodes, module.dataLayout);
  if (width > 0) ir.fn.attributes = ir.fn.attributes.with(stringAttribute("min-legal-vector-width", `${width}`));
  return new NodeEmitter(frame);
}

/** In bits; 0 if no tile has lanes. */
function widestVector(nodes: readonly AstNode[], layout: DataLayout): number {
  const widthsIn = (node: AstNode, lanes: number): number[] =>
    node.kind === "run" && lanes > 1
      ? [node.assignment.value, ...readsIn(node.assignment)].map(({ type }) => lanes * layout.bitsOf(type))
      : [];
  const widths = descendants(nodes).flatMap((node) =>
    node.kind === "loop"
      ? node.body.flatMap((each) => widthsIn(each, node.streamLanes ?? 1))
      : widthsIn(node, node.kind === "run" ? node.tile.lanes : 1),
  );
  return Math.max(0, ...widths);
}

class NodeEmitter {
  private readonly memory: Memory;

  constructor(private readonly frame: Frame) {
    this.memory = new Memory(frame, true);
  }

  emit(nodes: readonly AstNode[], held?: Accumulators): void {
    for (const node of nodes) this.emitNode(node, held);
  }

  private emitNode(node: AstNode, held?: Accumulators): void {
    switch (node.kind) {
      case "run": {
        const points = held ? undefined : asLoopOverPoints(this.memory, node);
        if (points) this.emitLoop(points);
        else emitRun(this.memory, node, held);
        break;
      }
      case "hold":
        this.frame.writer.when(this.isEntered(node.body[0]), () => this.emitHolding(node));
        break;
      case "branch":
        this.emitBranch(node, held);
        break;
      case "allocate":
        this.allocate(node);
        this.emit(node.body, held);
        break;
      case "loop":
        this.emitLoop(node, held);
        break;
      case "launch":
      case "barrier":
        throw new Decline("the tree is one for a device");
    }
  }

  private emitHolding(hold: Hold): void {
    const inRegisters = (form: Hold): void => emitHold(this.memory, form, (held) => this.emit(form.body, held));
    if (fitsAccumulators(hold)) withRepeatedRows(this.frame, hold, inRegisters);
    else this.emit(hold.body);
  }

  /** Where LLVM may compute an arm whether or not it is taken, its floating-point operations get the condition too. */
  private emitBranch({ conditions, body, otherwise }: Branch, held?: Accumulators): void {
    const { frame } = this;
    const { writer, branches } = frame;
    const condition = frame.integers.allHold(conditions);
    const isExposed = (nodes: readonly AstNode[]): boolean =>
      truthOf(condition) === undefined && maySpeculate(nodes, held);
    const arm = (nodes: readonly AstNode[], isTaken: boolean) => (): void => {
      if (isExposed(nodes)) frame.branches = [...branches, isTaken ? condition : writer.not(condition)];
      this.emit(nodes, held);
      frame.branches = branches;
    };
    const test = isExposed(body) || isExposed(otherwise) ? concealed(writer, condition) : condition;
    writer.when(test, arm(body, true), otherwise.length > 0 ? arm(otherwise, false) : undefined);
  }

  private emitLoop(loop: Loop, held?: Accumulators): void {
    const { frame } = this;
    const [lower, upper] = [loop.lower, loop.upper].map((bound) => frame.integers.formula(bound));
    if ([lower, upper].some(({ low, high }) => low < -counterLimit || high > counterLimit)) {
      throw new Decline("the bounds of a new loop might not fit in 64 bits");
    }
    if (lower.low > upper.high) return;
    const counter = (value: Value): Integer => ({ value, low: lower.low, high: upper.high });
    const end = this.endOf(loop, lower.value, upper.value);
    if (loop.threads && frame.values.has("team") && held === undefined) {
      emitThreaded(frame, loop, loop.threads, [lower.value, end], (worker, first, last) => {
        beginBody(worker, loop.body).emitIterations(loop, first, last, counter);
      });
      this.memory.forget();
    } else {
      this.emitIterations(loop, lower.value, end, counter, held);
    }
  }

  /** False for a loop that data leave empty. */
  private isEntered(node: AstNode | undefined): Value {
    if (node?.kind !== "loop" || node.limit === undefined) return yes;
    const [first, last] = [node.lower, node.upper].map((bound) => this.frame.integers.formula(bound).value);
    return this.frame.writer.compare("sle", first, this.endOf(node, first, last));
  }

  /** The last value of the variable. */
  private endOf({ limit }: Loop, first: Value, last: Value): Value {
    if (limit === undefined) return last;
    const { writer, integers } = this.frame;
    const evaluator = scalarEvaluator(this.memory);
    const byData = (): Value => {
      const trips = writer.intrinsic("llvm.smax", [evaluator.evaluate(limit.trips, everyLane), int64(0)]);
      const end = writer.binary("sub", trips, integers.wrapped(integers.affine(limit.shift.plus(1))));
      return writer.intrinsic("llvm.smin", [last, end]);
    };
    return writer.choose(integers.within(limit.when), byData, () => writer.binary("sub", first, int64(1)));
  }

  private emitIterations(
    loop: Loop,
    first: Value,
    last: Value,
    counter: (value: Value) => Integer,
    held?: Accumulators,
  ): void {
    const { frame, memory } = this;
    const stream = held ? undefined : Stream.of(memory, loop);
    if (stream) {
      const plain = { ...loop, streamLanes: undefined, isShort: true };
      stream.emit(counter(first), counter(last), () => this.emitIterations(plain, first, last, counter));
      return;
    }
    const inside = descendants(loop.body);
    // A buffer in the body carries nothing from one iteration to the next, but they do share its memory.
    const isPlain = inside.every(
      (node) => node.kind !== "loop" && (node.kind !== "allocate" || node.buffer.extents.length === 0),
    );
    const group = loop.independent && isPlain ? metadataTuple([], true) : undefined;
    const parallel = group ? [loopProperty("llvm.loop.parallel_accesses", group)] : [];
    const properties = [...parallel, ...restraints(loop)];
    const at: Iteration["at"] = (value, action) => {
      frame.integers.variables.set(loop.variable, counter(value));
      memory.forget();
      action();
      memory.forget();
      frame.integers.variables.delete(loop.variable);
    };
    const repeat: Iteration["loop"] = (from, to, step, body) => {
      const outerGroup = frame.accessGroup;
      frame.accessGroup = group;
      frame.writer.loop(from, to, (value) => at(value, body), { name: loop.variable, step, properties });
      frame.accessGroup = outerGroup;
    };
    const { buffers, rest } = withoutRegisterBuffers(loop.body);
    if (isSweep(loop, rest)) {
      for (const buffer of buffers) this.allocate(buffer);
      const locals = new Set(buffers.map(({ buffer }) => buffer.name));
      emitSweep(memory, { variable: loop.variable, runs: rest, locals, held }, [first, last], { at, loop: repeat });
    } else repeat(first, last, loop.step, () => this.emit(loop.body, held));
  }

  /** Buffers in scratch memory have their addresses from the guard. */
  private allocate({ buffer: { name, extents }, body }: Allocate): void {
    const { values, writer, kernel } = this.frame;
    const bytes = kernel.onStack.get(name);
    if (bytes === undefined) return;
    const address =
      values.get(`buffer ${name}`) ??
      writer.ir.alloca(arrayType(i8, bytes), { alignment: bytes >= 64 ? 64 : 16, name });
    values.set(`buffer ${name}`, address);
    if (extents.length === 0 || !fitsRegisters(name, body)) return;
    // Partial tiles blend their lanes into the old content, which would otherwise be live from tile to tile.
    writer.ir.callNamed("llvm.memset.inline.p0.i64", voidType, [address, integerConstant(i8, 0), int64(bytes), no]);
    this.memory.forget();
  }
}

/** Whether LLVM might raise a flag by running the nodes for nothing. It does not run a loop or a store of lanes so. */
function maySpeculate(nodes: readonly AstNode[], held: Accumulators | undefined): boolean {
  const inside = descendants(nodes);
  const runs = inside.filter((node) => node.kind === "run");
  if (inside.some(({ kind }) => kind === "loop") || (!held && runs.some(({ tile }) => tile.lanes > 1))) return false;
  return runs.some(({ assignment }) => mayRaise(assignment.predicate, assignment.value));
}

/** Register tiles are unrolled already, and those with lanes or masks are not for LLVM's vectorizer. */
function restraints({ body, isShort, staysScalar, singleVectors }: Loop): Metadata[] {
  if (isShort) return [notUnrolled(), notVectorized()];
  const runs = descendants(body).filter((node) => node.kind === "run");
  if (runs.every(({ tile }) => tile.dimensions.length === 0))
    return staysScalar ? [notVectorized()] : singleVectors ? [notInterleaved(), notUnrolled()] : [];
  const isFinal = runs.some(({ tile, mask }) => tile.lanes > 1 || mask.length > 0);
  return isFinal ? [notUnrolled(), notVectorized()] : [notUnrolled()];
}

/** The buffers that a body begins with and that will live in registers, and what they enclose. */
function withoutRegisterBuffers(body: readonly AstNode[]): { buffers: Allocate[]; rest: readonly AstNode[] } {
  const [only] = body;
  if (body.length !== 1 || only.kind !== "allocate" || !fitsRegisters(only.buffer.name, only.body))
    return { buffers: [], rest: body };
  const { buffers, rest } = withoutRegisterBuffers(only.body);
  return { buffers: [only, ...buffers], rest };
}

/** Every index into the buffer is a constant, once the tile is unrolled. */
function fitsRegisters(buffer: string, body: readonly AstNode[]): boolean {
  return descendants(body).every((node) => {
    if (node.kind !== "run") return true;
    const variables = accessesOf(node.assignment).flatMap(({ array, subscripts }) =>
      array === buffer ? subscripts.flatMap((index) => index.variables()) : [],
    );
    return variables.every((name) => node.tile.dimensions.some(({ variable }) => variable === name));
  });
}
