/** Metadata is a graph of objects. Nodes have no numbers: the printer numbers those that it reaches. */
import type { Value } from "./values.ts";

/** A tuple `!{…}` or a specialized node such as `!DILocation(line: 3, scope: !7)`. */
export interface MetadataNode {
  readonly kind: "node";
  distinct: boolean;
  /** `DILocation`, `DISubprogram`, …; empty for a tuple. */
  tag: string;
  operands: Metadata[];
  /** For a specialized node, the field name of each operand; empty where it has none. */
  labels: string[];
}

export type Metadata =
  | MetadataNode
  | { readonly kind: "string"; readonly value: string }
  | { readonly kind: "value"; value: Value }
  /** `null`, or a field of a specialized node, as it was written. */
  | { readonly kind: "text"; readonly text: string };

/** By kind, without the `!`: `tbaa`, `dbg`, `llvm.loop`, `alias.scope`. */
export type Attachments = Map<string, MetadataNode>;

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
