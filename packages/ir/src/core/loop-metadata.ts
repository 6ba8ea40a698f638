/** `llvm.loop` nodes: a reference to itself, then locations and properties such as `!{!"llvm.loop.unroll.count", i32 4}`. */

import type { Metadata, MetadataNode } from "./graph.ts";
import { asNode, asString, metadataString, metadataTuple, metadataValue, selfReferentialTuple } from "./metadata.ts";
import { i32 } from "./types.ts";
import { booleanConstant, integerConstant } from "./values.ts";

/** A boolean becomes an `i1` and a number an `i32`. */
export function loopProperty(name: string, ...values: readonly (boolean | number | Metadata)[]): MetadataNode {
  const operands = values.map((value) => {
    if (typeof value === "object") return value;
    return metadataValue(typeof value === "boolean" ? booleanConstant(value) : integerConstant(i32, value));
  });
  return metadataTuple([metadataString(name), ...operands]);
}

export function loopPropertyName(property: Metadata): string | undefined {
  const node = asNode(property);
  return node?.tag === "" ? asString(node.operands[0]) : undefined;
}

/** The operands of each property after its name. */
export function loopProperties(loopId: MetadataNode | undefined): Map<string, Metadata[]> {
  const properties = new Map<string, Metadata[]>();
  for (const operand of loopId?.operands.slice(1) ?? []) {
    const name = loopPropertyName(operand);
    if (name !== undefined && operand.kind === "node") properties.set(name, operand.operands.slice(1));
  }
  return properties;
}

/** A new loop node with what `loopId` has, less the properties in `remove`, and with `properties` set. */
export function withLoopProperties(
  loopId: MetadataNode | undefined,
  properties: readonly Metadata[],
  remove: readonly string[] = [],
): MetadataNode {
  const dropped = new Set([...remove, ...properties.flatMap((property) => loopPropertyName(property) ?? [])]);
  const kept = loopId?.operands.slice(1).filter((operand) => !dropped.has(loopPropertyName(operand) ?? "")) ?? [];
  return selfReferentialTuple([...kept, ...properties]);
}
