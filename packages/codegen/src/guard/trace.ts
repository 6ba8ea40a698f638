/** Counters of how often each path ran, which the program prints as it exits. */
import {
  addGlobal,
  arrayType,
  type Builder,
  declareFunction,
  functionType,
  i8,
  i32,
  i64,
  integerConstant,
  type Module,
  ptr,
  quote,
  structType,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import { atomically } from "../emit/atomics.ts";
import type { Kernel } from "../emit/frame.ts";
import { addOutlined } from "../emit/runtime.ts";
import { int64, Writer } from "../emit/writer.ts";

const standardError = 2;

/** Gives the function that emits a count of one run. */
export function addTrace(kernel: Kernel, labels: readonly string[]): (ir: Builder, path: "new" | "fallback") => void {
  const { module } = kernel;
  kernel.callsRuntime = true;
  const counter = (path: string): Value =>
    addGlobal(module, `hedron.${path}.count`, i64, { initializer: int64(0), alignment: 8 });
  const counters = { new: counter("new"), fallback: counter("fallback") };
  const report = addOutlined(kernel, "hedron.report", functionType(voidType, []));
  const { ir } = new Writer(report);
  const print = declareFunction(module, "dprintf", functionType(i32, [i32, ptr], true));
  const format = addString(module, "hedron.format", "hedron: %s new=%lld fallback=%lld\n");
  const counts = [counters.new, counters.fallback].map((address) => atomically(ir, "add", address, int64(0)));
  for (const [index, label] of labels.entries()) {
    ir.call(print, [
      integerConstant(i32, standardError),
      format,
      addString(module, `hedron.label.${index}`, label),
      ...counts,
    ]);
  }
  ir.ret();
  const entry = structType([i32, ptr, ptr]);
  const list = arrayType(entry, 1);
  const initializer = textConstant(list, `[${entry.text} { i32 65535, ptr @${report.name}, ptr null }]`);
  addGlobal(module, "llvm.global_dtors", list, { linkage: "appending", initializer });
  return (at, path) => void atomically(at, "add", counters[path], int64(1));
}

function addString(module: Module, name: string, text: string): Value {
  const type = arrayType(i8, Buffer.byteLength(text) + 1);
  return addGlobal(module, name, type, {
    keyword: "constant",
    linkage: "private",
    initializer: textConstant(type, `c${quote(`${text}\0`)}`),
  });
}
