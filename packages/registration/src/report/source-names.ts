/**
 * Translates the model's names into the source's. Debug information names most values; a member or an element that
 * was loaded is named by the identifier at its place in the source; what is left gets a plain word such as `tmp`.
 */
import { addressOf, calleeName, type Instruction, isAccess, type Value } from "@hedron/ir";
import { type Expression, type Input, nodesOf, type Scop, type ScopArray } from "@hedron/scop";
import type { FunctionContext } from "../regions/context.ts";
import { baseOf } from "../regions/explanation.ts";
import { functionName, symbolOf } from "./c-notation.ts";
import { SourceText } from "./source-text.ts";
import { globalName } from "./symbols.ts";

/** How many instructions deep a value without a name is spelled out. */
const deepest = 5;

export class SourceNames {
  private readonly names = new Map<string, string>();
  private readonly text: SourceText;
  /** Those of the region. */
  private readonly instructions: readonly Instruction[];

  constructor(
    private readonly scop: Scop,
    private readonly context: FunctionContext,
  ) {
    this.text = new SourceText(scop, context);
    this.instructions = [...(scop.site?.blocks ?? [])].flatMap((block) => block.instructions);
    const taken = new Set<string>();
    const distinct = (stem: string): string => {
      let name = stem;
      // The new loops count with c0, c1, … and p0, p1, …
      for (let suffix = 2; taken.has(name) || /^[cp]\d+$/.test(name); suffix++) name = `${stem}_${suffix}`;
      taken.add(name);
      return name;
    };
    const isIndexed = ({ rank }: ScopArray): number => Number(rank > 0);
    for (const array of scop.arrays.toSorted((a, b) => isIndexed(b) - isIndexed(a)))
      this.names.set(array.name, distinct(this.ofArray(array)));
    // Several inputs may stand for one variable, as when LLVM has widened it, so they may share a name.
    for (const input of scop.inputs) {
      const name = this.ofInput(input);
      const unnamed = input.type.kind === "integer" ? "size" : "value";
      // The first member of a structure has the structure's address, and so may have got an array's name.
      const isNamed = name !== undefined && (input.type.kind === "pointer" || !taken.has(name));
      this.names.set(input.name, isNamed ? name.replace(/^[cp]\d+$/, "$&_") : distinct(unnamed));
    }
    for (const { name, input } of scop.parameters) this.names.set(name, this.names.get(input) ?? name);
  }

