import type { Attributes } from "../core/attributes.ts";
import type { MetadataNode } from "../core/graph.ts";
import { metadataTuple } from "../core/metadata.ts";
import { createModule } from "../core/module.ts";
import { isUnnamed, unquote } from "../core/names.ts";
import { namedStructType, type StructType } from "../core/types.ts";
import type { Lexer } from "./lexer.ts";

export interface ParseOptions {
  /** For error messages. */
  readonly file?: string;
  /** For text that LLVM printed, and so is valid: an instruction that cannot be read is opaque, not an error. */
  readonly lenient?: boolean;
  /** Verifies each function as it is read, so that a broken rule is an error with its position. */
  readonly verify?: boolean;
}

const blockAddress = /blockaddress\((@(?:"[^"]*"|[^,\s]+)),\s*%("[^"]*"|[^)\s]+)\)/g;

function bare(name: string): string {
  return name[0] === '"' ? unquote(name) : name;
}

/** A block whose address is taken needs a name, since the printer renumbers the unnamed ones. */
export function addressTakenName(name: string): string {
  return isUnnamed(name) ? `address.${name}` : name;
}

export function nameBlockAddresses(constant: string): string {
  if (!constant.includes("blockaddress(")) return constant;
  return constant.replace(blockAddress, (_, fn, block) => `blockaddress(${fn}, %${addressTakenName(block)})`);
}

/** The module being read, with the things that its text may mention before it defines them. */
export class ModuleScope {
  readonly module = createModule();
  readonly attributeGroups = new Map<string, Attributes>();
  private readonly nodes = new Map<string, MetadataNode>();
  private readonly structs = new Map<string, StructType>();
  private readonly undefinedUses = new Map<MetadataNode | StructType, () => never>();
  private readonly addressTaken = new Set<string>();

  readonly lenient: boolean;
  readonly verifies: boolean;

  constructor({ lenient = false, verify = false }: ParseOptions) {
    this.lenient = lenient;
    this.verifies = verify;
  }

  node(lexer: Lexer): MetadataNode {
    const { start } = lexer;
    const token = lexer.next();
    let node = this.nodes.get(token);
    if (!node) {
      node = metadataTuple([]);
      this.nodes.set(token, node);
      this.undefinedUses.set(node, () => lexer.fail(`metadata '${token}' is not defined`, start));
    }
    return node;
  }

  struct(lexer: Lexer): StructType {
    const { start, text } = lexer;
    const name = lexer.takeName("local", "a type");
    let type = this.structs.get(name);
    if (!type) {
      type = namedStructType(name);
      this.structs.set(name, type);
      this.undefinedUses.set(type, () => lexer.fail(`type '${text}' is not defined`, start));
    }
    return type;
  }

  /** False if it was defined before. */
  define(entity: MetadataNode | StructType): boolean {
    return this.undefinedUses.delete(entity);
  }

  requireAllDefined(): void {
    for (const fail of this.undefinedUses.values()) fail();
  }

  noteBlockAddresses(text: string): void {
    if (!text.includes("blockaddress(")) return;
    for (const [, fn, block] of text.matchAll(blockAddress))
      this.addressTaken.add(`${bare(fn.slice(1))}%${bare(block)}`);
  }

  isAddressTaken(functionName: string, blockName: string): boolean {
    return this.addressTaken.size > 0 && this.addressTaken.has(`${functionName}%${blockName}`);
  }
}
