import type { Instruction, IrFunction, Metadata, MetadataNode } from "./graph.ts";
import { asInteger, asNode, metadataField } from "./metadata.ts";
import { unquote } from "./names.ts";

export interface SourceLocation {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export function subprogramOf(fn: IrFunction): MetadataNode | undefined {
  return fn.attachments.find(([kind]) => kind === "dbg")?.[1];
}

/** Reads a `DILocation` or a `DISubprogram`. Line 0 is no location. */
export function sourceLocationOf(node: MetadataNode | undefined): SourceLocation | undefined {
  if (!node) return undefined;
  const line = Number(asInteger(metadataField(node, "line")) ?? 0);
  const scope = node.tag === "DILocation" ? asNode(metadataField(node, "scope")) : node;
  const file = scope && asNode(metadataField(scope, "file"));
  const name = file && metadataField(file, "filename");
  if (line === 0 || name?.kind !== "text") return undefined;
  return { file: unquote(name.text), line, column: Number(asInteger(metadataField(node, "column")) ?? 0) };
}

export function instructionLocation(instruction: Instruction): SourceLocation | undefined {
  return sourceLocationOf(instruction.metadata.get("dbg"));
}

/** The calls through which the instruction was inlined, innermost first. */
export function callSitesOf(instruction: Instruction): SourceLocation[] {
  const chain = new Set([instruction.metadata.get("dbg")]);
  for (const node of chain) if (node) chain.add(asNode(metadataField(node, "inlinedAt")));
  return [...chain].slice(1).flatMap((node) => sourceLocationOf(node) ?? []);
}

/** A node such as `!DILocation(line: 3, scope: !7)`. Strings are LLVM's text, and absent fields are left out. */
export function specializedNode(
  tag: string,
  fields: Readonly<Record<string, Metadata | string | undefined>>,
  distinct = false,
): MetadataNode {
  const node: MetadataNode = { kind: "node", tag, distinct, labels: [], operands: [] };
  for (const [label, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    node.labels.push(label);
    node.operands.push(typeof value === "string" ? { kind: "text", text: value } : value);
  }
  return node;
}
