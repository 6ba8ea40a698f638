/** Lists of intervals of addresses, as `runtime/intervals.c` reads them. */
import { i64, type Value } from "@hedron/ir";
import type { Frame } from "../emit/frame.ts";
import { callRuntime } from "../emit/runtime.ts";
import { int64, type Writer } from "../emit/writer.ts";
import type { Span } from "./extents.ts";

export const intervalBytes = 16;

export function storeInterval(
  writer: Writer,
  list: Value,
  index: Value,
  { start, length }: Span,
  isExclusive: boolean,
): void {
  const interval = writer.offset(list, writer.binary("mul", index, int64(intervalBytes)));
  const tagged = writer.binary("add", writer.binary("mul", length, int64(2)), int64(isExclusive ? 1 : 0));
  writer.ir.store(start, interval);
  writer.ir.store(tagged, writer.offset(interval, int64(8)));
}

/** Whether no exclusive interval meets another interval. `spare` has room for as many. */
export function intervalsAreApart(frame: Frame, list: Value, spare: Value, count: Value): Value {
  return frame.writer.compare("ne", callRuntime(frame, "intervals_are_apart", i64, [list, spare, count]), int64(0));
}
