/**
 * The bytes that the original loops write, each with a saved value and a mark. They lie in a hash table of chunks, one
 * for each aligned KiB of the program's memory that has such a byte. No other byte is read or written, since it may
 * belong to another thread.
 *
 * A mark is 0 for a byte that was not written, and otherwise 16·(the number of the last store + 1) plus the byte's
 * place in its cell.
 */
import {
  addGlobal,
  arrayType,
  functionType,
  type IrFunction,
  i8,
  i16,
  i64,
  integerConstant,
  ptr,
  type Type,
  type Value,
  voidType,
  zeroOf,
} from "@hedron/ir";
import { Frame, type Kernel } from "../emit/frame.ts";
import { addOutlined, allocate, callRuntime, release } from "../emit/runtime.ts";
import { int64, no, type Writer } from "../emit/writer.ts";
import { printMessage } from "../guard/messages.ts";

export const largestCell = 16;
export const mostStores = 2 ** 16 / largestCell - 1;
const chunkBytes = 1024;
/** A prime, so that rows at any stride spread out. */
const bucketCount = 65521;

/** Offsets in a chunk. */
const field = {
  nextInOrder: 0,
  nextInBucket: 8,
  start: 16,
  saved: 32,
  marks: 32 + chunkBytes,
  end: 32 + 3 * chunkBytes,
};

/** A byte of the program's memory in the journal. */
export interface Entry {
  readonly address: Value;
  /** The address of its saved value. */
  readonly saved: Value;
  /** An `i64`. */
  readonly mark: Value;
}

export class Journal {
  private readonly buckets: Value;
  /** The chunks are linked in the order of their first writes. */
  private readonly first: Value;
  private readonly last: Value;
  private readonly recorder: IrFunction;

  constructor(private readonly kernel: Kernel) {
    const addVariable = (name: string, type: Type): Value =>
      addGlobal(kernel.module, `hedron.journal.${name}`, type, { initializer: zeroOf(type), alignment: 8 });
    this.buckets = addVariable("buckets", arrayType(ptr, bucketCount));
    this.first = addVariable("first", ptr);
    this.last = addVariable("last", ptr);
    this.recorder = this.defineRecorder();
  }

  /** Before a store of `length` bytes, in cells of `cellBytes`: saves those that no earlier store has written. */
  record(writer: Writer, address: Value, length: Value, store: number, cellBytes: number): void {
    writer.ir.call(this.recorder, [address, length, int64((store + 1) * largestCell), int64(cellBytes)]);
  }

  /** Any number of threads may ask at once. */
  has(writer: Writer, address: Value): Value {
    const chunk = this.find(writer, address);
    const isMarked = (): Value => writer.compare("ne", entryIn(writer, chunk, address).mark, int64(0));
    return writer.choose(isPresent(writer, chunk), isMarked, () => no);
  }

  /** The journal must have the byte. */
  savedByte(writer: Writer, address: Value): Value {
    return writer.ir.load(i8, entryIn(writer, this.find(writer, address), address).saved);
  }

  forEach(writer: Writer, visit: (entry: Entry) => void): void {
    this.forEachChunk(writer, (chunk) => {
      const start = writer.ir.load(ptr, at(writer, chunk, field.start));
      writer.loop(int64(0), int64(chunkBytes - 1), (index) => {
        const entry = entryIn(writer, chunk, writer.offset(start, index));
        writer.when(writer.compare("ne", entry.mark, int64(0)), () => visit(entry));
      });
    });
  }

  /** Undoes the stores, and saves their results in place of the old values. */
  exchange(writer: Writer): void {
    const { ir } = writer;
    this.forEach(writer, ({ address, saved }) => {
      const [before, after] = [ir.load(i8, saved), ir.load(i8, address)];
      ir.store(before, address);
      ir.store(after, saved);
    });
  }

  clear(frame: Frame): void {
    const { writer } = frame;
    const { ir } = writer;
    this.forEachChunk(writer, (chunk) => {
      ir.store(zeroOf(ptr), this.bucketOf(writer, ir.load(ptr, at(writer, chunk, field.start))));
      release(frame, chunk);
    });
    for (const end of [this.first, this.last]) ir.store(zeroOf(ptr), end);
  }

  /** `visit` may free the chunk. */
  private forEachChunk(writer: Writer, visit: (chunk: Value) => void): void {
    const current = writer.cell(writer.ir.load(ptr, this.first));
    writer.repeat(() => {
      const chunk = current.get();
      writer.when(isPresent(writer, chunk), () => {
        current.set(writer.ir.load(ptr, at(writer, chunk, field.nextInOrder)));
        visit(chunk);
      });
      return isPresent(writer, chunk);
    });
  }

  private bucketOf(writer: Writer, address: Value): Value {
    const number = writer.binary("udiv", writer.cast("ptrtoint", address, i64), int64(chunkBytes));
    return writer.ir.gep(ptr, this.buckets, [writer.binary("urem", number, int64(bucketCount))]);
  }

