/** The calls to `runtime/device.c`, for one nest. */
import {
  addGlobal,
  arrayType,
  type Block,
  type GlobalVariable,
  i8,
  i64,
  type Module,
  ptr,
  textConstant,
  type Value,
  voidType,
  zeroOf,
} from "@hedron/ir";
import type { Frame } from "../emit/frame.ts";
import { callRuntime } from "../emit/runtime.ts";
import { int64 } from "../emit/writer.ts";
import type { Stretch } from "./arrays.ts";
import type { BackEnd } from "./back-ends.ts";

/** Why a call stays on the CPU, by its `Status` in `device.h`, from 1 on. */
export const obstacles = {
  noDriver: "there is no driver",
  noDevice: "the driver has no device",
  unlikeCpu: "no device rounds as the CPU does",
  floatModes: "the program has changed the rounding mode, flushes to zero or traps",
  forked: "the process is a forked child",
  busy: "another thread had the device",
  loading: "a library was being loaded",
  exiting: "the program was ending",
  memory: "there was too little memory",
  failure: "the driver failed",
} as const;

/** The words of `Program` before its kernels, and of `Call` before its allocations. */
const [programWords, callWords] = [3, 9];

export class DeviceCalls {
  readonly driver: Value;
  readonly program: GlobalVariable;
  private readonly image: GlobalVariable;
  private readonly imageBytes: GlobalVariable;
  private readonly names: GlobalVariable;
  private call: Value = zeroOf(ptr);

  /** `exitFor` gives the block to which a call leaves for that reason. */
  constructor(
    private readonly frame: Frame,
    backEnd: BackEnd,
    private readonly exitFor: (reason: string) => Block,
  ) {
    const { module } = frame.kernel;
    this.driver = callRuntime(frame, `${backEnd.driver}_driver`, ptr, []);
    this.program = addGlobal(module, "hedron.program", i64, { initializer: int64(0), alignment: 8 });
    this.image = addConstant(module, "hedron.image");
    this.imageBytes = addConstant(module, "hedron.image.bytes");
    this.names = addConstant(module, "hedron.kernels");
  }

  /** Once all kernels are known. */
  embed(image: Uint8Array, names: readonly string[]): void {
    const fill = (global: GlobalVariable, initializer: Value): unknown =>
      Object.assign(global, { valueType: initializer.type, initializer });
    const bytesOf = (bytes: Uint8Array): Value =>
      textConstant(
        arrayType(i8, bytes.length),
        `c"${Buffer.from(bytes)
          .toString("latin1")
          .replace(/[^\w .,]/g, escaped)}"`,
      );
    fill(this.program, zeroOf(arrayType(i64, programWords + names.length)));
    fill(this.image, bytesOf(image));
    fill(this.imageBytes, int64(image.length));
    fill(this.names, bytesOf(Buffer.from(`${names.join("\0")}\0\0`)));
  }

  obstacle(): Value {
    return callRuntime(this.frame, "device_obstacle", i64, [this.driver, this.program]);
  }

  canRead(start: Value, bytes: Value): Value {
    return this.frame.writer.compare("ne", callRuntime(this.frame, "device_can_read", i64, [start, bytes]), int64(0));
  }

  begin(allocations: number): Value {
    const { ir } = this.frame.writer;
    this.call = ir.alloca(arrayType(i64, callWords + allocations), { alignment: 8 });
    const image = [this.image, ir.load(i64, this.imageBytes), this.names];
    return callRuntime(this.frame, "device_begin", i64, [this.call, this.driver, this.program, ...image]);
  }

  allocate(bytes: Value): Value {
    return callRuntime(this.frame, "device_allocate", i64, [this.call, bytes]);
  }

  copy(way: "send" | "fetch", handle: Value, staged: Value, { offset, bytes }: Stretch): void {
    callRuntime(this.frame, `device_${way}`, voidType, [this.call, handle, staged, offset, bytes]);
  }

  launch(kernel: number, shape: readonly Value[], words: readonly Value[]): void {
    const args = [this.call, int64(kernel), this.listOf(shape), this.listOf(words), int64(words.length)];
    callRuntime(this.frame, "device_launch", voidType, args);
  }

  isFine(): Value {
    return this.frame.writer.compare("eq", callRuntime(this.frame, "device_status", i64, [this.call]), int64(0));
  }

  time(): Value {
    return callRuntime(this.frame, "device_time", i64, [this.call]);
  }

  end(): Value {
    return callRuntime(this.frame, "device_end", i64, [this.call]);
  }

  /** Leaves for the CPU unless the status is 0. */
  require(status: Value): void {
    const { writer } = this.frame;
    const exits = Object.values(obstacles).map(this.exitFor);
    if (new Set(exits).size === 1) writer.require(writer.compare("eq", status, int64(0)), exits[0]);
    else for (const [at, exit] of exits.entries()) writer.require(writer.compare("ne", status, int64(at + 1)), exit);
  }

  listOf(words: readonly Value[]): Value {
    const { ir } = this.frame.writer;
    const list = ir.alloca(arrayType(i64, words.length), { alignment: 8 });
    for (const [at, word] of words.entries()) ir.store(word, ir.offset(list, 8 * at));
    return list;
  }
}

function addConstant(module: Module, name: string): GlobalVariable {
  return addGlobal(module, name, i64, { keyword: "constant", linkage: "private", initializer: int64(0), alignment: 8 });
}

function escaped(character: string): string {
  return `\\${character.charCodeAt(0).toString(16).padStart(2, "0")}`;
}
