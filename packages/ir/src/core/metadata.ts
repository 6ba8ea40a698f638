/** Metadata is a graph of objects. Nodes have no numbers: the printer numbers those that it reaches. */

import type { Metadata, MetadataNode, Value } from "./graph.ts";

export function metadataTuple(operands: readonly Metadata[], distinct = false): MetadataNode {
  return { kind: "node", distinct, tag: "", operands: [...operands], labels: [] };
}

/** A distinct tuple whose first operand is itself: the identity of a loop, an alias scope or a domain. */
export function selfReferentialTuple(operands: readonly Metadata[]): MetadataNode {
  const node = metadataTuple(operands, true);
  node.operands.unshift(node);
  return node;
}

export function metadataString(value: string): Metadata {
  return { kind: "string", value };
}

export function metadataValue(value: Value): Metadata {
  return { kind: "value", value };
}

export function metadataField(node: MetadataNode, label: string): Metadata | undefined {
  return node.operands[node.labels.indexOf(label)];
}

export function asNode(metadata: Metadata | undefined): MetadataNode | undefined {
  return metadata?.kind === "node" ? metadata : undefined;
}

export function asString(metadata: Metadata | undefined): string | undefined {
  return metadata?.kind === "string" ? metadata.value : undefined;
}

export function asInteger(metadata: Metadata | undefined): bigint | undefined {
  if (metadata?.kind === "text") return /^-?\d+$/.test(metadata.text) ? BigInt(metadata.text) : undefined;
  return metadata?.kind === "value" && metadata.value.kind === "integer" ? metadata.value.value : undefined;
}
