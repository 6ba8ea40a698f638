/** The few services of the C library and the OpenMP runtime that a kernel uses. */
import {
  Attributes,
  addFunction,
  type FunctionType,
  type IrFunction,
  i32,
  ptr,
  type Type,
  type Value,
  voidType,
} from "@hedron/ir";
import type { Frame, Kernel } from "./frame.ts";
import type { Cell } from "./writer.ts";

export function callRuntime({ kernel, writer }: Frame, name: string, result: Type, args: readonly Value[]): Value {
  kernel.callsRuntime = true;
  const call = writer.ir.callNamed(name, result, args, Attributes.of("nounwind"));
  call.attributes = Attributes.of("nounwind");
  return call;
}

/** A function that stays one: the host inlines all others. */
export function addOutlined({ module }: Kernel, stem: string, type: FunctionType): IrFunction {
  let name = stem;
  for (let suffix = 1; module.functions.has(name); suffix++) name = `${stem}.${suffix}`;
  return addFunction(module, name, type, { linkage: "internal", attributes: Attributes.of("noinline", "nounwind") });
}

/** This thread's `errno`. The accesses are volatile, since LLVM believes that `malloc` and `free` leave it alone. */
export function errnoOf(frame: Frame): Cell {
  const { ir } = frame.writer;
  const address = callRuntime(frame, errnoFunction(frame.kernel.module.triple ?? ""), ptr, []);
  return {
    get: () => Object.assign(ir.load(i32, address), { volatile: true }),
    set: (value) => void Object.assign(ir.store(value, address), { volatile: true }),
  };
}

function errnoFunction(triple: string): string {
  if (/darwin|macos|ios|freebsd/.test(triple)) return "__error";
  if (/android|netbsd|openbsd/.test(triple)) return "__errno";
  return /windows/.test(triple) ? "_errno" : "__errno_location";
}

function keepingErrno<Result>(frame: Frame, action: () => Result): Result {
  const errno = errnoOf(frame);
  const saved = errno.get();
  const result = action();
  errno.set(saved);
  return result;
}

/** Null on failure. */
export function allocate(frame: Frame, bytes: Value): Value {
  return keepingErrno(frame, () => callRuntime(frame, "malloc", ptr, [bytes]));
}

export function release(frame: Frame, block: Value): void {
  keepingErrno(frame, () => callRuntime(frame, "free", voidType, [block]));
}
