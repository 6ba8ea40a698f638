import { functionType, isLocal, stringAttribute, type Value, voidType } from "@hedron/ir";
import { nodesOf, type Scop } from "@hedron/scop";
import { hasVectorForm } from "./calls.ts";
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
  if (isSharable(caller.kernel.scop)) fn.attributes = fn.attributes.with(stringAttribute(sharableAttribute));
  const callee = new Frame(caller.kernel, fn);
  const inside = (value: Value): Value => fn.parameters[passed.indexOf(value)] ?? value;
  for (const [role, value] of caller.values) callee.values.set(role, inside(value));
  callee.integers.inherit(caller.integers, inside);
  body(callee, extras.map(inside));
  callee.writer.ir.ret();
  caller.writer.ir.call(fn, passed);
}

/** Marks a function whose text says all that it does, so that any function with the same text can take its place. */
export const sharableAttribute = "hedron.sharable";

/** A call may reach a static function, or a vector library that only some files ask for. */
function isSharable({ statements }: Scop): boolean {
  return nodesOf(...statements.flatMap(({ predicate, value }) => [predicate, value])).every(
    (node) => node.kind !== "call" || hasVectorForm(node),
  );
}
