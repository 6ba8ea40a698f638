/** Which iterations of a threaded loop each member of the team runs. */

import { i64, type Value } from "@hedron/ir";
import { nodesOf } from "@hedron/scop";
import { descendants, type Loop, type Threads } from "../ast/nodes.ts";
import { isInexactCall, isRelaxed } from "../repeatability.ts";
import { atomically } from "./atomics.ts";
import type { Frame } from "./frame.ts";
import { Context } from "./team-context.ts";
import { int64 } from "./writer.ts";

type Range = (from: Value, to: Value) => void;

/**
 * Whether an iteration's bits may depend on its place in a range. Under fast-math flags LLVM need not round the vector
 * part of an innermost loop as it does the scalar rest: on x86 only the first divides by an estimated reciprocal.
 * Under `-fveclib` only the first calls the vector library, whose `sin` has other bits.
 */
export function mayRoundByPlace({ body }: Loop): boolean {
  const inside = descendants(body);
  if (inside.some(({ kind }) => kind === "loop")) return false;
  const roots = inside.flatMap((node) =>
    node.kind === "run" ? [node.assignment.predicate, node.assignment.value] : [],
  );
  return nodesOf(...roots).some((node) => isRelaxed(node) || isInexactCall(node));
}

/** A multiple of the iterations that one round of LLVM's vector loops takes. */
const blockLength = 256;

/** As `divide`, but the ranges are the same blocks for any number of members. */
export function divideInBlocks(member: Frame, balance: Threads["balance"], count: Value, run: Range): void {
  const { writer } = member;
  const [length, one] = [blockLength, 1].map(int64);
  const lastIndex = writer.binary("sub", count, one);
  const blocks = writer.binary("add", writer.binary("udiv", lastIndex, length), one);
  divide(member, balance, blocks, (firstBlock, lastBlock) =>
    writer.loop(firstBlock, lastBlock, (block) => {
      const from = writer.binary("mul", block, length);
      run(from, writer.intrinsic("llvm.umin", [writer.binary("add", from, int64(blockLength - 1)), lastIndex]));
    }),
  );
}

/** Calls `run` with the first and last index of each of this member's ranges of the iterations 0 … count - 1. */
export function divide(member: Frame, balance: Threads["balance"], count: Value, run: Range): void {
  const { writer } = member;
  const [, id, members] = writer.ir.fn.parameters;
  const less = (value: Value): Value => writer.binary("sub", value, int64(1));
  const { chunkSize } = member.kernel.threading;
  if (balance === "static" && chunkSize === undefined) {
    const [start, end] = partOf(member, count, members, id);
    run(start, less(end));
    return;
  }
  if (balance === "stealing" && chunkSize === undefined) {
    steal(member, count, run);
    return;
  }
  const fine =
    chunkSize === undefined ? fineChunk(member, count) : writer.intrinsic("llvm.umin", [int64(chunkSize), count]);
  const chunk = writer.select(writer.compare("eq", members, int64(1)), count, fine);
  const nextChunk =
    balance === "static"
      ? inTurns(member, chunk)
      : (): Value => atomically(writer.ir, "add", Context.counter(member, int64(0)), chunk);
  writer.repeat(() => {
    const from = nextChunk();
    const end = writer.intrinsic("llvm.umin", [writer.binary("add", from, chunk), count]);
    writer.when(writer.compare("ult", from, count), () => run(from, less(end)));
    return writer.compare("ult", end, count);
  });
}

/** The start and end of one of that many equal parts. */
function partOf({ writer }: Frame, count: Value, parts: Value, index: Value): Value[] {
  const [each, extra] = [writer.binary("udiv", count, parts), writer.binary("urem", count, parts)];
  return [index, writer.binary("add", index, int64(1))].map((at) =>
    writer.binary("add", writer.binary("mul", at, each), writer.intrinsic("llvm.umin", [at, extra])),
  );
}

/**
 * A member first works through its own part, which keeps each with its data from one loop to the next. Then it takes
 * what is left of the others' parts, so that nobody waits for work that a late member has not begun. The owner takes a
 * third of what it last saw left, so chunks are few and yet all members end together, also on cores of unequal speed.
 */
function steal(member: Frame, count: Value, run: Range): void {
  const { writer } = member;
  const { ir } = writer;
  const [, id, members] = ir.fn.parameters;
  const one = int64(1);
  const parts = writer.intrinsic("llvm.umin", [members, int64(Context.mostCounters)]);
  const least = writer.select(writer.compare("eq", members, one), count, fineChunk(member, count));
  const left = ir.alloca(i64);
  ir.store(writer.binary("udiv", count, members), left);
  writer.loop(int64(0), writer.binary("sub", parts, one), (turn) => {
    const part = writer.binary("urem", writer.binary("add", id, turn), parts);
    const [start, end] = partOf(member, count, parts, part);
    writer.repeat(() => {
      const chunk = writer.intrinsic("llvm.umax", [writer.binary("udiv", ir.load(i64, left), int64(3)), least]);
      const from = writer.binary("add", start, atomically(ir, "add", Context.counter(member, part), chunk));
      const to = writer.intrinsic("llvm.umin", [writer.binary("add", from, chunk), end]);
      ir.store(writer.intrinsic("llvm.umin", [ir.load(i64, left), writer.binary("sub", end, to)]), left);
      writer.when(writer.compare("ult", from, end), () => run(from, writer.binary("sub", to, one)));
      return writer.compare("ult", to, end);
    });
  });
}

/** About 32 chunks for each member: enough to even out a triangle, and few enough that taking one costs nothing. */
function fineChunk({ writer }: Frame, count: Value): Value {
  const [, , members] = writer.ir.fn.parameters;
  return writer.intrinsic("llvm.umax", [
    writer.binary("udiv", count, writer.binary("mul", members, int64(32))),
    int64(1),
  ]);
}

/** Member m takes the chunks m, m + members, m + 2·members and so on. Gives the emitter of the next one's start. */
function inTurns({ writer }: Frame, chunk: Value): () => Value {
  const { ir } = writer;
  const [, id, members] = ir.fn.parameters;
  const turn = ir.alloca(i64);
  ir.store(id, turn);
  return () => {
    const index = ir.load(i64, turn);
    ir.store(writer.binary("add", index, members), turn);
    return writer.binary("mul", index, chunk);
  };
}
