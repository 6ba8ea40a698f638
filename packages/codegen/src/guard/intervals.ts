/**
 * A test that intervals of addresses are apart, in time n·log(runs): a natural merge sort, then one sweep.
 * An interval is two `i64`: its start, and twice its length plus one if it is exclusive.
 */
import { functionType, i1, i64, ptr, type Value, vectorType } from "@hedron/ir";
import { Frame } from "../emit/frame.ts";
import { addOutlined } from "../emit/runtime.ts";
import { int64, no, type Writer, yes } from "../emit/writer.ts";
import type { Span } from "./extents.ts";

export const intervalBytes = 16;

function field(writer: Writer, list: Value, index: Value, offset: 0 | 8): Value {
  return writer.offset(writer.offset(list, writer.binary("mul", index, int64(intervalBytes))), int64(offset));
}

function startOf(writer: Writer, list: Value, index: Value): Value {
  return writer.ir.load(i64, field(writer, list, index, 0));
}

export function storeInterval(
  writer: Writer,
  list: Value,
  index: Value,
  { start, length }: Span,
  isExclusive: boolean,
): void {
  const tagged = writer.binary("add", writer.binary("mul", length, int64(2)), int64(isExclusive ? 1 : 0));
  writer.ir.store(start, field(writer, list, index, 0));
  writer.ir.store(tagged, field(writer, list, index, 8));
}

/** Whether no exclusive interval meets another interval. There is at least one, and `spare` has room for as many. */
export function intervalsAreApart({ kernel, writer: caller }: Frame, list: Value, spare: Value, count: Value): Value {
  const fn = addOutlined(kernel, "hedron.apart", functionType(i1, [ptr, ptr, i64]));
  const { writer } = new Frame(kernel, fn);
  const [first, second, total] = fn.parameters;
  writer.ir.ret(sweep(writer, sort(writer, first, second, total), total));
  return caller.ir.call(fn, [list, spare, count]);
}

/** Merges neighbouring runs back and forth between the two lists, and gives the one that ends up sorted. */
function sort(writer: Writer, list: Value, spare: Value, count: Value): Value {
  const [source, destination] = [writer.cell(list), writer.cell(spare)];
  writer.repeat(() => {
    const [from, to] = [source.get(), destination.get()];
    const position = writer.cell(int64(0));
    const lastStart = writer.cell(int64(0));
    writer.repeat(() => {
      const start = position.get();
      const middle = endOfRun(writer, from, start, count);
      const end = writer.choose(
        writer.compare("ult", middle, count),
        () => endOfRun(writer, from, middle, count),
        () => count,
      );
      merge(writer, from, to, [start, middle, end]);
      lastStart.set(start);
      position.set(end);
      return writer.compare("ult", end, count);
    });
    source.set(to);
    destination.set(from);
    return writer.compare("ne", lastStart.get(), int64(0));
  });
  return source.get();
}

function endOfRun(writer: Writer, list: Value, start: Value, count: Value): Value {
  const end = writer.cell(start);
  writer.repeat(() => {
    const last = end.get();
    const next = writer.binary("add", last, int64(1));
    end.set(next);
    const rises = (): Value => writer.compare("ule", startOf(writer, list, last), startOf(writer, list, next));
    return writer.choose(writer.compare("ult", next, count), rises, () => no);
  });
  return end.get();
}

function merge(writer: Writer, from: Value, to: Value, [start, middle, end]: readonly Value[]): void {
  const [left, right] = [writer.cell(start), writer.cell(middle)];
  const last = writer.binary("sub", end, int64(1));
  writer.loop(start, last, (index) => {
    const [a, b] = [left.get(), right.get()];
    const [first, second] = [a, b].map((at) => startOf(writer, from, writer.intrinsic("llvm.umin", [at, last])));
    const prefersLeft = writer.any([writer.compare("eq", b, end), writer.compare("ule", first, second)]);
    const takesLeft = writer.all([writer.compare("ult", a, middle), prefersLeft]);
    const interval = writer.ir.load(vectorType(i64, 2), field(writer, from, writer.select(takesLeft, a, b), 0));
    writer.ir.store(interval, field(writer, to, index, 0));
    left.set(writer.binary("add", a, writer.cast("zext", takesLeft, i64)));
    right.set(writer.binary("add", b, writer.cast("zext", writer.not(takesLeft), i64)));
  });
}

/** An interval must start after the earlier exclusive ones have ended, and an exclusive one after all have. */
function sweep(writer: Writer, sorted: Value, count: Value): Value {
  const [endOfAll, endOfExclusive, apart] = [int64(0), int64(0), yes].map((initial) => writer.cell(initial));
  writer.loop(int64(0), writer.binary("sub", count, int64(1)), (index) => {
    const start = startOf(writer, sorted, index);
    const tagged = writer.ir.load(i64, field(writer, sorted, index, 8));
    const isExclusive = writer.cast("trunc", tagged, i1);
    const end = writer.binary("add", start, writer.binary("lshr", tagged, int64(1)));
    const [all, exclusive] = [endOfAll.get(), endOfExclusive.get()];
    apart.set(writer.all([apart.get(), writer.compare("uge", start, writer.select(isExclusive, all, exclusive))]));
    endOfAll.set(writer.intrinsic("llvm.umax", [all, end]));
    endOfExclusive.set(writer.select(isExclusive, writer.intrinsic("llvm.umax", [exclusive, end]), exclusive));
  });
  return apart.get();
}
