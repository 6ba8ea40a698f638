/** Text that the compiled program prints on stderr. */
import {
  addGlobal,
  arrayType,
  type Builder,
  functionType,
  i8,
  ptr,
  quote,
  textConstant,
  type Value,
  voidType,
} from "@hedron/ir";
import { runtimeFunction } from "../emit/runtime.ts";

/** `format` is printf's. Text from the user's program, such as a file's name, must be an operand. */
export function printMessage(ir: Builder, format: string, ...operands: readonly (Value | string)[]): void {
  const print = runtimeFunction(ir.module, "report_print", functionType(voidType, [ptr], true));
  const values = [format, ...operands].map((operand) => (typeof operand === "string" ? addText(ir, operand) : operand));
  ir.call(print, values);
}

export function addText({ module }: Builder, text: string): Value {
  const type = arrayType(i8, Buffer.byteLength(text) + 1);
  return addGlobal(module, `hedron.text.${module.globals.size}`, type, {
    keyword: "constant",
    linkage: "private",
    initializer: textConstant(type, `c${quote(`${text}\0`)}`),
  });
}
