/** Text that the compiled program prints on stderr. */
import {
  addGlobal,
  arrayType,
  type Builder,
  declareFunction,
  functionType,
  i8,
  i32,
  integerConstant,
  ptr,
  quote,
  textConstant,
  type Value,
} from "@hedron/ir";

const standardError = 2;

/** `format` is printf's. Text from the user's program, such as a file's name, must be an operand. */
export function printMessage(ir: Builder, format: string, ...operands: readonly (Value | string)[]): void {
  const dprintf = declareFunction(ir.module, "dprintf", functionType(i32, [i32, ptr], true));
  const values = [format, ...operands].map((operand) => (typeof operand === "string" ? addText(ir, operand) : operand));
  ir.call(dprintf, [integerConstant(i32, standardError), ...values]);
}

export function addText({ module }: Builder, text: string): Value {
  const type = arrayType(i8, Buffer.byteLength(text) + 1);
  return addGlobal(module, `hedron.text.${module.globals.size}`, type, {
    keyword: "constant",
    linkage: "private",
    initializer: textConstant(type, `c${quote(`${text}\0`)}`),
  });
}
