/** Values that LLVM cannot see through. They cost one bitwise operation and, unlike a fence, vectorize. */
import {
  Attributes,
  Builder,
  type IrFunction,
  i1,
  i64,
  integerConstant,
  integerType,
  scalarType,
  type Type,
  type Value,
  withShapeOf,
} from "@hedron/ir";
import type { Scope, Writer } from "./writer.ts";

const pure = Attributes.of("nounwind", "willreturn", "memory(none)");
const zeros = new WeakMap<IrFunction, Value>();

/** An `i64` that has passed through an empty line of assembly, once for the function. */
function zeroAtEntry({ ir: { fn } }: Writer): Value {
  let value = zeros.get(fn);
  if (value === undefined) {
    const [entry] = fn.blocks;
    const first = entry.instructions.find(({ opcode }) => opcode !== "alloca");
    const builder = first ? Builder.before(first) : Builder.atEnd(entry);
    value = builder.assembly("", "=r,0", i64, [integerConstant(i64, 0)], pure);
    zeros.set(fn, value);
  }
  return value;
}

/** The integer type of the same size and shape. */
export function bitsTypeOf(writer: Writer, { type }: Value): Type {
  return withShapeOf(type, integerType(writer.ir.module.dataLayout.bitsOf(scalarType(type))));
}

/** Zero, with the shape of `like` and the size of its elements. */
export function opaqueZero(writer: Writer, like: Value): Value {
  return zeroLike(writer, zeroAtEntry(writer), like);
}

function zeroLike(writer: Writer, zero: Value, like: Value): Value {
  const type = scalarType(bitsTypeOf(writer, like));
  const bits = writer.ir.module.dataLayout.bitsOf(type);
  return writer.shapedLike(like, bits === 64 ? zero : writer.cast(bits < 64 ? "trunc" : "zext", zero, type));
}

const pins = new WeakMap<Scope, Value>();

/**
 * The same integer, from which LLVM can compute nothing unless this place is sure to be reached. Otherwise it would
 * move a loop's invariant `sqrt(n - i)` in front of the test that the tile's lanes all lie below n.
 */
export function pinned(writer: Writer, value: Value): Value {
  const { ir, scope } = writer;
  // The second operand keeps LLVM from taking the pin of another place for the same.
  const operands = [0, ir.fn.blocks.indexOf(ir.block)].map((each) => integerConstant(i64, each));
  const zero = pins.get(scope) ?? ir.assembly("", "=r,0,i", i64, operands, pure);
  pins.set(scope, zero);
  return writer.binary("add", value, zeroLike(writer, zero, value));
}

/** The same condition or number. */
export function concealed(writer: Writer, value: Value): Value {
  if (value.type === i1) return writer.binary("xor", value, opaqueZero(writer, value));
  const bits = writer.cast("bitcast", value, bitsTypeOf(writer, value));
  return writer.cast("bitcast", writer.binary("xor", bits, opaqueZero(writer, value)), value.type);
}
