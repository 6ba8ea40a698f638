import { type Block, i64, ptr, type Value } from "@hedron/ir";
import type { RowRange } from "@hedron/scop";
import type { Frame } from "../emit/frame.ts";
import { int64 } from "../emit/writer.ts";
import { defined } from "./definedness.ts";

/** The length in bytes that all the rows have. It is positive, or the guard fails. */
export function commonRowLength(frame: Frame, ranges: readonly RowRange[], fallback: Block): Value {
  const { writer, integers } = frame;
  const common = writer.cell(int64(0), "length");
  for (const { table, offset, step, count, gap, when } of ranges) {
    writer.require(integers.within(when), fallback);
    const first = writer.offset(frame.valueFor(`input ${table}`), integers.wrapped(integers.affine(offset)));
    writer.loop(int64(0), integers.wrapped(integers.affine(count.minus(1))), (index) => {
      const row = writer.offset(first, writer.binary("mul", index, int64(step)));
      const [start, end] = [row, writer.offset(row, int64(gap))].map((cell) =>
        writer.cast("ptrtoint", writer.ir.load(ptr, cell), i64),
      );
      const [length, before] = [defined(frame, writer.binary("sub", end, start), fallback), common.get()];
      const agrees = writer.any([writer.compare("eq", before, int64(0)), writer.compare("eq", before, length)]);
      writer.require(writer.all([agrees, writer.compare("sgt", length, int64(0))]), fallback);
      common.set(length);
    });
  }
  return common.get();
}
