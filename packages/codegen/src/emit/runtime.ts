/** Calls to the runtime, the C library in `runtime/`. */
import {
  Attributes,
  addFunction,
  type Builder,
  declareFunction,
  type FunctionType,
  functionType,
  type IrFunction,
  i64,
  integerConstant,
  type Module,
  ptr,
  stringAttribute,
  type Type,
  type Value,
  voidType,
} from "@hedron/ir";
import { unboundPrefix } from "../runtime/runtime.ts";
import type { Frame, Kernel } from "./frame.ts";

/** `name` is the C function's without `hedron_`. Its integers have 64 bits, which every target passes as they are. */
export function runtimeFunction(module: Module, name: string, type: FunctionType): IrFunction {
  return declareFunction(module, `${unboundPrefix}${name}`, type, Attributes.of("nounwind"));
}

export function callRuntime(
  { writer: { ir } }: { readonly writer: { readonly ir: Builder } },
  name: string,
  result: Type,
  args: readonly Value[],
): Value {
  const types = args.map(({ type }) => type);
  return ir.call(runtimeFunction(ir.module, name, functionType(result, types)), args);
}

/** Of every new function. LLVM would turn some of its loops into calls of the C library, which the program may lack. */
export const generatedAttributes: Attributes = Attributes.of(
  "nounwind",
  ...["memset", "memcpy", "memmove", "memset_pattern16"].map((name) => stringAttribute(`no-builtin-${name}`)),
);

/** Of a function that the host inlines. */
export const inlined = { linkage: "internal", attributes: generatedAttributes };

/** A function that stays one: the host inlines all others. */
export function addOutlined({ module }: Pick<Kernel, "module">, stem: string, type: FunctionType): IrFunction {
  let name = stem;
  for (let suffix = 1; module.functions.has(name); suffix++) name = `${stem}.${suffix}`;
  return addFunction(module, name, type, { linkage: "internal", attributes: generatedAttributes.with("noinline") });
}

/** Scratch memory on a cache line, or null. The blocks that a function holds at once have different numbers, below 8. */
export function allocate(frame: Frame, bytes: Value, number = 0): Value {
  const block = callRuntime(frame, "scratch_acquire", ptr, [bytes, integerConstant(i64, number)]);
  return Object.assign(block, { resultAttributes: Attributes.of("noalias", "align 64") });
}

export function release(frame: Frame, block: Value): void {
  callRuntime(frame, "scratch_release", voidType, [block]);
}
