import { quote, unquote } from "./names.ts";

export interface Attribute {
  /** `noalias`, `memory`, `align`; for a string attribute its key without quotes, such as `target-cpu`. */
  readonly name: string;
  /** What follows the name, without parentheses or quotes; empty if nothing does. */
  readonly value: string;
  readonly isString: boolean;
  /** The attribute as LLVM prints it. */
  readonly text: string;
}

/** Reads one attribute: `nounwind`, `align 8`, `memory(argmem: read)` or `"target-cpu"="haswell"`. */
export function attribute(text: string): Attribute {
  const pair = /^("[^"]*")(?:=("[^"]*"))?$/.exec(text);
  if (pair) return { name: unquote(pair[1]), value: pair[2] ? unquote(pair[2]) : "", isString: true, text };
  const keyword = /^(\w+)(?:\((.*)\)|[ =](\d+))?$/s.exec(text);
  if (!keyword) throw new Error(`'${text}' is not one attribute`);
  return { name: keyword[1], value: keyword[2] ?? keyword[3] ?? "", isString: false, text };
}

export function stringAttribute(name: string, value = ""): Attribute {
  return { name, value, isString: true, text: value === "" ? quote(name) : `${quote(name)}=${quote(value)}` };
}

/** An immutable set of attributes. The reader resolves attribute groups, and the printer forms them again. */
export class Attributes {
  static readonly none = new Attributes([]);

  constructor(readonly list: readonly Attribute[]) {}

  /** `Attributes.of("noalias", "align 8", '"target-cpu"="haswell"')` */
  static of(...attributes: readonly (string | Attribute)[]): Attributes {
    return Attributes.none.with(...attributes);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get(name: string): string | undefined {
    return this.list.find((entry) => entry.name === name)?.value;
  }

  /** Adds attributes, replacing those of the same name. */
  with(...attributes: readonly (string | Attribute)[]): Attributes {
    const added = attributes.map((entry) => (typeof entry === "string" ? attribute(entry) : entry));
    return new Attributes([...this.without(...added.map((entry) => entry.name)).list, ...added]);
  }

  without(...names: readonly string[]): Attributes {
    return new Attributes(this.list.filter((entry) => !names.includes(entry.name)));
  }

  toString(): string {
    return this.list.map((entry) => entry.text).join(" ");
  }
}