  /** Null if there is no chunk for the address. */
  private find(writer: Writer, address: Value): Value {
    const { ir } = writer;
    const start = chunkStart(writer, address);
    const current = writer.cell(ir.load(ptr, this.bucketOf(writer, address)));
    writer.repeat(() => {
      const chunk = current.get();
      const differs = (): Value => writer.compare("ne", ir.load(ptr, at(writer, chunk, field.start)), start);
      const goesOn = writer.choose(isPresent(writer, chunk), differs, () => no);
      writer.when(goesOn, () => current.set(ir.load(ptr, at(writer, chunk, field.nextInBucket))));
      return goesOn;
    });
    return current.get();
  }

  private add(frame: Frame, address: Value): Value {
    const { writer } = frame;
    const { ir } = writer;
    const chunk = allocate(frame, int64(field.end));
    writer.when(writer.not(isPresent(writer, chunk)), () => {
      printMessage(ir, "hedron: -hedron-verify has run out of memory; run the program on less data\n");
      callRuntime(frame, "abort", voidType, []);
    });
    ir.callNamed("llvm.memset.p0.i64", voidType, [chunk, integerConstant(i8, 0), int64(field.end), no]);
    ir.store(chunkStart(writer, address), at(writer, chunk, field.start));
    const bucket = this.bucketOf(writer, address);
    ir.store(ir.load(ptr, bucket), at(writer, chunk, field.nextInBucket));
    ir.store(chunk, bucket);
    const last = ir.load(ptr, this.last);
    ir.store(chunk, writer.select(isPresent(writer, last), at(writer, last, field.nextInOrder), this.first));
    ir.store(chunk, this.last);
    return chunk;
  }

  private defineRecorder(): IrFunction {
    const fn = addOutlined(this.kernel, "hedron.record", functionType(voidType, [ptr, i64, i64, i64]));
    const frame = new Frame(this.kernel, fn);
    const { writer } = frame;
    const { ir } = writer;
    const [start, length, firstMark, cellBytes] = fn.parameters;
    const [chunk, place] = [writer.cell(zeroOf(ptr)), writer.cell(int64(0))];
    writer.loop(int64(0), writer.binary("sub", length, int64(1)), (index) => {
      const address = writer.offset(start, index);
      const entersChunk = [index, indexInChunk(writer, address)].map((each) => writer.compare("eq", each, int64(0)));
      writer.when(writer.any(entersChunk), () => {
        chunk.set(this.find(writer, address));
        writer.when(writer.not(isPresent(writer, chunk.get())), () => chunk.set(this.add(frame, address)));
      });
      const { saved, mark } = entryIn(writer, chunk.get(), address);
      writer.when(writer.compare("eq", mark, int64(0)), () => ir.store(ir.load(i8, address), saved));
      const newMark = writer.cast("trunc", writer.binary("add", firstMark, place.get()), i16);
      ir.store(newMark, markAddress(writer, chunk.get(), address));
      const next = writer.binary("add", place.get(), int64(1));
      place.set(writer.select(writer.compare("eq", next, cellBytes), int64(0), next));
    });
    ir.ret();
    return fn;
  }
}

/** The number of the store that last wrote the byte, and the address of the cell that it wrote. */
export function cellOf(writer: Writer, { address, mark }: Entry): { store: Value; address: Value } {
  const place = writer.binary("urem", mark, int64(largestCell));
  return {
    store: writer.binary("sub", writer.binary("udiv", mark, int64(largestCell)), int64(1)),
    address: writer.offset(address, writer.binary("sub", int64(0), place)),
  };
}

function at(writer: Writer, chunk: Value, offset: number): Value {
  return writer.offset(chunk, int64(offset));
}

function isPresent(writer: Writer, chunk: Value): Value {
  return writer.compare("ne", chunk, zeroOf(ptr));
}

function indexInChunk(writer: Writer, address: Value): Value {
  return writer.binary("urem", writer.cast("ptrtoint", address, i64), int64(chunkBytes));
}

/** A chunk may hold bytes of several objects, so its start is derived from none of them. */
function chunkStart(writer: Writer, address: Value): Value {
  return writer.cast("inttoptr", writer.binary("and", writer.cast("ptrtoint", address, i64), int64(-chunkBytes)), ptr);
}

function markAddress(writer: Writer, chunk: Value, address: Value): Value {
  return writer.ir.gep(i16, at(writer, chunk, field.marks), [indexInChunk(writer, address)]);
}

function entryIn(writer: Writer, chunk: Value, address: Value): Entry {
  const mark = writer.cast("zext", writer.ir.load(i16, markAddress(writer, chunk, address)), i64);
  return { address, saved: writer.offset(at(writer, chunk, field.saved), indexInChunk(writer, address)), mark };
}
