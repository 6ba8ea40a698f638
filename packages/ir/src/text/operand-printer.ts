/** Prints values and metadata, numbering the nodes and attribute groups that it meets. */
import type { Attribute, Attributes } from "../core/attributes.ts";
import type { Block, Metadata, MetadataNode, Value } from "../core/graph.ts";
import { printName, quote } from "../core/names.ts";
import { allFlags, type Flag, fastMathFlags } from "../core/opcodes.ts";
import { isLocal } from "../core/values.ts";
import type { Local } from "./local-names.ts";

/** Joins the parts that are not empty with spaces. */
export function words(...parts: readonly (string | Attributes | false | undefined)[]): string {
  return parts
    .map((part) => (part ? part.toString() : ""))
    .filter((part) => part !== "")
    .join(" ");
}

export function printFlags(flags: ReadonlySet<Flag>): string {
  if (flags.size === 0) return "";
  if (fastMathFlags.every((flag) => flags.has(flag))) return "fast";
  return allFlags.filter((flag) => flag !== "fast" && flags.has(flag)).join(" ");
}

export class OperandPrinter {
  /** Those of the function being printed. */
  names: ReadonlyMap<Local, string> = new Map();
  private readonly nodeNumbers = new Map<MetadataNode, number>();
  private readonly groupNumbers = new Map<string, number>();

  local(local: Local): string {
    return `%${this.names.get(local) ?? `<detached ${local.name}>`}`;
  }

  label(block: Block): string {
    return `label ${this.local(block)}`;
  }

  typed(value: Value): string {
    return `${value.type.text} ${this.value(value)}`;
  }

  typedList(values: readonly Value[]): string {
    return values.map((value) => this.typed(value)).join(", ");
  }

  value(value: Value): string {
    switch (value.kind) {
      case "argument":
      case "instruction":
        return this.local(value);
      case "global":
      case "function":
        return `@${printName(value.name)}`;
      case "integer":
        return value.type.bits === 1 ? String(value.value !== 0n) : value.value.toString();
      case "constant":
        return value.text;
      case "constant-gep": {
        const operands = `(${value.sourceType.text}, ${this.typedList(value.operands)})`;
        return words("getelementptr", printFlags(value.flags), operands);
      }
      case "metadata":
        return this.metadata(value.metadata);
    }
  }

  /** `#3`, or nothing for an empty set. */
  group(attributes: Attributes): string {
    if (attributes.list.length === 0) return "";
    const spelled = ({ name, value, isString, text }: Attribute): string =>
      !isString && (name === "alignstack" || name === "align") ? `${name}=${value}` : text;
    const text = attributes.list.map(spelled).join(" ");
    if (!this.groupNumbers.has(text)) this.groupNumbers.set(text, this.groupNumbers.size);
    return `#${this.groupNumbers.get(text)}`;
  }

  attachments(attachments: Iterable<[string, MetadataNode]>): string[] {
    return Array.from(attachments, ([kind, node]) => `!${kind} ${this.metadata(node)}`);
  }

  metadata(metadata: Metadata): string {
    switch (metadata.kind) {
      case "text":
        return metadata.text;
      case "string":
        return `!${quote(metadata.value)}`;
      case "value": {
        // Debug records outlive the values that they describe.
        const { value } = metadata;
        return isLocal(value) && !this.names.has(value) ? `${value.type.text} poison` : this.typed(value);
      }
      case "node":
        if (metadata.tag === "DIExpression" || metadata.tag === "DIArgList") return this.nodeBody(metadata);
        if (!this.nodeNumbers.has(metadata)) this.nodeNumbers.set(metadata, this.nodeNumbers.size);
        return `!${this.nodeNumbers.get(metadata)}`;
    }
  }

  private nodeBody({ tag, operands, labels }: MetadataNode): string {
    const fields = operands.map(
      (operand, index) => (labels[index] ? `${labels[index]}: ` : "") + this.metadata(operand),
    );
    return tag === "" ? `!{${fields.join(", ")}}` : `!${tag}(${fields.join(", ")})`;
  }

  groupDefinitions(): string[] {
    return Array.from(this.groupNumbers, ([text, number]) => `attributes #${number} = { ${text} }`);
  }

  /** Printing a node numbers its operands, which the iteration then reaches. */
  nodeDefinitions(): string[] {
    return Array.from(this.nodeNumbers, ([node, n]) =>
      words(`!${n} =`, node.distinct && "distinct", this.nodeBody(node)),
    );
  }
}
