/** Compile-time proofs that two pointers lead to different objects. */
import type { Value } from "@hedron/ir";

/** Memory that no other pointer in the function reaches, unless it is derived from this one. */
function isPrivate(pointer: Value): boolean {
  if (pointer.kind === "argument") return pointer.attributes.has("noalias") || pointer.attributes.has("byval");
  if (pointer.kind !== "instruction") return false;
  if (pointer.opcode !== "call" && pointer.opcode !== "invoke") return pointer.opcode === "alloca";
  const callee = pointer.operands.at(-1);
  return (
    pointer.resultAttributes.has("noalias") || (callee?.kind === "function" && callee.resultAttributes.has("noalias"))
  );
}

function isVariable(pointer: Value): boolean {
  return pointer.kind === "global" && (pointer.keyword === "global" || pointer.keyword === "constant");
}

export function areDistinctObjects(a: Value, b: Value): boolean {
  if (a === b) return false;
  const isOriginal = (pointer: Value): boolean =>
    isPrivate(pointer) || isVariable(pointer) || pointer.kind === "argument";
  return (isVariable(a) && isVariable(b)) || (isPrivate(a) && isOriginal(b)) || (isPrivate(b) && isOriginal(a));
}

export function isReadOnlyObject(pointer: Value): boolean {
  return pointer.kind === "global" && pointer.keyword === "constant";
}