  /** Replaces the model's names in a formula or in code. A buffer is named after the array that it copies. */
  translate(text: string): string {
    return text.replace(/(?<![A-Za-z_]\w*)(?<!\d\.\d*)[A-Za-z_]\w*(?![\w(])/g, (word) => {
      const [, original, suffix] = /^(\w+)(_packed_*)$/.exec(word) ?? [];
      return this.names.get(word) ?? (this.names.has(original) ? this.names.get(original) + suffix : word);
    });
  }

  private ofArray(array: ScopArray): string {
    const { storage, name } = array;
    const { statements, arrays, inputs } = this.scop;
    const writes = statements.flatMap(({ write, origin }) => (write.array === name && origin ? [origin] : []));
    if (storage.kind === "temporary") return firstOf(writes, (origin) => this.variable(origin)) ?? "tmp";
    const { base } = storage;
    const table = base.kind === "rows" ? arrays.find((other) => other.name === base.table) : undefined;
    const input = inputs.find((each) => base.kind === "input" && each.name === base.name);
    const reads = nodesOf(...statements.flatMap(({ predicate, value }) => [predicate, value])).flatMap((node) =>
      node.kind === "read" && node.access.array === name && node.origin ? [node.origin] : [],
    );
    const owner = table ? this.ofArray(table).replace(/_rows$/, "") : input && this.ofInput(input);
    const isTable = arrays.some(
      ({ storage: other }) => other.kind === "memory" && other.base.kind === "rows" && other.base.table === name,
    );
    // After inlining, one pointer is held by variables of several functions. The nest's own word for it comes first.
    const accesses = [...reads, ...writes, ...(input ? this.accessesThrough(input) : [])].filter(isAccess);
    const spellings = accesses.map((access) => this.identifierAt(access));
    const members = spellings.filter((each) => each?.startsWith(`${owner}.`) || each?.startsWith(`${owner}->`));
    const candidates = [...members, owner, ...spellings];
    const isInNest = (each?: string): boolean =>
      each?.split(/\.|->/).every((word) => this.text.words.has(word)) ?? false;
    return `${candidates.find(isInNest) ?? candidates.find(Boolean) ?? "array"}${isTable ? "_rows" : ""}`;
  }

  /** Normalization may have dropped them from the model, as it does the store of a sum to its cell. */
  private accessesThrough({ source }: Input): Instruction[] {
    if (source.kind !== "host") return [];
    return this.instructions.filter((each) => isAccess(each) && baseOf(addressOf(each)) === source.value);
  }

  private ofInput({ source }: Input): string | undefined {
    if (source.kind === "host") return this.inWordsOfNest(source.value) ?? this.ofValue(source.value, deepest);
    if (source.kind === "computed") return this.ofExpression(source.value);
    if (source.kind !== "rowLength") return { scan: "found", greatest: "longest", runningSums: "sums" }[source.kind];
    const table = this.ofInputNamed(source.rows[0]?.table);
    return table && `${table}_row_bytes`;
  }

  /** After inlining, a size may be known by a variable of another function. */
  private inWordsOfNest(value: Value): string | undefined {
    const variable = value.type.kind === "integer" ? this.variable(value) : undefined;
    return variable === undefined || this.text.words.has(variable) ? undefined : this.boundHeldBy(value);
  }

  private ofInputNamed(name: string | undefined): string | undefined {
    const input = this.scop.inputs.find((each) => each.name === name);
    return input && this.ofInput(input);
  }

  private ofExpression(node: Expression): string | undefined {
    if (node.kind === "input") return this.ofInputNamed(node.name);
    if (node.kind === "constant") return node.text;
    if (node.kind === "index") return `(${this.translate(`${node.value}`)})`;
    const named = "origin" in node && node.origin ? this.ofValue(node.origin, deepest) : undefined;
    if (named !== undefined || (node.kind !== "operation" && node.kind !== "call")) return named;
    const operands = node.operands.map((operand) => this.ofExpression(operand));
    return combined(node.kind === "call" ? node.callee : node.opcode, operands);
  }

  private ofValue(value: Value, depth: number): string | undefined {
    if (value.kind === "global") return globalName(value.name, this.context);
    if (value.kind === "integer") return `${value.value}`;
    if (value.kind === "constant-gep") return this.ofValue(value.operands[0], depth);
    const variable = this.variable(value);
    if (variable !== undefined || value.kind !== "instruction" || depth === 0) return variable;
    const operandNames = (): (string | undefined)[] => value.operands.map((each) => this.ofValue(each, depth - 1));
    if (value.opcode === "getelementptr") return this.ofValue(value.operands[0], depth - 1);
    if (value.opcode === "phi" && value.type.kind === "pointer") return operandNames().find(Boolean);
    if (value.opcode === "call") return combined(calleeName(value) ?? "", operandNames().slice(0, 2));
    if (value.opcode !== "load") return combined(value.opcode, operandNames());
    const [address] = value.operands;
    if (address.kind === "global") return globalName(address.name, this.context);
    const member = this.identifierAt(value);
    const owner = this.ofValue(address, depth - 1);
    if (value.type.kind === "pointer")
      return member && owner && /^\w+$/.test(member) && member !== owner ? `${owner}.${member}` : (member ?? owner);
    return (
      member ?? this.boundHeldBy(value) ?? this.memberByType(value) ?? (address.kind === "argument" ? owner : undefined)
    );
  }

  /** A load that LLVM has moved out of its loop has lost its place, but the loop's test has not. */
  private boundHeldBy(bound: Value): string | undefined {
    const isBound = (value: Value): boolean =>
      value === bound || (value.kind === "instruction" && /^[sz]ext$/.test(value.opcode) && isBound(value.operands[0]));
    const tests = this.instructions.filter(({ opcode, operands }) => opcode === "icmp" && operands.some(isBound));
    return firstOf(tests, (test) => this.text.boundIn(test));
  }

  private memberByType(load: Instruction): string | undefined {
    const name = this.context.memberReadBy?.(load)?.replace(/^this->/, "");
    return name?.split(/\.|->/).every(isUsersName) ? name : undefined;
  }

  private variable(value: Value): string | undefined {
    const name = this.context.variableName(value);
    return name !== undefined && isUsersName(name) ? name : undefined;
  }

  private identifierAt(instruction: Instruction): string | undefined {
    const name = this.text.accessedBy(instruction);
    return name?.split(/\.|->/).every(isUsersName) ? name : undefined;
  }
}

/** Not one of the compiler's or the standard library's, nor a keyword that a statement starts with. */
function isUsersName(name: string): boolean {
  return /^[A-Za-z]\w*$|^_[a-z]\w*$/.test(name) && !/^(this|return|for|do|if|while)$/.test(name);
}

/** The text of an operation or intrinsic on named operands. A conversion keeps its operand's name. */
function combined(operator: string, operands: readonly (string | undefined)[]): string | undefined {
  if (operands.includes(undefined)) return undefined;
  if (/^([sz]ext|trunc|freeze|fpext|fptrunc|[su]itofp|bitcast)$/.test(operator)) return operands[0];
  if (/^llvm\.[su]m(ax|in)\./.test(operator)) return `${functionName(operator)}(${operands.join(", ")})`;
  const symbol = symbolOf(operator);
  return symbol && `(${operands.join(` ${symbol} `).replace(" + -", " - ")})`;
}

function firstOf<Item>(items: readonly Item[], nameOf: (item: Item) => string | undefined): string | undefined {
  return items.map(nameOf).find((name) => name !== undefined);
}
