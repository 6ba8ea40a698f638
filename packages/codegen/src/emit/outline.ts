import { functionType, isLocal, type Value, voidType } from "@hedron/ir";
import { Frame } from "./frame.ts";
import { addOutlined } from "./runtime.ts";

/**
 * Emits `body` as a function of its own, which gets the caller's values and `extras` as arguments. Register tiles use
 * every register; in one function with the original loops, they would make those spill too.
 */
export function emitOutlined(
  caller: Frame,
  extras: readonly Value[],
  body: (callee: Frame, extras: readonly Value[]) => void,
): void {
  const integers = [...caller.integers.variables.values()].map(({ value }) => value);
  const known = [...caller.values.values(), ...integers, ...extras];
  const passed = [...new Set<Value>(known.filter(isLocal))];
  const types = passed.map(({ type }) => type);
  const fn = addOutlined(caller.kernel, "hedron.loops", functionType(voidType, types));
  const callee = new Frame(caller.kernel, fn);
  const inside = (value: Value): Value => fn.parameters[passed.indexOf(value)] ?? value;
  for (const [role, value] of caller.values) callee.values.set(role, inside(value));
  callee.integers.inherit(caller.integers, inside);
  body(callee, extras.map(inside));
  callee.writer.ir.ret();
  caller.writer.ir.call(fn, passed);
}
