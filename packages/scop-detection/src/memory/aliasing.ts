/** Compile-time proofs that two accesses cannot touch the same memory. */
import { asNode, type Instruction, type MetadataNode, type Value } from "@hedron/ir";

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

/** The accessed type and its ancestors in the type-based alias tree, the root last; empty if there is no scalar tag. */
function typeChainOf(access: Instruction): MetadataNode[] {
  const chain: MetadataNode[] = [];
  for (let type = asNode(access.metadata.get("tbaa")?.operands[1]); type; type = asNode(type.operands[1])) {
    if (type.operands[0]?.kind !== "string" || type.operands.length > 3 || chain.includes(type)) return [];
    chain.push(type);
  }
  return chain;
}

/** In one tree, types alias only if one is an ancestor of the other. */
export function haveDistinctTypes(a: Instruction, b: Instruction): boolean {
  const [first, second] = [typeChainOf(a), typeChainOf(b)];
  return first.length > 0 && first.at(-1) === second.at(-1) && !first.includes(second[0]) && !second.includes(first[0]);
}
