/**
 * The bytes that the original loops write, each with a saved value and a mark, as `runtime/journal.c` keeps them.
 * A mark is 16·(the number of the last store + 1) plus the byte's place in its cell.
 */
import { addGlobal, arrayType, i8, i32, i64, ptr, type Type, type Value, voidType, zeroOf } from "@hedron/ir";
import type { Kernel } from "../emit/frame.ts";
import { callRuntime } from "../emit/runtime.ts";
import { type Cell, int64, type Writer } from "../emit/writer.ts";

export const largestCell = 16;
export const mostStores = 2 ** 16 / largestCell - 1;
const room = arrayType(i8, 128);

/** A cell that the original loops wrote, and the number of the store that wrote it last. */
export interface WrittenCell {
  readonly store: Value;
  readonly address: Value;
}

export class Journal {
  private readonly state: Value;

  constructor({ module }: Kernel) {
    this.state =
      module.globals.get("hedron.journal") ??
      addGlobal(module, "hedron.journal", room, { initializer: zeroOf(room), alignment: 16 });
  }

  /** Waits for this thread's turn, and gives its `errno`. LLVM believes that some calls which set it do not. */
  open(writer: Writer): Cell {
    const { ir } = writer;
    const address = this.call(writer, "open", ptr);
    return {
      get: () => Object.assign(ir.load(i32, address), { volatile: true }),
      set: (value) => void Object.assign(ir.store(value, address), { volatile: true }),
    };
  }

  /** Before a store of `length` bytes, in cells of `cellBytes`: saves those that no earlier store has written. */
  record(writer: Writer, address: Value, length: Value, store: number, cellBytes: number): void {
    this.call(writer, "record", voidType, address, length, int64((store + 1) * largestCell), int64(cellBytes));
  }

  has(writer: Writer, address: Value): Value {
    return writer.compare("ne", this.call(writer, "mark", i64, address), int64(0));
  }

  copySaved(writer: Writer, copy: Value, address: Value, bytes: number): void {
    this.call(writer, "read", voidType, copy, address, int64(bytes));
  }

  /** Undoes the stores, and saves their results in place of the old values. */
  exchange(writer: Writer): void {
    this.call(writer, "exchange", voidType);
  }

  /** Visits a cell for each of its bytes that differs from the saved one. */
  forEachDifference(writer: Writer, visit: (cell: WrittenCell) => void): void {
    writer.repeat(() => {
      const byte = this.call(writer, "next_difference", ptr);
      const isFound = writer.compare("ne", byte, zeroOf(ptr));
      writer.when(isFound, () => {
        const mark = this.call(writer, "mark", i64, byte);
        const place = writer.binary("urem", mark, int64(largestCell));
        visit({
          store: writer.binary("sub", writer.binary("udiv", mark, int64(largestCell)), int64(1)),
          address: writer.offset(byte, writer.binary("sub", int64(0), place)),
        });
      });
      return isFound;
    });
  }

  close(writer: Writer): void {
    this.call(writer, "close", voidType);
  }

  private call(writer: Writer, name: string, result: Type, ...args: readonly Value[]): Value {
    return callRuntime({ writer }, `journal_${name}`, result, [this.state, ...args]);
  }
}
